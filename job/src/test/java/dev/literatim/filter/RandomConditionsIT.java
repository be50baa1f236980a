package dev.literatim.filter;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.EachSource;
import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.Servers;
import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.TableFilter;
import dev.literatim.change.Layout;
import dev.literatim.change.LoggedRows;
import dev.literatim.compare.SourceSession;
import dev.literatim.config.Endpoint;
import dev.literatim.config.Password;
import dev.literatim.config.StartupOptions;
import dev.literatim.decode.RowReader;
import dev.literatim.encode.MySqlFormat;
import dev.literatim.follow.OnDrop;
import dev.literatim.follow.Policy;
import dev.literatim.mapping.Mapping;
import dev.literatim.query.Selects;
import dev.literatim.schema.Collator;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.source.mysql.MySqlSource;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;

/** The server is given each condition as the user wrote it. The filter must pass the same rows, pushed down or not. */
class RandomConditionsIT {
    private static final int ROWS = 120;

    private static RandomConditions everyType(Flavor flavor) {
        RandomConditions random = new RandomConditions(Servers.SEED)
                .withEveryType(flavor == Flavor.MARIADB)
                .withText("VARCHAR(12)", "utf8mb4_general_ci")
                .withText("CHAR(12)", "utf8mb4_unicode_ci")
                .withText("TEXT", "utf8mb4_bin")
                .withText("VARCHAR(12)", "utf8mb4_czech_ci")
                .withText("VARCHAR(12)", "latin1_swedish_ci")
                .withText("CHAR(12)", "latin1_german2_ci");
        (switch (flavor) {
                    case MARIADB ->
                        List.of("utf8mb4_uca1400_ai_ci", "utf8mb4_uca1400_nopad_as_cs", "utf8mb4_nopad_bin");
                    case MYSQL57 -> List.of("utf8mb4_unicode_520_ci");
                    default -> List.of("utf8mb4_0900_ai_ci", "utf8mb4_0900_as_cs", "utf8mb4_0900_bin");
                })
                .forEach(collation -> random.withText("VARCHAR(12)", collation).withText("CHAR(12)", collation));
        return random;
    }

    @EachSource
    void everyTypeIsJudgedAsTheServerJudgesIt(Flavor flavor) {
        try (Rig rig = Rig.toJson(flavor);
                Trial trial = new Trial(rig)) {
            assertThat(trial.disagreements(everyType(flavor), Matrix.IS_FULL ? 6000 : 1000))
                    .isEmpty();
        }
    }

    @EachSource
    @Tag(Matrix.FULL)
    @Timeout(value = 20, unit = TimeUnit.MINUTES)
    void soIsTextUnderEveryCollation(Flavor flavor) {
        try (Rig rig = Rig.toJson(flavor);
                Trial trial = new Trial(rig)) {
            List<String> disagreements = new ArrayList<>();
            // The patterns' escape characters are not in swe7.
            for (List<String> collation : rig.source.rows(
                    "SELECT %s FROM information_schema.collation_character_set_applicability WHERE character_set_name NOT IN ('binary', 'swe7') ORDER BY 1"
                            .formatted(flavor == Flavor.MARIADB ? "full_collation_name" : "collation_name"))) {
                String name = collation.get(0);
                trial
                        .disagreements(
                                new RandomConditions(Servers.SEED + name.hashCode()).withText("VARCHAR(12)", name), 30)
                        .stream()
                        .limit(1)
                        .forEach(disagreements::add);
            }
            assertThat(disagreements).isEmpty();
        }
    }

    /** The binlog spells values otherwise than a query does. */
    @EachSource
    void soAreRowsThatAreCopiedAndLogged(Flavor flavor) {
        try (Rig rig = Rig.toJson(flavor);
                Trial trial = new Trial(rig)) {
            RandomConditions random = everyType(flavor);
            Table model = trial.fill(random);
            List<String> options = new ArrayList<>(List.of("--include", "f*"));
            Map<String, List<String>> expected = new TreeMap<>();
            while (expected.size() < (Matrix.IS_FULL ? 200 : 25)) {
                String condition = random.condition();
                String table = "f" + expected.size();
                if (trial.fitting(condition, model).isPresent()) {
                    expected.put(table, trial.passedByServer(condition));
                    options.addAll(List.of("--where", table + "=" + condition));
                    trial.server.execute("CREATE TABLE %1$s LIKE t; INSERT INTO %1$s SELECT * FROM t WHERE id <= 20"
                            .formatted(table));
                }
            }
            rig.catchUp(options.toArray(String[]::new));
            expected.keySet()
                    .forEach(table -> trial.server.execute("INSERT INTO " + table + " SELECT * FROM t WHERE id > 20"));
            assertThat(rig.catchUp(options.toArray(String[]::new))).doesNotContain("again");

            Map<String, List<String>> found = new TreeMap<>();
            expected.keySet().forEach(table -> found.put(table, new ArrayList<>()));
            rig.events().stream()
                    .filter(event -> event.hasNonNull("after"))
                    .forEach(event -> requireNonNull(
                                    found.get(event.at("/source/table").asText()))
                            .add(event.at("/after/id").asText()));
            assertThat(found).as("%s", options).isEqualTo(expected);
        }
    }

    /** Puts conditions to the server and to the filter, over the rows of the table t. */
    private static final class Trial implements AutoCloseable {
        private final Rig rig;
        private final Sql server;
        private final Sql inUtc;
        private final SourceSettings settings;
        private final SourceSession source;
        private final Collator collator;

        Trial(Rig rig) {
            this.rig = rig;
            server = rig.source.connect();
            server.execute("USE " + rig.database);
            inUtc = rig.source.connect();
            inUtc.execute("USE " + rig.database + "; SET time_zone = '+00:00'");
            settings = new SourceSettings(
                    Endpoint.parse("--source", rig.sourceUrl, 0, Password.NONE),
                    new Policy(
                            new TableFilter(List.of(rig.database + ".*"), List.of()),
                            OnDrop.FOLLOW,
                            new MySqlFormat(),
                            Mapping.NONE),
                    SourceSettings.OnPurge.STOP,
                    new StartupOptions(StartupOptions.Mode.COPY_AND_STREAM, null, false, 0, false),
                    false,
                    false,
                    Map.of(),
                    false,
                    new MySqlSource());
            source = settings.source().openSession(settings);
            collator = settings.collator();
        }

        Table fill(RandomConditions random) {
            server.execute("DROP TABLE IF EXISTS t; " + random.table("t", ROWS));
            return source.definition(new TableName(rig.database, "t")).orElseThrow();
        }

        /** Empty if it is refused for one of the literals at the edges. Any other refusal fails the test. */
        Optional<RowFilters> fitting(String condition, Table table) {
            RowFilters filters = new RowFilters(List.of(RowFilter.parse("t=" + condition, rig.database)), Mapping.NONE);
            try {
                filters.requireFit(table, source::transcoder);
                return Optional.of(filters);
            } catch (Refusal e) {
                assertThat(e)
                        .as(condition)
                        .hasMessageFindingMatch(
                                "has no one code|before any that|more decimals|in a list as text|IN or BETWEEN has a number");
                return Optional.empty();
            }
        }

        List<String> passedByServer(String condition) {
            // Not every server reads an offset.
            String plain = condition.replace(RandomConditions.ZONE, "");
            // In a bare WHERE, MySQL 5.7 puts the literal of an equality in its column's place, even before LIKE.
            return ids(server, rig.source.flavor() == Flavor.MYSQL57 ? "IF(" + plain + ", 1, 0)" : plain);
        }

        private static List<String> ids(Sql session, String condition) {
            return session.rows("SELECT id FROM t WHERE " + condition + " ORDER BY id").stream()
                    .map(row -> row.get(0))
                    .toList();
        }

        List<String> disagreements(RandomConditions random, int conditions) {
            Table table = fill(random);
            Layout layout =
                    new Layout(1, table, List.of(), false, source.version().orElseThrow());
            Bytes rows = new Bytes();
            source.scanAsCopied(
                    table,
                    cells -> cells.forEach(cell -> {
                        if (cell == null) {
                            rows.put(LoggedRows.NULL_CELL);
                        } else {
                            rows.putPacked(cell.length).put(cell);
                        }
                    }));
            LoggedRows inserts = new LoggedRows(0, LoggedRows.Kind.INSERT, "", 0, new Cursor(rows.toArray()));
            SourceText text = new SourceText(collator);
            List<String> disagreements = new ArrayList<>();
            int telling = 0;
            for (int tried = 0; tried < conditions && disagreements.size() < 40; ) {
                String condition = random.condition();
                RowFilters filters = fitting(condition, table).orElse(null);
                if (filters != null) {
                    List<String> expected = passedByServer(condition);
                    Map.of(
                                    "pushed down",
                                            ids(
                                                    inUtc,
                                                    Selects.filter(table, filters, source::transcoder)
                                                            .orElseThrow()),
                                    "evaluated", passed(new Sieve(filters, text), layout, inserts))
                            .forEach((how, found) -> Stream.concat(expected.stream(), found.stream())
                                    .filter(id -> expected.contains(id) != found.contains(id))
                                    .findFirst()
                                    .ifPresent(id -> disagreements.add(
                                            describe(random, condition, how, id, found.contains(id)))));
                    telling += expected.isEmpty() || expected.size() == ROWS ? 0 : 1;
                    tried++;
                }
            }
            assertThat(telling).as("conditions that tell rows apart").isPositive();
            return disagreements;
        }

        private String describe(RandomConditions random, String condition, String how, String id, boolean passes) {
            String types = random.typesIn(condition);
            String columns = Pattern.compile("\\bc\\d+\\b")
                    .matcher(types)
                    .results()
                    .map(name -> "QUOTE(CONVERT(CAST(" + name.group() + " AS BINARY) USING latin1))")
                    .collect(joining(", "));
            return "%n%s: %s, it wrongly %s %s (%s)"
                    .formatted(
                            condition,
                            how,
                            passes ? "passes" : "stops",
                            server.rows("SELECT " + columns + " FROM t WHERE id = " + id),
                            types);
        }

        private List<String> passed(Sieve sieve, Layout layout, LoggedRows inserts) {
            Table ids = layout.table().withColumns(layout.table().columns().subList(0, 1));
            FilteredRows filtered = sieve.before(
                            new MySqlFormat().rowEncoder(ids, source::transcoder), layout, source::transcoder)
                    .orElseThrow();
            RowReader reader = new RowReader(layout);
            sieve.lookAhead(() -> reader.readLogged(inserts, (none, row) -> filtered.expect(row)));
            List<String> passed = new ArrayList<>();
            reader.readLogged(inserts, (none, row) -> {
                Bytes out = new Bytes();
                filtered.inserted(requireNonNull(row), out);
                if (out.size() > 0) {
                    passed.add(Long.toString(row.cell(0).asLong()));
                }
            });
            assertThat(sieve.misses()).as("questions about one value").isZero();
            return passed;
        }

        @Override
        public void close() {
            server.close();
            inUtc.close();
            source.close();
            collator.close();
        }
    }
}
