package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Flavor;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code --on-bad-table set-aside}, for each place where a SQL pipeline can refuse a table. */
class SetAsideIT {
    private static final String[] ASIDE = {"--on-bad-table", "set-aside"};
    private static final String TABLES =
            "CREATE TABLE bad (id INT PRIMARY KEY, v INT, day DATE); CREATE TABLE good (id INT PRIMARY KEY, v INT); INSERT INTO bad VALUES (1, 1, NULL); INSERT INTO good VALUES (1, 1);";

    private static List<String> setAside(Rig rig) {
        return rig.command("status", "--json").json(0).get("set_aside").findValuesAsText("table").stream()
                .map(name -> name.substring(rig.database.length() + 1))
                .toList();
    }

    @Test
    void aRunningJobGoesOnPastAValueAndTakesTheTableBack() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(TABLES);
            Job job = rig.start(ASIDE);
            job.awaitEqual(rig);
            rig.sql(
                    "SET sql_mode = ''; BEGIN; INSERT INTO good VALUES (2, 2); INSERT INTO bad VALUES (2, 2, '0000-00-00'); INSERT INTO good VALUES (3, 3); COMMIT");
            job.await(
                    "the good table has the transaction",
                    () -> rig.copy("SELECT id FROM @DB@.good").size() == 3);

            assertThat(rig.command("status").expect(0))
                    .containsPattern("\\.bad +set-aside")
                    .contains("0000-00-00");
            assertThat(rig.command("verify").expect(1))
                    .containsPattern("\\.good +3 +equal")
                    .contains("bad is set aside");
            assertThat(rig.command("cutover", "--writes-stopped").expect(1))
                    .contains("nothing has been cut over", "bad is set aside");

            rig.sql("UPDATE bad SET day = '2020-01-01'");
            rig.command("recopy", "bad").expect(0);
            job.awaitEqual(rig);
            rig.command("verify").expect(0);
            job.stop().expect(0);
        }
    }

    @Tag(Matrix.FULL)
    @Test
    void tablesAreRefusedAtTheStartAndInTheCopyAndAgainIfNothingIsMended() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(TABLES + """
                    SET sql_mode = ''; INSERT INTO bad VALUES (2, 2, '0000-00-00'); CREATE TABLE taken (id INT PRIMARY KEY);
                    CREATE TABLE merged (id INT NOT NULL) ENGINE = MERGE; CREATE TABLE names (xmin INT PRIMARY KEY)""");
            rig.inTarget(
                    "CREATE SCHEMA @DB@ AUTHORIZATION copier",
                    "SET ROLE copier",
                    "CREATE TABLE @DB@.taken (id int PRIMARY KEY)",
                    "INSERT INTO @DB@.taken VALUES (7)");
            assertThat(rig.refusal()).doesNotContain("set aside");

            assertThat(rig.refusal(ASIDE))
                    .contains("0000-00-00", "MERGE table", "system column", "rows that this pipeline did not write");
            assertThat(setAside(rig)).containsExactlyInAnyOrder("bad", "merged", "names", "taken");
            assertThat(rig.copy("SELECT id FROM @DB@.good UNION ALL SELECT id FROM @DB@.taken"))
                    .containsExactly("1", "7");
            assertThat(rig.copy("SELECT COUNT(*) FROM literatim.literatim_chunks WHERE pipeline = '@DB@'"))
                    .containsExactly("0");

            rig.sql("DROP TABLE merged");
            rig.inTarget("DELETE FROM @DB@.taken");
            rig.command("recopy", "bad", "merged", "taken").expect(0);
            rig.refusal("--on-bad-table", "set-aside", "--exclude", "names");
            assertThat(setAside(rig)).containsExactly("bad");
        }
    }

    @Tag(Matrix.FULL)
    @EachSqlTarget
    void ofTwoTablesInOneRoundTripOnlyTheRejectedOneGoes(Flavor flavor) {
        for (String writers : List.of("1", "2")) {
            try (Rig rig = Rig.into(flavor)) {
                rig.sql(TABLES + "CREATE TABLE last (id INT PRIMARY KEY, v INT); INSERT INTO last VALUES (1, 1)");
                rig.catchUp();
                rig.inTarget("ALTER TABLE @DB@.bad ADD CONSTRAINT small_@DB@ CHECK (v < 5)");
                rig.sql(
                        "SET binlog_row_image = MINIMAL; BEGIN; UPDATE good SET v = 9; UPDATE bad SET v = 9; UPDATE last SET v = 9; COMMIT");

                assertThat(rig.refusal("--on-bad-table", "set-aside", "--writers", writers))
                        .contains("small_");
                assertThat(setAside(rig)).containsExactly("bad");
                assertThat(rig.copy("SELECT g.v, b.v, l.v FROM @DB@.good g, @DB@.bad b, @DB@.last l"))
                        .containsExactly("9,1,9");
            }
        }
    }

    @Tag(Matrix.FULL)
    @EachSqlTarget
    void aSchemaChangeThatTheTargetRejectsIsGivenUp(Flavor flavor) {
        try (Rig rig = Rig.into(flavor)) {
            rig.sql(TABLES);
            rig.catchUp();
            rig.inTarget(
                    flavor == Flavor.POSTGRES
                            ? "CREATE VIEW @DB@.seen AS SELECT v FROM @DB@.bad"
                            : "ALTER TABLE @DB@.bad ADD CONSTRAINT seen_@DB@ CHECK (v >= id)");
            rig.sql("ALTER TABLE bad DROP v; INSERT INTO bad VALUES (2, NULL); INSERT INTO good VALUES (2, 2)");

            assertThat(rig.refusal(ASIDE)).contains("bad is set aside", "seen");
            assertThat(rig.copy("SELECT id FROM @DB@.good")).hasSize(2);

            rig.inTarget(
                    flavor == Flavor.POSTGRES ? "DROP VIEW @DB@.seen" : "ALTER TABLE @DB@.bad DROP CHECK seen_@DB@");
            rig.command("recopy", "bad").expect(0);
            rig.catchUpAndCompare(ASIDE);
        }
    }

    @Tag(Matrix.FULL)
    @EachSqlTarget
    void aTableThatWasDroppedInTheTargetIsRefusedAtTheTakeover(Flavor flavor) {
        try (Rig rig = Rig.into(flavor)) {
            rig.sql(TABLES);
            rig.catchUp();
            rig.inTarget("DROP TABLE @DB@.bad");
            rig.sql("INSERT INTO good VALUES (2, 2)");

            assertThat(rig.refusal(ASIDE)).contains("bad is set aside", "is missing");
            assertThat(rig.copy("SELECT id FROM @DB@.good")).hasSize(2);
            rig.command("recopy", "bad").expect(0);
            rig.catchUpAndCompare(ASIDE);
        }
    }

    @Tag(Matrix.FULL)
    @Test
    void theChildrenOfAParentThatCannotBeReadGoWithIt() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(
                    TABLES
                            + "CREATE TABLE child (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES bad (id) ON DELETE CASCADE)");
            rig.source.execute(
                    rig.named("CREATE USER @DB@ IDENTIFIED BY 'word'"),
                    rig.named("GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO @DB@"),
                    rig.named("GRANT SELECT ON @DB@.good TO @DB@"),
                    rig.named("GRANT SELECT ON @DB@.child TO @DB@"));
            rig.sourceUrl = rig.sourceUrl.replaceFirst("//[^/]*@", rig.named("//@DB@:word@"));
            String[] options = {"--on-bad-table", "set-aside", "--include", "good,child"};

            assertThat(rig.refusal(options)).contains("Foreign keys cascade into it", "GRANT SELECT");
            assertThat(setAside(rig)).containsExactly("child");
            assertThat(rig.copy("SELECT id FROM @DB@.good")).containsExactly("1");
        }
    }

    @Tag(Matrix.FULL)
    @Test
    void aHiddenValueThatCouldShowStillStopsTheJob() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            String[] options = {"--on-bad-table", "set-aside", "--exclude-columns", "bad.v"};
            rig.sql(TABLES);
            rig.catchUp(options);
            rig.sql("ALTER TABLE bad RENAME COLUMN v TO shown; INSERT INTO good VALUES (2, 2)");

            assertThat(rig.refusal(options)).contains("--reveal");
            assertThat(setAside(rig)).isEmpty();
        }
    }

    @Tag(Matrix.FULL)
    @Test
    void aColumnThatLosesItsCoverWhileItsTableIsAsideIsNotCopied() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            String[] options = {"--on-bad-table", "set-aside", "--exclude-columns", "bad.v"};
            rig.sql(TABLES);
            rig.catchUp(options);
            rig.sql("SET sql_mode = ''; UPDATE bad SET day = '0000-00-00'; ALTER TABLE bad ADD w INT");
            rig.refusal(options);
            rig.sql("UPDATE bad SET day = NULL; ALTER TABLE bad RENAME COLUMN v TO shown");
            rig.command("recopy", "bad").expect(0);

            assertThat(rig.refusal(options)).contains("--reveal");
            assertThat(
                            rig.copy(
                                    "SELECT table_name FROM information_schema.columns WHERE column_name = 'shown' AND table_schema = '@DB@'"))
                    .isEmpty();
        }
    }
}
