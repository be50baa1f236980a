package dev.literatim.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.Servers;
import dev.literatim.Writers;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.FlinkCluster;
import dev.literatim.testbed.KafkaServer;
import dev.literatim.testbed.Packages;
import dev.literatim.testbed.Server;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The SQL connector's jar in Flink's own SQL client, beside Flink's JDBC and Kafka connectors. */
class SqlClientIT {
    private static final Path JAR = Servers.PROJECT.resolve(
            "flink-sql/target/flink-sql-connector-literatim-" + System.getProperty("literatim.version") + ".jar");
    private static final String SUMS =
            "SELECT c.land, o.size, SUM(l.n) AS n FROM customer c JOIN orders o ON o.c = c.id JOIN line %s l ON l.o = o.id GROUP BY c.land, o.size";
    private static final String COLUMNS = "(land STRING, size STRING, n INT, PRIMARY KEY (land, size) NOT ENFORCED)";

    private static void makeShop(Rig rig, int lines) {
        rig.sql("""
            CREATE TABLE customer (id INT PRIMARY KEY, land CHAR(1));
            CREATE TABLE orders (id INT PRIMARY KEY, c INT, size ENUM('s','m','l'), FOREIGN KEY (c) REFERENCES customer (id) ON DELETE CASCADE ON UPDATE CASCADE);
            CREATE TABLE line (id INT PRIMARY KEY AUTO_INCREMENT, o INT, n INT);
            INSERT INTO customer SELECT n, MOD(n, 2) FROM %s;
            INSERT INTO orders SELECT n, 1 + MOD(n, 1000), 1 + MOD(n, 3) FROM %s;
            INSERT INTO line (o, n) SELECT 1 + MOD(n, 3000), MOD(n, 100) FROM %s""".formatted(Sql.numbers(1000), Sql.numbers(3000), Sql.numbers(lines)));
        rig.inTarget(
                "SET ROLE copier; CREATE SCHEMA @DB@; CREATE TABLE @DB@.sums (land text, size text, n int, PRIMARY KEY (land, size))");
    }

    private static String change(Random random) {
        int id = 1 + random.nextInt(1000);
        return switch (random.nextInt(60)) {
            case 0 -> "DELETE FROM customer WHERE id = " + id;
            case 1, 2 -> "UPDATE customer SET id = -id, land = 1 - land WHERE id IN (%d, -%1$d)".formatted(id);
            case 3, 4, 5 -> "UPDATE orders SET id = -id, size = %d WHERE c = %d".formatted(1 + id % 3, id);
            default ->
                "BEGIN; INSERT INTO line (o, n) VALUES (%d, 7); UPDATE line SET n = n + 1 WHERE id = %d; COMMIT"
                        .formatted(id, random.nextInt(60_000));
        };
    }

    private static String tables(Rig rig, String options) {
        return """
            CREATE CATALOG db WITH ('type' = 'literatim', %s 'source' = '%s');
            USE CATALOG db;
            CREATE TEMPORARY TABLE sums %s WITH ('connector' = 'jdbc', 'url' = 'jdbc:postgresql://127.0.0.1:%d/%s', 'table-name' = '%s.sums',
              'username' = '%s', 'password' = '%s');
            """.formatted(
                        options,
                        rig.sourceUrl.replaceFirst(":[^/]*@", "@"),
                        COLUMNS,
                        rig.target.port(),
                        rig.target.value("SELECT current_database()"),
                        rig.database,
                        Server.USER,
                        Server.PASSWORD);
    }

    /** Without the Flink libraries that Maven brings with them. */
    private static List<Path> connectors(String jdbc, String kafka) throws IOException {
        Path folder = Packages.maven(
                "flink-connectors-" + jdbc,
                "org.apache.flink:flink-connector-jdbc-postgres:" + jdbc + ":jar",
                "org.apache.flink:flink-sql-connector-kafka:" + kafka + ":jar",
                "org.postgresql:postgresql:42.7.15:jar");
        try (Stream<Path> jars = Files.list(folder)) {
            return Stream.concat(
                            Stream.of(JAR),
                            jars.filter(jar -> jar.getFileName()
                                            .toString()
                                            .matches("(flink-connector-jdbc|flink-sql|postgresql|openlineage).*"))
                                    .sorted())
                    .toList();
        }
    }

    private static List<String> answer(Rig rig) {
        try (Sql session = rig.source.connect()) {
            session.execute("USE " + rig.database);
            return session.rows(SUMS.formatted("")).stream()
                    .map(row -> String.join(",", row))
                    .sorted()
                    .toList();
        }
    }

    private static List<String> written(Rig rig) {
        return rig.copy("SELECT * FROM @DB@.sums ORDER BY 1, 2");
    }

    private static long total(Rig rig) {
        return Long.parseLong(
                rig.copy("SELECT COALESCE(SUM(n), 0) FROM @DB@.sums").get(0));
    }

    private static long sourceTotal(Rig rig) {
        return answer(rig).stream()
                .mapToLong(row -> Long.parseLong(row.replaceAll(".*,", "")))
                .sum();
    }

    /** Fails at once if the job does. */
    private static void await(FlinkCluster cluster, String what, BooleanSupplier condition) {
        Wait.until(what, () -> {
            assertThat(cluster.rest()
                            .get("/jobs/" + cluster.newestJob() + "/exceptions")
                            .findValuesAsText("stacktrace"))
                    .isEmpty();
            return condition.getAsBoolean();
        });
    }

    private static void awaitCheckpoint(FlinkCluster cluster, String job) {
        LongSupplier completed = () -> cluster.rest()
                .get("/jobs/" + job + "/checkpoints")
                .at("/counts/completed")
                .asLong();
        long before = completed.getAsLong();
        Wait.until("a checkpoint is complete", () -> completed.getAsLong() > before);
    }

    /** The lines may not be retracted, so the job would stop if their copy began again. */
    @Test
    void aJoinEndsWithTheSourcesAnswerAfterARescaledSavepointInTheCopyAndAKilledTaskManager() throws IOException {
        List<String> jars = connectors("4.1.0-2.2", "5.0.0-2.2").stream()
                .flatMap(jar -> Stream.of("--jar", jar.toString()))
                .toList();
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                FlinkCluster cluster = Clusters.of(
                        "2.2.0",
                        Map.of("execution.checkpointing.interval", "500 ms", "taskmanager.numberOfTaskSlots", 3))) {
            makeShop(rig, 60_000);
            cluster.addSqlGateway("2.2.0");
            cluster.environment().put("LITERATIM_SOURCE_PASSWORD", Server.PASSWORD);
            cluster.start(1, "jobmanager.sh");
            String insert = "INSERT INTO sums " + SUMS.formatted("/*+ OPTIONS('on-truncate' = 'stop') */") + ";\n";
            try (Writers writers = new Writers(rig, 2, Servers.SEED, SqlClientIT::change)) {
                assertThat(cluster.sql(tables(rig, "'max-copy-rate' = '1500', 'parallelism' = '2',") + insert, jars))
                        .contains("Job ID");
                String first = cluster.newestJob();
                await(cluster, "some lines have been copied", () -> total(rig) > 0);
                String savepoint = cluster.flink("stop", first)
                        .replaceFirst("(?s).*Path: ", "")
                        .strip();
                assertThat(total(rig)).as("the copy is under way").isLessThan(sourceTotal(rig) * 8 / 10);

                cluster.sql(
                        "SET 'parallelism.default' = '3';\nSET 'execution.state-recovery.path' = '" + savepoint + "';\n"
                                + tables(rig, "'parallelism' = '3',") + insert,
                        jars);
                String second = cluster.newestJob();
                await(cluster, "the lines have been copied", () -> total(rig) * 10 > 9 * sourceTotal(rig));
                awaitCheckpoint(cluster, second);
                assertThat(cluster.job(second).path("vertices").findValuesAsText("name"))
                        .filteredOn(name -> name.contains("binlog"))
                        .hasSize(1);
                assertThat(cluster.job(second).path("vertices").findValuesAsText("parallelism"))
                        .contains("3");

                cluster.replaceTaskManager();
                Wait.until(
                        "the job has gone back to a checkpoint",
                        () -> !cluster.rest()
                                .get("/jobs/" + second + "/checkpoints")
                                .at("/latest/restored/is_savepoint")
                                .asBoolean(true));
                awaitCheckpoint(cluster, second);
                assertThat(writers.commits()).isPositive();
            }
            Wait.until("the sums are the source's", () -> written(rig).equals(answer(rig)));
            assertThat(rig.source.value(rig.named("SELECT COUNT(*) < 3000 FROM @DB@.orders")))
                    .as("deletes have cascaded")
                    .isEqualTo("1");
        }
    }

    @ParameterizedTest
    @CsvSource({"2.1.0, 4.0.0-2.0, 4.0.1-2.0", "2.2.0, 4.1.0-2.2, 5.0.0-2.2"})
    @Tag(Matrix.FULL)
    void itRunsFromLibOfAStockFlinkIntoKafkaAndPostgres(String version, String jdbc, String kafka) throws IOException {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                KafkaServer broker = new KafkaServer();
                FlinkCluster cluster = Clusters.stock(version)) {
            makeShop(rig, 5000);
            cluster.addSqlGateway(version);
            try (Admin admin = Admin.create(Map.of("bootstrap.servers", broker.address()))) {
                admin.createTopics(List.of(new NewTopic(rig.database, 2, (short) 1)))
                        .all()
                        .toCompletionStage()
                        .toCompletableFuture()
                        .join();
            }
            for (Path jar : connectors(jdbc, kafka)) {
                Files.copy(jar, cluster.home().resolve("lib").resolve(jar.getFileName()));
            }
            cluster.start(1, "jobmanager.sh");
            String tables = tables(
                            rig,
                            "'source-password-file' = '"
                                    + Commands.write(rig.folder.resolve("password"), Server.PASSWORD) + "',")
                    + """
                CREATE TEMPORARY TABLE topic %s WITH ('connector' = 'upsert-kafka', 'topic' = '%s', 'properties.bootstrap.servers' = '%s',
                  'key.format' = 'json', 'value.format' = 'json');
                """.formatted(COLUMNS, rig.database, broker.address());
            cluster.sql(tables + "EXECUTE STATEMENT SET BEGIN INSERT INTO topic " + SUMS.formatted("")
                    + "; INSERT INTO sums SELECT * FROM topic; END;\n");
            await(cluster, "the copy has arrived", () -> written(rig).equals(answer(rig)));
            rig.sql("SET binlog_transaction_compression = ON; DELETE FROM customer WHERE land = 1");
            await(cluster, "the cascade has arrived", () -> written(rig).equals(answer(rig)));
            cluster.cancel(cluster.newestJob());

            assertThat(
                            cluster.sql(
                                    tables
                                            + "SET 'execution.runtime-mode' = 'batch';\nSET 'sql-client.execution.result-mode' = 'tableau';\nSELECT COUNT(*) FROM orders JOIN customer c ON c.id = orders.c;\n"))
                    .contains("1500 |");
        }
    }
}
