package dev.literatim.source.vitess;

import static java.util.Objects.requireNonNull;

import binlogdata.Binlogdata;
import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.log.ChangeLog;
import dev.literatim.capture.log.Gap;
import dev.literatim.capture.log.LogContext;
import dev.literatim.capture.log.ProgressTracker;
import dev.literatim.catalog.TableState;
import dev.literatim.follow.CatalogEditor;
import dev.literatim.follow.CurrentTable;
import dev.literatim.follow.DdlFollower;
import dev.literatim.follow.SnapshotScheduler;
import dev.literatim.follow.TableLifecycle;
import dev.literatim.position.GtidSet;
import dev.literatim.position.Position;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A keyspace's VStream. Its tables are not copied by chunk readers: each is live from the start, its copied rows take
 * turns with the log, and they are committed with a position that says how far the copy has come.
 */
final class VitessChangeLog implements ChangeLog {
    private static final Logger LOG = LoggerFactory.getLogger(VitessChangeLog.class);

    /** PREVIOUS_GTIDS and ROWS_QUERY have no constant in the gRPC stubs, and change no row. */
    private static final Set<Integer> HARMLESS_EVENT_TYPES = Set.of(21, 22);

    private final SourceSettings settings;
    private final Keyspace keyspace;
    private final CatalogEditor editor;
    private final ProgressTracker tracker;
    private final TableLifecycle lifecycle;
    private final VitessTables tables;
    private final SnapshotScheduler scheduler;
    private final VitessDdl ddl;
    private final CopyOverlap overlap;
    private final VitessRows rows;
    private final Vgtid position;
    private final VitessCopies copies;
    private final UnreadableRowsBypass bypass;

    /** The union of the shards' GTID sets. */
    private GtidSet applied;

    /** Null until the shards have been asked. */
    private @Nullable Position end;

    /** Null until the first read after a start or a reconnection. */
    private @Nullable VStreamCall log;

    private String logFilter = "";

    /** The position after the current transaction, which VitessSource sends before its COMMIT. */
    private Binlogdata.@Nullable VGtid announced;

    private boolean copyHasTurn;

    /** The tables, not yet live, for which a listing was last asked. */
    private Set<TableName> newTables = Set.of();

    public static VitessChangeLog open(LogContext context) {
        Keyspace keyspace = new Keyspace(context.settings());
        try {
            return new VitessChangeLog(context, keyspace);
        } catch (RuntimeException failure) {
            keyspace.close();
            throw failure;
        }
    }

    private VitessChangeLog(LogContext context, Keyspace keyspace) {
        this.keyspace = keyspace;
        settings = context.settings();
        editor = context.editor();
        lifecycle = context.lifecycle();
        tracker = context.tracker();
        // A pipeline that has not yet listed any table needs none of the log.
        position = editor.isListed() || !editor.catalog().tables().isEmpty()
                ? Vgtid.of(requireNonNull(context.stored()).position())
                : Vgtid.before(keyspace.shards());
        applied = position.toPosition().toGtidSet();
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
        overlap = new CopyOverlap(position, keyspace.charsets(), tables::keyOrder);
        rows = new VitessRows(context, keyspace, overlap);
        copies = new VitessCopies(keyspace, position, lifecycle, rows, tracker);
        bypass = new UnreadableRowsBypass(keyspace, tables, ddl.follower());
    }

    @Override
    public Optional<String> resume() {
        Optional<String> startOver = Optional.empty();
        try {
            ShardHistory.require(keyspace, position);
        } catch (Gap gap) {
            gap.throwOrWarn(settings.onPurge());
            startOver = Optional.of(skipToEnd());
        }
        beginShards();
        position.copying().stream()
                .filter(this::hasHiddenKey)
                .forEach(table -> readAfresh(table, "its key is hidden, so its copy cannot be resumed"));
        if (keyspace.feedsStream() && !position.exact()) {
            position.copying().forEach(table -> readAfresh(table, "an earlier version began its copy"));
        }
        boolean withShard = keyspace.options().keys() == VitessSource.ShardKeys.ADD_SHARD;
        live().filter(table -> table.table().columns().stream().anyMatch(ShardColumn::is) != withShard)
                .forEach(table -> lifecycle.readAfresh(table.name(), "--shard-keys has changed"));
        return startOver;
    }

    @Override
    public void adoptTables() {
        scheduler.adopt(lookup -> Set.of(), lookup -> {}, tracker::flush);
        enterPostponed();
    }

    @Override
    public void read() {
        if (copyHasTurn) {
            closeLog();
            copies.read(applied);
            return;
        }
        copies.requireReachable();
        if (log == null) {
            announced = null;
            logFilter = bypass.isActive() ? StreamFilter.only(liveNames()) : keyspace.streamFilter();
            log = VStreamCall.toLog(keyspace, logFilter, position, applied);
        }
        Optional<Binlogdata.VEvent> event;
        try {
            event = log.next();
        } catch (RetriableException outage) {
            ShardHistory.explain(outage, keyspace, position);
            throw outage;
        } catch (VitessErrors.LabelsUnknown failure) {
            requireBetweenTransactions(failure);
            bypass.begin(failure, live());
            // The narrow filter will hide the DDL of new tables.
            lifecycle.listAgain();
            closeLog();
            return;
        }
        event.ifPresent(this::accept);
    }

    @Override
    public String skipToEnd() {
        requireBetweenTransactions(null);
        closeLog();
        copies.close();
        position.shards().clear();
        position.shards().putAll(Vgtid.before(keyspace.shards()).shards());
        applied = GtidSet.parse("");
        beginShards();
        resetWatermarks();
        return "a shard's binlog has a gap";
    }

    /** Only a restart takes back the rows of half a transaction. */
    private void requireBetweenTransactions(@Nullable Refusal cause) {
        if (rows.withinTransaction()) {
            throw new RetriableException("Vitess has failed in the middle of a transaction.", cause);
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
                if (!copies.isNotStarted(
                        rows.name(event.getRowEvent().getTableName()).table())) {
                    rows.addLogged(event.getRowEvent(), event.getTimestamp() * 1000);
                }
            }
            case VGTID -> announced = event.getVgtid();
            case DDL -> {
                ddl.follow(event.getStatement(), position);
                rows.forgetMismatches();
                commit(event);
                if (!bypass.isActive() && !logFilter.equals(keyspace.streamFilter())) {
                    closeLog();
                }
            }
            case OTHER -> {
                findNewTables();
                commit(event);
            }
            case COMMIT -> commit(event);
            case BEGIN, JOURNAL, VERSION, SAVEPOINT -> {}
            default -> {
                if (!HARMLESS_EVENT_TYPES.contains(event.getTypeValue())) {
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
        overlap.misjudged(announced)
                .forEach(table -> readAfresh(
                        table,
                        "a tablet has logged transactions in another order than the one that it was copied from"));
        Set<String> shards = announced.getShardGtidsList().stream()
                .map(Binlogdata.ShardGtid::getShard)
                .collect(Collectors.toSet());
        if (!shards.equals(position.shards().keySet())) {
            reshard(shards);
        }
        announced.getShardGtidsList().forEach(shard -> move(shard.getShard(), shard.getGtid()));
        announced = null;
        rows.endTransaction();
        tracker.committed(event.getTimestamp() * 1000);
    }

    private void reshard(Set<String> shards) {
        LOG.info("The keyspace now has the shards {}.", new TreeSet<>(shards));
        tracker.beginJump();
        live().forEach(table -> ddl.readAfreshUnlessFit(table, shards.size()));
        position.copying().forEach(table -> readAfresh(table, "the keyspace was resharded during its copy"));
        if (keyspace.options().keys() == VitessSource.ShardKeys.ADD_SHARD) {
            lifecycle.copyEverythingAgain("its rows have moved to other shards");
        }
        position.shards().keySet().retainAll(shards);
        resetWatermarks();
    }

    /** Drops the positions that were waited for, which the log may never reach after a reshard or a gap. */
    private void resetWatermarks() {
        copies.resetWatermark();
        bypass.resetWatermark();
        scheduler.discardLookup();
        end = null;
    }

    private void move(String shard, String gtid) {
        if (position.move(shard, gtid)) {
            applied.addAll(gtid);
        }
        tracker.moved();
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

    private void readAfresh(String table, String reason) {
        scheduler.readAfresh(new TableName(keyspace.name(), table), reason);
    }

    /**
     * Makes pending the tables that a listing could not define. It waits for the log to reach the listing, since a
     * table may yet be renamed to one of them.
     */
    private void enterPostponed() {
        if (editor.isListed()) {
            tables.drainPostponed(name -> readAfresh(name.table(), "its shards disagree"));
        }
    }

    /**
     * Looks for tables that a withheld statement has brought in. VitessSource withholds {@code ALTER TABLE a RENAME TO
     * b} unless the filter has {@code a}.
     */
    private void findNewTables() {
        Set<String> live = liveNames();
        Set<TableName> unknown = keyspace.tablesIn(keyspace.shards().get(0)).stream()
                .filter(name -> keyspace.includes(name) && !live.contains(name.table()))
                .collect(Collectors.toSet());
        if (!unknown.isEmpty() && (editor.isListed() || !newTables.containsAll(unknown))) {
            newTables = unknown;
            scheduler.discardLookup();
            lifecycle.listAgain();
        }
    }

    private void copy(TableState table) {
        copies.add(table);
    }

    @Override
    public void catalogEdited() {
        copies.forget(Predicate.not(liveNames()::contains));
        if (bypass.isActive()) {
            // The filter names the live tables, and one may have a new name.
            closeLog();
        }
    }

    @Override
    public void scheduleCopies() {
        if (bypass.endsAt(applied)) {
            scheduler.discardLookup();
            closeLog();
        }
        if (!bypass.isActive() && tables.mayRetry()) {
            scheduler.advance(this::hasRead, tracker::flush);
            enterPostponed();
        }
        copyHasTurn = !bypass.isActive() && copies.haveTurn(applied);
    }

    @Override
    public boolean copying() {
        return position.isCopying();
    }

    @Override
    public boolean betweenTransactions() {
        return !rows.withinTransaction() && !copies.withinBatch();
    }

    @Override
    public boolean hasInput() {
        return log == null ? copies.hasInput() : log.hasInput();
    }

    @Override
    public boolean hasRead(Position other) {
        return applied.contains(other);
    }

    @Override
    public Position end() {
        if (end == null) {
            end = keyspace.logged().toPosition();
        }
        return end;
    }

    @Override
    public Offset offset() {
        Vgtid stored = position.withoutKeysOf(this::hasHiddenKey);
        return new Offset((keyspace.feedsStream() ? stored.markedExact() : stored).toPosition(), Map.of(), null);
    }

    @Override
    public SnapshotScheduler scheduler() {
        return scheduler;
    }

    /** The next read opens another stream at the position. */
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
        keyspace.close();
    }
}
