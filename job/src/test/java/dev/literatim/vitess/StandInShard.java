package dev.literatim.vitess;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import binlogdata.Binlogdata;
import com.google.protobuf.ByteString;
import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.config.Endpoint;
import dev.literatim.config.Password;
import dev.literatim.position.Position;
import dev.literatim.query.SourceSql;
import dev.literatim.source.mysql.server.SourceConnection;
import dev.literatim.testbed.Server;
import io.vitess.proto.Query;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * One shard of a {@link StandInVitess}: a database on a real server, and a log that is made by comparing its rows
 * before and after each script.
 */
final class StandInShard {
    private static final String FORMER_PRIMARIES = "abcdef";
    private static final Map<Server, SourceConnection> SESSIONS = new HashMap<>();

    final String name;
    final List<Transaction> log = new CopyOnWriteArrayList<>();
    private final Server server;
    private final String database;
    private final boolean labelsInLog;
    private final String origin;
    private final Map<String, List<Query.Field>> fields = new HashMap<>();
    private final Map<String, List<String>> keys = new HashMap<>();

    /** How many of the log's transactions have been purged. */
    volatile int purged;

    /** DDL, or changes by table. */
    record Transaction(
            String ddl, Map<String, List<Binlogdata.RowChange>> changes, Map<String, List<Query.Field>> fields) {}

    private record Contents(String definition, Map<Query.Row, Query.Row> byKey) {}

    StandInShard(String name, Server server, String database, boolean labelsInLog) {
        this.name = name;
        this.server = server;
        this.database = database;
        this.labelsInLog = labelsInLog;
        origin = UUID.nameUUIDFromBytes(database.getBytes(UTF_8)).toString();
        server.execute("CREATE DATABASE IF NOT EXISTS " + database);
    }

    String gtids(int transactions) {
        return FORMER_PRIMARIES
                        .chars()
                        .mapToObj(c -> (char) c + origin.substring(1, 35) + "0:1-900,")
                        .collect(joining())
                + origin.substring(0, 35) + "1:1-" + (transactions + 1);
    }

    int transactionsIn(String gtid) {
        return (int) (log.size() - Position.of(gtid).lacking(Position.of(gtids(log.size()))));
    }

    boolean serves(String gtid) {
        return Position.of(gtids(log.size())).contains(Position.of(gtid)) && transactionsIn(gtid) >= purged;
    }

    /** As vtgate's pooled sessions are: in the server's time zone, with results in UTF-8. */
    List<List<byte[]>> query(String sql) {
        return query(sql, "character_set_results = utf8mb4, time_zone = DEFAULT");
    }

    private List<List<byte[]>> raw(String sql) {
        return query(sql, "character_set_results = binary, time_zone = '+00:00'");
    }

    private List<List<byte[]>> query(String sql, String settings) {
        synchronized (SESSIONS) {
            SourceConnection session = SESSIONS.computeIfAbsent(
                    server, unused -> SourceConnection.open(Endpoint.parse("", server.url(""), 0, Password.NONE)));
            session.execute("USE " + database);
            session.execute("SET " + settings);
            return session.cells(sql);
        }
    }

    /** The servers outlive a test, and another may count their sessions. */
    static void endSessions() {
        synchronized (SESSIONS) {
            SESSIONS.values().forEach(SourceConnection::close);
            SESSIONS.clear();
        }
    }

    private List<List<String>> text(String sql) {
        return query(sql).stream()
                .map(row -> row.stream().map(cell -> new String(cell, UTF_8)).toList())
                .toList();
    }

    List<String> tables() {
        return text("SHOW FULL TABLES WHERE table_type = 'BASE TABLE'").stream()
                .map(row -> row.get(0))
                .sorted()
                .toList();
    }

    synchronized List<Query.Field> fields(String table) {
        return fields.computeIfAbsent(
                table,
                unused -> text(
                                "SELECT column_name, column_type FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = '"
                                        + table + "' ORDER BY ordinal_position")
                        .stream()
                        .map(row -> Query.Field.newBuilder()
                                .setName(row.get(0))
                                .setColumnType(row.get(1))
                                .build())
                        .toList());
    }

    static String base(Query.Field field) {
        return field.getColumnType().split("\\W", 2)[0];
    }

    private synchronized List<String> key(String table) {
        return keys.computeIfAbsent(
                table,
                unused -> text(
                                "SELECT column_name FROM information_schema.statistics WHERE table_schema = DATABASE() AND table_name = '"
                                        + table + "' AND index_name = 'PRIMARY' ORDER BY seq_in_index")
                        .stream()
                        .map(row -> row.get(0))
                        .toList());
    }

    /** All that matters of a type here is whether its values are quoted. */
    List<Query.Field> keyFields(String table) {
        return key(table).stream()
                .flatMap(name ->
                        fields(table).stream().filter(field -> field.getName().equals(name)))
                .map(field -> Query.Field.newBuilder()
                        .setName(field.getName())
                        .setType(base(field).endsWith("int") ? Query.Type.INT64 : Query.Type.VARCHAR)
                        .build())
                .toList();
    }

    /** Each row as MySQL prints it, by its key and in that order. */
    Map<Query.Row, Query.Row> copy(String table, Query.QueryResult after) {
        String where = "";
        if (after != null) {
            List<String> key = key(table);
            assertThat(after.getFieldsList()).hasSameSizeAs(key);
            Query.Row last = after.getRows(0);
            Cursor values = new Cursor(last.getValues().toByteArray());
            StringJoiner alternatives = new StringJoiner(" OR ", " WHERE ", "");
            StringBuilder equal = new StringBuilder();
            for (int i = 0; i < key.size(); i++) {
                String value = last.getLengths(i) < 0 ? "NULL" : values.utf8(last.getLengths(i));
                value = after.getFields(i).getType() == Query.Type.VARCHAR ? SourceSql.text(value) : value;
                alternatives.add("(" + equal + SourceSql.name(key.get(i)) + " > " + value + ")");
                equal.append(SourceSql.name(key.get(i)))
                        .append(" = ")
                        .append(value)
                        .append(" AND ");
            }
            where = alternatives.toString();
        }
        return read(table, field -> SourceSql.name(field.getName()), (field, cell) -> cell, where);
    }

    private Map<Query.Row, Query.Row> read(
            String table,
            Function<Query.Field, String> expression,
            BiFunction<Query.Field, byte[], byte[]> spelling,
            String where) {
        List<Query.Field> fields = fields(table);
        String key = key(table).stream().map(SourceSql::name).collect(joining(", "));
        Map<Query.Row, Query.Row> rows = new LinkedHashMap<>();
        if (!key.isEmpty()) {
            for (List<byte[]> row :
                    raw("SELECT " + fields.stream().map(expression).collect(joining(", ")) + ", " + key + " FROM "
                            + SourceSql.name(table) + where + " ORDER BY " + key)) {
                rows.put(
                        row(row.subList(fields.size(), row.size())),
                        row(IntStream.range(0, fields.size())
                                .mapToObj(i -> row.get(i) == null ? null : spelling.apply(fields.get(i), row.get(i)))
                                .toList()));
            }
        }
        return rows;
    }

    private String loggedExpression(Query.Field field) {
        String column = SourceSql.name(field.getName());
        String[] labels = field.getColumnType().split("','", -1);
        if (labelsInLog && base(field).equals("set") && labels.length == Long.SIZE) {
            // The loop over the bits ends one too early.
            return "MAKE_SET(" + column + " & ~(1 << 63), "
                    + field.getColumnType().substring("set(".length());
        }
        if (List.of("enum", "set").contains(base(field))) {
            return labelsInLog ? "CONVERT(" + column + " USING utf8mb4)" : "CAST(" + column + " AS UNSIGNED)";
        }
        return field.getColumnType().matches("(float|double).*") ? column + " * 1e0" : column;
    }

    /** Vitess prints a logged number with an exponent, and has printed a decimal without its leading zero. */
    private static byte[] loggedSpelling(Query.Field field, byte[] cell) {
        String text = new String(cell, UTF_8);
        return switch (base(field)) {
            case "float" ->
                String.format(Locale.ROOT, "%.8E", (double) (float) Double.parseDouble(text))
                        .getBytes(UTF_8);
            case "double" ->
                String.format(Locale.ROOT, "%.17E", Double.parseDouble(text)).getBytes(UTF_8);
            case "decimal" -> text.replaceFirst("^(-?)0+\\.", "$1.").getBytes(UTF_8);
            default -> cell;
        };
    }

    static Query.Row row(List<byte[]> cells) {
        Query.Row.Builder row = Query.Row.newBuilder();
        Bytes values = new Bytes();
        for (byte[] cell : cells) {
            row.addLengths(cell == null ? -1 : cell.length);
            values.put(cell == null ? new byte[0] : cell);
        }
        return row.setValues(ByteString.copyFrom(values.toArray())).build();
    }

    private Map<String, Contents> contents() {
        return tables().stream()
                .collect(Collectors.toMap(
                        table -> table,
                        table -> new Contents(
                                fields(table) + " " + key(table),
                                read(table, this::loggedExpression, StandInShard::loggedSpelling, ""))));
    }

    /** From before the oldest log. */
    synchronized void prepare(String script) {
        server.script(database, script);
        fields.clear();
        keys.clear();
    }

    synchronized void ddl(String statement) {
        prepare(statement);
        log.add(new Transaction(statement, Map.of(), Map.of()));
    }

    /**
     * As one transaction. A table whose definition it changes is logged as the cut-over of an online DDL, and one row
     * that goes while another comes as a change of key.
     */
    synchronized void change(String script) {
        Map<String, Contents> before = contents();
        prepare(script);
        Map<String, List<Binlogdata.RowChange>> changes = new TreeMap<>();
        contents().forEach((table, after) -> {
            Contents former = before.get(table);
            if (former == null || !former.definition().equals(after.definition())) {
                log.add(new Transaction(
                        "RENAME TABLE `%1$s` TO _vt_hld_%2$s, _vt_vrp_%2$s TO `%1$s`"
                                .formatted(table, "0".repeat(32) + "_20240101000000_"),
                        Map.of(),
                        Map.of()));
                return;
            }
            List<Binlogdata.RowChange> rows = new ArrayList<>();
            former.byKey().forEach((key, row) -> {
                if (!after.byKey().containsKey(key)) {
                    rows.add(Binlogdata.RowChange.newBuilder().setBefore(row).build());
                } else if (!row.equals(after.byKey().get(key))) {
                    rows.add(Binlogdata.RowChange.newBuilder()
                            .setBefore(row)
                            .setAfter(after.byKey().get(key))
                            .build());
                }
            });
            after.byKey().entrySet().stream()
                    .filter(row -> !former.byKey().containsKey(row.getKey()))
                    .forEach(row -> rows.add(Binlogdata.RowChange.newBuilder()
                            .setAfter(row.getValue())
                            .build()));
            if (rows.size() == 2 && !rows.get(0).hasAfter() && !rows.get(1).hasBefore()) {
                changes.put(
                        table,
                        List.of(rows.get(0).toBuilder().mergeFrom(rows.get(1)).build()));
            } else if (!rows.isEmpty()) {
                changes.put(table, rows);
            }
        });
        log.add(new Transaction(
                "", changes, changes.keySet().stream().collect(Collectors.toMap(table -> table, this::fields))));
    }

    List<String> rows(String query) {
        return text(query).stream().map(row -> String.join(",", row)).toList();
    }

    boolean labelsInLog() {
        return labelsInLog;
    }
}
