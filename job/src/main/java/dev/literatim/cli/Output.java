package dev.literatim.cli;

import static java.util.stream.Collectors.joining;

import dev.literatim.connector.Finding;
import dev.literatim.watch.ReportJson;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** Writes a command's result on standard output, for a person or for a script. */
final class Output {

    @Option(names = "--json", description = "Print the result as one JSON object.")
    private boolean json;

    /** Prints the record, or has the words for it printed. */
    void print(Object result, Runnable forPeople) {
        if (json) {
            System.out.println(ReportJson.of(result));
        } else {
            forPeople.run();
        }
    }

    static void line(String format, Object... values) {
        System.out.println(String.format(Locale.ROOT, format, values));
    }

    static String count(long count, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
    }

    /** Columns of numbers are set to the right. */
    static void table(List<String> heads, List<List<String>> rows) {
        List<List<String>> all = Stream.concat(Stream.of(heads), rows.stream()).toList();
        String format = IntStream.range(0, heads.size())
                .mapToObj(i -> (rows.stream().allMatch(row -> row.get(i).matches("[\\d,%]*")) ? "%" : "%-")
                        + Math.max(
                                1,
                                all.stream()
                                        .mapToInt(row -> row.get(i).length())
                                        .max()
                                        .orElseThrow()) + "s")
                .collect(joining("  "));
        all.forEach(row -> System.out.println(format.formatted(row.toArray()).stripTrailing()));
    }

    static void findings(List<Finding> findings) {
        for (Finding finding : findings) {
            line("%-8s %s", finding.level().name().toLowerCase(Locale.ROOT), finding.text());
            Stream.ofNullable(finding.fix()).flatMap(String::lines).forEach(fix -> line("         > %s", fix));
        }
    }
}
