package dev.literatim.cli;

import dev.literatim.capture.Source;
import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.SourceStatus;
import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.TableState;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.StateStore;
import dev.literatim.flink.source.ChunkPlan;
import dev.literatim.schema.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that is known about a pipeline, in the shape of {@code status --json}. What cannot be told is null.
 *
 * @param replica null unless the source is a replica, or may be
 * @param sourceError why the source could not be asked
 */
record Status(
        String pipeline,
        @Nullable Boolean running,
        @Nullable String cutOverAt,
        String position,
        SourceStatus.@Nullable Lag lag,
        SourceStatus.@Nullable Replica replica,
        SourceStatus.@Nullable Purge purge,
        @Nullable String sourceError,
        @Nullable LastError lastError,
        List<SetAside> setAside,
        List<TableStatus> tables) {

    /** The phase of a table that is set aside. */
    static final String SET_ASIDE = "set-aside";

    /** A table that was refused, and that the pipeline goes on without. The reason ends with its remedy. */
    record SetAside(String table, String at, String reason) {}

    record LastError(String at, String message, boolean stopped) {}

    record TableStatus(
            String table,
            String phase,
            @Nullable Long copiedRows,
            @Nullable Long estimatedRows,
            int restarts,
            @Nullable Long staleSeconds) {
        static TableStatus of(TableState table, String phase, @Nullable Long copiedRows, @Nullable Long estimatedRows) {
            Duration stale = table.staleAt(System.currentTimeMillis());
            return new TableStatus(
                    table.name().toString(),
                    phase,
                    copiedRows,
                    estimatedRows,
                    table.restartCount(),
                    stale.isZero() ? null : stale.toSeconds());
        }
    }

    static Status of(String name, SourceSettings settings, StateStore stateStore) {
        PipelineState state = Recorded.existing(stateStore, name);
        String position = state.progress().position().toString();
        Source source = settings.source();
        source.requireOwn(state.progress());
        Set<String> withLog = source.copyingWithLog(state.progress());
        SourceStatus standing =
                source.status(settings, state, stateStore.inbox().note(ControlRecord.Unlogged.class));
        Boolean running = stateStore.lease().running().orElse(null);
        Optional<ControlRecord.CutOver> cutOver = stateStore.inbox().note(ControlRecord.CutOver.class);
        ControlRecord.SetAside setAside = ControlRecord.SetAside.in(stateStore.inbox());
        Set<TableName> leftOut = setAside.names();
        List<TableState> followed = state.tables().stream()
                .filter(table -> !leftOut.contains(table.name()))
                .toList();
        return new Status(
                name,
                running,
                cutOver.map(note -> time(note.atMillis())).orElse(null),
                position,
                lag(standing.lag(), followed),
                standing.replica(),
                standing.purge(),
                standing.error(),
                stateStore
                        .inbox()
                        .note(ControlRecord.Failure.class)
                        .filter(note -> cutOver.isEmpty() && !(Boolean.TRUE.equals(running) && outrun(note, state)))
                        .map(note -> new LastError(time(note.atMillis()), note.message(), note.stopped()))
                        .orElse(null),
                setAside.tables().stream()
                        .map(entry -> new SetAside(entry.table().toString(), time(entry.atMillis()), entry.reason()))
                        .toList(),
                Stream.concat(
                                leftOut.stream()
                                        .map(table ->
                                                new TableStatus(table.toString(), SET_ASIDE, null, null, 0, null)),
                                followed.stream()
                                        .filter(table -> table.phase() != TableState.Phase.SEQUENCE)
                                        .map(table -> withLog.contains(
                                                        table.name().table())
                                                ? TableStatus.of(table, "copying", null, null)
                                                : of(
                                                        table,
                                                        stateStore,
                                                        standing.estimatedRows().get(table.name()))))
                        .sorted(Comparator.comparing(TableStatus::table))
                        .toList());
    }

    /** A job on a cluster does not withdraw the error of the one before it. */
    private static boolean outrun(ControlRecord.Failure failure, PipelineState state) {
        return state.progress().sourceMillis() > failure.atMillis();
    }

    /** A table that stands still for a new copy counts as lag. */
    private static SourceStatus.@Nullable Lag lag(SourceStatus.@Nullable Lag ofTheLog, List<TableState> tables) {
        long now = System.currentTimeMillis();
        long stale = tables.stream()
                .mapToLong(table -> table.staleAt(now).toSeconds())
                .max()
                .orElse(0);
        return ofTheLog == null || stale == 0
                ? ofTheLog
                : new SourceStatus.Lag(
                        ofTheLog.transactions(),
                        ofTheLog.bytes(),
                        Math.max(stale, Objects.requireNonNullElse(ofTheLog.seconds(), 0L)));
    }

    private static TableStatus of(TableState table, StateStore stateStore, @Nullable Long estimate) {
        if (table.phase() != TableState.Phase.COPYING) {
            return TableStatus.of(table, table.phase().name().toLowerCase(Locale.ROOT), null, null);
        }
        List<Chunk> chunks = stateStore.chunks(table.copy());

        boolean loaded = ChunkPlan.complete(table, chunks);
        return TableStatus.of(
                table,
                loaded ? "converging" : "copying",
                chunks.stream().mapToLong(Chunk::rows).sum(),
                estimate);
    }

    private static String time(long millis) {
        return Instant.ofEpochSecond(millis / 1000).toString();
    }
}
