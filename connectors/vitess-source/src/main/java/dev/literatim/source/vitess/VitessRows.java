package dev.literatim.source.vitess;

import binlogdata.Binlogdata;
import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.capture.Throttle;
import dev.literatim.capture.log.LogBatcher;
import dev.literatim.capture.log.LogContext;
import dev.literatim.capture.signal.BatchOutput;
import dev.literatim.capture.signal.RowMeter;
import dev.literatim.catalog.TableState;
import dev.literatim.change.BatchHeader;
import dev.literatim.change.Layout;
import dev.literatim.change.LoggedRows;
import dev.literatim.change.Route;
import dev.literatim.follow.CatalogEditor;
import dev.literatim.follow.TableLifecycle;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.ServerVersion;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Checks each FIELD event against the catalog, and passes rows to the log batch as a text result set would have them.
 */
final class VitessRows {

    private static final int MOST_MISMATCHES = 3;

    /** Cells are formatted as this version prints them, whichever version the shards run. */
    private static final ServerVersion SPELLED_AS = new ServerVersion(false, 80_400);

    private final Keyspace keyspace;
    private final CatalogEditor editor;
    private final TableLifecycle lifecycle;
    private final BatchOutput output;
    private final LogBatcher batcher;
    private final Throttle throttle;
    private final ServerVersion server;
    private final Map<List<String>, Binlogdata.FieldEvent> fields = new HashMap<>();
    private final Map<List<String>, Routed> routed = new HashMap<>();
    private final Map<Long, BatchHeader.SchemaVersion> schemas = new HashMap<>();

    /** For each shard and table, how often a FIELD event has differed from the catalog with no DDL to explain it. */
    private final Map<List<String>, Integer> mismatches = new HashMap<>();

    private final Bytes body = new Bytes();
    private final CopyOverlap overlap;

    private @Nullable Routed last;
    private long revision;

    private record Routed(
            String shard, Table table, ShardTable values, BatchHeader.SchemaVersion schema, Route route) {}

    VitessRows(LogContext context, Keyspace keyspace, CopyOverlap overlap) {
        this.overlap = overlap;
        this.keyspace = keyspace;
        editor = context.editor();
        lifecycle = context.lifecycle();
        output = context.output();
        batcher = context.batcher();

        throttle = new Throttle((double) context.settings().startup().rowsPerSecond());
        server = keyspace.anyShard().version();
    }

    /** Events name a table as {@code keyspace.table}. */
    TableName name(String qualified) {
        String prefix = keyspace.name() + ".";
        return new TableName(
                keyspace.name(), qualified.startsWith(prefix) ? qualified.substring(prefix.length()) : qualified);
    }

    void describe(Binlogdata.FieldEvent event, boolean ofCopy) {
        List<String> key = List.of(event.getShard(), event.getTableName());
        fields.put(key, event);
        routed.remove(key);
        if (ofCopy) {
            route(key, true);
        }
    }

    /** To be told of DDL, which explains why earlier rows did not fit their tables. */
    void forgetMismatches() {
        mismatches.clear();
    }

    /** Null if the table's rows are passed over. */
    private @Nullable Routed route(List<String> key, boolean ofCopy) {
        if (revision != editor.revision()) {
            revision = editor.revision();
            routed.clear();
            schemas.clear();
        }
        Routed known = routed.get(key);
        TableName name = name(key.get(1));
        if (known != null || !keyspace.includes(name)) {
            return known;
        }
        TableState state = lifecycle.find(name);
        if (state == null) {
            lifecycle.readAfresh(name, "it was not known");
        }
        if (state == null || state.phase() != TableState.Phase.LIVE) {
            return null;
        }
        lifecycle.rowStates().sawRows(state.id());
        Binlogdata.FieldEvent event = Optional.ofNullable(fields.get(key))
                .orElseThrow(
                        () -> new RetriableException("Vitess has sent rows of " + name + " before its fields.", null));
        Table table = state.table();
        Optional<String> difference = ShardTable.difference(table, event, server, keyspace.charsets());
        if (difference.isPresent()) {
            if (mismatches.merge(key, 1, Integer::sum) == MOST_MISMATCHES) {
                throw new Refusal(name + " does not match its SHOW CREATE TABLE: " + difference.get()
                                + ".\nHave the tablets reload their schema, or leave the table out with --exclude.")
                        .about(name);
            }
            lifecycle.readAfresh(name, difference.get());
            return null;
        }
        if (!ofCopy) {
            mismatches.remove(key);
        }
        FullSets.require(table, keyspace, () -> !ofCopy && event.getEnumSetStringValues());
        BatchHeader.SchemaVersion schema = schemas.computeIfAbsent(
                state.id(),
                unused -> keyspace.charsets()
                        .announce(new Layout(output.newVersion(), table, List.of(), false, SPELLED_AS)));
        known = new Routed(
                key.get(0),
                table,
                new ShardTable(table, event, keyspace.charsets()),
                schema,
                new Route(schema.layout().version(), state.id(), 0));
        routed.put(key, known);
        return known;
    }

    void addLogged(Binlogdata.RowEvent event, long epochMillis) {
        Routed to = route(List.of(event.getShard(), event.getTableName()), false);
        if (to == null) {
            return;
        }
        List<LoggedChange> changes =
                event.getRowChangesList().stream().map(to.values()::logged).toList();
        for (LoggedChange change :
                keyspace.feedsStream() ? overlap.lacking(to.shard(), to.table(), changes) : changes) {
            if (change.before() != null) {
                put(change.before());
            }
            if (change.after() != null) {
                put(change.after());
            }
            send(to, change.kind(), epochMillis);
        }
    }

    /** Takes one shard's batch of copied rows. None is passed on unless all can be read, and then corrected. */
    void addCopied(List<Binlogdata.RowEvent> batch, UnaryOperator<List<List<byte @Nullable []>>> correction) {
        Routed to = route(List.of(batch.get(0).getShard(), batch.get(0).getTableName()), true);
        if (to == null) {
            return;
        }
        for (List<byte @Nullable []> row : correction.apply(batch.stream()
                .flatMap(event -> event.getRowChangesList().stream())
                .filter(change -> !change.hasBefore())
                .map(change -> to.values().copied(change.getAfter()))
                .toList())) {
            throttle.row();
            put(row);
            send(to, LoggedRows.Kind.COPY, System.currentTimeMillis());
        }
    }

    /** Whether rows of an unfinished transaction have been taken. */
    boolean withinTransaction() {
        return batcher.transactionHasRows();
    }

    void endTransaction() {
        if (last != null) {
            // A shard's transactions all go by one name, so an event without rows parts them.
            batcher.add(
                    last.route(),
                    List.of(last.schema()),
                    new LoggedRows(0, LoggedRows.Kind.COPY, "", 0, new Cursor(new byte[0])),
                    0);
            last = null;
        }
        batcher.endTransaction();
    }

    private void put(List<byte @Nullable []> row) {
        for (byte[] cell : row) {
            if (cell == null) {
                body.put(LoggedRows.NULL_CELL);
            } else {
                body.putPacked(cell.length).put(cell);
            }
        }
    }

    /** A transaction's GTID comes only after its rows, so they are said to come from their shard. */
    private void send(Routed to, LoggedRows.Kind kind, long epochMillis) {
        output.meter().counter(to.table().name(), RowMeter.Operation.of(kind)).inc();
        batcher.add(
                to.route(),
                List.of(to.schema()),
                new LoggedRows(
                        0,
                        kind,
                        kind == LoggedRows.Kind.COPY ? "" : "shard " + to.shard(),
                        epochMillis,
                        new Cursor(body.array(), 0, body.size())),
                1);
        body.clear();
        last = keyspace.feedsStream() ? to : null;
        batcher.sendIfOverfull();
    }
}
