package dev.literatim.iceberg;

import static dev.literatim.iceberg.OnS3.options;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.Servers;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.SeaweedFs;
import dev.literatim.testbed.Server;
import dev.literatim.testbed.TcpProxy;
import java.io.Closeable;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The catalogs and the storage of production. */
@Tag(Matrix.FULL)
class CatalogsIT {
    private static SeaweedFs server;

    @BeforeAll
    static void start() {
        System.setProperty("aws.disableEc2Metadata", "true");
        server = new SeaweedFs(Servers.fromConda("seaweedfs", "seaweedfs=4.18"));
    }

    @AfterAll
    static void stop() {
        if (server != null) {
            server.close();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"rest", "jdbc"})
    void tablesOnS3FollowTheSource(String type) throws IOException {
        try (Rig rig = Rig.of(Flavor.MYSQL84, Flavor.POSTGRES)) {
            Map<String, String> properties =
                    type.equals("rest") ? OnS3.restCatalog(server) : OnS3.catalog(server, type);
            if (type.equals("jdbc")) {
                rig.inTarget("SET ROLE copier; CREATE SCHEMA @DB@");
                properties.putAll(Map.of(
                        "uri",
                        rig.named("jdbc:postgresql://127.0.0.1:" + rig.target.port()
                                        + "/postgres?currentSchema=@DB@&user=copier&password=")
                                + URLEncoder.encode(Server.PASSWORD, UTF_8),
                        "warehouse",
                        "s3://files/lake"));
            }
            rig.targetUrl = "iceberg://";
            rig.fill(2000);
            rig.catchUp(options(properties));
            rig.sql(
                    "DELETE FROM t WHERE id % 10 = 0; ALTER TABLE t ADD w INT; UPDATE t SET w = 1 WHERE id < 9; CREATE TABLE gone (n INT); DROP TABLE gone");
            rig.catchUp(options(properties));
            rig.sql("ALTER TABLE t ADD x INT DEFAULT 7; UPDATE t SET x = 8 WHERE id = 1");
            rig.launch(Stream.concat(Stream.of(options(properties)), Stream.of("--commit-interval", "100ms"))
                    .toArray(String[]::new));
            rig.sql("UPDATE t SET x = 9 WHERE id = 2");
            assertThat(rig.command("verify", List.of(options(properties))).expect(0))
                    .doesNotContain("s3cr");
            rig.kill();

            Map<String, String> reading = new HashMap<>(properties);
            reading.putAll(Map.of("io-impl", S3FileIO.class.getName(), "http-client.type", "urlconnection"));
            Catalog catalog = CatalogUtil.buildIcebergCatalog("literatim", reading, null);
            try (Closeable closing = (Closeable) catalog) {
                assertThat(catalog.listTables(Namespace.of(rig.database)))
                        .map(TableIdentifier::name)
                        .containsExactly("t");
                assertThat(OtherReaders.pyiceberg(
                                catalog.loadTable(TableIdentifier.of(rig.database, "t")), "true", OnS3.storage(server)))
                        .isEqualTo(rig.source.rows(rig.named("SELECT * FROM @DB@.t")).stream()
                                .map(row -> String.join(",", row))
                                .sorted()
                                .toList());
            }

            properties.replaceAll((name, value) -> value.replace("s3cr", "s3cret"));
            assertThat(rig.refusal(options(properties)))
                    .contains("the Iceberg catalog at")
                    .doesNotContain("s3cr");
        }
    }

    /** This catalog takes no two commits at once. */
    @Test
    void twoPipelinesFeedOneTableOfARestCatalogInTurns() {
        try (Rig eu = Rig.toJson(Flavor.MYSQL84);
                Rig us = Rig.toJson(Flavor.MYSQL84)) {
            for (String sql : List.of(
                    "CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT t VALUES (1, 1), (2, 2)",
                    "ALTER TABLE t ADD w INT FIRST, MODIFY v BIGINT; UPDATE t SET w = 1; DELETE FROM t WHERE id = 2",
                    "UPDATE t SET v = 5000000000")) {
                for (Rig rig : List.of(eu, us)) {
                    List<String> options = Commands.of(
                            List.of(options(OnS3.restCatalog(server))),
                            List.of("--merge", eu.named("t=@DB@.t"), "--shard-name", rig.database),
                            List.of("--soft-delete", "t", "--history", "t"));
                    rig.targetUrl = "iceberg://";
                    rig.sql(sql);
                    rig.catchUp(options.toArray(String[]::new));
                    assertThat(rig.command("verify", options).expect(0)).contains("every value is equal");
                }
            }
        }
    }

    @Test
    void aCommitWhoseAnswerIsLostIsMadeOnce() {
        try (Rig rig = Rig.of(Flavor.MYSQL84, Flavor.POSTGRES)) {
            rig.inTarget("SET ROLE copier; CREATE SCHEMA @DB@");
            TcpProxy proxy = rig.proxyToTarget();
            String[] options = options(Map.of(
                    "type",
                    "jdbc",
                    "warehouse",
                    rig.folder.resolve("lake").toString(),
                    "jdbc.user",
                    Server.USER,
                    "jdbc.password",
                    Server.PASSWORD,
                    "uri",
                    "jdbc:postgresql://127.0.0.1:" + proxy.port()
                            + "/postgres?sslmode=disable&prepareThreshold=0&currentSchema=@DB@"));
            rig.targetUrl = "iceberg://";
            rig.sql("CREATE TABLE log (n INT); INSERT INTO log VALUES (1)");
            rig.catchUp(options);
            AtomicInteger commits = new AtomicInteger();
            AtomicInteger lost = new AtomicInteger();
            for (int round = 1; round <= 4; round++) {
                int chosen = round;
                commits.set(0);
                proxy.intercept((request, link) -> {
                    if (request.contains("UPDATE iceberg_tables") && commits.incrementAndGet() == chosen) {
                        link.loseAnswer(lost::incrementAndGet);
                    }
                    return request;
                });
                rig.sql("INSERT INTO log VALUES (1)");
                rig.catchUp(options);
            }
            assertThat(lost).hasValue(4);
            rig.command("verify", List.of(options)).expect(0);
        }
    }

    /** Iceberg's JDBC catalog takes its table in any schema of the database for its own, and then creates none. */
    @AfterEach
    void dropCatalogTables() {
        Server postgres = Servers.target(Flavor.POSTGRES);
        postgres.rows("SELECT schemaname FROM pg_tables WHERE tablename = 'iceberg_tables'")
                .forEach(schema -> postgres.execute("DROP SCHEMA " + schema.get(0) + " CASCADE"));
    }
}
