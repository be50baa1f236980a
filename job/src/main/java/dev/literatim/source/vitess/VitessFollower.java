package dev.literatim.source.vitess;

import static java.util.Objects.requireNonNull;

import binlogdata.Binlogdata;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.Scope;
import dev.literatim.catalog.TableState;
import dev.literatim.change.DecoderKeys;
import dev.literatim.config.SourceSettings;
import dev.literatim.config.StartupOptions;
import dev.literatim.config.Vitess;
import dev.literatim.follow.CatalogEditor;
import dev.literatim.follow.CurrentTable;
import dev.literatim.follow.DdlFollower;
import dev.literatim.follow.SnapshotScheduler;
import dev.literatim.follow.TableLifecycle;
import dev.literatim.position.Position;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.TableName;
import dev.literatim.source.signal.BatchOutput;
import dev.literatim.source.signal.FlushPolicy;
import dev.literatim.source.signal.LogBatcher;
import dev.literatim.source.signal.Signal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows a keyspace on one thread. A table is live from the start: its copied rows take turns with the log, and are
 * committed with the position that says how far the copy has come.
 */
public final class VitessFollower implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(VitessFollower.class);

    /** PREVIOUS_GTIDS and ROWS_QUERY are newer than the stubs, and change no row. */
    private static final Set<Integer> NEWER_NOTICES = Set.of(21, 22);

    private final SourceSettings settings;
    private final Keyspace keyspace;
    private final Queue<Signal> inbox;
    private final LogBatcher batcher;
    private final CatalogEditor editor;
    private final FlushPolicy flushPolicy;
    private final TableLifecycle lifecycle;
    private final VitessTables tables;
    private final SnapshotScheduler scheduler;
    private final VitessDdl ddl;
    private final VitessRows rows;
    private final Vgtid position;
    private final VitessCopies copies;
    private final UnreadableRowsBypass detour;
    private Position applied;
    private @Nullable Position goal;
    private @Nullable Subscription log;
    private String logFilter = "";

    /** Where the current transaction will leave the stream. */
    private Binlogdata.@Nullable VGtid announced;

    /** Whether it is a copy's turn, and not the log's. */
    private boolean copying;

    /** The tables, not yet live, for which a listing was last asked. */
    private Set<TableName> arrivals = Set.of();

    private long sourceMillis;
    private long lastRequest;

    /** The state is null for a new pipeline. */
    public VitessFollower(
            SourceSettings settings,
            Keyspace keyspace,
            long epoch,
            @Nullable PipelineState stored,
            DecoderKeys decoderKeys,
            BatchOutput output,
            Queue<Signal> inbox) {
        this.settings = settings;
        this.keyspace = keyspace;
        this.inbox = inbox;
        PipelineState state = stored != null
                ? stored
                : new PipelineState(new Progress("", 0, 0, 0, Map.of(), null), Scope.UNKNOWN, List.of());
        // A pipeline that has not yet listed any table needs none of the log.
        boolean resumes = !state.tables().isEmpty() || state.scope().filter() != null;
        position = resumes ? Vgtid.parse(state.progress().position()) : Vgtid.before(keyspace.shards());
        applied = Position.parse(position.toString());
        goal = settings.startup().mode() == StartupOptions.Mode.COPY_ONLY
                ? Position.parse("")
                : settings.startup().untilCaughtUp() ? keyspace.logged() : null;
        sourceMillis = state.progress().sourceMillis();
        lastRequest = state.progress().lastRequest();
        batcher = new LogBatcher(epoch, decoderKeys, output);
        editor = new CatalogEditor(state);
        flushPolicy = new FlushPolicy(batcher, editor, this::progress);
        lifecycle = new TableLifecycle(editor, settings.policy());
        tables = new VitessTables(keyspace, settings.literalLabels());
        scheduler = new SnapshotScheduler(editor, lifecycle, settings.policy(), tables, this::copy);
        ddl = new VitessDdl(
                keyspace,
                tables,
                editor.catalog(),
                lifecycle,
                new DdlFollower(
                        editor,
                        lifecycle,
                        scheduler,
                        settings.policy(),
                        CurrentTable.UNKNOWN,
                        keyspace.charsets()::transcoder));
        rows = new VitessRows(
                keyspace, editor, lifecycle, output, batcher, settings.startup().rowsPerSecond());
        copies = new VitessCopies(keyspace, position, lifecycle, rows, flushPolicy);
        detour = new UnreadableRowsBypass(keyspace, tables, ddl.follower());
    }

    /** Returns only when the pipeline has caught up, and was asked to end there. */
    public void run() {

        try {
            lifecycle.reconcile();
            mindingGaps(() -> ShardHistory.require(keyspace, position));
            beginShards();
            position.copying().stream()
                    .filter(this::hasHiddenKey)
                    .forEach(table -> spoiled(table, "its key is hidden, so its copy cannot be resumed"));
            boolean withShard = keyspace.options().keys() == Vitess.ShardKeys.ADD_SHARD;
            live().filter(table -> table.table().columns().stream().anyMatch(ShardColumn::is) != withShard)
                    .forEach(table -> lifecycle.readAfresh(table.name(), "--shard-keys has changed"));
            if (!isListed() && settings.startup().mode() == StartupOptions.Mode.STREAM_ONLY) {
                scheduler.adopt(survey -> {}, flushPolicy::send);
                enterPostponed();
            }
            while (rows.withinTransaction() || !attend()) {
                mindingGaps(this::read);
            }
        } catch (Refusal refusal) {
            // The refusal travels behind what has been sent. The rest is read again by the next run.
            LOG.debug("Stopping", refusal);
            batcher.refuse(editor.isEmpty() && isListed() ? progress() : null, requireNonNull(refusal.getMessage()));
            throw new BatchOutput.Ended();
        }
    }

    private void read() {

        if (copying) {
            closeLog();
            copies.read(applied);
            return;
        }
        copies.requireReachable();
        if (log == null) {
            announced = null;
            logFilter = detour.isTaken() ? StreamFilter.only(liveNames()) : keyspace.streamFilter();
            log = Subscription.toLog(keyspace, logFilter, position, applied);
        }
        Optional<Binlogdata.VEvent> event;
        try {
            event = log.next();
        } catch (RetriableException outage) {
            ShardHistory.explain(outage, keyspace, position);
            throw outage;
        } catch (VitessErrors.LabelsUnknown failure) {
            requireBetweenTransactions(failure);
            detour.take(failure, live());
            // The narrow filter will hide the DDL of new tables.
            lifecycle.listAgain();
            closeLog();
            return;
        }
        event.ifPresent(this::accept);
    }

    private void mindingGaps(Runnable work) {
        try {
            work.run();
        } catch (VitessErrors.Gap gap) {
            startOver(gap);
        }
    }

    private void startOver(VitessErrors.Gap gap) {
        if (settings.onPurge() == SourceSettings.OnPurge.STOP) {
            throw gap;
        }
        requireBetweenTransactions(gap);
        LOG.warn("{}", String.valueOf(gap.getMessage()).lines().findFirst().orElse(""));
        close();
        position.shards().clear();
        position.shards().putAll(Vgtid.before(keyspace.shards()).shards());
        applied = Position.parse("");
        beginShards();
        askAgain();
        lifecycle.startOver("a shard's binlog has a gap");
    }

    /** Only a restart takes back the rows of half a transaction. */
    private void requireBetweenTransactions(Refusal failure) {
        if (rows.withinTransaction()) {
            throw new RetriableException("Vitess has failed in the middle of a transaction.", failure);
        }
    }

    /** A shard that has sent nothing yet begins at its present. */
    private void beginShards() {
        if (position.shards().values().stream().anyMatch(shard -> shard.gtid().isEmpty())) {
            Map<String, String> present = keyspace.positions();
            for (String shard : List.copyOf(position.shards().keySet())) {
                if (position.shard(shard).gtid().isEmpty()) {
                    move(
                            shard,
                            Optional.ofNullable(present.get(shard))
                                    .orElseThrow(() -> new Refusal(
                                            "The keyspace was resharded before the copy of its shard " + shard
                                                    + " began.\nStart again under another --name with --overwrite.")));
                }
            }
        }
    }

    private void accept(Binlogdata.VEvent event) {
        switch (event.getType()) {
            case FIELD -> rows.describe(event.getFieldEvent(), false);
            case ROW -> {
                if (!copies.isUnbegun(
                        rows.name(event.getRowEvent().getTableName()).table())) {
                    rows.add(event.getRowEvent(), false, event.getTimestamp() * 1000);
                }
            }
            case VGTID -> announced = event.getVgtid();
            case DDL -> {
                ddl.follow(event.getStatement(), position);
                rows.forgetMisfits();
                commit(event);
                if (!detour.isTaken() && !logFilter.equals(keyspace.streamFilter())) {
                    closeLog();
                }
            }
            case OTHER -> {
                findArrivals();
                commit(event);
            }
            case COMMIT -> commit(event);
            case BEGIN, JOURNAL, VERSION, SAVEPOINT -> {}
            default -> {
                if (!NEWER_NOTICES.contains(event.getTypeValue())) {
                    throw new Refusal(
                            "Vitess has sent an event of the type " + event.getType() + " (" + event.getTypeValue()
                                    + "), whose effect on the rows is not known.\nThe shards need binlog_format=ROW. Then start again under another --name with --overwrite.");
                }
            }
        }
    }

    private void commit(Binlogdata.VEvent event) {
        if (announced == null) {
            if (rows.withinTransaction()) {
                throw new RetriableException("Vitess has ended a transaction without giving its position.", null);
            }
            return;
        }
        Set<String> shards = announced.getShardGtidsList().stream()
                .map(Binlogdata.ShardGtid::getShard)
                .collect(Collectors.toSet());
        if (!shards.equals(position.shards().keySet())) {
            reshard(shards);
        }
        announced.getShardGtidsList().forEach(shard -> move(shard.getShard(), shard.getGtid()));
        announced = null;
        rows.endTransaction();
        sourceMillis = event.getTimestamp() == 0 ? sourceMillis : event.getTimestamp() * 1000;
    }

    private void reshard(Set<String> shards) {
        LOG.info("The keyspace now has the shards {}.", new TreeSet<>(shards));
        live().forEach(table -> ddl.readAfreshUnlessFit(table, shards.size()));
        position.copying().forEach(table -> spoiled(table, "the keyspace was resharded during its copy"));
        if (keyspace.options().keys() == Vitess.ShardKeys.ADD_SHARD) {
            lifecycle.copyEverythingAgain("its rows have moved to other shards");
        }
        position.shards().keySet().retainAll(shards);
        askAgain();
    }

    /** Drops what was waited for, which the log may now never reach. */
    private void askAgain() {
        copies.askAgain();
        detour.askAgain();
        scheduler.distrust();
        if (goal != null && settings.startup().mode() != StartupOptions.Mode.COPY_ONLY) {
            goal = keyspace.logged();
        }
    }

    private void move(String shard, String gtid) {
        if (position.move(shard, gtid)) {
            applied.addAll(gtid);
        }
        flushPolicy.moved();
    }

    private Stream<TableState> live() {
        return editor.catalog().tables().stream().filter(table -> table.phase() == TableState.Phase.LIVE);
    }

    private Set<String> liveNames() {
        return live().map(table -> table.name().table()).collect(Collectors.toSet());
    }

    private boolean hasHiddenKey(String name) {
        TableState table = lifecycle.find(new TableName(keyspace.name(), name));
        return table != null
                && (table.definition() == null || settings.policy().mapping().hidesKeyOf(table.table()));
    }

    private void spoiled(String table, String reason) {
        ddl.follower().readAfresh(new TableName(keyspace.name(), table), reason);
    }

    private boolean isListed() {
        return editor.catalog().scope().filter() != null;
    }

    /** Until the log has reached the listing, another table may yet be renamed to one of these. */
    private void enterPostponed() {
        if (isListed()) {
            tables.drainPostponed(name -> spoiled(name.table(), "its shards disagree"));
        }
    }

    /** For a statement that was not sent. {@code ALTER TABLE a RENAME TO b} is not, unless the filter has {@code a}. */
    private void findArrivals() {
        Set<String> live = liveNames();
        Set<TableName> unknown = keyspace.tablesIn(keyspace.shards().get(0)).stream()
                .filter(name -> keyspace.includes(name) && !live.contains(name.table()))
                .collect(Collectors.toSet());
        if (!unknown.isEmpty() && (isListed() || !arrivals.containsAll(unknown))) {
            arrivals = unknown;
            scheduler.distrust();
            lifecycle.listAgain();
        }
    }

    private void copy(TableState table) {
        lifecycle.replace(table);
        copies.add(table.name().table());
    }

    /** Does what can be done only between transactions. Returns whether the goal has been reached. */
    private boolean attend() {
        for (Signal signal = inbox.poll(); signal != null; signal = inbox.poll()) {
            if (signal instanceof Signal.CopyRequested request && request.number() > lastRequest) {
                lastRequest = request.number();
                flushPolicy.moved();
                spoiled(request.table(), "that was asked for");
            }
        }
        if (!editor.isEmpty()) {
            copies.forget(Predicate.not(liveNames()::contains));
            flushPolicy.send();
            if (detour.isTaken()) {
                // A live table may have a new name.
                closeLog();
            }
        }
        if (detour.endsAt(applied)) {
            scheduler.distrust();
            closeLog();
        }
        if (!detour.isTaken() && tables.worthAsking()) {
            scheduler.advance(applied, flushPolicy::send);
            enterPostponed();
        }
        copying = !detour.isTaken() && copies.haveTurn(applied);
        boolean done = goal != null && lifecycle.settled() && !position.isCopying() && applied.contains(goal);
        flushPolicy.sendIfDue(done, () -> log == null ? copies.moreWaiting() : log.moreWaiting());
        return done;
    }

    private Progress progress() {
        return new Progress(
                position.withoutKeysOf(this::hasHiddenKey).toString(),
                sourceMillis,
                editor.lastId(),
                lastRequest,
                Map.of(),
                null);
    }

    /** If the follower goes on, it opens another stream at its position. */
    private void closeLog() {
        if (log != null) {
            log.close();
            log = null;
        }
    }

    @Override
    public void close() {
        closeLog();
        copies.close();
    }
}
