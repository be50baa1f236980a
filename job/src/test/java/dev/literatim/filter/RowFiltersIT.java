package dev.literatim.filter;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.EachSource;
import dev.literatim.Matrix;
import dev.literatim.OnlyInFull;
import dev.literatim.Rig;
import dev.literatim.Servers;
import dev.literatim.Writers;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code --where} means for the commands, for schema changes, and beside hidden columns. */
class RowFiltersIT {
    private static final String TABLE = """
            CREATE TABLE t (id INT PRIMARY KEY, region VARCHAR(20), total INT);
            INSERT INTO t VALUES (1, 'EU', 5), (2, 'us', 5), (3, 'eu', NULL), (4, 'éu', 9)""";
    private static final String IDS = "SELECT id FROM @DB@.t ORDER BY id";
    private static final String[] EU = {"--where", "t=region = 'eu'"};

    @Test
    void checkVerifyAndCutoverKnowTheFilter() throws IOException {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(TABLE + "; INSERT INTO t VALUES (5, 'holds a \\0', 1), (6, ''') OR 1 = 1 -- ', 1)");
            String file = Files.writeString(
                            rig.folder.resolve("pipeline.yaml"),
                            "where:\n  t: |\n    region IN ('eu', 'a=b,c=d', ''') OR 1 = 1 -- ')\n    AND NOT id = 3\n")
                    .toString();
            assertThat(rig.command("check").expect(1)).contains("t.region holds");
            assertThat(rig.command("check", file).expect(0))
                    .contains("Only the rows where region IN", rig.named("@DB@.t"), "3 rows");
            assertThat(rig.command("check", "--where", "t=total = 'five'").expect(1))
                    .contains("at character 9", "1 problem");

            rig.catchUp(file);
            assertThat(rig.copy(IDS)).containsExactly("1", "4", "6");
            assertThat(rig.command("verify").expect(1)).contains("last ran with other options", "--where was");
            assertThat(rig.command("cutover", file, "--writes-stopped").expect(1))
                    .contains("without --where");

            rig.inTarget("DELETE FROM @DB@.t WHERE id = 1", "INSERT INTO @DB@.t VALUES (2, 'us', 5)");
            assertThat(rig.command("verify", file).expect(1))
                    .contains("(id = 1): missing", "(id = 2): only in the target");
            assertThat(rig.command("verify", file, "--repair").expect(0)).contains("repaired");
            assertThat(rig.copy(IDS)).containsExactly("1", "4", "6");
        }
    }

    @Test
    void aMistypedFilterIsRefusedAndCostsNoCopy() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql(TABLE + "; CREATE TABLE old (id INT PRIMARY KEY, name VARCHAR(9) CHARSET latin1)");
            assertThat(rig.refusal("--where", "tt=id = 1")).contains(".tt names none of the pipeline's tables");
            rig.catchUp(EU);

            assertThat(rig.refusal("--where", "tt=region = 'eu'")).contains(".tt names none of the pipeline's tables");
            assertThat(rig.refusal("--where", "t=regoin = 'eu'")).contains("at character 1", "no column regoin");
            assertThat(rig.refusal("--where", "old=name = '中'")).contains("at character 8", "latin1");
            assertThat(rig.command("run", "--where", "t=id > UNIX_TIMESTAMP()").expect(2))
                    .contains("at character 6", "depends on the time");
            assertThat(rig.catchUp("--where", "t=`REGION`='eu'")).doesNotContain("again");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aSchemaChangeCopiesAgainOrStopsOnlyIfItChangesTheMeaning() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(TABLE);
            rig.catchUp(EU);
            rig.sql(
                    "ALTER TABLE t ADD note INT FIRST, MODIFY region VARCHAR(30); UPDATE t SET region = 'Eu' WHERE id = 2");
            assertThat(rig.catchUp(EU)).doesNotContain("again");
            assertThat(rig.copy(IDS)).containsExactly("1", "2", "3", "4");

            rig.sql("ALTER TABLE t MODIFY region VARCHAR(30) COLLATE utf8mb4_bin");
            assertThat(rig.catchUp(EU)).contains("its --where may now pass other rows");
            assertThat(rig.copy(IDS)).containsExactly("3");

            rig.sql("ALTER TABLE t RENAME COLUMN region TO area; UPDATE t SET area = 'eu' WHERE id = 1");
            assertThat(rig.refusal(EU)).contains("no column region");
            rig.catchUp("--where", "t=area = 'eu'");
            assertThat(rig.copy(IDS)).containsExactly("1", "3");

            rig.sql("RENAME TABLE t TO u");
            assertThat(rig.refusal("--where", "t=area = 'eu'")).contains("has renamed it", ".u=TRUE");
            rig.catchUpAndCompare("--where", "t=area = 'eu'", "--where", "u=TRUE");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aTableThatGetsTheColumnSoonAfterItsCreationJoinsIn() {
        Filters filters = new Filters(Map.of("t*", "region = 'eu'"));
        try (Rig rig = Rig.of(Flavor.MARIADB, Flavor.MYSQL84)) {
            rig.sql(TABLE);
            rig.catchUp(filters.options());
            rig.sql(
                    "CREATE TABLE t2 (id INT PRIMARY KEY); INSERT INTO t2 VALUES (1), (2); ALTER TABLE t2 ADD region CHAR(2); UPDATE t2 SET region = 'EU' WHERE id = 2");

            filters.assertFollowed(rig);
            assertThat(rig.copy("SELECT id FROM @DB@.t2")).containsExactly("2");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"t", "*"})
    @Tag(Matrix.FULL)
    void aGhostIsFilteredAsItsTableAndTakesOverWithoutACopy(String included) {
        Filters filters = new Filters(Map.of("t", "region = 'eu'"));
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(TABLE);
            rig.catchUp(filters.options("--include", included));
            rig.sql(
                    "CREATE TABLE _t_gho LIKE t; ALTER TABLE _t_gho MODIFY total BIGINT; INSERT INTO _t_gho SELECT * FROM t");
            rig.catchUp(filters.options("--include", included));
            assertThat(rig.copy("SELECT id FROM @DB@._t_gho ORDER BY id")).containsExactly("1", "3", "4");
            rig.sql(
                    "RENAME TABLE t TO _t_del, _t_gho TO t; UPDATE t SET region = 'us' WHERE id = 1; DROP TABLE _t_del");

            filters.assertFollowed(rig, "--include", included);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL84", "MARIADB", "MYSQL57"})
    @OnlyInFull("MARIADB")
    void hiddenColumnsDecideThroughRowStateWithoutBeingStored(Flavor source) {
        String[] options = {
            "--where",
            "c=email LIKE '%@secret.example' AND tier <> 'secret-low' AND n < 5 AND note IS NULL",
            "--mask",
            "c.email=hash",
            "--mask",
            "c.n=constant:none",
            "--mask-key",
            "k",
            "--exclude-columns",
            "c.tier,c.note"
        };
        try (Rig rig = Rig.of(source, Flavor.POSTGRES)) {
            rig.sql("""
                    CREATE TABLE p (id INT PRIMARY KEY);
                    CREATE TABLE c (email VARCHAR(40) PRIMARY KEY, id INT, p INT, tier VARCHAR(20), n INT, note TEXT,
                        FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE ON UPDATE CASCADE);
                    INSERT INTO p VALUES (1), (2);
                    INSERT INTO c SELECT CONCAT(n, '@SECRET.example'), n, 1 + n %% 2, 'secret-high', 0, NULL FROM %s;
                    UPDATE c SET tier = 'secret-low' WHERE id IN (1, 2, 3); UPDATE c SET n = 9 WHERE id = 4""".formatted(Sql.numbers(12)));
            rig.catchUp(options);
            rig.sql("""
                    SET binlog_row_image = MINIMAL;
                    UPDATE p SET id = 7 WHERE id = 1; DELETE FROM p WHERE id = 2;
                    UPDATE c SET tier = 'secret-mid' WHERE id = 2; UPDATE c SET n = 1 WHERE id = 4; UPDATE c SET note = 'secret' WHERE id = 6;
                    UPDATE c SET email = 'secret@elsewhere.example' WHERE id = 8; UPDATE c SET id = 20 WHERE id = 10""");

            assertThat(rig.catchUp(options)).doesNotContain("again");
            assertThat(rig.copy("SELECT id, p, n FROM @DB@.c ORDER BY id"))
                    .containsExactly("2,7,none", "4,7,none", "12,7,none", "20,7,none");
            rig.command("verify", List.of(options)).expect(0);
            assertThat(rig.hasStored("none")).as("row state is in sight").isTrue();
            assertThat(Stream.of("secret", "SECRET")).noneMatch(rig::hasStored);
            assertThat(rig.copy("SELECT * FROM literatim.literatim_notes"))
                    .isNotEmpty()
                    .noneMatch(note -> note.contains("secret-low"));
        }
    }

    @EachSource
    @Tag(Matrix.FULL)
    void partialImagesGetTheTableARowState(Flavor source) {
        Filters filters = new Filters(Map.of("t", "region = 'eu' AND total > 4"));
        try (Rig rig = Rig.of(source, Flavor.POSTGRES)) {
            rig.sql(TABLE);
            rig.catchUp(filters.options());
            rig.sql("SET binlog_row_image = MINIMAL; UPDATE t SET total = 7 WHERE id = 3");
            assertThat(rig.catchUp(filters.options())).contains("without all its columns");

            rig.sql(
                    "SET binlog_row_image = MINIMAL; UPDATE t SET region = 'eu' WHERE id = 2; UPDATE t SET total = 0 WHERE id = 1; DELETE FROM t WHERE id = 4");
            filters.assertFollowed(rig);
            assertThat(rig.copy(IDS)).containsExactly("2", "3");
        }
    }

    @ParameterizedTest
    @CsvSource({"utf8mb4_0900_ai_ci, 10", "utf8mb4_cs_0900_ai_ci, 400"})
    @Tag(Matrix.FULL)
    void theSourceIsNotAskedForEachRow(String collation, int mostQueries) {
        Filters filters = new Filters(Map.of("t", "v < 'ch' OR v LIKE '%7'"));
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            AtomicInteger queries = new AtomicInteger();
            rig.proxyToSource().intercept((statement, link) -> {
                queries.addAndGet(statement.contains(" COLLATE `" + collation) ? 1 : 0);
                return statement;
            });
            rig.sql("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(40) COLLATE " + collation + ")");
            rig.catchUp(filters.options());
            rig.sql("INSERT INTO t SELECT n, MD5(n) FROM " + Sql.numbers(20_000));

            filters.assertFollowed(rig);
            assertThat(queries.get()).isBetween(1, mostQueries);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Tag(Matrix.FULL)
    void rowsCrossTheFilterWhileTheyAreCopied(boolean toEvents) {
        Filters filters = new Filters(Map.of("t", "n < 5"));
        try (Rig rig = toEvents ? Rig.toJson(Flavor.MYSQL84) : Rig.into(Flavor.POSTGRES)) {
            rig.sql("CREATE TABLE t (id INT PRIMARY KEY, n INT); INSERT INTO t SELECT n, n % 10 FROM "
                    + Sql.numbers(6000));
            try (Writers writers = new Writers(
                    rig,
                    1,
                    Servers.SEED,
                    random -> "UPDATE t SET id = %s, n = %d WHERE id = %d"
                            .formatted(
                                    random.nextBoolean() ? "id" : random.nextInt(9000),
                                    random.nextInt(10),
                                    random.nextInt(6000)))) {
                rig.catchUp(filters.options("--max-copy-rate", "1000"));
                assertThat(writers.commits()).isPositive();
            }
            rig.catchUp(filters.options());

            Set<String> held = new HashSet<>(toEvents ? List.of() : rig.copy("SELECT id, n FROM @DB@.t"));
            for (JsonNode event : rig.events()) {
                Function<String, String> row = side -> event.at("/" + side + "/id") + "," + event.at("/" + side + "/n");
                assertThat(!event.hasNonNull("before") || held.remove(row.apply("before")))
                        .as("%s", event)
                        .isTrue();
                assertThat(!event.hasNonNull("after") || held.add(row.apply("after")))
                        .as("%s", event)
                        .isTrue();
            }
            assertThat(held)
                    .isEqualTo(rig.source.rows(rig.named("SELECT CONCAT(id, ',', n) FROM @DB@.t WHERE n < 5")).stream()
                            .map(row -> row.get(0))
                            .collect(Collectors.toSet()));
        }
    }
}
