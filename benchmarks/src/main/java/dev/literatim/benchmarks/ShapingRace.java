package dev.literatim.benchmarks;

import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** Times the copy and the backlog of the orders workload into PostgreSQL, plainly and under each shaping rule. */
final class ShapingRace {
    /** Nearly every row passes the filter, so that the target has as much to write. */
    private static final List<List<String>> RULES = List.of(
            List.of(),
            List.of("--where", "orders=email LIKE 'USER%' AND amount >= 0"),
            List.of("--merge", "orders=merged.orders"),
            List.of("--add-column", "orders.changed=time"),
            List.of("--soft-delete", "orders"),
            List.of("--history", "orders"));

    private final Server source;
    private final Server target;
    private final Path folder;
    private final int rows = Workload.ORDERS.changes(Race.ROWS);

    private ShapingRace(Server source, Server target, Path folder) {
        this.source = source;
        this.target = target;
        this.folder = folder;
    }

    static void run() {
        Path folder = Commands.temporaryFolder();
        try (Server source = Benchmarks.source();
                Server target = Benchmarks.target(Flavor.POSTGRES)) {
            new ShapingRace(source, target, folder).race();
        } finally {
            Commands.deleteTree(folder);
        }
    }

    private void race() {
        Workload.ORDERS.prepare(source, rows);
        List<Double> copies =
                IntStream.range(0, RULES.size()).mapToObj(this::rate).toList();
        Workload.ORDERS.log(source, rows);
        List<Double> backlogs =
                IntStream.range(0, RULES.size()).mapToObj(this::rate).toList();
        System.out.println("| Rule | Copy, rows a second | Backlog, changes a second |\n|---|---|---|");
        for (int rule = 0; rule < RULES.size(); rule++) {
            Commands.run(command("verify", rule));
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %,.0f (%.2f) | %,.0f (%.2f) |%n",
                    rule == 0 ? "None" : RULES.get(rule).get(0),
                    copies.get(rule),
                    copies.get(rule) / copies.get(0),
                    backlogs.get(rule),
                    backlogs.get(rule) / backlogs.get(0));
        }
    }

    /** A second run, with nothing to do, gives the start-up. */
    private double rate(int rule) {
        target.execute("CHECKPOINT");
        List<String> command = command("run", rule, "--until", "caught-up");
        double whole = Cost.of(command, Map.of(), folder).seconds();
        return rows / (whole - Cost.of(command, Map.of(), folder).seconds());
    }

    private List<String> command(String verb, int rule, String... options) {
        return Commands.of(
                Benchmarks.LAUNCHER,
                verb,
                "--source",
                source.url("orders"),
                "--target",
                target.url(""),
                "--name",
                "rule" + rule,
                "--rename",
                "orders=orders" + rule,
                "--state-dir",
                folder.resolve("state" + rule),
                RULES.get(rule),
                List.of(options));
    }
}
