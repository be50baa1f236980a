package dev.literatim.events;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.Servers;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Daemon;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Packages;
import dev.literatim.testbed.Server;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.formats.common.TimestampFormat;
import org.apache.flink.formats.json.canal.CanalJsonDeserializationSchema;
import org.apache.flink.formats.json.debezium.DebeziumJsonDeserializationSchema;
import org.apache.flink.formats.json.maxwell.MaxwellJsonDeserializationSchema;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FormatsIT {
    private static final String CHANGES =
            "INSERT INTO t VALUES (2, 'é \"b\"', -0.10); UPDATE t SET name = NULL WHERE id = 1; UPDATE t SET price = 3 WHERE id = 2; DELETE FROM t WHERE id = 1";

    static DeserializationSchema<RowData> reader(String format) {
        org.apache.flink.table.types.DataType row = DataTypes.ROW(
                DataTypes.FIELD("id", DataTypes.INT()),
                DataTypes.FIELD("name", DataTypes.STRING()),
                DataTypes.FIELD("price", DataTypes.DECIMAL(20, 2)));
        TypeInformation<RowData> type = TypeInformation.of(RowData.class);
        return switch (format) {
            case "debezium" ->
                new DebeziumJsonDeserializationSchema(row, List.of(), type, false, false, TimestampFormat.ISO_8601);
            case "maxwell" -> new MaxwellJsonDeserializationSchema(row, List.of(), type, false, TimestampFormat.SQL);
            default ->
                CanalJsonDeserializationSchema.builder(row, List.of(), type).build();
        };
    }

    @ParameterizedTest
    @ValueSource(strings = {"debezium", "maxwell", "canal"})
    void flinksOwnDeserializerReadsTheEvents(String format) throws Exception {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql(
                    "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20), price DECIMAL(20,2)); INSERT INTO t VALUES (1, 'a', 123456789012345678.91)");
            // Flink reads Debezium's decimals only in the form of decimal.handling.mode=string.
            String[] options = {"--format", format, "--large-numbers", format.equals("debezium") ? "string" : "number"};
            rig.catchUp(options);
            rig.sql(CHANGES);
            rig.catchUp(options);

            DeserializationSchema<RowData> reader = reader(format);
            reader.open(null);
            List<RowData> rows = new ArrayList<>();
            for (JsonNode event : rig.events()) {
                reader.deserialize(event.toString().getBytes(UTF_8), new ListCollector<>(rows));
            }
            assertThat(rows)
                    .map(Object::toString)
                    .containsExactly(
                            "+I(1,a,123456789012345678.91)",
                            "+I(2,é \"b\",-0.10)",
                            "-U(1,a,123456789012345678.91)",
                            "+U(1,null,123456789012345678.91)",
                            "-U(2,é \"b\",-0.10)",
                            "+U(2,é \"b\",3.00)",
                            "-D(1,null,123456789012345678.91)");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "maxwell|/data|{\"id\":1,\"s\":[\"a\",\"b\"],\"at\":\"2024-01-02 03:04:05.60\",\"b\":\"AP8=\",\"j\":{\"k\":1}}",
                "canal|/data/0|{\"id\":\"1\",\"s\":\"a,b\",\"at\":\"2024-01-02 03:04:05.60\",\"b\":\"\\u0000ÿ\",\"j\":\"{\\\"k\\\": 1}\"}"
            })
    void valuesAreInTheToolsOwnEncoding(String format, String where, String row) {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql(
                    "CREATE TABLE t (id INT PRIMARY KEY, s SET('a','b'), at DATETIME(2), b BLOB, j JSON); INSERT INTO t VALUES (1, 'a,b', '2024-01-02 03:04:05.6', X'00ff', '{\"k\":1}')");
            rig.catchUp("--format", format, "--schema-events");
            rig.sql("ALTER TABLE t ADD c INT; TRUNCATE t; DROP TABLE t");
            rig.catchUp("--format", format, "--schema-events");

            assertThat(rig.events())
                    .map(event -> event.get("type").asText())
                    .isEqualTo(
                            format.equals("maxwell")
                                    ? List.of(
                                            "table-create",
                                            "insert",
                                            "table-alter",
                                            "table-truncate",
                                            "table-truncate",
                                            "table-drop")
                                    : List.of("CREATE", "INSERT", "ALTER", "TRUNCATE", "TRUNCATE", "ERASE"));
            assertThat(rig.events().get(1).at(where)).isEqualTo(Rig.json(row));
        }
    }

    /** What each event says of the columns {@code j} and {@code always} in the row that it leaves. */
    @ParameterizedTest
    @CsvSource({"literatim, /after", "debezium, /after", "maxwell, /data", "canal, /data/0"})
    @Tag(Matrix.FULL)
    void theDocumentNullIsToldFromNull(String format, String row) {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql(
                    "CREATE TABLE t (id INT PRIMARY KEY, j JSON, always JSON NOT NULL); INSERT INTO t VALUES (1, NULL, '1'), (2, 'null', 'null')");
            rig.catchUp("--format", format);
            rig.sql(
                    "INSERT INTO t VALUES (3, 'null', '1'); UPDATE t SET j = 'null' WHERE id = 1; UPDATE t SET j = NULL WHERE id = 2");
            rig.catchUp("--format", format);

            assertThat(rig.events())
                    .map(event -> Stream.of("j", "always")
                            .map(column ->
                                    event.at("/json_nulls/after").toString().contains('"' + column + '"')
                                            ? "null"
                                            : event.at(row).get(column).isNull()
                                                    ? "NULL"
                                                    : event.at(row).get(column).asText())
                            .collect(joining(" ")))
                    .containsExactly("NULL 1", "null null", "null 1", "null 1", "NULL null");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "literatim, /source/table, /after",
        "debezium, /source/table, /after",
        "maxwell, /table, /data",
        "canal, /table, /data/0"
    })
    @Tag(Matrix.FULL)
    void afterASwapEachNameHasTheRightRows(String format, String table, String row) {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql(
                    "CREATE TABLE a (id INT PRIMARY KEY); CREATE TABLE b (id INT); CREATE TABLE c LIKE a; INSERT INTO a VALUES (1); INSERT INTO b VALUES (2); INSERT INTO c VALUES (3)");
            rig.catchUp("--format", format);
            rig.sql("RENAME TABLE a TO x, b TO a, x TO b; ALTER TABLE c RENAME TO d; INSERT INTO a VALUES (4)");
            rig.catchUp("--format", format);

            List<String> held = new ArrayList<>();
            for (JsonNode event : rig.events()) {
                String name = event.at(table).asText();
                if (event.at(row).isObject()) {
                    held.add(name + event.at(row).get("id").asText());
                } else {
                    held.removeIf(earlier -> earlier.startsWith(name));
                }
            }
            assertThat(held).containsExactlyInAnyOrder("a2", "a4", "b1", "d3");
        }
    }

    @Test
    void debeziumItselfGivesTheSameRows() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            String values =
                    ", -5, 200, 4000000000, -9007199254740993, -12.340, 1.5, 2.25e-7, b'1', b'1000000011', 2024, '1969-12-31', '-100:02:03.5', '2024-02-29 01:02:03.456', '1901-01-01 00:00:00.000001', '2024-06-01 12:00:00.25', 'é😀', _latin1 X'e9', X'00ff', 'b', 'x,z', '{\"a\":1}', ST_GeomFromText('POINT(1 2)'), ST_GeomFromText('LINESTRING(0 0, 1 1)', 3857), NULL)";
            rig.sql(
                    "CREATE TABLE t (id INT PRIMARY KEY, ti TINYINT, tu TINYINT UNSIGNED, iu INT UNSIGNED, bi BIGINT, d DECIMAL(9,3), f FLOAT, db DOUBLE, b1 BIT(1), b10 BIT(10), y YEAR, dt DATE, tm TIME(1), at3 DATETIME(3), at6 DATETIME(6), ts TIMESTAMP(2) NULL,"
                            + " u VARCHAR(9), l TEXT CHARSET latin1, vb VARBINARY(9), e ENUM('a','b'), s SET('x','y','z'), j JSON, p POINT, g GEOMETRY, nothing INT); INSERT INTO t VALUES (1"
                            + values);
            rig.catchUp("--format", "debezium");
            Path output = rig.folder.resolve("debezium.jsonl");
            Path settings = Commands.write(rig.folder.resolve("debezium.properties"), """
                    name=peer
                    connector.class=io.debezium.connector.mysql.MySqlConnector
                    topic.prefix=%2$s
                    database.hostname=127.0.0.1
                    database.port=%1$d
                    database.user=admin
                    database.password=%3$s
                    database.server.id=77
                    database.include.list=%2$s
                    include.schema.changes=false
                    tombstones.on.delete=false
                    converter.schemas.enable=false
                    offset.storage=org.apache.kafka.connect.storage.MemoryOffsetBackingStore
                    schema.history.internal=io.debezium.relational.history.MemorySchemaHistory
                    schema.history.internal.store.only.captured.databases.ddl=true
                    peer.output=%4$s
                    peer.events=6
                    """.formatted(
                            rig.source.port(), rig.database, Server.PASSWORD, output));
            Path jars = Packages.maven(
                    "debezium-3.7.1",
                    "io.debezium:debezium-embedded:3.7.1.Final:jar",
                    "io.debezium:debezium-connector-mysql:3.7.1.Final:jar");
            try (Daemon debezium = new Daemon(
                    Commands.of(
                            Commands.JAVA,
                            "-XX:TieredStopAtLevel=1",
                            "-cp",
                            jars.resolve("*"),
                            Servers.PROJECT.resolve(
                                    "benchmarks/debezium/src/main/java/dev/literatim/peer/DebeziumPeer.java"),
                            settings),
                    Map.of(),
                    rig.folder.resolve("said"))) {
                debezium.await("it has copied the row", () -> debezium.said().contains("first row"));
                rig.sql(
                        "INSERT INTO t VALUES (2" + values
                                + "; UPDATE t SET ti = 1 WHERE id = 2; UPDATE t SET id = 3 WHERE id = 2; DELETE FROM t WHERE id = 1");
                debezium.await("it has the changes", () -> debezium.said().contains("last row"));
            }
            rig.catchUp("--format", "debezium");

            // Debezium prints JSON with spaces in a copy, and without them from the binlog.
            Function<JsonNode, String> essence = event -> Stream.of(
                            "/op",
                            "/before",
                            "/after",
                            "/source/db",
                            "/source/table",
                            "/source/name",
                            "/source/connector",
                            "/source/gtid")
                    .map(event::at)
                    .map(Object::toString)
                    .collect(joining("\n"))
                    .replace("\\\": 1", "\\\":1");
            assertThat(rig.events())
                    .map(essence)
                    .containsExactlyElementsOf(Commands.read(output)
                            .lines()
                            .map(Rig::json)
                            .map(essence)
                            .toList());
        }
    }
}
