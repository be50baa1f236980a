package dev.literatim.table;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.EachSource;
import dev.literatim.RandomColumn;
import dev.literatim.Rig;
import dev.literatim.Servers;
import dev.literatim.testbed.Flavor;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.junit.jupiter.api.Test;

class SqlTypesIT {
    @Test
    void theCatalogsTypesHoldEveryValueByTheCopyByTheLogAndInBatch() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql("""
                CREATE TABLE `a.b*` (i TINYINT NOT NULL, u BIGINT UNSIGNED NOT NULL, m MEDIUMINT UNSIGNED, w INT UNSIGNED, d DECIMAL(6,2), big DECIMAL(38,1),
                  huge DECIMAL(65,30), f FLOAT, g DOUBLE, one BIT, b BIT(64), y YEAR, e ENUM('a','b'), s SET('a','b','c'), x BINARY(2), day DATE,
                  dt DATETIME(6), ts TIMESTAMP(3) NULL, tm TIME(1), j JSON, l TEXT CHARSET latin1, p POINT, n INT, UNIQUE (u, i));
                CREATE VIEW v AS SELECT 1;
                SET time_zone = '+02:00';
                INSERT INTO `a.b*` VALUES (-128, 18446744073709551615, 16777215, 4294967295, -1.5, -9999999999999999999999999999999999999.9, 1e-30, 0.1, 1e300,
                  1, ~0, 2024, 'b', 'a,c', X'FF', '1582-10-10', '1001-01-01 02:03:04.000005', '2024-06-01 12:00:00.5', '-838:00:00.5', '[1, null]', '€', POINT(0, 0), NULL)""");
            TableEnvironment flink = SqlJobs.of(rig, "");
            assertThat(flink.listDatabases()).contains(rig.database).doesNotContain("mysql", "sys");
            assertThat(flink.listTables()).containsExactly("a.b*");
            ResolvedSchema schema = flink.from("`a.b*`").getResolvedSchema();
            assertThat(schema.getPrimaryKey().orElseThrow().getColumns()).containsExactly("u", "i");
            assertThat(schema.getColumnDataTypes())
                    .hasToString(
                            "[TINYINT NOT NULL, DECIMAL(20, 0) NOT NULL, INT, BIGINT, DECIMAL(6, 2), DECIMAL(38, 1), STRING, FLOAT, DOUBLE, BOOLEAN, DECIMAL(20, 0), SMALLINT,"
                                    + " STRING, STRING, BYTES, DATE, TIMESTAMP(6), TIMESTAMP_LTZ(3), STRING, STRING, STRING, BYTES, INT]");
            String row =
                    "-128,18446744073709551615,16777215,4294967295,-1.50,-9999999999999999999999999999999999999.9,0.000000000000000000000000000001,0.1,1.0E300,"
                            + "true,18446744073709551615,2024,b,a,c,ff00,1582-10-10,1001-01-01T02:03:04.000005,2024-06-01T10:00:00.500Z,-838:00:00.5,[1, null],€,"
                            + "000000000101" + "0".repeat(38) + ",";
            assertThat(SqlJobs.rows(SqlJobs.batch(rig), "SELECT * FROM `a.b*`")).containsExactly(row + "NULL");
            try (Answer answer = new Answer(flink, "SELECT * FROM `a.b*`")) {
                answer.await(row + "NULL");
                rig.sql("UPDATE `a.b*` SET n = 1");
                answer.await(row + "1");
            }
        }
    }

    /** Flink finds a retracted row by its values, so the binlog must give each as the copy did. */
    @EachSource
    void randomValuesAreRetractedAsTheyWereCopied(Flavor flavor) {
        Random random = new Random(Servers.SEED + flavor.name().hashCode());
        try (Rig rig = Rig.toJson(flavor)) {
            List<RandomColumn> columns = Stream.generate(() -> RandomColumn.any(random, flavor))
                    .limit(40)
                    .toList();
            rig.sql(
                    "CREATE TABLE spare (%s); INSERT INTO spare VALUES %s; CREATE TABLE t LIKE spare; INSERT INTO t SELECT * FROM spare"
                            .formatted(
                                    IntStream.range(0, columns.size())
                                            .mapToObj(i -> "c" + i + " "
                                                    + columns.get(i).type() + " NULL")
                                            .collect(joining(", ")),
                                    Stream.generate(() -> columns.stream()
                                                    .map(column -> random.nextInt(8) == 0
                                                            ? "NULL"
                                                            : column.value().get())
                                                    .collect(joining(", ", "(", ")")))
                                            .limit(60)
                                            .collect(joining(","))));
            try (Answer answer = new Answer(SqlJobs.of(rig, "'zero-dates' = 'null',"), "SELECT * FROM t")) {
                answer.await(rows -> rows.size() == 60);
                List<String> copied = answer.rows();
                rig.sql("DELETE FROM t");
                answer.await();
                rig.sql("INSERT INTO t SELECT * FROM spare");
                answer.await(copied);
                rig.sql("TRUNCATE t");
                answer.await();
            }
        }
    }

    @Test
    void aDeclaredTypeServesWhileItHoldsTheValues() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql(
                    "CREATE TABLE t (id BIGINT UNSIGNED PRIMARY KEY, yes BOOL, at TIME(6), s SET('a','b'), l VARCHAR(9) CHARSET latin1, unread DATE);"
                            + "SET sql_mode = ''; INSERT INTO t VALUES (1, 1, '01:02:03', 'a,b', X'C3A9', 0)");
            try (Answer answer = new Answer(
                    SqlJobs.declare(
                            rig,
                            "ID TINYINT PRIMARY KEY NOT ENFORCED, yes BOOLEAN, `at` TIME, s ARRAY<STRING>, l CHAR(1), unread DATE",
                            "'table' = 't', 'encoding' = 't.l=utf8'"),
                    "SELECT ID, yes, `at`, s, l FROM d")) {
                answer.await("1,true,01:02:03,[a, b],é");
                rig.sql("UPDATE t SET id = 128");
                assertThat(answer.refusal())
                        .contains(
                                rig.database + ".t.id holds 128, which the query's TINYINT cannot hold (id = 128",
                                "Declare ID as DECIMAL(20, 0)");
            }
        }
    }
}
