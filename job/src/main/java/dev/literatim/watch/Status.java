package dev.literatim.watch;

import dev.literatim.capture.Source;
import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.SourceStatus;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.TableState;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.StateStore;
import dev.literatim.flink.source.LagTracker;
import dev.literatim.schema.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that is known about a pipeline, in the shape of {@code status --json}. What cannot be told is null.
 *
 * @param replica null unless the source is a replica, or may be
 * @param sourceError why the source could not be asked
 */
public record Status(
        String pipeline,
        @Nullable Boolean running,
        @Nullable String cutOverAt,
        @Nullable String position,
        SourceStatus.@Nullable Lag lag,
        SourceStatus.@Nullable Replica replica,
        SourceStatus.@Nullable Purge purge,
        @Nullable String sourceError,
        @Nullable LastError lastError,
        @Nullable LastVerification lastVerification,
        List<SetAside> setAside,
        List<TableStatus> tables) {

    /** The phase of a table that is set aside. */
    public static final String SET_ASIDE = "set-aside";

    /**
     * A table that the pipeline goes on without. The reason ends with its remedy.
     *
     * @param follows the table that was refused, if this one only cannot go on without it
     */
    public record SetAside(
            String table,
            String at,
            String reason,
            @Nullable String follows) {
        static SetAside of(ControlRecord.SetAside.Entry entry) {
            return new SetAside(
                    entry.table().toString(),
                    time(entry.atMillis()),
                    entry.reason(),
                    entry.follows() == null ? null : entry.follows().toString());
        }

        public String wayBack() {
            return "Then bring it back: literatim recopy " + Objects.requireNonNullElse(follows, table);
        }
    }

    public record LastError(String at, String message, boolean stopped) {
        static LastError of(ControlRecord.Failure note) {
            return new LastError(time(note.atMillis()), note.message(), note.stopped());
        }
    }

    /**
     * One table's standing.
     *
     * @param secondsLeft of its copy, which only a {@link Monitor} can tell
     */
    public record TableStatus(
            String table,
            String phase,
            @Nullable Long copiedRows,
            @Nullable Long estimatedRows,
            @Nullable Long secondsLeft,
            int restarts,
            @Nullable String restartReason,
            @Nullable Long staleSeconds) {
        static TableStatus of(TableState table, String phase, @Nullable CopyProgress copy) {
            Duration stale = table.staleAt(System.currentTimeMillis());
            return new TableStatus(
                    table.name().toString(),
                    copy != null && copy.loaded() ? "converging" : phase,
                    copy == null ? null : copy.rows(),
                    copy == null ? null : copy.estimatedRows(),
                    copy == null ? null : copy.secondsLeft(),
                    table.restartCount(),
                    table.restarts() == null ? null : table.restarts().reason(),
                    stale.isZero() ? null : stale.toSeconds());
        }

        static TableStatus setAside(TableName table) {
            return new TableStatus(table.toString(), SET_ASIDE, null, null, null, 0, null, null);
        }
    }

    record CopyProgress(
            long rows,
            boolean loaded,
            @Nullable Long estimatedRows,
            @Nullable Long secondsLeft) {}

    /** Asks both servers for everything, once. */
    public static Status read(String name, SourceSettings settings, StateStore stateStore, PipelineState state) {
        Source source = settings.source();
        source.requireOwn(state.progress());
        TargetRecord stored = TargetRecord.read(stateStore, state);
        SourceStatus standing = source.status(settings, state, stored.unlogged());
        Map<Long, CopyProgress> copies = new HashMap<>();
        for (TableState table : stored.followed()) {
            if (table.phase() == TableState.Phase.COPYING) {
                LagTracker.Copy copy = LagTracker.Copy.read(stateStore, table);
                copies.put(
                        table.copy(),
                        new CopyProgress(
                                copy.rows(),
                                copy.loaded(),
                                standing.estimatedRows().get(table.name()),
                                null));
            }
        }
        return of(
                name,
                stateStore.lease().running().orElse(null),
                stored,
                standing,
                copies,
                source.copyingWithLog(state.progress()));
    }

    /**
     * @param copies by their ids; a copy that is not among them has no figures
     * @param withLog the tables whose rows are arriving through the log
     */
    static Status of(
            String name,
            @Nullable Boolean running,
            TargetRecord stored,
            SourceStatus standing,
            Map<Long, CopyProgress> copies,
            Set<String> withLog) {
        List<TableState> followed = stored.followed();
        return new Status(
                name,
                running,
                stored.cutOver().map(note -> time(note.atMillis())).orElse(null),
                stored.state().progress().position().toString(),
                lag(standing.lag(), followed),
                standing.replica(),
                standing.purge(),
                standing.error(),
                stored.failure()
                        .filter(note -> stored.cutOver().isEmpty()
                                && !(Boolean.TRUE.equals(running) && outrun(note, stored.state())))
                        .map(LastError::of)
                        .orElse(null),
                stored.verified().map(LastVerification::of).orElse(null),
                stored.setAside().tables().stream().map(SetAside::of).toList(),
                Stream.concat(
                                stored.setAside().names().stream().map(TableStatus::setAside),
                                followed.stream()
                                        .map(table -> withLog.contains(
                                                        table.name().table())
                                                ? TableStatus.of(table, "copying", null)
                                                : TableStatus.of(
                                                        table,
                                                        table.phase().name().toLowerCase(Locale.ROOT),
                                                        copies.get(table.copy()))))
                        .sorted(Comparator.comparing(TableStatus::table))
                        .toList());
    }

    /** For a pipeline whose record has not been read. */
    static Status unknown(String name, @Nullable Boolean running) {
        return new Status(name, running, null, null, null, null, null, null, null, null, List.of(), List.of());
    }

    Status with(LastError error) {
        return new Status(
                pipeline,
                running,
                cutOverAt,
                position,
                lag,
                replica,
                purge,
                sourceError,
                error,
                lastVerification,
                setAside,
                tables);
    }

    /** A second run that was refused at its start leaves its error beside a job that goes on. */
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

    static String time(long millis) {
        return Instant.ofEpochSecond(millis / 1000).toString();
    }
}
