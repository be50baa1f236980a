package dev.literatim;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.iceberg.LakeFolder;
import dev.literatim.testbed.Comparison;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import dev.literatim.testbed.SqlCase;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class SqlCasesIT {
    private static final List<List<Flavor>> USUAL_PAIRS =
            List.of(List.of(Flavor.MYSQL84, Flavor.POSTGRES), List.of(Flavor.MARIADB, Flavor.MYSQL84));

    private static final List<List<Flavor>> NEWER_PAIRS = List.of(
            List.of(Flavor.MYSQL84, Flavor.POSTGRES),
            List.of(Flavor.MARIADB, Flavor.POSTGRES),
            List.of(Flavor.MARIADB, Flavor.MYSQL84),
            List.of(Flavor.MARIADB, Flavor.MARIADB),
            List.of(Flavor.MYSQL84, Flavor.MARIADB));

    static Stream<Arguments> batches() throws IOException {
        List<SqlCase> cases = SqlCase.all(Servers.PROJECT);
        Stream<List<Flavor>> pairs = Matrix.IS_FULL
                ? Flavor.SOURCES.stream()
                        .flatMap(source -> Stream.of(Flavor.POSTGRES, Flavor.MYSQL84, Flavor.MARIADB)
                                .map(target -> List.of(source, target)))
                : (Flavor.areNewer() ? NEWER_PAIRS : USUAL_PAIRS).stream();
        return pairs.flatMap(pair -> cases.stream()
                .filter(one -> one.appliesTo(pair.get(0), pair.get(1)) && isChosen(one, pair.get(0)))
                .collect(Collectors.groupingBy(SqlCase::company, TreeMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .map(batch -> Arguments.of(pair.get(0), pair.get(1), batch.getKey(), batch.getValue())));
    }

    @ParameterizedTest(name = "{0} to {1}: {2}")
    @MethodSource("batches")
    void theCopyIsExactOrTheJobSaysWhy(Flavor source, Flavor target, String company, List<SqlCase> cases) {
        try (Rig rig = Rig.of(source, target)) {
            Map<String, SqlCase> databases = databases(rig, cases);
            rig.source.with(
                    cases.get(0).words("global"),
                    () -> replay(rig, databases, source + " to " + target + ", " + company));
        }
    }

    /** What an ALTER does to the rows that a consumer holds cannot be judged without their schema. */
    static Stream<Arguments> batchesForEvents() throws IOException {
        List<SqlCase> cases = SqlCase.all(Servers.PROJECT).stream()
                .filter(one -> one.words("refuses").isEmpty() && !one.stream().matches("(?is).*\\bALTER\\b.*"))
                .filter(one -> Matrix.IS_FULL || one.name().matches("(cascades|unlogged)/.*"))
                .toList();
        return (Matrix.IS_FULL ? Flavor.SOURCES : List.of(Flavor.MYSQL84, Flavor.MARIADB))
                .stream()
                        .flatMap(source -> cases.stream()
                                .filter(one ->
                                        one.words("servers").contains(source.toString()) && isChosen(one, source))
                                .collect(Collectors.groupingBy(SqlCase::company, TreeMap::new, Collectors.toList()))
                                .entrySet()
                                .stream()
                                .map(batch -> Arguments.of(source, batch.getKey(), batch.getValue())));
    }

    @ParameterizedTest(name = "{0} as events: {1}")
    @MethodSource("batchesForEvents")
    void aStrictConsumerEndsWithTheSourcesRows(Flavor source, String company, List<SqlCase> cases) {
        try (Rig rig = Rig.toJson(source)) {
            Map<String, SqlCase> databases = databases(rig, cases);
            String[] include = including(databases);
            rig.source.with(cases.get(0).words("global"), () -> {
                databases.forEach((database, one) -> one.prepare(rig.source, database));
                rig.catchUp(include);
                databases.forEach((database, one) -> one.log(rig.source, database));
                Map<String, String> readBefore = rowsRead(rig.source);
                rig.catchUp(include);
                Map<String, String> readAfter = rowsRead(rig.source);

                assertThat(StrictConsumer.differences(rig, include))
                        .as(
                                "%s",
                                databases.keySet().stream()
                                        .map(name ->
                                                name + " " + databases.get(name).name())
                                        .toList())
                        .isEmpty();
                assertThat(databases.entrySet())
                        .filteredOn(
                                one -> one.getValue().name().contains("cascades") && !mayReread(one.getValue(), rig))
                        .filteredOn(one -> !Objects.equals(readBefore.get(one.getKey()), readAfter.get(one.getKey())))
                        .extracting(one -> one.getValue().name())
                        .as("read again")
                        .isEmpty();
            });
        }
    }

    static Stream<Arguments> batchesForIceberg() throws IOException {
        List<SqlCase> cases = SqlCase.all(Servers.PROJECT).stream()
                .filter(one -> one.words("refuses").isEmpty())
                .toList();
        return Stream.of(Flavor.MYSQL84, Flavor.MARIADB)
                .flatMap(source -> cases.stream()
                        .filter(one -> one.words("servers").contains(source.toString()) && isChosen(one, source))
                        .collect(Collectors.groupingBy(SqlCase::company, TreeMap::new, Collectors.toList()))
                        .entrySet()
                        .stream()
                        .map(batch -> Arguments.of(source, batch.getKey(), batch.getValue())));
    }

    /** Some cases have zero dates. */
    @ParameterizedTest(name = "{0} to Iceberg: {1}")
    @MethodSource("batchesForIceberg")
    @Tag(Matrix.FULL)
    void icebergEndsWithTheSourcesRows(Flavor source, String company, List<SqlCase> cases) {
        try (LakeFolder lake = new LakeFolder(Rig.toJson(source))) {
            Map<String, SqlCase> databases = databases(lake.rig, cases);
            String[] options = Stream.concat(Stream.of(including(databases)), Stream.of("--dates-as-text"))
                    .toArray(String[]::new);
            lake.rig.source.with(cases.get(0).words("global"), () -> {
                databases.forEach((database, one) -> one.prepare(lake.rig.source, database));
                lake.rig.catchUp(options);
                databases.forEach((database, one) -> one.log(lake.rig.source, database));
                lake.rig.catchUp(options);
                lake.rig.command("verify", List.of(options)).expect(0);
            });
        }
    }

    private static Map<String, SqlCase> databases(Rig rig, List<SqlCase> cases) {
        Map<String, SqlCase> databases = new TreeMap<>();
        cases.forEach(one -> databases.put("%s_%02d".formatted(rig.database, databases.size()), one));
        return databases;
    }

    private static String[] including(Map<String, SqlCase> databases) {
        return new String[] {
            "--include",
            databases.keySet().stream().map(database -> database + ".*").collect(joining(","))
        };
    }

    private static void replay(Rig rig, Map<String, SqlCase> databases, String label) {
        String[] include = including(databases);
        databases.forEach((database, one) -> one.prepare(rig.source, database));
        rig.catchUp(include);
        databases.forEach((database, one) -> one.log(rig.source, database));
        List<String> refusal = databases.values().iterator().next().words("refuses");
        if (!refusal.isEmpty()) {
            assertThat(rig.refusal(include).toLowerCase(Locale.ROOT)).as(label).contains(refusal);
            return;
        }
        Map<String, String> readBefore = rowsRead(rig.source);
        rig.catchUp(include);
        Map<String, String> readAfter = rowsRead(rig.source);
        List<String> faults = new ArrayList<>();
        databases.forEach((database, one) -> {
            new Comparison(rig.source, rig.target, database)
                    .differences()
                    .forEach(difference -> faults.add(one.name() + ": " + difference));
            if (!mayReread(one, rig) && !Objects.equals(readBefore.get(database), readAfter.get(database))) {
                faults.add(one.name() + ": its tables were read again");
            }
        });
        assertThat(faults).as(label).isEmpty();
        rig.command("verify", List.of(include)).expect(0);
    }

    private static Map<String, String> rowsRead(Server source) {
        return source
                .rows(
                        "SELECT object_schema, SUM(count_fetch) FROM performance_schema.table_io_waits_summary_by_table WHERE count_fetch > 0 GROUP BY 1")
                .stream()
                .collect(Collectors.toMap(row -> row.get(0), row -> row.get(1)));
    }

    /**
     * MySQL 9.6 may log a row twice. MariaDB does not show whether an ALTER overlapped with a cascade, and 11.8 logs
     * updates without their generated columns.
     */
    private static boolean mayReread(SqlCase one, Rig rig) {
        String version = rig.source.value("SELECT VERSION()");
        return !one.words("allows").isEmpty()
                || (version.startsWith("9.") && one.name().matches(".*(multi-table|beside-triggers|self-reference).*"))
                || (version.startsWith("11.8") && one.name().contains("generated"))
                || (version.contains("MariaDB") && one.name().matches(".*after-parent-swapped.*"));
    }

    private static boolean isChosen(SqlCase one, Flavor source) {
        return one.name().contains(System.getProperty("literatim.case", ""))
                && Servers.CHOSEN_SOURCE.orElse(source) == source
                && !(Servers.WITHOUT_GTIDS && one.name().contains("gtids"));
    }
}
