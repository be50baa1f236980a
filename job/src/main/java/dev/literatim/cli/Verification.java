package dev.literatim.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.literatim.capture.SourceSettings;
import dev.literatim.config.UsageError;
import dev.literatim.connector.Target;
import dev.literatim.schema.TableName;
import dev.literatim.verify.Difference;
import dev.literatim.verify.Verdict;
import dev.literatim.verify.Verifier;
import dev.literatim.watch.Verifications;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * One run of the verifier, in the shape of {@code verify --json}.
 *
 * @param equal no difference is left
 */
record Verification(boolean equal, long rows, double seconds, List<TableResult> tables) {
    /**
     * One table's outcome.
     *
     * @param more there were differences beyond those that are listed
     */
    record TableResult(String table, long rows, Outcome outcome, List<Difference> differences, boolean more) {}

    enum Outcome {
        EQUAL,
        DIFFERENT,
        REPAIRED
    }

    /** The target is one that {@link #requireTables} has passed. */
    static Verification run(
            SourceSettings given, Target target, Path stateFolder, Verifier.Limits limits, boolean repair) {
        SourceSettings settings = given.source().pinned(given).withFormat(target.recordedFormat());
        long began = System.nanoTime();
        try (EmbeddedJob job = new EmbeddedJob(
                        settings, repair ? target.underRepair() : target, limits.parallelism(), stateFolder);
                Verifier verifier = new Verifier(settings, target, job, limits);
                StatusLine unused = StatusLine.following(bar -> words(verifier.meter(), bar))) {
            List<Verdict> found = verifier.compare(table -> true);
            Map<TableName, Verdict> afterwards = (repair
                            ? verifier.repair(found.stream()
                                    .filter(verdict -> !verdict.equal())
                                    .toList())
                            : List.<Verdict>of())
                    .stream().collect(Collectors.toMap(Verdict::table, verdict -> verdict));
            Verifications.recordRows(
                    settings,
                    target,
                    found.stream()
                            .map(verdict -> afterwards.getOrDefault(
                                    verdict.table(), repair && !verdict.equal() ? null : verdict))
                            .filter(Objects::nonNull)
                            .toList());
            List<TableResult> tables = found.stream()
                    .map(verdict -> {
                        // A table that the source no longer has gets no second verdict.
                        Verdict last = afterwards.getOrDefault(verdict.table(), repair ? null : verdict);
                        boolean gone = last == null || last.equal();
                        Verdict shown = gone ? verdict : requireNonNull(last);
                        return new TableResult(
                                verdict.table().toString(),
                                (last == null ? verdict : last).rows(),
                                verdict.equal() ? Outcome.EQUAL : gone ? Outcome.REPAIRED : Outcome.DIFFERENT,
                                shown.differences(),
                                shown.more());
                    })
                    .toList();
            return new Verification(
                    tables.stream().noneMatch(table -> table.outcome() == Outcome.DIFFERENT),
                    tables.stream().mapToLong(TableResult::rows).sum(),
                    Duration.ofNanos(System.nanoTime() - began).toMillis() / 1e3,
                    tables);
        }
    }

    static Target requireTables(Target target) {
        if (target.reader().isPresent()) {
            return target;
        }
        throw new UsageError(
                "verify needs a PostgreSQL, MySQL or MariaDB target, or a search index. A stream of events has no tables.");
    }

    private static String words(Verifier.Meter meter, boolean bar) {
        return ProgressLine.rows("Comparing", meter.rows(), meter.total(), bar)
                + (meter.waiting() ? ", waiting for the job" : "");
    }

    void print() {
        Output.table(
                List.of("Table", "Rows", "Outcome"),
                tables.stream()
                        .map(table -> List.of(
                                table.table(),
                                String.format(Locale.ROOT, "%,d", table.rows()),
                                table.outcome().name().toLowerCase(Locale.ROOT)))
                        .toList());
        Output.line("");
        for (TableResult table : tables) {
            table.differences().forEach(difference -> Output.line("%s%s", table.table(), words(difference)));
            if (table.more()) {
                Output.line("%s has more differences than these. --max-differences shows more.", table.table());
            }
        }
        long differing = tables.stream()
                .filter(table -> table.outcome() != Outcome.EQUAL)
                .count();
        Output.line(
                "Compared %s in %s in %.1f s: %s",
                Output.count(rows, "row"),
                Output.count(tables.size(), "table"),
                seconds,
                differing == 0
                        ? "every value is equal."
                        : equal
                                ? "the differences in " + Output.count(differing, "table") + " have been repaired."
                                : "found differences in " + Output.count(differing, "table")
                                        + ". To mend them, run: literatim verify --repair");
    }

    private static String words(Difference difference) {
        String key = difference.key().entrySet().stream()
                .map(cell -> cell.getKey() + " = " + cell.getValue())
                .collect(joining(", ", " (", "): "));
        return switch (difference.kind()) {
                    case TABLE -> ": " + difference.note();
                    case MISSING -> key + "missing from the target";
                    case EXTRA -> key + "only in the target";
                    case CHANGED ->
                        key
                                + difference.values().stream()
                                        .map(value -> "%s is %s in the source, and %s in the target"
                                                .formatted(value.column(), value.source(), value.target()))
                                        .collect(joining("; "));
                }
                + (difference.count() > 1 ? " (" + difference.count() + " times)" : "");
    }
}
