package dev.literatim;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Random columns and values, which the snapshot, the binlog and the server's own SELECT must agree on. */
class RandomValuesIT {
    private static final int TABLES = 12;

    @EachSource
    void everyTargetGetsTheSameValuesByBothPaths(Flavor flavor) {
        Random random = new Random(Servers.SEED + flavor.name().hashCode());
        try (Rig rig = Rig.toJson(flavor)) {
            String json = rig.targetUrl;
            Runnable copyEverywhere = () -> {
                rig.targetUrl = json;
                rig.catchUp();
                for (Flavor target : List.of(Flavor.POSTGRES, Flavor.MYSQL84, Flavor.MARIADB)) {
                    rig.target = Servers.target(target);
                    rig.targetUrl = rig.target.url("");
                    rig.catchUp();
                    assertThat(rig.differences()).as("%s to %s", flavor, target).isEmpty();
                }
            };
            IntStream.range(0, TABLES)
                    .forEach(table -> rig.sql(table(
                            table,
                            random,
                            Stream.generate(() -> RandomColumn.any(random, flavor))
                                    .limit(10)
                                    .toList(),
                            40)));
            copyEverywhere.run();
            // In a table without a key, a delete finds its row only if the log spells every value as the snapshot did.
            for (int table = 0; table < TABLES; table++) {
                rig.sql(
                        "CREATE TABLE logged# LIKE t#; INSERT INTO logged# SELECT * FROM t#; UPDATE t# SET id = id + 1000 WHERE id % 3 = 0; DELETE FROM t# WHERE id % 5 = 0"
                                .replace("#", "" + table));
            }
            copyEverywhere.run();
            assertThat(rows(rig, "c")).hasSize(TABLES * 40).containsExactlyInAnyOrderElementsOf(rows(rig, "r"));
        }
    }

    @Test
    void largeLoadsIntoPostgresAreBinaryAndExact() {
        Random random = new Random(Servers.SEED);
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            Set<String> binary = ConcurrentHashMap.newKeySet();
            rig.proxyToTarget().intercept((request, link) -> {
                Pattern.compile("COPY \"\\w+\"\\.\"(\\w+)\".*FORMAT binary")
                        .matcher(request)
                        .results()
                        .forEach(copy -> binary.add(copy.group(1)));
                return request;
            });
            for (int table = 0; table < 3; table++) {
                rig.sql(table(
                        table,
                        random,
                        Stream.generate(() -> RandomColumn.any(random, Flavor.MYSQL84))
                                .filter(column -> !column.type().matches("(BIT|TIME)\\(.*"))
                                .limit(40)
                                .toList(),
                        900));
            }
            rig.catchUpAndCompare();
            rig.sql("CREATE TABLE logged LIKE t0; INSERT INTO logged SELECT * FROM t0; UPDATE t1 SET id = -id");
            rig.catchUpAndCompare();

            assertThat(binary).contains("t0", "t1", "t2", "logged");
        }
    }

    @Test
    void aLargeLoadFollowsTheOptionsAndTheTypesThatTheUserGaveTheTable() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(
                    "SET sql_mode = ''; CREATE TABLE t (id BIGINT PRIMARY KEY, yes BOOL, day DATE, moment DATETIME, v TEXT); INSERT INTO t SELECT n, n % 2, 0, 0, REPEAT('x', 500) FROM "
                            + Sql.numbers(900)
                            + "; CREATE TABLE own (id BIGINT PRIMARY KEY, v TEXT) SELECT id, v FROM t");
            rig.inTarget("SET ROLE copier; CREATE SCHEMA @DB@; CREATE TABLE @DB@.own (id numeric, v text)");

            rig.catchUp("--zero-dates", "minus-infinity", "--type", "tinyint(1)=boolean");

            assertThat(rig.copy("SELECT COUNT(*) FILTER (WHERE yes), MAX(day)::text, MAX(moment)::text FROM @DB@.t"))
                    .containsExactly("450,-infinity,-infinity");
            assertThat(rig.copy("SELECT SUM(id)::bigint FROM @DB@.own")).containsExactly("405450");
        }
    }

    private static List<String> rows(Rig rig, String operation) {
        return rig.events().stream()
                .filter(event -> event.path("op").asText().equals(operation))
                .map(event -> event.path("after").toString())
                .toList();
    }

    private static String table(int number, Random random, List<RandomColumn> columns, int count) {
        String definitions = IntStream.range(0, columns.size())
                .mapToObj(i -> "c" + i + " " + columns.get(i).type() + " NULL")
                .collect(joining(", "));
        String rows = IntStream.range(0, count)
                .mapToObj(id -> columns.stream()
                        .map(column ->
                                random.nextInt(8) == 0 ? "NULL" : column.value().get())
                        .collect(joining(", ", "(" + id + ", ", ")")))
                .collect(joining(",\n"));
        return "CREATE TABLE t%1$d (id INT %2$s, %3$s); INSERT INTO t%1$d VALUES %4$s"
                .formatted(number, number % 2 == 0 ? "PRIMARY KEY" : "", definitions, rows);
    }
}
