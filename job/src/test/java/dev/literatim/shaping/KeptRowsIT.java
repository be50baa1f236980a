package dev.literatim.shaping;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.testbed.Commands;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What becomes of the rows that no new copy will reach, in each target that keeps some. */
class KeptRowsIT {
    private static final String TABLES =
            "CREATE TABLE t (id INT PRIMARY KEY, mail TEXT); INSERT t VALUES (1, 'a'), (2, 'b'); CREATE TABLE u LIKE t; INSERT u VALUES (1, 'c')";

    @ParameterizedTest
    @EnumSource
    void aLaterRuleHidesWhatADroppedTableHasLeftAndRemoveEndsTheHistories(Keeper.Kind kind) {
        try (Keeper target = Keeper.of(kind, "--soft-delete", "*", "--history", "*")) {
            Shaped pipeline = target.pipeline();
            pipeline.after(TABLES + "; CREATE TABLE w LIKE t; INSERT w VALUES (1, 'd')");
            pipeline.after("UPDATE t SET mail = 'e' WHERE id = 1; DELETE FROM t WHERE id = 2; DROP TABLE t");
            assertThat(target.rows("t_history", "id", "mail", "_valid_to"))
                    .containsExactly("1 a ended", "1 e ended", "2 b ended");

            pipeline.use("--soft-delete", "*", "--history", "*", "--mask", "*.mail=constant:x");
            pipeline.after("DROP TABLE w");
            assertThat(target.rows("t", "id", "mail", "_deleted_at")).containsExactly("1 - ended", "2 - ended");
            assertThat(target.rows("t_history", "id", "mail")).containsExactly("1 -", "1 -", "2 -");
            assertThat(target.rows("w", "id", "mail")).containsExactly("1 -");
            assertThat(target.rows("w_history", "id", "mail")).containsExactly("1 -");
            assertThat(target.rows("u_history", "mail", "mail_kept_1", "_valid_to"))
                    .containsExactly("- - ended", "x - -");

            pipeline.use();
            pipeline.command("remove", "--yes").expect(0);
            assertThat(target.rows("u_history", "mail", "_valid_to")).containsExactly("- ended", "x ended");
            assertThat(target.rows("u_history_gaps", "gap_to")).containsExactly("-", "ended", "ended");
        }
    }

    @Tag(Matrix.FULL)
    @ParameterizedTest
    @EnumSource
    void aLaterRuleReachesAHistoryThatHasEndedAndStopsAtItsKey(Keeper.Kind kind) {
        try (Keeper target = Keeper.of(kind, "--history", "t", "--history", "k")) {
            Shaped pipeline = target.pipeline();
            pipeline.after(TABLES
                    + "; CREATE TABLE k (name VARCHAR(9) PRIMARY KEY); INSERT k VALUES ('n'); CREATE TABLE l LIKE k");
            pipeline.after("DROP TABLE k");
            pipeline.use("--exclude-columns", "*.mail");
            pipeline.catchUp();
            assertThat(target.rows("t_history", "id", "mail", "_valid_to")).containsExactly("1 - ended", "2 - ended");
            assertThat(target.rows("t_history_gaps", "gap_to")).containsExactly("-", "ended");

            pipeline.use("--exclude-columns", "*.mail", "--mask", "*.name=hash", "--mask-key", "key");
            assertThat(pipeline.refusalAfter("SELECT 1")).contains("k_history keeps rows of", "identifies those rows");
        }
    }

    @Tag(Matrix.FULL)
    @ParameterizedTest
    @EnumSource
    void aLaterRuleReachesAColumnThatItsTableHasDropped(Keeper.Kind kind) {
        try (Keeper target = Keeper.of(kind, "--soft-delete", "t", "--history", "t")) {
            Shaped pipeline = target.pipeline();
            pipeline.after(TABLES);
            pipeline.after("DELETE FROM t WHERE id = 2; ALTER TABLE t DROP mail");
            assertThat(target.rows("t", "id", "mail")).containsExactly("1 -", "2 b");
            pipeline.use("--soft-delete", "t", "--history", "t", "--mask", "*.mail=constant:x");
            pipeline.after("INSERT t VALUES (3)");
            assertThat(target.rows("t", "id", "mail")).containsExactly("1 -", "2 -", "3 -");
            assertThat(target.rows("t_history", "mail")).containsOnly("-");
            pipeline.after("DELETE FROM t WHERE id = 1");
        }
    }

    @Tag(Matrix.FULL)
    @ParameterizedTest
    @EnumSource
    void aHistoryThatCannotGoOnCostsOnlyItsTable(Keeper.Kind kind) {
        try (Keeper target = Keeper.of(kind, "--history", "*", "--on-bad-table", "set-aside")) {
            target.pipeline()
                    .after(
                            "CREATE TABLE t (id INT PRIMARY KEY, v INT NOT NULL); INSERT t VALUES (1, 1); CREATE TABLE u LIKE t");
            assertThat(target.pipeline()
                            .refusalAfter(
                                    "ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (v); INSERT u VALUES (1, 2)"))
                    .contains("t is set aside");
            assertThat(target.rows("u_history", "v", "_valid_to")).containsExactly("2 -");
            assertThat(target.rows("t_history", "v", "_valid_to")).containsExactly("1 ended");
            assertThat(target.rows("t_history_gaps", "gap_to")).containsExactly("-", "ended");
        }
    }

    @Tag(Matrix.FULL)
    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "SEARCH"})
    void theTimeBeforeAHistoryIsAGapWithoutACopyToo(Keeper.Kind kind) {
        try (Keeper target = Keeper.of(kind, "--history", "*", "--mode", "stream-only")) {
            Rig rig = target.rig();
            rig.sql("CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT t VALUES (1, 1)");

            rig.catchUp(target.pipeline().options());
            rig.sql("UPDATE t SET v = 2");
            rig.catchUp(target.pipeline().options());
            assertThat(target.rows("t_history", "v", "_valid_to")).containsExactly("2 -");
            assertThat(target.cells("t_history_gaps", "gap_from", "gap_to"))
                    .singleElement()
                    .matches(gap -> gap.get(0).startsWith("19") && gap.get(1).startsWith("20"));
        }
    }

    @ParameterizedTest
    @EnumSource
    @Tag(Matrix.FULL)
    void aRenamedColumnTakesItsOldValuesAlong(Keeper.Kind kind) {
        try (Keeper target = Keeper.of(kind, "--soft-delete", "t", "--history", "*")) {
            Shaped pipeline = target.pipeline();
            pipeline.after(TABLES);
            assertThat(
                            pipeline.after(
                                    "DELETE FROM t WHERE id = 2; ALTER TABLE t RENAME COLUMN mail TO address, RENAME COLUMN id TO n; ALTER TABLE u RENAME COLUMN mail TO address; UPDATE u SET address = 'd'"))
                    .doesNotContain("again");
            assertThat(target.rows("t", "n", "mail", "address")).containsExactly("1 - a", "2 - b");
            assertThat(target.rows("u_history", "mail", "address", "_valid_to")).containsExactly("- c ended", "- d -");

            pipeline.use("--soft-delete", "t", "--history", "*", "--exclude-columns", "*.address");
            pipeline.catchUp();
            assertThat(target.rows("t", "n", "mail", "address")).containsExactly("1 - -", "2 - -");
            assertThat(target.rows("u_history", "mail", "address")).containsOnly("- -");
        }
    }

    @Tag(Matrix.FULL)
    @ParameterizedTest
    @EnumSource
    void aLaterRuleStopsAtTheEarlierNamesOfItsColumn(Keeper.Kind kind) {
        List<String> keeping = List.of("--soft-delete", "t", "--history", "*", "--merge", "s?=@DB@.s");
        try (Keeper target = Keeper.of(kind, keeping.toArray(String[]::new))) {
            Shaped pipeline = target.pipeline();
            pipeline.after(TABLES + "; CREATE TABLE s1 LIKE t; INSERT s1 VALUES (1, 'd')");
            pipeline.after(
                    "DELETE FROM t WHERE id = 2; CREATE TABLE _t_gho (id INT PRIMARY KEY, address TEXT); INSERT _t_gho SELECT * FROM t;"
                            + " RENAME TABLE t TO _t_del, _t_gho TO t; DROP TABLE _t_del; ALTER TABLE s1 RENAME COLUMN mail TO address; RENAME TABLE u TO w");
            assertThat(target.rows("t", "id", "mail", "address")).containsExactly("1 - a", "2 b -");

            List<String> masking =
                    Commands.of(keeping, "--mask", "*.address=constant:x", "--mask", "w.mail=constant:x");
            pipeline.use(masking.toArray(String[]::new));
            String old = "@DB@.t.mail,@DB@.s1.mail";
            assertThat(pipeline.command("check").expect(1)).contains("may once have been");
            assertThat(pipeline.refusalAfter("SELECT 1"))
                    .contains("--future-columns", ".t.mail", ".s1.mail", ".u.mail");

            pipeline.use(Commands.of(masking, "--exclude-columns", old, "--future-columns", old)
                    .toArray(String[]::new));
            pipeline.command("run", "--until", "caught-up", "--reveal", "u.mail")
                    .expect(0);
            pipeline.catchUp();
            for (String table : List.of("t", "t_history", "s_history")) {
                assertThat(target.rows(table, "mail", "address")).isSubsetOf("- -", "- x");
            }
            assertThat(target.rows("u_history", "mail")).containsExactly("c");
        }
    }

    @Tag(Matrix.FULL)
    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "ICEBERG"})
    void aPipelineThatGoesOnWithAnothersHistoryTakesNoOldColumnForHarmless(Keeper.Kind kind) {
        try (Keeper target = Keeper.of(kind, "--history", "t", "--merge", "t=@DB@.t");
                Keeper bystander = target.beside(kind)) {
            Shaped pipeline = target.pipeline();
            bystander.pipeline().after(TABLES);
            pipeline.after(TABLES);
            pipeline.after("ALTER TABLE t RENAME COLUMN mail TO address");
            pipeline.command("remove", "--yes").expect(0);
            pipeline.command("run", "--until", "caught-up", "--overwrite").expect(0);
            assertThat(target.rows("t_history", "mail")).contains("a");

            List<String> masking = Commands.of(List.of(pipeline.options()), "--mask", "t.address=constant:x");
            pipeline.use(masking.toArray(String[]::new));
            assertThat(pipeline.refusalAfter("SELECT 1"))
                    .contains("may once have been " + target.rig().database + ".t.mail");
            pipeline.use(Commands.of(masking, "--exclude-columns", "t.mail", "--future-columns", "t.mail")
                    .toArray(String[]::new));
            pipeline.catchUp();
            assertThat(target.rows("t_history", "mail", "address")).isSubsetOf("- -", "- x");
        }
    }
}
