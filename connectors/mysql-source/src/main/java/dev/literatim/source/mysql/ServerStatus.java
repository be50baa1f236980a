package dev.literatim.source.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.SourceStatus;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.connector.ControlRecord;
import dev.literatim.position.BinlogOffset;
import dev.literatim.position.Position;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.TableName;
import dev.literatim.source.mysql.binlog.History;
import dev.literatim.source.mysql.binlog.LogScan;
import dev.literatim.source.mysql.server.Replication;
import dev.literatim.source.mysql.server.Retention;
import dev.literatim.source.mysql.server.SourceChecks;
import dev.literatim.source.mysql.server.SourceConnection;
import dev.literatim.source.mysql.server.SourcePositions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Asks a MySQL or MariaDB source how far behind a pipeline is, and how long its position will be kept. */
final class ServerStatus {
    private final Map<TableName, Long> estimates = new HashMap<>();
    private SourceStatus.@Nullable Lag lag;
    private SourceStatus.@Nullable Replica replica;
    private SourceStatus.@Nullable Purge purge;

    private ServerStatus() {}

    static SourceStatus of(SourceSettings settings, PipelineState state, Optional<ControlRecord.Unlogged> unlogged) {
        ServerStatus status = new ServerStatus();
        String error = null;
        try (SourceConnection source = SourceConnection.open(settings.server())) {
            state.tables().stream()
                    .filter(table -> table.copy() != 0)
                    .forEach(table -> status.estimates.put(
                            table.name(), source.size(table.name()).rows()));
            status.replica = replica(source);
            status.readLog(settings, source, state.progress(), unlogged);
        } catch (Refusal | RetriableException e) {
            error = e.getMessage();
        }
        return new SourceStatus(status.lag, status.replica, status.purge, status.estimates, error);
    }

    private void readLog(
            SourceSettings settings,
            SourceConnection source,
            Progress progress,
            Optional<ControlRecord.Unlogged> unlogged) {
        Position applied = progress.position();
        if (applied.equals(Position.NONE)) {
            throw new Refusal("The pipeline was copied without the source's binlog.");
        }
        BinlogOffset offset = applied.offset();
        long behind = SourcePositions.behind(source, applied);
        Integer spare = Retention.spareFiles(source, applied).orElse(null);
        boolean passed = (spare != null && spare < 0) || (offset == null && !applied.contains(History.purged(source)));
        if (passed || spare == null) {
            SourceChecks.requireHistory(source, applied);
        } else {
            new History(settings, source).check(applied.toGtidSet(), progress.bookmark(), unlogged);
        }
        long seconds = behind == 0 || passed
                ? 0
                : LogScan.millisOfNext(settings, applied)
                        .map(millis -> Math.max(0, System.currentTimeMillis() - millis) / 1000)
                        .orElse(0L);
        lag = new SourceStatus.Lag(
                offset == null ? behind : null, offset == null ? null : behind, passed ? null : seconds);
        purge = passed
                ? new SourceStatus.Purge(true, 0L, 0)
                : new SourceStatus.Purge(
                        false,
                        Retention.of(source)
                                .map(kept -> Math.max(0, kept.toSeconds() - seconds))
                                .orElse(null),
                        spare);
    }

    private static SourceStatus.@Nullable Replica replica(SourceConnection source) {
        try {
            List<Replication.Channel> channels = Replication.channels(source);
            return channels.isEmpty()
                    ? null
                    : new SourceStatus.Replica(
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
            return new SourceStatus.Replica(
                    null, null, String.valueOf(e.getMessage()).replace('\n', ' '));
        }
    }
}
