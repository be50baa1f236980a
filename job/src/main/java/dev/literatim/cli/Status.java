package dev.literatim.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.TableState;
import dev.literatim.config.SourceSettings;
import dev.literatim.delivery.ControlRecord;
import dev.literatim.delivery.StateStore;
import dev.literatim.position.Position;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.TableName;
import dev.literatim.source.Probe;
import dev.literatim.source.binlog.History;
import dev.literatim.source.binlog.LogScan;
import dev.literatim.source.server.Replication;
import dev.literatim.source.server.Retention;
import dev.literatim.source.server.SourceChecks;
import dev.literatim.source.server.SourceConnection;
import dev.literatim.source.snapshot.ChunkPlan;
import dev.literatim.source.vitess.Vgtid;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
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
        @Nullable Lag lag,
        @Nullable Replica replica,
        @Nullable Purge purge,
        @Nullable String sourceError,
        @Nullable LastError lastError,
        List<TableStatus> tables) {
    /** The seconds are the age of the first transaction that the target lacks. */
    record Lag(long transactions, @Nullable Long seconds) {}

    /**
     * How near the position is to the purge.
     *
     * @param secondsLeft the least time before the source's expiry can take log that is needed
     * @param spareFiles the binlog files that are older than any that is needed
     */
    record Purge(
            boolean passed,
            @Nullable Long secondsLeft,
            @Nullable Integer spareFiles) {}

    /**
     * The source's own lag, which comes on top of the pipeline's.
     *
     * @param seconds the most of any channel, as the source reckons it
     */
    record Replica(@Nullable Long seconds, @Nullable Boolean running, String description) {
        static @Nullable Replica of(SourceConnection source) {
            try {
                List<Replication.Channel> channels = Replication.channels(source);
                return channels.isEmpty()
                        ? null
                        : new Replica(
                                channels.stream().anyMatch(channel -> channel.secondsBehind() == null)
                                        ? null
                                        : channels.stream()
                                                .map(channel -> requireNonNull(channel.secondsBehind()))
                                                .max(Long::compare)
                                                .orElseThrow(),
                                channels.stream().allMatch(Replication.Channel::running),
                                channels.stream()
                                        .map(channel -> "The source is " + channel + ".")
                                        .collect(joining(" ")));
            } catch (Refusal e) {
                return new Replica(null, null, String.valueOf(e.getMessage()).replace('\n', ' '));
            }
        }
    }

    record LastError(String at, String message, boolean stopped) {}

    record TableStatus(
            String table,
            String phase,
            @Nullable Long copiedRows,
            @Nullable Long estimatedRows) {}

    static Status of(String name, SourceSettings settings, StateStore stateStore) {
        PipelineState state = Recorded.existing(stateStore, name);
        String position = state.progress().position();
        Map<TableName, Long> estimates = new HashMap<>();
        Vgtid.requireKind(position, settings.vitess() != null);
        Set<String> withLog =
                settings.vitess() == null ? Set.of() : Vgtid.parse(position).copying();
        Lag lag = null;
        Replica replica = null;
        Purge purge = null;
        String sourceError = null;
        try (Probe probe = Probe.open(settings)) {
            state.tables().stream()
                    .filter(table -> table.copy() != 0)
                    .forEach(table -> estimates.put(table.name(), probe.estimatedRows(table.name())));
            Position applied = Position.parse(position);
            long behind = applied.lacking(probe.logged());
            if (probe instanceof Probe.OfServer server) {
                replica = Replica.of(server.source());
                Integer spare = Retention.spareFiles(server.source(), applied).orElse(null);
                boolean passed = (spare != null && spare < 0) || !applied.contains(History.purged(server.source()));
                if (passed || spare == null) {
                    SourceChecks.requireHistory(server.source(), applied);
                } else {
                    new History(settings, server.source())
                            .check(
                                    applied,
                                    state.progress().bookmark(),
                                    stateStore.inbox().note(ControlRecord.Unlogged.class));
                }
                long seconds = behind == 0 || passed
                        ? 0
                        : Math.max(0, System.currentTimeMillis() - LogScan.millisOfNext(settings, position)) / 1000;
                lag = new Lag(behind, passed ? null : seconds);
                purge = passed
                        ? new Purge(true, 0L, 0)
                        : new Purge(
                                false,
                                Retention.of(server.source())
                                        .map(kept -> Math.max(0, kept.toSeconds() - seconds))
                                        .orElse(null),
                                spare);
            } else {
                lag = new Lag(behind, behind == 0 ? Long.valueOf(0) : null);
            }
        } catch (Refusal | RetriableException e) {
            sourceError = e.getMessage();
        }
        return new Status(
                name,
                stateStore.lease().running().orElse(null),
                stateStore
                        .inbox()
                        .note(ControlRecord.CutOver.class)
                        .map(note -> time(note.atMillis()))
                        .orElse(null),
                position,
                lag,
                replica,
                purge,
                sourceError,
                stateStore
                        .inbox()
                        .note(ControlRecord.Failure.class)
                        .map(note -> new LastError(time(note.atMillis()), note.message(), note.stopped()))
                        .orElse(null),
                state.tables().stream()
                        .filter(table -> table.phase() != TableState.Phase.SEQUENCE)
                        .map(table -> withLog.contains(table.name().table())
                                ? new TableStatus(table.name().toString(), "copying", null, null)
                                : of(table, state, stateStore, estimates.get(table.name())))
                        .sorted(Comparator.comparing(TableStatus::table))
                        .toList());
    }

    private static TableStatus of(
            TableState table, PipelineState state, StateStore stateStore, @Nullable Long estimate) {
        if (table.phase() != TableState.Phase.COPYING) {
            return new TableStatus(table.name().toString(), table.phase().name().toLowerCase(Locale.ROOT), null, null);
        }
        List<Chunk> chunks = stateStore.chunks(table.copy());
        if (table.exact()) {
            // The tables of an exact copy are one chunk each, in the order of their ids.
            long place = state.tables().stream()
                    .filter(other -> other.copy() == table.copy() && other.id() < table.id())
                    .count();
            chunks = chunks.stream().filter(chunk -> chunk.number() == place).toList();
        }
        boolean loaded = ChunkPlan.complete(List.of(table), chunks);
        return new TableStatus(
                table.name().toString(),
                loaded ? "converging" : "copying",
                chunks.stream().mapToLong(Chunk::rows).sum(),
                estimate);
    }

    private static String time(long millis) {
        return Instant.ofEpochSecond(millis / 1000).toString();
    }
}
