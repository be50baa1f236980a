package dev.literatim.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Rig;
import dev.literatim.Servers;
import dev.literatim.testbed.Flavor;
import java.util.List;
import org.apache.flink.api.common.BatchShuffleMode;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;

class SqlChangelogIT {
    private static final String SHOP = """
        CREATE TABLE customer (id INT PRIMARY KEY, land CHAR(2));
        CREATE TABLE orders (id INT PRIMARY KEY, c INT, size ENUM('s','m'), FOREIGN KEY (c) REFERENCES customer (id) ON DELETE CASCADE ON UPDATE CASCADE);
        CREATE TABLE line (o INT, n INT, note TEXT, FOREIGN KEY (o) REFERENCES orders (id) ON DELETE CASCADE ON UPDATE CASCADE);
        INSERT INTO customer VALUES (1, 'de'), (2, 'fr'), (3, 'fr');
        INSERT INTO orders VALUES (1, 1, 's'), (2, 2, 'm'), (3, 3, 'm');
        INSERT INTO line (o, n) VALUES (1, 5), (1, 5), (2, 7), (3, 9), (3, 1)""";
    private static final String SUMS =
            "SELECT c.land, o.size, SUM(l.n) FROM customer c JOIN orders o ON o.c = c.id JOIN line l ON l.o = o.id GROUP BY c.land, o.size";

    @Test
    void aJoinHasOneConnectionAndFollowsCascadesSchemaChangesSwapsAndTruncation() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql(SHOP);
            TableEnvironment flink = SqlJobs.of(rig, "");
            assertThat(flink.explainSql(SUMS, ExplainDetail.JSON_EXECUTION_PLAN))
                    .contains("project=[o, n]")
                    .containsOnlyOnce("\"type\" : \"Source: Tables and binlog")
                    .doesNotContain("ChangelogNormalize", "s3cr");
            assertThat(SqlJobs.rows(SqlJobs.batch(rig), SUMS)).isEqualTo(SqlJobs.onSource(rig, SUMS));
            assertThat(SqlJobs.rows(
                            SqlJobs.of(
                                    rig,
                                    "",
                                    SqlJobs.settings()
                                            .set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH)
                                            .set(JobManagerOptions.SCHEDULER, JobManagerOptions.SchedulerType.Default)
                                            .set(
                                                    ExecutionOptions.BATCH_SHUFFLE_MODE,
                                                    BatchShuffleMode.ALL_EXCHANGES_PIPELINED)),
                            SUMS))
                    .isEqualTo(SqlJobs.onSource(rig, SUMS));
            try (Answer answer = new Answer(flink, SUMS)) {
                for (String change : List.of(
                        "DO 0",
                        "DELETE FROM line WHERE n = 5 LIMIT 1",
                        "UPDATE customer SET id = 4, land = 'it' WHERE id = 2",
                        "DELETE FROM customer WHERE id = 3",
                        "ALTER TABLE line DROP note, ADD z INT FIRST, MODIFY n BIGINT; UPDATE line SET n = n + 1",
                        "ALTER TABLE orders MODIFY size ENUM('l','m','s'); UPDATE orders SET size = 'l' WHERE id = 1",
                        "UPDATE line SET z = 100; ALTER TABLE line CHANGE n z BIGINT, CHANGE z n INT",
                        "CREATE TABLE fresh (o INT, n INT); INSERT INTO fresh VALUES (1, 3), (1, 3); RENAME TABLE line TO old, fresh TO line",
                        "TRUNCATE line; INSERT INTO line VALUES (2, 8)",
                        "DROP TABLE line; CREATE TABLE line (n SMALLINT, o INT PRIMARY KEY); INSERT INTO line VALUES (6, 1)")) {
                    rig.sql(change);
                    answer.await(SqlJobs.onSource(rig, SUMS));
                }
                rig.sql("ALTER TABLE line DROP n");
                assertThat(answer.refusal())
                        .contains("The query reads n, and " + rig.database + ".line has no such column. It has o.");
            }
        }
    }

    @Test
    void aChangeOfOtherColumnsGivesNothingAndAMovedKeyIsADeleteAndAnInsert() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql("CREATE TABLE t (id INT PRIMARY KEY, v INT, other VARCHAR(9)); INSERT INTO t VALUES (1, 1, '1')");
            try (Answer answer = new Answer(SqlJobs.of(rig, "'on-truncate' = 'stop',"), "SELECT id, v FROM t")) {
                answer.await("1,1");
                rig.sql("UPDATE t SET other = '2'; ALTER TABLE t MODIFY id BIGINT; ALTER TABLE t MODIFY other INT;"
                        + "ALTER TABLE t ADD made TIMESTAMP DEFAULT NOW(); UPDATE t SET v = 2; UPDATE t SET id = 2");
                answer.await("2,2");
                assertThat(answer.log()).containsExactlyInAnyOrder("+I 1,1", "-U 1,1", "+U 1,2", "-D 1,2", "+I 2,2");
                rig.sql("TRUNCATE t");
                assertThat(answer.refusal())
                        .startsWith(rig.database + ".t was truncated, and 'on-truncate' = 'stop' keeps no rows");
            }
        }
    }

    @Test
    void aGeneratedColumnFollowsAnAlterOfTheColumnsThatItIsComputedFrom() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql(
                    "CREATE TABLE t (id INT PRIMARY KEY, a INT, g INT AS (IFNULL(a, 5) * 2) STORED, h INT AS (g + 1) STORED); INSERT INTO t (id) VALUES (1)");
            try (Answer answer = new Answer(SqlJobs.of(rig, ""), "SELECT h FROM t")) {
                answer.await("11");
                rig.sql("ALTER TABLE t MODIFY g INT AS (IFNULL(a, 5) * 3) STORED");
                answer.await("16");
                rig.sql("SET sql_mode = ''; ALTER TABLE t MODIFY a INT NOT NULL");
                answer.await("1");
            }
        }
    }

    @Test
    void rowsOfSeveralTablesAreRetractedWithTheMetadataThatTheyWereGiven() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql(
                    "CREATE TABLE t1 (id INT PRIMARY KEY, v INT); CREATE TABLE t2 (v INT); INSERT INTO t1 VALUES (1, 1), (2, 1); INSERT INTO t2 VALUES (1), (1)");
            try (Answer answer = new Answer(
                    SqlJobs.declare(
                            rig,
                            "v INT, `table` STRING METADATA, operation STRING METADATA, at_ TIMESTAMP_LTZ(3) METADATA FROM 'time', `position` STRING METADATA",
                            "'table' = 't?'"),
                    "SELECT * FROM d")) {
                String copied = ",read,1970-01-01T00:00:00Z,NULL";
                answer.await("1,t1" + copied, "1,t1" + copied, "1,t2" + copied, "1,t2" + copied);
                rig.sql(
                        "SET timestamp = 1000000000; UPDATE t1 SET v = 2 WHERE id = 2; DELETE FROM t1 WHERE id = 1; INSERT INTO t2 VALUES (1)");
                answer.await(rows -> rows.stream().anyMatch(row -> row.contains("insert"))
                        && rows.stream().filter(row -> row.contains("t1")).count() == 1
                        && rows.get(3).startsWith("2"));
                String updated = answer.rows().get(3);
                assertThat(updated)
                        .startsWith("2,t1,update,2001-09-09T01:46:40Z,"
                                + (Servers.WITHOUT_GTIDS ? "" : rig.source.value("SELECT @@server_uuid")));
                rig.sql("DELETE FROM t2 LIMIT 1; TRUNCATE t2");
                answer.await(updated);
            }
        }
    }

    @Test
    void aWindowOverAppendedChangesClosesWhileTheSourceIsIdleAndLosesNoLateCommit() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)");
            try (Answer answer = new Answer(
                    SqlJobs.declare(
                            rig,
                            "id INT, operation STRING METADATA, at_ TIMESTAMP_LTZ(3) METADATA FROM 'time', WATERMARK FOR at_ AS SOURCE_WATERMARK()",
                            "'table' = 't', 'changelog' = 'append'"),
                    "SELECT operation, SUM(id) FROM TUMBLE(TABLE d, DESCRIPTOR(at_), INTERVAL '1' SECOND) GROUP BY window_start, window_end, operation")) {
                answer.await("read,1");
                rig.sql("SET timestamp = 1000000000; UPDATE t SET id = 2");
                answer.await("read,1", "update-before,1", "update,2");
                rig.sql("TRUNCATE t");
                answer.await("read,1", "update-before,1", "update,2", "delete,2");
            }
        }
    }

    @Test
    void aTemporalJoinFindsEachRowAsItWasThen() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql(
                    "CREATE TABLE t (id INT PRIMARY KEY, price INT); CREATE TABLE sale (n INT PRIMARY KEY, id INT); INSERT INTO t VALUES (1, 10)");
            String time = ", at_ TIMESTAMP_LTZ(3) METADATA FROM 'time', WATERMARK FOR at_ AS SOURCE_WATERMARK()";
            TableEnvironment flink =
                    SqlJobs.declare(rig, "id INT PRIMARY KEY NOT ENFORCED, price INT" + time, "'table' = 't'");
            flink.executeSql(
                    "CREATE TABLE sale (n INT, id INT%s) WITH ('connector' = 'literatim', 'source' = '%s', 'table' = 'sale', 'changelog' = 'append')"
                            .formatted(time, rig.sourceUrl));
            try (Answer answer = new Answer(
                    flink, "SELECT n, price FROM sale LEFT JOIN d FOR SYSTEM_TIME AS OF sale.at_ ON sale.id = d.id")) {
                rig.sql("INSERT INTO sale VALUES (1, 1)");
                answer.await("1,10");
                // A statement that waited for a lock began before the one that was committed ahead of it.
                rig.sql(
                        "UPDATE t SET price = 15; SET timestamp = UNIX_TIMESTAMP() - 1; UPDATE t SET price = 20; SET timestamp = UNIX_TIMESTAMP() + 2; INSERT INTO sale VALUES (2, 1)");
                answer.await("1,10", "2,20");
                rig.sql(
                        "ALTER TABLE t MODIFY price SMALLINT; SET timestamp = UNIX_TIMESTAMP() + 1; INSERT INTO sale VALUES (3, 1)");
                answer.await("1,10", "2,20", "3,20");
                rig.sql("DELETE FROM t; INSERT INTO sale VALUES (4, 1)");
                answer.await("1,10", "2,20", "3,20", "4,NULL");
            }
        }
    }

    @Test
    void aQueryWithoutACopyStopsAtATruncation() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)");
            TableEnvironment flink = SqlJobs.declare(
                    rig,
                    "id INT, operation STRING METADATA",
                    "'table' = 't', 'changelog' = 'append', 'until' = 'caught-up', 'from' = '%s:%s'"
                            .formatted(rig.source
                                    .rows("SHOW BINARY LOG STATUS")
                                    .get(0)
                                    .toArray()));
            rig.sql("INSERT INTO t VALUES (2); DELETE FROM t WHERE id = 1");
            assertThat(SqlJobs.rows(flink, "SELECT * FROM d")).containsExactly("1,delete", "2,insert");
            rig.sql("TRUNCATE t");
            assertThat(SqlJobs.refusal(flink, "SELECT * FROM d"))
                    .contains("t was truncated. A query without a copy", "with a later 'from'");
        }
    }

    /** The first is translated before the second runs, and runs after it. */
    @Test
    void eachJobOfOneEnvironmentReadsOnlyItsOwnTables() throws Exception {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql(
                    "CREATE TABLE a (n INT); CREATE TABLE b (n INT); INSERT INTO a VALUES (1); INSERT INTO b VALUES (2)");
            StreamExecutionEnvironment streams = StreamExecutionEnvironment.getExecutionEnvironment(SqlJobs.settings());
            StreamTableEnvironment flink = StreamTableEnvironment.create(streams);
            flink.executeSql("CREATE CATALOG db WITH ('type' = 'literatim', 'until' = 'caught-up', 'source' = '%s')"
                    .formatted(rig.sourceUrl));
            flink.useCatalog("db");
            DataStream<Row> first = flink.toChangelogStream(flink.from("a"))
                    .union(flink.toChangelogStream(flink.sqlQuery("SELECT n + 2 AS n FROM a")));
            assertThat(SqlJobs.rows(flink, "SELECT * FROM b")).containsExactly("2");
            rig.sql("DROP TABLE b");
            assertThat(streams.getExecutionPlan()).containsOnlyOnce("\"type\" : \"Source: ");
            assertThat(first.executeAndCollect(9)).map(row -> row.getField("n")).containsExactlyInAnyOrder(1, 3);
        }
    }
}
