package dev.literatim.source.mysql;

import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.log.ChangeLog;
import dev.literatim.capture.log.LogContext;
import dev.literatim.capture.signal.BatchOutput;
import dev.literatim.catalog.TableState;
import dev.literatim.connector.Finding;
import dev.literatim.follow.Omissions;
import dev.literatim.follow.SnapshotScheduler;
import dev.literatim.position.Position;
import dev.literatim.schema.Refusal;
import dev.literatim.source.mysql.server.Definitions;
import dev.literatim.source.mysql.server.LazyConnection;
import dev.literatim.source.mysql.server.SourceChecks;
import dev.literatim.source.mysql.server.SourceConnection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stands in for the log of an {@link UnloggedSource}. It brings no changes, and only has the tables copied. */
final class UnloggedCopy implements ChangeLog {
    private static final Logger LOG = LoggerFactory.getLogger(UnloggedCopy.class);
    private static final Duration POLL = Duration.ofMillis(10);

    private final LogContext context;
    private final SnapshotScheduler scheduler;
    private final LazyConnection source;
    /** Null if each table gets a snapshot. */
    private final @Nullable WriteWatch watch;

    UnloggedCopy(LogContext context, SourceConnection first, String cause) {
        this.context = context;
        SourceSettings settings = context.settings();
        Finding verdict = UnloggedSource.verdict(settings, first, cause);
        if (verdict.level() == Finding.Level.PROBLEM) {
            throw new Refusal(verdict.text() + "\n" + verdict.fix());
        }
        watch = settings.startup().snapshotPerTable() ? null : new WriteWatch(settings, first);
        Optional.ofNullable(watch).flatMap(WriteWatch::doubt).ifPresent(doubt -> {
            throw UnloggedSource.doubtful(doubt);
        });
        LOG.info("{}", verdict.text());
        source = new LazyConnection(settings.server());
        context.lifecycle().rowStates().expect(Omissions.NONE);
        scheduler = new SnapshotScheduler(
                context.editor(),
                context.lifecycle(),
                settings.policy(),
                new Definitions(
                        settings,
                        SourceConnection.characterSets(settings.server()),
                        SourceChecks.foldsNames(first),
                        this::lookedUp),
                null);
        if (watch == null) {
            scheduler.copyExactly();
        }
    }

    /** Each lookup has a connection of its own, and ends with this. */
    private Position lookedUp(SourceConnection lookup) {
        if (watch != null) {
            watch.excuse(lookup);
        }
        return Position.NONE;
    }

    /** Nothing shows what was written between two runs. With a snapshot for each table, an unfinished copy goes on. */
    @Override
    public Optional<String> resume() {
        List<TableState> open = context.editor().catalog().copyingAfter(0);
        String reason = "the source may have changed since the last run";
        if (watch == null
                && (context.settings().standIn() || !context.lifecycle().settled())) {
            open.forEach(table -> context.lifecycle().copyAgain(table, reason));
            return Optional.empty();
        }
        return context.stored() == null ? Optional.empty() : Optional.of(reason);
    }

    @Override
    public void adoptTables() {
        scheduler.adopt(lookup -> Set.of(), lookup -> {}, context.tracker()::flush);
    }

    @Override
    public void read() {
        LockSupport.parkNanos(POLL.toNanos());
        if (Thread.currentThread().isInterrupted()) {
            throw new BatchOutput.Ended();
        }
    }

    @Override
    public boolean betweenTransactions() {
        return true;
    }

    @Override
    public boolean hasInput() {
        return false;
    }

    /** This is asked before each table's copy ends, so no run ends well after a write. */
    @Override
    public boolean hasRead(Position position) {
        if (watch != null) {
            // A look at every table is slow, so only the last copy waits for it.
            boolean last = context.editor().catalog().copyingAfter(0).stream()
                            .map(TableState::copy)
                            .distinct()
                            .count()
                    <= 1;
            WriteWatch.writable(source.get())
                    .or(() -> (last ? watch.inspect(source.get()) : watch.glance(source.get()))
                            .map(what -> what + " during the copy"))
                    .ifPresent(how -> {
                        throw UnloggedSource.written(how);
                    });
        }
        return true;
    }

    @Override
    public Position end() {
        return Position.NONE;
    }

    @Override
    public Offset offset() {
        return new Offset(Position.NONE, Map.of(), null);
    }

    @Override
    public String skipToEnd() {
        return "the source has no usable binlog";
    }

    @Override
    public SnapshotScheduler scheduler() {
        return scheduler;
    }

    @Override
    public void scheduleCopies() {
        scheduler.advance(unused -> true, context.tracker()::flush);
    }

    @Override
    public void abort() {
        source.abort();
    }

    @Override
    public void close() {
        source.close();
    }
}
