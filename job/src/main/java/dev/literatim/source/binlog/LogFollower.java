package dev.literatim.source.binlog;

import static java.util.Objects.requireNonNull;

import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.Scope;
import dev.literatim.catalog.TableState;
import dev.literatim.change.Stripes;
import dev.literatim.config.Extent;
import dev.literatim.config.SourceSettings;
import dev.literatim.delivery.Note;
import dev.literatim.follow.Admission;
import dev.literatim.follow.DdlFollower;
import dev.literatim.follow.Journal;
import dev.literatim.follow.Lifecycle;
import dev.literatim.follow.MissedCascades;
import dev.literatim.follow.Survey;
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
import dev.literatim.source.signal.Dispatch;
import dev.literatim.source.signal.Outbox;
import dev.literatim.source.signal.Signal;
import dev.literatim.source.signal.Spans;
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

    private final Spans spans;
    private final Queue<Signal> inbox;
    private final List<Loaded> loaded = new ArrayList<>();
    private final Journal journal;
    private final Lifecycle lifecycle;
    private final Admission admission;
    private final DdlFollower ddl;
    private final Lookups lookups;
    private final IndirectWrites indirect;
    private final Dispatch dispatch;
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
            Optional<Note.Unlogged> unlogged,
            Stripes stripes,
            Outbox outbox,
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
        goal = settings.extent().mode() == Extent.Mode.COPY_ONLY
                ? Position.parse("")
                : settings.extent().untilCaughtUp() ? start.logged() : null;
        PipelineState state = stored != null
                ? stored
                : new PipelineState(new Progress("", 0, 0, 0, Map.of(), null), Scope.UNKNOWN, List.of());
        sourceMillis = state.progress().sourceMillis();
        lastRequest = state.progress().lastRequest();
        prepared = new PreparedTransactions(state.progress().prepared());
        spans = new Spans(epoch, stripes, outbox);
        journal = new Journal(state);
        lifecycle = new Lifecycle(journal, settings.policy());
        admission = new Admission(
                journal, lifecycle, settings.policy(), new Definitions(settings, charsets, foldsNames), null);
        lookups = new Lookups(settings, foldsNames);
        indirect = new IndirectWrites(settings, journal, lifecycle, lookups, charsets);
        ddl = new DdlFollower(journal, lifecycle, admission, settings.policy(), lookups, charsets::transcoder);
        dispatch = new Dispatch(spans, journal, this::progress);
        RoutedRows rows =
                new RoutedRows(journal, lifecycle, settings.policy().format(), charsets, outbox, spans, server);
        replays = new Replay.Parts(lifecycle, ddl, indirect, rows, spans, dispatch);
        if (!progress().equals(state.progress())) {
            dispatch.moved();
        }
    }

    /** Returns only when the pipeline has caught up, and was asked to end there. */
    public void run() {
        try (prepared;
                lookups) {
            lifecycle.reconcile();
            for (TableState table : journal.catalog().tables()) {
                if (table.definition() != null && lookups.unfit(table.table())) {
                    ddl.readAfresh(table.name(), "its rows may not be what the binlog shows");
                }
            }
            if (start.startOver() != null) {
                startOver(start);
            } else if (start.spoilsCopies()) {
                journal.catalog()
                        .copyingAfter(0)
                        .forEach(table -> lifecycle.copyAgain(
                                table, "its copy was begun on another server, or before a restore"));
            }
            if (journal.catalog().scope().filter() != null) {
                MissedCascades.describe(journal.catalog(), settings.policy()).forEach(LOG::warn);
            } else if (settings.extent().mode() == Extent.Mode.STREAM_ONLY && start.startOver() == null) {
                admission.adopt(this::requireUnaltered, dispatch::send);
            }
            while (!follow()) {
                LOG.debug("Reading the log from a new position");
            }
        }
    }

    // The source describes its tables as they are now, and without a copy nothing else says what they were.
    private void requireUnaltered(Survey survey) {
        LogScan.firstDdl(
                        settings,
                        position.toString(),
                        survey.asOf(),
                        survey.findings().keySet())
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
            } catch (Dump.Unsent unsent) {
                recover(explain(unsent));
                return false;
            }
        } catch (Refusal refusal) {
            // What came before the trouble still belongs in the target, so the refusal travels behind it.
            LOG.debug("Stopping", refusal);
            spans.refuse(progress(), requireNonNull(refusal.getMessage()));
            throw new Outbox.Ended();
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
            throw new Outbox.Ended();
        }
    }

    /** The server's own words seldom say what has become of its log. */
    private Gap explain(Dump.Unsent unsent) {
        try (SourceConnection source = SourceConnection.open(settings.server())) {
            LogSettings.require(LogSettings.problems(source, settings));
            new History(settings, source).check(position, continuity.bookmark(), Optional.empty());
        } catch (Gap gap) {
            return gap;
        }
        throw unsent;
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
        admission.distrust();
        lifecycle.startOver(requireNonNull(resumption.startOver()));
        // A refusal must not record the new position without the new copies.
        dispatch.send();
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
            spans.endTransaction();
            sourceMillis = epochMillis;
            dispatch.moved();
        }

        @Override
        public void rotated() {
            dispatch.moved();
        }
    }

    /** Does what can be done only between transactions. Returns whether the goal has been reached. */
    private boolean attend(BooleanSupplier moreWaiting) {
        if (!journal.isEmpty()) {
            dispatch.send();
        }
        for (Signal signal = inbox.poll(); signal != null; signal = inbox.poll()) {
            handle(signal, moreWaiting);
        }
        if (!journal.isEmpty()) {
            // If reading a definition refuses, a request that counts as done must have left its table pending.
            dispatch.send();
        }
        admission.advance(position, dispatch::send);
        for (Iterator<Loaded> copies = loaded.iterator();
                copies.hasNext() && journal.steps() < Admission.STEPS_AT_ONCE; ) {
            Loaded copy = copies.next();
            if (position.contains(copy.high())) {
                lifecycle.finish(copy.copy(), copy.exactAt());
                copies.remove();
            }
        }
        boolean done = goal != null && lifecycle.settled() && position.contains(goal);
        dispatch.sendIfDue(done || held(), moreWaiting);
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
            dispatch.moved();
        }
    }

    private Progress progress() {
        return new Progress(
                position.toString(),
                sourceMillis,
                journal.lastId(),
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
