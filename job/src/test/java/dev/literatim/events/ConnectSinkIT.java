package dev.literatim.events;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.Servers;
import dev.literatim.Writers;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.KafkaConnect;
import dev.literatim.testbed.Server;
import dev.literatim.testbed.Sql;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** From MySQL through Kafka, Kafka Connect and Debezium's JDBC sink into PostgreSQL, as the docs set that up. */
@Tag(Matrix.FULL)
class ConnectSinkIT {
    private static final String[] FORMAT = {"--format", "connect"};

    private static String documentedSink(Rig rig) {
        String page = Commands.read(Servers.PROJECT.resolve("docs/kafka-connect.md"));
        return page.split("```properties\n", 2)[1]
                .split("```", 2)[0]
                .replace("shop", rig.database)
                .replace("warehouse/db", "127.0.0.1:" + rig.target.port() + "/postgres")
                .replace("PASSWORD", Server.PASSWORD);
    }

    private static Rig rig(Flavor source) {
        Rig rig = Rig.of(source, Flavor.POSTGRES);
        rig.targetUrl = "kafka://" + Kafka.SERVER.address();
        rig.inTarget("CREATE SCHEMA @DB@ AUTHORIZATION " + Server.USER);
        return rig;
    }

    private static KafkaConnect connect(Rig rig) {
        return connect(rig, List.of(documentedSink(rig)));
    }

    private static KafkaConnect connect(Rig rig, List<String> sinks) {
        return new KafkaConnect(Kafka.SERVER, sinks, rig.folder.resolve("connect-" + System.nanoTime()));
    }

    @Test
    void postgresEndsWithWhatTheSourceHolds() {
        try (Rig rig = rig(Flavor.MYSQL84)) {
            rig.inTarget(
                    "CREATE TABLE @DB@.edges (id integer PRIMARY KEY, " + ConnectEdges.WIDEST_DECIMAL + " numeric)",
                    "ALTER TABLE @DB@.edges OWNER TO " + Server.USER);
            rig.sql(ConnectEdges.TABLE + ConnectEdges.inserts(0) + """
                    CREATE TABLE orders (id INT PRIMARY KEY, `Größe in cm` DECIMAL(6,2), `order` VARCHAR(9) DEFAULT 'none');
                    CREATE TABLE line (o INT, n VARCHAR(5), v INT NOT NULL, PRIMARY KEY (o, n), FOREIGN KEY (o) REFERENCES orders (id) ON DELETE CASCADE ON UPDATE CASCADE);
                    CREATE TABLE note (id BIGINT UNSIGNED PRIMARY KEY, o INT, FOREIGN KEY (o) REFERENCES orders (id) ON DELETE SET NULL ON UPDATE CASCADE);
                    CREATE TABLE stamp (at DATETIME(6), b VARBINARY(4), d DECIMAL(5,2), PRIMARY KEY (at, b, d));
                    INSERT INTO orders SELECT n, n / 4, 'first' FROM %1$s;
                    INSERT INTO line SELECT id, n, id FROM orders, (SELECT 'a' n UNION SELECT 'b') two;
                    INSERT INTO note SELECT 18446744073709551615 - id, id FROM orders;
                    INSERT INTO stamp VALUES ('2024-03-10 02:30:00.000001', X'00ff', -1.5), ('1000-01-01', '', 0);
                    CREATE TABLE emptied (id INT PRIMARY KEY) SELECT id FROM orders;
                    CREATE TABLE widened (id INT PRIMARY KEY, v TEXT) SELECT id, 'old' v FROM orders;
                    """.formatted(Sql.numbers(50)));
            rig.catchUp(FORMAT);
            try (KafkaConnect connect = connect(rig)) {
                awaitEqual(connect, rig);

                assertThat(
                                rig.copy(
                                        "SELECT DISTINCT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = '@DB@.edges'::regclass AND attnum > 0"))
                        .containsExactlyInAnyOrder(
                                "smallint",
                                "integer",
                                "bigint",
                                "numeric",
                                "numeric(20,0)",
                                "numeric(9,3)",
                                "numeric(38,0)",
                                "real",
                                "double precision",
                                "boolean",
                                "bit(10)",
                                "bit(64)",
                                "date",
                                "timestamp(6) without time zone",
                                "timestamp(6) with time zone",
                                "interval",
                                "text",
                                "json",
                                "bytea");

                rig.sql(ConnectEdges.inserts(ConnectEdges.ROWS) + """
                        UPDATE edges SET id = id + 100 WHERE id < 2;
                        INSERT INTO orders VALUES (60, NULL, NULL), (61, -0.01, DEFAULT);
                        UPDATE orders SET `order` = NULL WHERE id < 5;
                        DELETE FROM orders WHERE id BETWEEN 10 AND 19;
                        UPDATE orders SET id = id + 1000 WHERE id BETWEEN 20 AND 29;
                        UPDATE line SET n = 'A' WHERE n = 'a' AND o < 5;
                        DELETE FROM note WHERE o = 1;
                        UPDATE stamp SET d = 2 WHERE d < 0;
                        TRUNCATE emptied; INSERT INTO emptied VALUES (3), (99);
                        """);
                rig.catchUp(FORMAT);
                awaitEqual(connect, rig);

                rig.inTarget("ALTER TABLE @DB@.widened ALTER id TYPE numeric(20)");
                rig.sql("""
                        ALTER TABLE orders ADD later DATE; UPDATE orders SET later = '2024-02-29' WHERE id = 1;
                        ALTER TABLE line ADD unit VARCHAR(5) NOT NULL DEFAULT 'kg';
                        ALTER TABLE widened MODIFY id BIGINT UNSIGNED; INSERT INTO widened VALUES (18446744073709551615, 'new');
                        CREATE TABLE newcomer (id INT PRIMARY KEY, at TIMESTAMP NULL); INSERT INTO newcomer VALUES (1, NOW());
                        """);
                rig.catchUp(FORMAT);
                awaitEqual(connect, rig);
            }
        }
    }

    @Test
    void copiesThatAreKilledUnderWritesEndRight() {
        try (Rig rig = rig(Flavor.MYSQL84)) {
            String topic = rig.named("@DB@.t");
            rig.fill(6000);
            try (KafkaConnect connect = connect(rig)) {
                try (Writers unused = Kafka.writers(rig, 1, 6500, "UPDATE t SET v = NULL WHERE id = %d")) {
                    for (int copy = 0; copy < 2; copy++) {
                        long before = copy == 0 ? 0 : Kafka.committedEnd(topic);
                        rig.launch("--format=connect", "--max-copy-rate=1500")
                                .await(
                                        "some rows are in",
                                        () -> Kafka.exists(topic) && Kafka.committedEnd(topic) > before + 500);
                        rig.kill();
                        rig.catchUp(FORMAT);
                        rig.sql("SET sql_log_bin = 0; DELETE FROM t WHERE id % 7 = " + copy);
                        rig.command("recopy", "t").expect(0);
                    }
                }
                rig.catchUp(FORMAT);
                awaitEqual(connect, rig);
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            MYSQL9|VECTOR(2)|STRING_TO_VECTOR('[1.5,-2]')|real[] {1.5,-2}
            MARIADB|UUID|'123e4567-e89b-12d3-a456-426655440000'|uuid 123e4567-e89b-12d3-a456-426655440000
            """)
    void theOtherServersTypesAndTheOptionsStringsArrive(Flavor source, String type, String value, String held) {
        try (Rig rig = rig(source)) {
            rig.sql(
                    "SET sql_mode = ''; CREATE TABLE t (id BIGINT UNSIGNED PRIMARY KEY, v %s, d DATE); INSERT INTO t VALUES (5, %s, 0)"
                            .formatted(type, value));
            rig.catchUp("--format=connect", "--dates-as-text", "--large-numbers=string");
            try (KafkaConnect connect = connect(rig)) {
                awaitRows(
                        connect,
                        rig,
                        "SELECT concat_ws(' ', pg_typeof(id), id, pg_typeof(v), v, pg_typeof(d), d) FROM @DB@.t",
                        "text 5 " + held + " text 0000-00-00");
            }
        }
    }

    @Test
    void theSinkKeepsItsColumnsAndIgnoresTheForgetEvent() {
        try (Rig rig = rig(Flavor.MYSQL84)) {
            rig.sql("""
                    CREATE TABLE `a.b` (id INT PRIMARY KEY, d DECIMAL(4,1), day DATE, renamed INT, dropped INT);
                    INSERT INTO `a.b` VALUES (1, 1.5, '2024-01-01', 2, 3);
                    CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1);
                    """);
            rig.catchUp(FORMAT);
            try (KafkaConnect connect = connect(rig)) {
                awaitRows(connect, rig, "SELECT id FROM @DB@.t", "1");
                rig.sql("""
                        ALTER TABLE `a.b` MODIFY d DECIMAL(6,3), MODIFY day DATETIME, RENAME COLUMN renamed TO anew, DROP dropped;
                        UPDATE `a.b` SET d = 1.234, day = '2024-02-02 01:02:03', anew = 9;
                        """);
                rig.catchUp(FORMAT);
                awaitRows(connect, rig, "SELECT x::text FROM @DB@.a_b x", "(1,1.2,2024-02-02,2,3,9)");

                Kafka.expire(rig.named("@DB@.t"));
                Kafka.delete(rig.named("literatim.@DB@.keys"));
                rig.sql("TRUNCATE t; INSERT INTO t SELECT n + 1 FROM " + Sql.numbers(20));
                assertThat(rig.catchUp(FORMAT)).contains("forget this table");
                awaitRows(connect, rig, "SELECT count(*) FROM @DB@.t", "21");
            }
            startAgain(rig, "t");
            rig.catchUp(FORMAT);
            try (KafkaConnect connect = connect(rig)) {
                awaitRows(connect, rig, "SELECT count(*) || ' from ' || min(id) FROM @DB@.t", "20 from 2");
            }
        }
    }

    /** The cause is in the worker's words. */
    private record Stop(String table, String columns, String row, String cause) {}

    @Test
    void theSinkStopsAtWhatItCannotStoreUntilThatIsRemedied() {
        List<Stop> stops = List.of(
                new Stop("loose", "v INT", "1", "cannot have null schema"),
                new Stop("wide", "id INT PRIMARY KEY, v DECIMAL(65,30)", "1, 1e12", "numeric field overflow"),
                new Stop("nul", "id INT PRIMARY KEY, v TEXT", "1, 'a\\0b'", "0x00"),
                new Stop("quote", "id INT PRIMARY KEY, `a\"b` INT", "1, 2", "Unterminated identifier"),
                new Stop("lengthy", "id INT PRIMARY KEY, " + "c".repeat(64) + " INT", "1, 2), (2, 3", "already exists"),
                new Stop("earlier", "id INT PRIMARY KEY", "1", "requires \"schema\" and \"payload\""));
        try (Rig rig = rig(Flavor.MYSQL84)) {
            stops.forEach(stop -> rig.sql("CREATE TABLE %s (%s); INSERT INTO %1$s VALUES (%3$s)"
                    .formatted(stop.table(), stop.columns(), stop.row())));
            rig.catchUp("--format=debezium", "--include=" + rig.named("@DB@.earlier"));
            rig.catchUp(FORMAT);
            List<String> sinks = stops.stream()
                    .map(stop -> documentedSink(rig)
                            + rig.named(
                                    "name=%s%ntopics.regex=@DB@[.]%1$s%nconnection.pool.min_size=1%nconnection.pool.acquire_increment=1"
                                            .formatted(stop.table())))
                    .toList();
            try (KafkaConnect connect = connect(rig, sinks)) {
                stops.forEach(stop -> connect.awaitFailure(stop.table(), stop.cause()));
            }

            rig.inTarget("ALTER TABLE @DB@.wide ALTER v TYPE numeric");
            List<String> mended = List.of("nul", "quote", "lengthy", "earlier");
            mended.forEach(table -> startAgain(rig, table));
            rig.catchUp(
                    "--format=connect",
                    "--exclude-columns=nul.v",
                    "--exclude-columns=quote.a*",
                    "--exclude-columns=lengthy.c*");
            try (KafkaConnect connect =
                    connect(rig, List.of(documentedSink(rig) + rig.named("topics.regex=@DB@[.](?!loose).*")))) {
                awaitRows(connect, rig, "SELECT v::bigint FROM @DB@.wide", "1000000000000");
                mended.forEach(table ->
                        awaitRows(connect, rig, "SELECT x::text FROM @DB@." + table + " x WHERE id = 1", "(1)"));
            }
        }
    }

    @Test
    void aTableWithAnotherKeyStartsAgainInANewTopic() {
        try (Rig rig = rig(Flavor.MYSQL84)) {
            String topic = rig.named("@DB@.t");
            rig.sql("CREATE TABLE t (a INT PRIMARY KEY, b INT NOT NULL) SELECT n a, n + 1 b FROM " + Sql.numbers(20));
            rig.catchUp(FORMAT);
            try (KafkaConnect connect = connect(rig)) {
                awaitEqual(connect, rig);
                rig.sql("ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (b)");
                rig.catchUp(FORMAT);
                connect.awaitFailure(rig.named("@DB@-to-postgres"), "no unique or exclusion constraint");
            }
            startAgain(rig, "t");
            rig.catchUp(FORMAT);

            assertThat(Kafka.settled(topic)).hasSize(20);
            try (KafkaConnect connect = connect(rig)) {
                awaitEqual(connect, rig);
            }
        }
    }

    private static void startAgain(Rig rig, String table) {
        Kafka.delete(rig.named("@DB@." + table));
        rig.inTarget("DROP TABLE IF EXISTS @DB@." + table);
        rig.command("recopy", table).expect(0);
    }

    private static void awaitRows(KafkaConnect connect, Rig rig, String query, String... rows) {
        awaitNone(connect, query + " gives " + List.of(rows), () -> {
            List<String> held = rig.copy(query);
            return held.equals(List.of(rows)) ? List.of() : List.of("It gives " + held);
        });
    }

    private static void awaitEqual(KafkaConnect connect, Rig rig) {
        awaitNone(connect, "PostgreSQL holds what the source does", rig::differences);
    }

    private static void awaitNone(KafkaConnect connect, String what, Supplier<List<String>> comparison) {
        connect.await(what, () -> {
            List<String> differences = comparison.get();
            if (!differences.isEmpty()) {
                throw new IllegalStateException(String.join("\n", differences));
            }
            return true;
        });
    }
}
