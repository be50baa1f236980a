package dev.literatim.source.vitess;

import static java.util.Objects.requireNonNull;

import binlogdata.Binlogdata;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.Scope;
import dev.literatim.catalog.TableState;
import dev.literatim.change.Stripes;
import dev.literatim.config.Extent;
import dev.literatim.config.SourceSettings;
import dev.literatim.config.Vitess;
import dev.literatim.follow.Admission;
import dev.literatim.follow.DdlFollower;
import dev.literatim.follow.Journal;
import dev.literatim.follow.Lifecycle;
import dev.literatim.follow.Present;
import dev.literatim.position.Position;
import dev.literatim.schema.Outage;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import dev.literatim.source.signal.Dispatch;
import dev.literatim.source.signal.Outbox;
import dev.literatim.source.signal.Signal;
import dev.literatim.source.signal.Spans;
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
 * Follows a VStream on one thread. A table is live from the start: its copied rows travel with the log, and are
 * committed with the VGTID that says how far the copy has come.
 */
public final class VitessFollower implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(VitessFollower.class);

    private final SourceSettings settings;
    private final Keyspace keyspace;
    private final Queue<Signal> inbox;
    private final Spans spans;
    private final Journal journal;
    private final Dispatch dispatch;
    private final Lifecycle lifecycle;
    private final VitessTables tables;
    private final Admission admission;
    private final VitessDdl ddl;
    private final VitessRows rows;
    private final Vgtid position;
    private final Position applied;
    private final @Nullable Position goal;
    private CopyWatch watch;
    private @Nullable Subscription stream;

    /** Where the current transaction will leave the stream. */
    private Binlogdata.@Nullable VGtid announced;

    private long sourceMillis;
    private long lastRequest;

    /** The state is null for a new pipeline. */
    public VitessFollower(
            SourceSettings settings,
            Keyspace keyspace,
            long epoch,
            @Nullable PipelineState stored,
            Stripes stripes,
            Outbox outbox,
            Queue<Signal> inbox) {
        this.settings = settings;
        this.keyspace = keyspace;
        this.inbox = inbox;
        PipelineState state = stored != null
                ? stored
                : new PipelineState(
                        new Progress(Vgtid.before(keyspace.shards()).toString(), 0, 0, 0, Map.of(), null),
                        Scope.UNKNOWN,
                        List.of());
        position = Vgtid.parse(state.progress().position());
        applied = Position.parse(state.progress().position());
        goal = settings.extent().mode() == Extent.Mode.COPY_ONLY
                ? Position.parse("")
                : settings.extent().untilCaughtUp() ? keyspace.logged() : null;
        sourceMillis = state.progress().sourceMillis();
        lastRequest = state.progress().lastRequest();
        spans = new Spans(epoch, stripes, outbox);
        journal = new Journal(state);
        dispatch = new Dispatch(spans, journal, this::progress);
        lifecycle = new Lifecycle(journal, settings.policy());
        tables = new VitessTables(keyspace, settings.literalLabels(), position::begun);
        admission = new Admission(journal, lifecycle, settings.policy(), tables, this::copy);
        ddl = new VitessDdl(
                keyspace,
                tables,
                lifecycle,
                new DdlFollower(
                        journal,
                        lifecycle,
                        admission,
                        settings.policy(),
                        Present.UNKNOWN,
                        keyspace.charsets()::transcoder));
        rows = new VitessRows(
                keyspace, journal, lifecycle, outbox, spans, settings.extent().rowsPerSecond());
        watch = new CopyWatch(position, this::spoiled);
    }

    /** Returns only when the pipeline has caught up, and was asked to end there. */
    public void run() {

        try {
            lifecycle.reconcile();
            position.copying().stream()
                    .filter(this::hasHiddenKey)
                    .forEach(table -> spoiled(table, "its key is hidden, so its copy cannot be resumed"));
            boolean withShard = keyspace.options().keys() == Vitess.ShardKeys.ADD_SHARD;
            live().filter(table -> table.table().columns().stream().anyMatch(ShardColumn::is) != withShard)
                    .forEach(table -> lifecycle.readAfresh(table.name(), "--shard-keys has changed"));
            if (journal.catalog().scope().filter() == null && settings.extent().mode() == Extent.Mode.STREAM_ONLY) {
                beginIdleShards();
                admission.adopt(survey -> {}, dispatch::send);
            }
            while (rows.withinTransaction() || !attend()) {
                read();
            }
        } catch (Refusal refusal) {
            // The refusal travels behind what has been sent. The rest is read again by the next run.
            LOG.debug("Stopping", refusal);
            spans.refuse(
                    journal.isEmpty() && position.begun() ? progress() : null, requireNonNull(refusal.getMessage()));
            throw new Outbox.Ended();
        }
    }

    private void read() {
        try {
            if (stream == null) {
                beginIdleShards();
                announced = null;
                watch = new CopyWatch(position, this::spoiled);
                stream = new Subscription(keyspace, settings.policy().filter(), position, applied);
            }
            stream.next().ifPresent(this::accept);
        } catch (Gateway.Purged purged) {
            if (settings.onPurge() == SourceSettings.OnPurge.STOP || rows.withinTransaction()) {
                throw purged;
            }
            LOG.warn("A shard has purged binlog that this pipeline had not applied.");
            position.shards().clear();
            position.shards().putAll(Vgtid.before(keyspace.shards()).shards());
            admission.distrust();
            lifecycle.startOver("the binlog was purged");
            close();
        }
    }

    /** An empty GTID would ask for a copy. */
    private void beginIdleShards() {
        Predicate<Vgtid.Shard> idle =
                shard -> shard.gtid().isEmpty() && shard.copying().isEmpty();
        if (position.shards().values().stream().anyMatch(idle)) {
            keyspace.positions()
                    .forEach((name, gtid) -> Optional.ofNullable(
                                    position.shards().get(name))
                            .filter(idle)
                            .ifPresent(unused -> move(name, gtid)));
        }
    }

    private void accept(Binlogdata.VEvent event) {
        switch (event.getType()) {
            case FIELD -> {
                Binlogdata.FieldEvent fields = event.getFieldEvent();
                boolean ofCopy = watch.isCopy(event, fields.getShard());
                rows.describe(fields, ofCopy);
                if (ofCopy) {
                    watch.begin(
                            fields.getShard(), rows.name(fields.getTableName()).table());
                }
            }
            case ROW ->
                rows.add(
                        event.getRowEvent(),
                        watch.isCopy(event, event.getRowEvent().getShard()),
                        event.getTimestamp() * 1000);
            case VGTID -> announced = event.getVgtid();
            case DDL -> {
                ddl.follow(event.getStatement(), position);
                commit(event);
            }
            case COMMIT, OTHER -> commit(event);
            case COPY_COMPLETED -> {
                watch.completed(event.getShard());
                dispatch.moved();
            }
            case BEGIN, JOURNAL, VERSION, SAVEPOINT, LASTPK -> {}
            default ->
                throw new Refusal(
                        "Vitess has sent an event of the type " + event.getType()
                                + ", whose effect on the rows is not known.\nThe shards need binlog_format=ROW. Then start again under another --name with --overwrite.");
        }
    }

    private void commit(Binlogdata.VEvent event) {
        rows.flush();
        if (announced == null) {
            if (rows.withinTransaction()) {
                throw new Outage("Vitess has ended a transaction without giving its position.", null);
            }
            return;
        }
        Set<String> shards = announced.getShardGtidsList().stream()
                .map(Binlogdata.ShardGtid::getShard)
                .collect(Collectors.toSet());
        if (!shards.equals(position.shards().keySet())) {
            reshard(shards);
        }
        for (Binlogdata.ShardGtid shard : announced.getShardGtidsList()) {
            move(shard.getShard(), shard.getGtid());
            watch.advance(shard);
        }
        announced = null;
        spans.endTransaction();
        sourceMillis = event.getTimestamp() == 0 ? sourceMillis : event.getTimestamp() * 1000;
    }

    private void reshard(Set<String> shards) {
        LOG.info("The keyspace now has the shards {}.", new TreeSet<>(shards));
        live().forEach(table -> tables.requireFit(table.table(), shards.size()));
        position.copying().forEach(table -> spoiled(table, "the keyspace was resharded during its copy"));
        if (keyspace.options().keys() == Vitess.ShardKeys.ADD_SHARD) {
            lifecycle.copyEverythingAgain("its rows have moved to other shards");
        }
        position.shards().keySet().retainAll(shards);
    }

    private void move(String shard, String gtid) {
        if (position.move(shard, gtid)) {
            applied.addAll(gtid);
        }
        dispatch.moved();
    }

    private Stream<TableState> live() {
        return journal.catalog().tables().stream().filter(table -> table.phase() == TableState.Phase.LIVE);
    }

    private boolean hasHiddenKey(String name) {
        TableState table = lifecycle.find(new TableName(keyspace.name(), name));
        return table != null
                && (table.definition() == null || settings.policy().mapping().hidesKeyOf(table.table()));
    }

    private void spoiled(String table, String reason) {
        ddl.follower().readAfresh(new TableName(keyspace.name(), table), reason);
    }

    private void copy(TableState table) {
        lifecycle.replace(table);
        position.copy(table.name().table());
        close();
    }

    /** Does what can be done only between transactions. Returns whether the goal has been reached. */
    private boolean attend() {
        for (Signal signal = inbox.poll(); signal != null; signal = inbox.poll()) {
            if (signal instanceof Signal.CopyRequested request && request.number() > lastRequest) {
                lastRequest = request.number();
                dispatch.moved();
                spoiled(request.table(), "that was asked for");
            }
        }
        if (!journal.isEmpty()) {
            position.keepCopying(live().map(table -> table.name().table()).collect(Collectors.toSet())::contains);
            dispatch.send();
        }
        if (tables.worthAsking()) {
            admission.advance(applied, dispatch::send);
        }
        boolean done = goal != null
                && lifecycle.settled()
                && position.shards().values().stream()
                        .allMatch(shard -> shard.copying().isEmpty())
                && applied.contains(goal);
        dispatch.sendIfDue(done, () -> stream != null && stream.moreWaiting());
        return done;
    }

    private Progress progress() {
        return new Progress(
                position.withoutKeysOf(this::hasHiddenKey).toString(),
                sourceMillis,
                journal.lastId(),
                lastRequest,
                Map.of(),
                null);
    }

    /** Ends the stream. If the follower goes on, it opens another at its position. */
    @Override
    public void close() {
        if (stream != null) {
            stream.close();
            stream = null;
        }
    }
}
