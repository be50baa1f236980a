package dev.literatim.vitess;

import binlogdata.Binlogdata;
import io.grpc.Status;
import io.vitess.proto.Query;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * One tablet's side of a VStream call. Given no GTID or any last key, it copies every table of the filter in the order
 * of their names, and catches up before each. It leaves out the log of a table whose copy has no last key yet.
 */
final class StandInTablet {
    static final int ROWS_QUERY = 22;
    private static final int ROWS_IN_BATCH = 100;
    private static final Pattern NAMED = Pattern.compile("(?:TABLE|ON|TO) `?(\\w+)");

    /** Vitess takes these for leftovers of pt-online-schema-change. */
    private static final Pattern NEVER_LOGGED = Pattern.compile("_.*_old");

    private final StandInVitess vitess;
    private final StandInShard shard;
    private final Predicate<String> filter;
    private final Consumer<List<Binlogdata.VEvent>> gate;

    /** The tables still to be copied, with null for one that has no last key. */
    private final TreeMap<String, Query.QueryResult> plans = new TreeMap<>();

    private final Map<String, List<Query.Field>> described = new HashMap<>();
    private final List<Binlogdata.VEvent> events = new ArrayList<>();
    private int at;
    private boolean hasPosition;
    private Iterator<Map.Entry<Query.Row, Query.Row>> rows;

    StandInTablet(
            StandInVitess vitess,
            Binlogdata.ShardGtidOrBuilder from,
            Predicate<String> filter,
            Consumer<List<Binlogdata.VEvent>> gate) {
        this.vitess = vitess;
        this.filter = filter;
        this.gate = gate;
        shard = vitess.shard(from.getShard());
        hasPosition = !from.getGtid().isEmpty();
        at = from.getGtid().startsWith("MySQL56/") ? shard.transactionsIn(from.getGtid()) : shard.log.size();
        if (!hasPosition || from.getTablePKsCount() > 0) {
            shard.tables().stream().filter(filter).forEach(table -> plans.put(table, null));
            from.getTablePKsList().stream()
                    .filter(Binlogdata.TableLastPK::hasLastpk)
                    .forEach(table -> plans.replace(table.getTableName(), table.getLastpk()));
        }
        if (from.getGtid().equals("current")) {
            moved();
            send(event(Binlogdata.VEventType.OTHER, 0));
        }
    }

    /** Returns whether there is more to send. */
    boolean step() {
        if (rows == null && hasPosition && at < shard.log.size()) {
            logged(shard.log.get(at));
            return true;
        }
        if (plans.isEmpty()) {
            return false;
        }
        if (!vitess.holds.test(plans.firstKey(), plans.firstEntry().getValue() != null)) {
            copy(plans.firstKey());
        }
        return true;
    }

    private Binlogdata.VEvent.Builder event(Binlogdata.VEventType type, long time) {
        return Binlogdata.VEvent.newBuilder()
                .setType(type)
                .setTimestamp(time)
                .setKeyspace(vitess.keyspace)
                .setShard(shard.name);
    }

    private void add(Binlogdata.VEvent.Builder event) {
        events.add(event.build());
    }

    private void send(Binlogdata.VEvent.Builder last) {
        add(last);
        gate.accept(List.copyOf(events));
        events.clear();
    }

    private void moved() {
        add(event(Binlogdata.VEventType.GTID, 0).setGtid("MySQL56/" + shard.gtids(at)));
    }

    private void describe(String table, List<Query.Field> fields, long time) {
        add(event(Binlogdata.VEventType.FIELD, time)
                .setFieldEvent(Binlogdata.FieldEvent.newBuilder()
                        .setTableName(vitess.keyspace + "." + table)
                        .setShard(shard.name)
                        .addAllFields(fields)
                        .setEnumSetStringValues(shard.labelsInLog() && (time == 0 || hasLabels(fields)))));
    }

    private static boolean hasLabels(List<Query.Field> fields) {
        return fields.stream().map(StandInShard::base).anyMatch(List.of("enum", "set")::contains);
    }

    private void add(String table, Binlogdata.RowChange change, long time) {
        add(event(Binlogdata.VEventType.ROW, time)
                .setRowEvent(Binlogdata.RowEvent.newBuilder()
                        .setTableName(vitess.keyspace + "." + table)
                        .setShard(shard.name)
                        .addRowChanges(change)));
    }

    private void logged(StandInShard.Transaction transaction) {
        long now = System.currentTimeMillis() / 1000;
        at++;
        if (!transaction.ddl().isEmpty()) {
            moved();
            send(
                    NAMED.matcher(transaction.ddl())
                                    .results()
                                    .limit(transaction.ddl().startsWith("ALTER") ? 1 : Long.MAX_VALUE)
                                    .map(name -> name.group(1))
                                    .anyMatch(filter)
                            ? event(Binlogdata.VEventType.DDL, now).setStatement(transaction.ddl())
                            : event(Binlogdata.VEventType.OTHER, now));
            return;
        }
        add(event(Binlogdata.VEventType.BEGIN, now));
        if (shard.labelsInLog()) {
            add(event(Binlogdata.VEventType.UNKNOWN, now)
                    .setTypeValue(ROWS_QUERY)
                    .setStatement("UPDATE …"));
        }
        transaction.changes().forEach((table, changes) -> {
            if (filter.test(table) && !NEVER_LOGGED.matcher(table).matches()) {
                List<Query.Field> fields =
                        byPresentDefinition(table, transaction.fields().get(table));
                if (!plans.containsKey(table) || plans.get(table) != null) {
                    if (!fields.equals(described.put(table, fields))) {
                        describe(table, fields, now);
                    }
                    changes.forEach(change -> add(table, change, now));
                }
            }
        });
        moved();
        send(event(Binlogdata.VEventType.COMMIT, now));
    }

    /** The log has only types. Where the present definition does not fit them, there are no names, and no labels. */
    private List<Query.Field> byPresentDefinition(String table, List<Query.Field> logged) {
        List<Query.Field> present =
                shard.fields(table).stream().limit(logged.size()).toList();
        if (!vitess.staleHistory
                && present.stream()
                        .map(StandInShard::base)
                        .toList()
                        .equals(logged.stream().map(StandInShard::base).toList())) {
            return present;
        }
        if (shard.labelsInLog() && hasLabels(logged)) {
            throw Status.UNKNOWN
                    .withDescription(
                            "stream (at source tablet) error: failed to build ENUM and SET column integer to string mappings: enum or set column @2 does not have valid string values: ")
                    .asRuntimeException();
        }
        return IntStream.rangeClosed(1, logged.size())
                .mapToObj(i -> Query.Field.newBuilder().setName("@" + i).build())
                .toList();
    }

    private void copy(String table) {
        if (rows == null && !beginCopy(table)) {
            return;
        }
        Binlogdata.LastPKEvent.Builder reached =
                Binlogdata.LastPKEvent.newBuilder().setCompleted(!rows.hasNext());
        reached.getTableLastPKBuilder().setTableName(table);
        if (rows.hasNext()) {
            Query.Row key = null;
            for (int count = 0; count < ROWS_IN_BATCH && rows.hasNext(); count++) {
                Map.Entry<Query.Row, Query.Row> row = rows.next();
                key = row.getKey();
                add(
                        table,
                        Binlogdata.RowChange.newBuilder()
                                .setAfter(row.getValue())
                                .build(),
                        0);
                vitess.copied.incrementAndGet();
            }
            plans.put(
                    table,
                    Query.QueryResult.newBuilder()
                            .addAllFields(shard.keyFields(table))
                            .addRows(key)
                            .build());
            reached.getTableLastPKBuilder().setLastpk(plans.get(table));
        } else {
            add(event(Binlogdata.VEventType.BEGIN, 0));
            plans.remove(table);
            rows = null;
        }
        add(event(Binlogdata.VEventType.LASTPK, 0).setLastPKEvent(reached));
        send(event(Binlogdata.VEventType.COMMIT, 0));
        if (vitess.interrupts.test(table)) {
            throw Status.UNAVAILABLE
                    .withDescription("maximum statement execution time exceeded (errno 3024)")
                    .asRuntimeException();
        }
        if (plans.isEmpty()) {
            send(event(Binlogdata.VEventType.COPY_COMPLETED, 0));
        }
    }

    private boolean beginCopy(String table) {
        synchronized (shard) {
            if (hasPosition && at < shard.log.size()) {
                return false;
            }
            Query.QueryResult after = plans.get(table);
            if (vitess.validatesKeys && after != null && !after.getFieldsList().equals(shard.keyFields(table))) {
                throw Status.INVALID_ARGUMENT
                        .withDescription("invalid lastpk value for column: declared type does not match")
                        .asRuntimeException();
            }
            rows = shard.copy(table, after).entrySet().iterator();
            at = shard.log.size();
            add(event(Binlogdata.VEventType.BEGIN, 0));
            describe(table, shard.fields(table), 0);
        }
        described.clear();
        if (!hasPosition) {
            hasPosition = true;
            moved();
        }
        return true;
    }
}
