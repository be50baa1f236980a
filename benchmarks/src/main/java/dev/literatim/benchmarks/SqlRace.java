package dev.literatim.benchmarks;

import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Daemon;
import dev.literatim.testbed.Server;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs the same queries in the same Flink on each {@link SqlConnector}, and times each until its answer is MySQL's. */
record SqlRace(Server source, Shop shop) {
    private static final String JOIN =
            "SELECT c.land, o.size, SUM(l.n) FROM customer c JOIN orders o ON o.c = c.id JOIN line l ON l.o = o.id GROUP BY c.land, o.size";
    /** The same columns, with no join and no sum. */
    private static final String SCANS =
            "SELECT id, 0, land FROM customer UNION ALL SELECT id, c, size FROM orders UNION ALL SELECT o, n, '' FROM line";

    private record Entrant(String name, String query, SqlConnector connector) {}

    private record Result(double copySeconds, double backlogSeconds, int connections) {}

    static void run() {
        if (Race.ROWS <= 0 || Race.ROWS % 25_000 != 0) {
            throw new IllegalArgumentException("ROWS is a multiple of 25000.");
        }
        List<Entrant> order = new ArrayList<>();
        Stream.of(SqlConnector.values()).forEach(one -> order.add(new Entrant("join " + one, JOIN, one)));
        Stream.of(SqlConnector.values()).forEach(one -> order.add(new Entrant("scans " + one, SCANS, one)));
        order.removeIf(entrant -> !Race.ONLY.matcher(entrant.name()).find());
        Map<String, List<Result>> results = new LinkedHashMap<>();
        try (Server source = Benchmarks.source()) {
            SqlRace race = new SqlRace(source, new Shop(source, Race.ROWS));
            for (int run = 0; run < Race.RUNS; run++) {
                for (Entrant entrant : order) {
                    results.computeIfAbsent(entrant.name(), unused -> new ArrayList<>())
                            .add(race.time(entrant));
                }
                Collections.reverse(order);
            }
        }
        System.out.println(
                "| Query and connector | Copy, rows a second | Range | Backlog, changes a second | Range | Binlog connections |\n|---|---|---|---|---|---|");
        results.forEach((name, runs) -> System.out.printf(
                "| %s | %s | %s | %d |%n",
                name,
                rates(runs, Result::copySeconds),
                rates(runs, Result::backlogSeconds),
                runs.get(0).connections()));
    }

    /** The median, and the range. */
    private static String rates(List<Result> runs, ToDoubleFunction<Result> seconds) {
        double[] rates = runs.stream()
                .mapToDouble(seconds)
                .map(time -> Race.ROWS / time)
                .sorted()
                .toArray();
        return String.format(
                Locale.ROOT, "%,.0f | %,.0f to %,.0f", rates[rates.length / 2], rates[0], rates[rates.length - 1]);
    }

    private Result time(Entrant entrant) {
        Path folder = Commands.temporaryFolder();
        long copied = shop.checksum(entrant.query());
        try (Daemon job = new Daemon(command(entrant, folder), Map.of(), folder.resolve("said"))) {
            long opened = await(job, "-?\\d+");
            long copyMillis = await(job, Long.toString(copied)) - opened;

            // Flink CDC turns to the binlog only at the next checkpoint. That wait counts in neither phase.
            shop.log(1);
            await(job, Long.toString(shop.checksum(entrant.query())));

            Commands.run(Commands.of("kill", "-STOP", job.process().pid()));
            shop.log(Race.ROWS / Shop.CHANGES_PER_TRANSACTION);
            long caughtUp = shop.checksum(entrant.query());
            long resumed = System.currentTimeMillis();
            Commands.run(Commands.of("kill", "-CONT", job.process().pid()));
            long backlogMillis = await(job, Long.toString(caughtUp)) - resumed;
            return new Result(
                    copyMillis / 1e3,
                    backlogMillis / 1e3,
                    source.rows("SELECT id FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%'")
                            .size());
        } finally {
            Commands.deleteTree(folder);
        }
    }

    private List<String> command(Entrant entrant, Path folder) {
        Map<String, Object> settings = Peer.FLINK_CDC.settings(source, Shop.DATABASE, folder);
        settings.put("flink.parallelism.default", 2);
        settings.put(
                "flink.execution.checkpointing.dir",
                folder.resolve("checkpoints").toUri());
        settings.put("peer.sql", String.join(";", entrant.connector().statements(source)));
        settings.put("peer.query", entrant.query());
        // A TaskManager too starts with its whole heap.
        return Peer.FLINK_CDC.command(settings, folder, "-Xms3g", "-Xmx3g");
    }

    /** Returns the time at which the job first had a checksum that fits the pattern. */
    private static long await(Daemon job, String checksum) {
        Matcher line = Pattern.compile("checksum " + checksum + " at (\\d+)\n").matcher("");
        job.await("the checksum is " + checksum, () -> line.reset(job.said()).find());
        return Long.parseLong(line.group(1));
    }
}
