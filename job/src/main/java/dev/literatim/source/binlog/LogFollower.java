package dev.literatim.source.binlog;

import static java.util.Objects.requireNonNull;

import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.Scope;
import dev.literatim.catalog.TableState;
import dev.literatim.change.DecoderKeys;
import dev.literatim.config.SourceSettings;
import dev.literatim.config.StartupOptions;
import dev.literatim.delivery.ControlRecord;
import dev.literatim.follow.CatalogEditor;
import dev.literatim.follow.DdlFollower;
import dev.literatim.follow.MissedCascades;
import dev.literatim.follow.SchemaLookup;
import dev.literatim.follow.SnapshotScheduler;
import dev.literatim.follow.TableLifecycle;
import dev.literatim.position.Gtid;
import dev.literatim.position.Position;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ServerVersion;
import dev.literatim.schema.TableName;
import dev.literatim.source.server.Definitions;
import dev.literatim.source.server.LogSettings;
import dev.literatim.source.server.Lookups;
import dev.literatim.source.server.SourceCharacterSets;
import dev.literatim.source.server.SourceChecks;
import dev.literatim.source.server.SourceConnection;
import dev.literatim.source.signal.BatchOutput;
import dev.literatim.source.signal.FlushPolicy;
import dev.literatim.source.signal.LogBatcher;
import dev.literatim.source.signal.Signal;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the log on one thread, and takes every decision about the catalog there. News from outside waits in an inbox
 * until the follower is between two transactions.
 */
public final class LogFollower implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LogFollower.class);

    private final SourceSettings settings;
    private final SourceCharacterSets charsets;

    private final LogBatcher batcher;
    private final Queue<Signal> inbox;
    private final List<Loaded> loaded = new ArrayList<>();
    private final CatalogEditor editor;
    private final TableLifecycle lifecycle;
    private final SnapshotScheduler scheduler;
    private final DdlFollower ddl;
    private final Lookups lookups;
    private final IndirectWrites indirect;
    private final FlushPolicy flushPolicy;
    private final Replay.Parts replays;
    private final PreparedTransactions prepared;
    private final ServerVersion server;
    private final boolean foldsNames;
    private final @Nullable Position goal;
    private final Resumption start;

    private Position position;
    private Continuity continuity;
    private @Nullable Position hold;
    private long sourceMillis;
    private long lastRequest;

    private volatile @Nullable Dump dump;

    /** A copy whose chunks are all in the target, and which ends once the log has passed them. */
    private record Loaded(
            long copy, Position high, @Nullable String exactAt) {}

    /** The state is null for a new pipeline. */
    public LogFollower(
            SourceSettings settings,
            SourceCharacterSets charsets,
            long epoch,
            @Nullable PipelineState stored,
            Optional<ControlRecord.Unlogged> unlogged,
            DecoderKeys decoderKeys,
            BatchOutput output,
            Queue<Signal> inbox) {
        this.inbox = inbox;
        this.settings = settings;
        this.charsets = charsets;

        try (SourceConnection source = SourceConnection.open(settings.server())) {
            start = Resumption.of(settings, source, stored == null ? null : stored.progress(), unlogged);
            server = source.version();
            foldsNames = SourceChecks.foldsNames(source);
        }
        position = start.position();
        continuity = start.continuity();
        goal = settings.startup().mode() == StartupOptions.Mode.COPY_ONLY
                ? Position.parse("")
                : settings.startup().untilCaughtUp() ? start.logged() : null;
        PipelineState state = stored != null
                ? stored
                : new PipelineState(new Progress("", 0, 0, 0, Map.of(), null), Scope.UNKNOWN, List.of());
        sourceMillis = state.progress().sourceMillis();
        lastRequest = state.progress().lastRequest();
        prepared = new PreparedTransactions(state.progress().prepared());
        batcher = new LogBatcher(epoch, decoderKeys, output);
        editor = new CatalogEditor(state);
        lifecycle = new TableLifecycle(editor, settings.policy());
        scheduler = new SnapshotScheduler(
                editor, lifecycle, settings.policy(), new Definitions(settings, charsets, foldsNames), null);
        lookups = new Lookups(settings, foldsNames);
        indirect = new IndirectWrites(settings, editor, lifecycle, lookups, charsets);
        ddl = new DdlFollower(editor, lifecycle, scheduler, settings.policy(), lookups, charsets::transcoder);
        flushPolicy = new FlushPolicy(batcher, editor, this::progress);
        RoutedRows rows =
                new RoutedRows(editor, lifecycle, settings.policy().format(), charsets, output, batcher, server);
        replays = new Replay.Parts(lifecycle, ddl, indirect, rows, batcher, flushPolicy);
        if (!progress().equals(state.progress())) {
            flushPolicy.moved();
        }
    }

    /** Returns only when the pipeline has caught up, and was asked to end there. */
    public void run() {
        try (prepared;
                lookups) {
            lifecycle.reconcile();
            for (TableState table : editor.catalog().tables()) {
                if (table.definition() != null && lookups.unfit(table.table())) {
                    ddl.readAfresh(table.name(), "its rows may not be what the binlog shows");
                }
            }
            if (start.startOver() != null) {
                startOver(start);
            } else if (start.spoilsCopies()) {
                editor.catalog()
                        .copyingAfter(0)
                        .forEach(table -> lifecycle.copyAgain(
                                table, "its copy was begun on another server, or before a restore"));
            }
            if (editor.catalog().scope().filter() != null) {
                MissedCascades.describe(editor.catalog(), settings.policy()).forEach(LOG::warn);
            } else if (settings.startup().mode() == StartupOptions.Mode.STREAM_ONLY && start.startOver() == null) {
                scheduler.adopt(this::requireUnaltered, flushPolicy::send);
            }
            while (!follow()) {
                LOG.debug("Reading the log from a new position");
            }
        }
    }

    // The source describes its tables as they are now, and without a copy nothing else says what they were.
    private void requireUnaltered(SchemaLookup lookup) {
        LogScan.firstDdl(
                        settings,
                        position.toString(),
                        lookup.asOf(),
                        lookup.findings().keySet())
                .ifPresent(gtid -> {
                    throw new Refusal(
                            "The transaction " + gtid
                                    + " creates or alters an included table, so the rows before it cannot be read without a copy.\n"
                                    + "Give --from a position after it, or leave out --mode stream-only. To widen a pipeline, let it catch up first.");
                });
    }

    /** Returns false if the log must be opened again. */
    private boolean follow() {
        try (Transactions transactions = new Transactions(
                settings.policy().filter(),
                server,
                charsets,
                foldsNames,
                position,
                prepared,
                new Commits(),
                continuity)) {
            try {
                read(transactions);
                return true;
            } catch (Gap gap) {
                recover(gap);
                return false;
            } catch (Dump.LogUnavailable unavailable) {
                recover(explain(unavailable));
                return false;
            }
        } catch (Refusal refusal) {
            // What came before the trouble still belongs in the target, so the refusal travels behind it.
            LOG.debug("Stopping", refusal);
            batcher.refuse(progress(), requireNonNull(refusal.getMessage()));
            throw new BatchOutput.Ended();
        } finally {
            close();
        }
    }

    private void read(Transactions transactions) {
        Dump opened = null;
        while (!transactions.between() || !attend(opened == null ? () -> false : opened::hasInput)) {
            if (transactions.between() && held()) {
                pause();
                continue;
            }
            if (opened == null) {
                opened = new Dump(settings.server());
                dump = opened;
                opened.start(transactions.start());
            }
            transactions.accept(opened.next());
        }
    }

    private boolean held() {
        return hold != null && position.contains(hold);
    }

    private static void pause() {
        try {
            Thread.sleep(5);
        } catch (InterruptedException e) {
            throw new BatchOutput.Ended();
        }
    }

    /** The server's own words seldom say what has become of its log. */
    private Gap explain(Dump.LogUnavailable unavailable) {
        try (SourceConnection source = SourceConnection.open(settings.server())) {
            LogSettings.require(LogSettings.problems(source, settings));
            new History(settings, source).check(position, continuity.bookmark(), Optional.empty());
        } catch (Gap gap) {
            return gap;
        }
        throw unavailable;
    }

    private void recover(Gap gap) {
        if (gap instanceof Gap.Purged
                && gap.getCause() != null
                && prepared.earliest().isPresent()) {
            // If only the rows of prepared transactions are gone, their commits will call for a new copy.
            prepared.close();
            return;
        }
        try (SourceConnection source = SourceConnection.open(settings.server())) {
            LogSettings.require(LogSettings.problems(source, settings));
            startOver(Resumption.afterGap(settings, source, continuity.bookmark(), gap));
        }
    }

    private void startOver(Resumption resumption) {
        prepared.close();
        position = resumption.position();
        continuity = resumption.continuity();
        scheduler.distrust();
        lifecycle.startOver(requireNonNull(resumption.startOver()));
        // A refusal must not record the new position without the new copies.
        flushPolicy.send();
    }

    private final class Commits implements Transactions.Listener {
        @Override
        public void committed(Gtid gtid, long epochMillis, @Nullable HeldTransaction held) {
            if (held == null) {
                lifecycle.copyEverythingAgain(
                        "an XA transaction was committed whose rows were logged before the pipeline's position");
            } else {
                for (TableMap other : held.others()) {
                    indirect.loggedElsewhere(other, gtid);
                }
                if (!held.isEmpty()) {
                    held.replay(gtid.toString(), new Replay(replays, gtid, position));
                }
            }
            batcher.endTransaction();
            sourceMillis = epochMillis;
            flushPolicy.moved();
        }

        @Override
        public void rotated() {
            flushPolicy.moved();
        }
    }

    /** Does what can be done only between transactions. Returns whether the goal has been reached. */
    private boolean attend(BooleanSupplier moreWaiting) {
        if (!editor.isEmpty()) {
            flushPolicy.send();
        }
        for (Signal signal = inbox.poll(); signal != null; signal = inbox.poll()) {
            handle(signal, moreWaiting);
        }
        if (!editor.isEmpty()) {
            // If reading a definition refuses, a request that counts as done must have left its table pending.
            flushPolicy.send();
        }
        scheduler.advance(position, flushPolicy::send);
        for (Iterator<Loaded> copies = loaded.iterator();
                copies.hasNext() && editor.operations() < SnapshotScheduler.OPERATIONS_AT_ONCE; ) {
            Loaded copy = copies.next();
            if (position.contains(copy.high())) {
                lifecycle.finish(copy.copy(), copy.exactAt());
                copies.remove();
            }
        }
        boolean done = goal != null && lifecycle.settled() && position.contains(goal);
        flushPolicy.sendIfDue(done || held(), moreWaiting);
        return done;
    }

    private void handle(Signal signal, BooleanSupplier moreWaiting) {
        if (signal instanceof Signal.SourceSeen seen) {
            continuity.hear(seen, position, !held() && !moreWaiting.getAsBoolean());
        } else if (signal instanceof Signal.CopyLoaded copy) {
            loaded.add(new Loaded(copy.copy(), Position.parse(copy.high()), copy.exactAt()));
        } else if (signal instanceof Signal.Hold wanted) {
            hold = wanted.position() == null ? null : Position.parse(wanted.position());
        } else if (signal instanceof Signal.CopySpoiled copy) {
            lifecycle.tablesOf(copy.copy()).forEach(table -> lifecycle.copyAgain(table, copy.reason()));
        } else if (signal instanceof Signal.CopyRequested request && request.number() > lastRequest) {
            ddl.readAfresh(new TableName(request.database(), request.table()), "that was asked for");
            lastRequest = request.number();
            flushPolicy.moved();
        }
    }

    private Progress progress() {
        return new Progress(
                position.toString(),
                sourceMillis,
                editor.lastId(),
                lastRequest,
                prepared.positions(),
                continuity.bookmark());
    }

    /** May be called from any thread, to end a read that is waiting. */
    @Override
    public void close() {
        lookups.close();
        Dump open = dump;
        if (open != null) {
            open.close();
        }
    }
}
