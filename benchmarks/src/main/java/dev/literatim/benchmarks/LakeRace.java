package dev.literatim.benchmarks;

import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Daemon;
import dev.literatim.testbed.Packages;
import dev.literatim.testbed.Server;
import dev.literatim.testbed.Sql;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Times the copy and the backlog of the orders workload into Iceberg and into JSON, then a scan after many commits, and
 * then large sizes.
 */
final class LakeRace {
    /** An hour of commits at the usual interval, each of a thousand rows from all over the table. */
    private static final int COMMITS = 360;

    private static final String SCAN = """
            import glob, sys, time
            from pyiceberg.table import StaticTable
            table = StaticTable.from_metadata(max(glob.glob(sys.argv[1] + "/orders/orders/metadata/*.metadata.json")))
            times = []
            for run in range(3):
                began = time.perf_counter()
                rows = table.scan().to_arrow().num_rows
                times.append(time.perf_counter() - began)
            print(f"{sorted(times)[1]:.2f} | {rows:,} | {len(table.scan().plan_files())} | {len(table.snapshots())}")
            """;

    private final Server source;
    private final Path folder;
    private final int rows = Workload.ORDERS.changes(Race.ROWS);

    private LakeRace(Server source, Path folder) {
        this.source = source;
        this.folder = folder;
    }

    static void run() {
        Path python = Packages.conda("pyiceberg-sql", "pyiceberg=0.11.1 pyarrow sqlalchemy")
                .orElseThrow(() -> new IllegalStateException("To have pyiceberg, put micromamba or conda on the PATH."))
                .resolve("bin/python");
        Path folder = Commands.temporaryFolder();
        try (Server source = Benchmarks.source()) {
            LakeRace race = new LakeRace(source, folder);
            race.race();
            race.scan(python);
            race.size();
        } finally {
            Commands.deleteTree(folder);
        }
    }

    private void race() {
        Workload.ORDERS.prepare(source, rows);
        System.out.println("| Phase | Target | Rows a second | CPU, s | Memory, MB |\n|---|---|---|---|---|");
        phase("Copy");
        Workload.ORDERS.log(source, rows);
        phase("Backlog");
    }

    /** Each run has targets of its own, and a second with nothing to do gives its start-up. */
    private void phase(String name) {
        Map<String, List<Cost>> costs = new TreeMap<>();
        for (int run = 0; run < Race.RUNS; run++) {
            for (String scheme : List.of("file", "iceberg")) {
                List<String> command = command("run", scheme, run, "--until", "caught-up");
                costs.computeIfAbsent(scheme, unused -> new ArrayList<>())
                        .add(Cost.of(command, Map.of(), folder)
                                .startingIn(Cost.of(command, Map.of(), folder).seconds()));
            }
        }
        Commands.run(command("verify", "iceberg", 0));
        costs.forEach((scheme, runs) -> {
            Cost median = runs.stream()
                    .sorted(Comparator.comparingDouble(cost -> cost.seconds() - cost.startSeconds()))
                    .toList()
                    .get(runs.size() / 2);
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %s | %,.0f | %.0f | %d |%n",
                    name,
                    scheme,
                    rows / (median.seconds() - median.startSeconds()),
                    median.cpuSeconds(),
                    median.megabytes());
        });
    }

    private void scan(Path python) {
        try (Daemon job = new Daemon(
                command("run", "iceberg", 0, "--commit-interval", "1ms"), Map.of(), folder.resolve("updates"))) {
            Path metadata = folder.resolve("iceberg0/orders/orders/metadata");
            Random random = new Random(1);
            for (int commit = 0; commit < COMMITS; commit++) {
                String before = newest(metadata);
                source.execute("UPDATE orders.orders SET qty = (qty + 1) % 100 WHERE id IN "
                        + random.ints(1000, 1, rows)
                                .mapToObj(String::valueOf)
                                .collect(Collectors.joining(",", "(", ")")));
                job.await(
                        "the update has been committed", () -> !newest(metadata).equals(before));
            }
        }
        Commands.run(command("verify", "iceberg", 0));
        Commands.run(command("run", "iceberg", Race.RUNS, "--until", "caught-up"));
        System.out.println("\n| Table | Scan by pyiceberg, s | Rows | Data files | Snapshots |\n|---|---|---|---|---|");
        BiConsumer<String, Integer> scan = (table, run) -> System.out.printf(
                "| %s | %s |%n",
                table,
                Commands.run(Commands.of(python, "-c", SCAN, folder.resolve("iceberg" + run)))
                        .strip());
        scan.accept("A fresh copy", Race.RUNS);
        scan.accept("After the updates", 0);
        source.execute("DELETE FROM orders.orders WHERE id % 10000 = 1");
        Commands.run(command("run", "iceberg", Race.RUNS, "--until", "caught-up"));
        scan.accept("The fresh copy, less one row in 10,000", Race.RUNS);
    }

    /** The launcher's heap is 1 GB. */
    private void size() {
        source.script(
                "",
                "SET sql_log_bin = 0; DROP DATABASE orders; CREATE DATABASE orders; USE orders; CREATE TABLE work.thousand (n INT PRIMARY KEY) SELECT n FROM "
                        + Sql.numbers(1000)
                        + "; CREATE TABLE t (id INT PRIMARY KEY, v INT);" + Sizes.insert(10, "n, n % 1000")
                        + onEachSmallTable("CREATE TABLE t# LIKE t; INSERT INTO t# SELECT n, n FROM work.thousand;"));
        int run = Race.RUNS + 1;
        System.out.println("\n| 10 million keys and 200 tables | Seconds | Memory, MB |\n|---|---|---|");
        Consumer<String> measure = work -> {
            Cost cost = Cost.of(command("run", "iceberg", run, "--until", "caught-up"), Map.of(), folder);
            System.out.printf(Locale.ROOT, "| %s | %.0f | %d |%n", work, cost.seconds(), cost.megabytes());
        };
        measure.accept("The copy");
        source.script(
                "orders",
                "BEGIN; UPDATE t SET v = -v - 1 WHERE id % 5 = 0;"
                        + onEachSmallTable("UPDATE t# SET v = -v WHERE id % 5 = 0;") + "COMMIT");
        measure.accept("One transaction that updates a fifth of each table");
        Commands.run(command("verify", "iceberg", run));
    }

    private static String onEachSmallTable(String statements) {
        return IntStream.range(1, 200)
                .mapToObj(n -> statements.replace("#", String.valueOf(n)))
                .collect(Collectors.joining());
    }

    private static String newest(Path metadata) {
        return Stream.ofNullable(metadata.toFile().list())
                .flatMap(Stream::of)
                .filter(name -> name.endsWith(".metadata.json"))
                .max(Comparator.naturalOrder())
                .orElseThrow();
    }

    private List<String> command(String verb, String scheme, int run, String... options) {
        return Commands.of(
                Benchmarks.LAUNCHER,
                verb,
                "--source",
                source.url("orders"),
                "--target",
                scheme + "://" + folder.resolve(scheme + run),
                "--state-dir",
                folder.resolve("state-" + scheme + run),
                List.of(options));
    }
}
