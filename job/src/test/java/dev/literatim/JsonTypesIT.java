package dev.literatim;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The values inside JSON keep their types in a MySQL target. */
class JsonTypesIT {
    private static final List<String> ANYWHERE = List.of(
            "DATE'2020-02-29'",
            "TIME'-21:02:03.5'",
            "TIME'838:59:59'",
            "TIME'-63:00:00'",
            "TIMESTAMP'2020-02-29 01:02:03'",
            "CAST('0000-00-00' AS DATE)",
            "CAST('2019-02-31 01:02:03' AS DATETIME)",
            "_binary X'00FF'",
            "1.50",
            "1.5",
            "-0.5",
            "1.5e0",
            "5e0",
            "CAST(5 AS DECIMAL)",
            "CAST(5 AS UNSIGNED)",
            "5",
            "5000000000",
            "CAST('5000000000' AS JSON)",
            "CAST('3000000000' AS JSON)",
            "18446744073709551615",
            "-9223372036854775808",
            "'2020-02-29'",
            "'base64:type15:AP8='",
            "CAST('null' AS JSON)",
            "TRUE");
    private static final List<String> FROM_COLUMNS =
            List.of("ts", "bits", "tiny", "lob", "medium", "huge", "fixed_bytes");
    private static final String COLUMNS = """
 CREATE TABLE v (ts TIMESTAMP(3) NULL, bits BIT(9), tiny TINYBLOB, lob BLOB, medium MEDIUMBLOB, huge LONGBLOB, fixed_bytes BINARY(3));
 INSERT INTO v VALUES ('2020-01-01 01:02:03.5', 257, X'00FF', REPEAT(X'FF5C', 70), '', X'27', X'FF');
 CREATE TABLE t (id INT PRIMARY KEY, j JSON); CREATE TABLE loose (j JSON);
 """;

    /** Each value alone, and deep within a document, from this id on. */
    private static String inserts(List<String> values, int first) {
        return IntStream.range(0, values.size())
                .mapToObj(i ->
                        "INSERT INTO t SELECT %d, CAST(%s AS JSON) FROM v; INSERT INTO t SELECT %d, JSON_OBJECT('a', JSON_ARRAY(1, JSON_OBJECT('x', JSON_ARRAY(%2$s), 'y', 2), %2$s), 'b', JSON_OBJECT('z', %2$s, 'zz', 'text'), 'c', JSON_ARRAY('text', %2$s)) FROM v;"
                                .formatted(
                                        first + 2 * i,
                                        values.get(i).startsWith("'")
                                                ? "JSON_QUOTE(" + values.get(i) + ")"
                                                : values.get(i),
                                        first + 2 * i + 1))
                .collect(joining("", "SET sql_mode = 'ALLOW_INVALID_DATES';", ""));
    }

    private static List<List<String>> types(Server server, Rig rig, String table) {
        String types = Stream.of("", ".a[0]", ".a[1].x[0]", ".a[1].y", ".a[2]", ".b.z", ".b.zz", ".c[0]", ".c[1]", ".d")
                .map(path -> "JSON_TYPE(JSON_EXTRACT(j, '$" + path + "'))")
                .collect(joining(", "));
        return server.rows(rig.named(
                "SELECT " + (table.equals("t") ? "id, " : "") + types + " FROM @DB@." + table + " ORDER BY 1"));
    }

    private static void assertSameTypes(Rig rig) {
        assertThat(types(rig.target, rig, "t")).containsExactlyElementsOf(types(rig.source, rig, "t"));
        assertThat(types(rig.target, rig, "loose")).isEqualTo(types(rig.source, rig, "loose"));
        rig.assertEqual();
    }

    @ParameterizedTest
    @CsvSource({"MYSQL84, MYSQL84", "MYSQL80, MYSQL9", "MYSQL9, MYSQL80"})
    void byTheCopyTheLogPartialUpdatesAndRepair(Flavor from, Flavor to) {
        try (Rig rig = Rig.of(from, to)) {
            // Only MySQL 9 can store over 631 hours in JSON, and the others make less of that TIME.
            List<String> values = Stream.concat(ANYWHERE.stream(), FROM_COLUMNS.stream())
                    .map(value -> from == Flavor.MYSQL9 ? value.replace("838:", "600:") : value)
                    .toList();
            rig.sql(
                    COLUMNS + inserts(values, 0)
                            + "INSERT INTO t VALUES (-1, NULL); INSERT INTO loose VALUES ('1.5'), (CAST(1.5 AS JSON)), (CAST(DATE'2020-02-29' AS JSON)), ('\"2020-02-29\"')");
            rig.catchUp();
            assertSameTypes(rig);

            rig.sql(inserts(values, 100) + """
 DELETE FROM loose WHERE JSON_TYPE(j) IN ('DECIMAL', 'STRING');
 SET binlog_row_value_options = PARTIAL_JSON;
 UPDATE t SET j = JSON_SET(JSON_REMOVE(j, '$.a[1].y'), '$.b.zz', CAST(7 AS UNSIGNED)) WHERE id % 2 = 1 AND id < 100;
 SET binlog_row_image = MINIMAL;
 UPDATE t SET j = JSON_SET(JSON_REMOVE(j, '$.a[0]'), '$.c[0]', X'01') WHERE id % 2 = 1 AND id > 100""");
            rig.catchUp();
            assertSameTypes(rig);

            rig.inTarget("REPLACE INTO @DB@.t VALUES (0, '\"2020-02-29\"'), (18, '1.5'), (28, '5')");
            assertThat(rig.command("verify", "--repair").expect(0))
                    .contains("root 1 is DATE", "root 1 is DECIMAL", "root 1 is UNSIGNED INTEGER")
                    .doesNotContain("id = 2 ", "loose:");
            assertSameTypes(rig);
        }
    }

    @ParameterizedTest
    @CsvSource({"MYSQL57, MYSQL84", "MYSQL57, MYSQL57", "MYSQL84, MYSQL57"})
    void withMySql57(Flavor from, Flavor to) {
        try (Rig rig = Rig.of(from, to)) {
            // Its copy tells the types of numbers only in a document that has other such values.
            List<String> copied = ANYWHERE.stream()
                    .filter(value -> !Set.of(
                                    "CAST(5 AS UNSIGNED)", "5000000000", "1.5", "-0.5", "5e0", "CAST(5 AS DECIMAL)")
                            .contains(value))
                    .toList();
            rig.sql(COLUMNS + inserts(copied, 0) + "INSERT INTO t VALUES (-1, JSON_OBJECT('a', JSON_ARRAY("
                    + "1, ".repeat(40) + "2), 'c', JSON_ARRAY(1, CURDATE())))");
            rig.catchUp();
            rig.sql(inserts(ANYWHERE, 100));
            rig.catchUp();
            assertThat(types(rig.target, rig, "t")).containsExactlyElementsOf(types(rig.source, rig, "t"));
            rig.command("verify").expect(0);
            if (to == Flavor.MYSQL57) {
                rig.sql(inserts(List.of("ts"), 200));
                assertThat(rig.refusal()).contains(".t.j holds a TIMESTAMP inside JSON", "--json-as-text");
                rig.catchUp("--json-as-text");
                rig.command("verify", "--json-as-text").expect(0);
            }
        }
    }

    @Test
    void anEventSaysWhichNullIsADocument() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql(
                    "CREATE TABLE t (id INT PRIMARY KEY, a JSON, b JSON); INSERT INTO t VALUES (1, 'null', NULL), (2, NULL, '[]')");
            rig.catchUp();
            rig.sql("UPDATE t SET a = NULL, b = 'null' WHERE id = 1; UPDATE t SET b = 'true' WHERE id = 2");
            rig.catchUp();
            assertThat(rig.events())
                    .map(event -> event.path("json_nulls").toString())
                    .containsExactly(
                            "{\"before\":[],\"after\":[\"a\"]}", "", "{\"before\":[\"a\"],\"after\":[\"b\"]}", "");
        }
    }
}
