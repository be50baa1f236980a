package dev.literatim.benchmarks;

import dev.literatim.testbed.Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A way to declare the {@link Shop}'s tables in Flink SQL. */
enum SqlConnector {
    LITERATIM("Literatim") {
        @Override
        List<String> statements(Server source) {
            return List.of(
                    "ADD JAR '%s'".formatted(jar()),
                    "CREATE CATALOG db WITH ('type' = 'literatim', 'source' = '%s')"
                            .formatted(source.url(Shop.DATABASE)),
                    "USE CATALOG db");
        }
    },
    /** All columns, as a catalog would give them. */
    FLINK_CDC("Flink CDC, default") {
        @Override
        List<String> statements(Server source) {
            return mysqlCdc(
                    source,
                    Map.of(),
                    "land CHAR(2), name STRING, email STRING, address STRING, created_at TIMESTAMP(6)",
                    "c INT, size STRING, status STRING, note STRING, amount DECIMAL(12, 2), created_at TIMESTAMP(6), attrs STRING",
                    "o INT, n INT, sku STRING, title STRING, price DECIMAL(12, 2)");
        }
    },
    /** It has no projection push-down, so only the queries' columns are declared. */
    FLINK_CDC_TUNED("Flink CDC, tuned") {
        @Override
        List<String> statements(Server source) {
            Map<String, Object> options = new TreeMap<>(Map.of(
                    "scan.incremental.snapshot.chunk.size", 50_000, "scan.incremental.snapshot.backfill.skip", true));
            Peers.TUNED.forEach((key, value) -> options.put("debezium." + key, value));
            return mysqlCdc(source, options, "land CHAR(2)", "c INT, size STRING", "o INT, n INT");
        }
    };

    private final String title;

    SqlConnector(String title) {
        this.title = title;
    }

    abstract List<String> statements(Server source);

    private static Path jar() {
        try (DirectoryStream<Path> jars =
                Files.newDirectoryStream(Path.of("flink-sql/target"), "flink-sql-connector-*.jar")) {
            return jars.iterator().next().toAbsolutePath();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<String> mysqlCdc(
            Server source, Map<String, Object> tuning, String customer, String orders, String line) {
        Map<String, Object> options = new TreeMap<>(tuning);
        options.putAll(Map.of(
                "connector",
                "mysql-cdc",
                "hostname",
                "127.0.0.1",
                "port",
                source.port(),
                "database-name",
                Shop.DATABASE,
                "server-time-zone",
                "UTC"));
        return List.of(
                table("customer", customer, 5400, options),
                table("orders", orders, 5500, options),
                table("line", line, 5600, options));
    }

    /** Each reader of each table needs a server id of its own. */
    private static String table(String name, String columns, int firstServerId, Map<String, Object> common) {
        Map<String, Object> options = new TreeMap<>(common);
        options.putAll(Map.of("table-name", name, "server-id", firstServerId + "-" + (firstServerId + 99)));
        return "CREATE TABLE %s (id INT, %s, PRIMARY KEY (id) NOT ENFORCED)%s"
                .formatted(name, columns, Peers.with(options));
    }

    @Override
    public String toString() {
        return title;
    }
}
