package dev.literatim.vitess;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.literatim.Rig;
import dev.literatim.testbed.Daemon;
import dev.literatim.testbed.Flavor;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;

/**
 * The same source against Vitess itself. It needs a Docker engine, and is skipped without one even where every server
 * is required.
 */
class VtTestServerIT {
    private static final int PORT = 33_574;

    @ParameterizedTest
    @ValueSource(strings = {"v19.0.10-mysql80", "v21.0.2-mysql80"})
    void copiesResumesAndStreams(String tag) throws Exception {
        assumeTrue(
                DockerClientFactory.instance().isDockerAvailable(), "Vitess runs only where there is a Docker engine.");
        int grpc = Daemon.freePort();
        int mysql = Daemon.freePort();
        try (Rig rig = Rig.into(Flavor.MYSQL84);
                GenericContainer<?> vitess = new GenericContainer<>("vitess/vttestserver:" + tag)) {
            vitess.withEnv(Map.of(
                    "PORT",
                    "" + PORT,
                    "KEYSPACES",
                    rig.database,
                    "NUM_SHARDS",
                    "2",
                    "MYSQL_BIND_HOST",
                    "0.0.0.0",
                    "VTCOMBO_BIND_HOST",
                    "0.0.0.0"));
            vitess.withExposedPorts(PORT + 1, PORT + 3).withStartupTimeout(Duration.ofMinutes(5));
            vitess.setPortBindings(
                    List.of("127.0.0.1:" + grpc + ":" + (PORT + 1), "127.0.0.1:" + mysql + ":" + (PORT + 3)));
            vitess.start();
            rig.sourceUrl = "vitess://127.0.0.1:" + grpc + "/" + rig.database;
            try (java.sql.Connection connection = java.sql.DriverManager.getConnection(
                            "jdbc:mariadb://127.0.0.1:" + mysql + "/" + rig.database, "root", "");
                    java.sql.Statement gate = connection.createStatement()) {
                // The rig's own MySQL runs the same statements, and is what the copy is compared with.
                Consumer<String> both = sql -> {
                    rig.sql("SET time_zone = '+00:00'; " + sql);
                    assertThatCode(() -> gate.execute(sql)).doesNotThrowAnyException();
                };
                IntFunction<String> row = n ->
                        "(%d, %1$d / 7, -0.5, 'b', 'x,z', 'é', '{\"k\": [1.5, \"é\"]}', '2024-02-29 01:02:03.40', b'101', X'00ff')"
                                .formatted(n);
                for (String table : List.of("a", "b")) {
                    both.accept(
                            "CREATE TABLE " + table
                                    + " (id BIGINT PRIMARY KEY, f FLOAT, d DECIMAL(9,2), e ENUM('a','b'), s SET('x','y','z'), l VARCHAR(9) CHARSET latin1, j JSON, at TIMESTAMP(2) NULL, b BIT(3), v BINARY(3))");
                    gate.execute("ALTER VSCHEMA ON " + table + " ADD VINDEX hash (id) USING hash");
                    both.accept("INSERT INTO " + table + " (id, f, d, e, s, l, j, at, b, v) VALUES "
                            + IntStream.range(0, 9000).mapToObj(row).collect(joining(", ")));
                }
                rig.launch("--max-copy-rate", "1000")
                        .await(
                                "some rows are in",
                                () -> !rig.copy("SELECT 1 FROM @DB@.a LIMIT 1").isEmpty());
                rig.kill();
                both.accept("DELETE FROM a WHERE id % 5 = 0");
                rig.catchUpAndCompare();
                both.accept("UPDATE b SET f = f / 3, e = 'a', s = 'y' WHERE id < 100");
                both.accept("ALTER TABLE a ADD c INT DEFAULT 4");
                rig.catchUpAndCompare();
                rig.command("check").expect(0);
                rig.command("verify").expect(0);
            }
        }
    }
}
