package dev.literatim.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs Literatim and its peers back to back over one backlog, checks each one's output, and prints the median run. */
final class Race {
    static final int ROWS = Integer.parseInt(System.getenv().getOrDefault("ROWS", "1000000"));
    static final int RUNS = Integer.parseInt(System.getenv().getOrDefault("RUNS", "3"));
    /** Chooses the programs that run, by their names. */
    static final Pattern ONLY = Pattern.compile(System.getenv().getOrDefault("ONLY", ""));

    /** The launcher of an earlier build, which then runs too. */
    private static final Optional<Path> BESIDE =
            Optional.ofNullable(System.getenv("BESIDE")).map(Path::of);

    private final Server postgres;
    private final Backlog backlog;
    private final Path folder = Commands.temporaryFolder();
    private final Peers peers;

    private Race(Server source, Server postgres, Workload workload) {
        this.postgres = postgres;
        workload.prepare(source, workload.changes(ROWS));
        backlog = Backlog.starting(source, workload, workload.changes(ROWS));
        peers = new Peers(backlog, folder);
    }

    static void run(List<String> chosen) {
        List<Workload> workloads = Stream.of(Workload.values())
                .filter(workload -> chosen.isEmpty() || chosen.contains(workload.toString()))
                .toList();
        if (workloads.size() < chosen.size() || workloads.stream().anyMatch(workload -> workload.changes(ROWS) == 0)) {
            throw new IllegalArgumentException(
                    "The workloads are " + List.of(Workload.values()) + ", and ROWS is at least 200000.");
        }
        System.out.println(
                "| Workload | Target and program | Rows a second | Range | Start-up, s | CPU, s | Memory, MB |\n|---|---|---|---|---|---|---|");
        for (Workload workload : workloads) {
            try (Server source = Benchmarks.source();
                    Server postgres = Benchmarks.target(Flavor.POSTGRES)) {
                Race race = new Race(source, postgres, workload);
                try {
                    race.run();
                } finally {
                    Commands.deleteTree(race.folder);
                }
            }
        }
    }

    private void run() {
        Map<String, Supplier<Cost>> entrants = entrants();
        entrants.keySet().removeIf(ONLY.asPredicate().negate());
        if (entrants.keySet().stream().anyMatch(name -> name.contains("Debezium"))) {
            peers.positionDebezium();
        }
        // A later build can go on from an earlier one's copy, and not the other way round.
        literatim(BESIDE.orElse(Benchmarks.LAUNCHER), postgres.url(""));
        postgres.executeIn("template1", "CREATE DATABASE copied TEMPLATE postgres");
        backlog.workload().log(backlog.source(), backlog.changes());

        Map<String, List<Cost>> costs = new LinkedHashMap<>();
        List<String> order = new ArrayList<>(entrants.keySet());
        for (int run = 0; run < RUNS; run++) {
            for (String name : order) {
                try {
                    costs.computeIfAbsent(name, unused -> new ArrayList<>())
                            .add(requireNonNull(entrants.get(name)).get());
                } catch (IllegalStateException e) {
                    throw new IllegalStateException(name + ": " + e.getMessage(), e);
                }
            }
            // A run is slowed by what the one before it left behind, so none always follows the same one.
            Collections.reverse(order);
        }
        report(costs);
    }

    private void report(Map<String, List<Cost>> costs) {
        Map<String, Long> rates = new LinkedHashMap<>();
        costs.forEach((name, runs) -> {
            List<Cost> sorted =
                    runs.stream().sorted(Comparator.comparingDouble(this::rate)).toList();
            Cost median = sorted.get(runs.size() / 2);
            rates.put(name, Math.round(rate(median) / 1000) * 1000);
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %s | %,d | %,.0f to %,.0f | %.1f | %.0f | %d |%n",
                    backlog.workload(),
                    name,
                    rates.get(name),
                    rate(sorted.get(0)),
                    rate(sorted.get(runs.size() - 1)),
                    median.startSeconds(),
                    median.cpuSeconds(),
                    median.megabytes());
        });
        if (!rates.isEmpty()) {
            Commands.write(
                    Path.of("benchmarks/target", backlog.workload() + ".svg"),
                    Chart.of("Changes a second, in the " + backlog.workload() + " workload", rates));
        }
    }

    private double rate(Cost cost) {
        return backlog.changes() / (cost.seconds() - cost.startSeconds());
    }

    private Map<String, Supplier<Cost>> entrants() {
        Map<String, Supplier<Cost>> entrants = new LinkedHashMap<>();
        entrants.put("json Literatim", () -> toJson(output -> streamed(Benchmarks.LAUNCHER, output)));
        BESIDE.ifPresent(earlier ->
                entrants.put("json earlier Literatim", () -> toJson(output -> streamed(earlier, output))));
        for (Peers.Tuning tuning : Peers.Tuning.values()) {
            String how = ", " + tuning.name().toLowerCase(Locale.ROOT);
            entrants.put("json Debezium" + how, () -> toJson(output -> peers.debezium(tuning, output)));
            entrants.put("json Flink CDC" + how, () -> toJson(output -> peers.flinkCdc(tuning, output)));
        }
        entrants.put("json Maxwell", () -> toJson(peers::maxwell));
        entrants.put("postgres Literatim", () -> toPostgres(() -> timed(Benchmarks.LAUNCHER, postgres.url(""))));
        BESIDE.ifPresent(earlier ->
                entrants.put("postgres earlier Literatim", () -> toPostgres(() -> timed(earlier, postgres.url("")))));
        entrants.put(
                "postgres Literatim, 2 writers",
                () -> toPostgres(() -> timed(Benchmarks.LAUNCHER, postgres.url(""), "--writers", "2")));
        // In Flink SQL each table would read the whole binlog for itself.
        for (Peers.Tuning tuning :
                backlog.workload() == Workload.TABLES ? List.<Peers.Tuning>of() : List.of(Peers.Tuning.values())) {
            entrants.put(
                    "postgres Flink CDC, " + tuning.name().toLowerCase(Locale.ROOT),
                    () -> toPostgres(() -> peers.flinkCdc(tuning, postgres)));
        }
        return entrants;
    }

    private Cost toJson(Function<Path, Cost> entrant) {
        Path output = folder.resolve("output");
        Commands.run(Commands.of("mkdir", output));
        Commands.run(List.of("sync"));
        Cost cost = entrant.apply(output);
        backlog.checkEvents(output);
        Commands.deleteTree(output);
        return cost;
    }

    private Cost toPostgres(Supplier<Cost> entrant) {
        postgres.executeIn(
                "template1",
                "DROP DATABASE postgres WITH (FORCE)",
                "CREATE DATABASE postgres TEMPLATE copied OWNER " + Server.USER,
                "CHECKPOINT");
        Cost cost = entrant.get();
        if (!backlog.isIn(postgres)) {
            throw new IllegalStateException("The copy differs from the source.");
        }
        return cost;
    }

    private Cost streamed(Path launcher, Path output) {
        return timed(launcher, output.toUri().toString(), "--mode", "stream-only", "--from", backlog.gtids());
    }

    /** Its start-up is a whole run with nothing to do. */
    private Cost timed(Path launcher, String target, String... options) {
        return literatim(launcher, target, options)
                .startingIn(literatim(launcher, target, options).seconds());
    }

    private Cost literatim(Path launcher, String target, String... options) {
        Commands.deleteTree(folder.resolve("state"));
        return Cost.of(
                Commands.of(
                        launcher,
                        "run",
                        "--source",
                        backlog.source().url(backlog.workload().toString()),
                        "--target",
                        target,
                        "--state-dir",
                        folder.resolve("state"),
                        "--until",
                        "caught-up",
                        List.of(options)),
                Map.of(),
                folder);
    }
}
