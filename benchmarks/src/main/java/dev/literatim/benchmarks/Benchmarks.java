package dev.literatim.benchmarks;

import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Chooses a benchmark. It runs in the project's folder. */
public final class Benchmarks {
    static final Path LAUNCHER = Path.of("bin/literatim").toAbsolutePath();

    private static final String USAGE = """
            Usage: bin/benchmark peers [WORKLOAD]...   Literatim, Debezium, Flink CDC and Maxwell on the same backlog
                   bin/benchmark cases [NAME]...      the same four on the SQL cases, or those with a NAME in their path
                   bin/benchmark iceberg              into Iceberg beside JSON, and a scan after many commits
                   bin/benchmark shaping              into PostgreSQL under each shaping rule, beside none
                   bin/benchmark cascades             into JSON from a table with a cascading foreign key, beside one without
                   bin/benchmark sql                  a join in Flink SQL, on Literatim's connector and on Flink CDC's
                   bin/benchmark latency              from a commit on the source to its row in PostgreSQL
                   bin/benchmark search               into OpenSearch, beside a plain bulk load
                   bin/benchmark replica              into MySQL, beside a native replica
                   bin/benchmark sizes TARGET [SIZE]...   time and memory at large sizes
                   bin/benchmark cells [JMH OPTION]...    the cell readers and encoders
            The environment may set ROWS (1000000), RUNS (3), and for peers and sql ONLY: a pattern for lines such as 'json Literatim'.""";

    private Benchmarks() {}

    public static void main(String[] arguments) throws IOException {
        List<String> rest = Stream.of(arguments).skip(1).toList();
        try {
            switch (arguments.length == 0 ? "" : arguments[0]) {
                case "peers" -> Race.run(rest);
                case "cases" -> Cases.run(rest);
                case "iceberg" -> LakeRace.run();
                case "cascades" -> CascadeRace.run();
                case "shaping" -> ShapingRace.run();
                case "sql" -> SqlRace.run();
                case "latency" -> Latency.run();
                case "search" -> BulkLoad.run();
                case "replica" -> Replica.run();
                case "sizes" -> Sizes.run(rest);
                case "cells" -> org.openjdk.jmh.Main.main(rest.toArray(String[]::new));
                default -> throw new IllegalArgumentException(USAGE);
            }
        } catch (IllegalArgumentException | IllegalStateException | AssertionError e) {
            System.err.println(e.getMessage());
            System.exit(e instanceof IllegalArgumentException ? 2 : 1);
        }
        System.exit(0);
    }

    static Server source() {
        Server source = Server.start(
                Flavor.MYSQL84,
                Server.Role.SOURCE,
                "--innodb-buffer-pool-size=3G",
                "--innodb-redo-log-capacity=2G",
                "--innodb-doublewrite=OFF",
                "--default-time-zone=+00:00",
                "--mysql-native-password=ON",
                "--performance-schema=OFF");
        // This version of Maxwell knows no other way to log in.
        source.execute(
                "SET sql_log_bin = 0",
                "CREATE USER maxwell IDENTIFIED WITH mysql_native_password BY '" + Server.PASSWORD + "'",
                "GRANT ALL ON *.* TO maxwell");
        return source;
    }

    static Server target(Flavor flavor) {
        return Server.start(
                flavor,
                Server.Role.TARGET,
                flavor == Flavor.POSTGRES ? "--shared_buffers=1GB" : "--innodb-buffer-pool-size=2G");
    }
}
