package dev.literatim.events;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.Servers;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.KafkaConnect;
import dev.literatim.testbed.Server;
import dev.literatim.testbed.Sql;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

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

    @Test
    void postgresEndsWithWhatTheSourceHolds() {
        try (Rig rig = Kafka.rig()) {
            rig.target = Servers.target(Flavor.POSTGRES);
            rig.inTarget(
                    "CREATE SCHEMA @DB@ AUTHORIZATION " + Server.USER,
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
            try (KafkaConnect connect =
                    new KafkaConnect(Kafka.SERVER, documentedSink(rig), rig.folder.resolve("connect"))) {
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

    private static void awaitEqual(KafkaConnect connect, Rig rig) {
        connect.await("PostgreSQL holds what the source does", () -> {
            List<String> differences = rig.differences();
            if (!differences.isEmpty()) {
                throw new IllegalStateException(String.join("\n", differences));
            }
            return true;
        });
    }
}
