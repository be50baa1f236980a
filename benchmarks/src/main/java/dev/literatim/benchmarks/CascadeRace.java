package dev.literatim.benchmarks;

import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Server;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Times the backlog of the orders workload into JSON, from a table with a cascading foreign key and from one without.
 */
final class CascadeRace {
    private static final int CUSTOMERS = 100_100;

    private final Server source;
    private final Path folder;
    private final int rows = Workload.ORDERS.changes(Race.ROWS);

    private CascadeRace(Server source, Path folder) {
        this.source = source;
        this.folder = folder;
    }

    static void run() {
        System.out.println("| Table | Changes a second | Range | CPU, s | Memory, MB |\n|---|---|---|---|---|");
        for (boolean cascades : List.of(false, true)) {
            Path folder = Commands.temporaryFolder();
            try (Server source = Benchmarks.source()) {
                new CascadeRace(source, folder).race(cascades);
            } finally {
                Commands.deleteTree(folder);
            }
        }
    }

    private void race(boolean cascades) {
        Workload.ORDERS.prepare(source, rows);
        source.script(
                "orders",
                "SET sql_log_bin = 0, foreign_key_checks = 0; CREATE TABLE customer (id INT PRIMARY KEY)"
                        + " SELECT a.n * 1000 + b.n AS id FROM work.numbers a, work.numbers b WHERE a.n * 1000 + b.n < "
                        + CUSTOMERS
                        + (cascades
                                ? "; ALTER TABLE orders ADD FOREIGN KEY (customer_id) REFERENCES customer (id) ON DELETE CASCADE"
                                : ""));
        Path pipeline = folder.resolve("pipeline");
        Path copied = folder.resolve("copied");
        launch(pipeline);
        Commands.run(Commands.of("find", pipeline, "-name", "*.jsonl", "-delete"));
        Commands.run(Commands.of("mv", pipeline, copied));
        Backlog backlog = Backlog.starting(source, Workload.ORDERS, rows);
        Workload.ORDERS.log(source, rows);
        List<Cost> runs = new ArrayList<>();
        for (int run = 0; run < Race.RUNS; run++) {
            Commands.run(Commands.of("cp", "-a", copied, pipeline));
            Commands.run(List.of("sync"));
            runs.add(launch(pipeline).startingIn(launch(pipeline).seconds()));
            backlog.checkEvents(pipeline.resolve("output"));
            Commands.deleteTree(pipeline);
        }
        runs.sort(Comparator.comparingDouble(this::rate));
        Cost median = runs.get(runs.size() / 2);
        System.out.printf(
                Locale.ROOT,
                "| %s | %,.0f | %,.0f to %,.0f | %.0f | %d |%n",
                cascades ? "With a cascade" : "Without",
                rate(median),
                rate(runs.get(0)),
                rate(runs.get(runs.size() - 1)),
                median.cpuSeconds(),
                median.megabytes());
    }

    private double rate(Cost cost) {
        return rows / (cost.seconds() - cost.startSeconds());
    }

    private Cost launch(Path pipeline) {
        return Cost.of(
                Commands.of(
                        Benchmarks.LAUNCHER,
                        "run",
                        "--source",
                        source.url("orders"),
                        "--target",
                        pipeline.resolve("output").toUri(),
                        "--state-dir",
                        pipeline.resolve("state"),
                        "--until",
                        "caught-up"),
                Map.of(),
                folder);
    }
}
