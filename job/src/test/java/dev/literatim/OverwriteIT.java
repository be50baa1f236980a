package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code --overwrite} replaces a table's rows, and keeps what the user has added to the table. */
class OverwriteIT {
    private static final String TABLES =
            "CREATE TABLE t (id INT PRIMARY KEY, n INT, KEY (n)); INSERT INTO t VALUES (1, 1), (2, 2); CREATE TABLE other LIKE t; INSERT INTO other VALUES (3, 3)";

    @Test
    void postgresKeepsPoliciesGrantsIndexesAndViews() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(TABLES);
            rig.inTarget("""
                    CREATE ROLE @DB@_reader; SET ROLE copier; CREATE SCHEMA @DB@; SET search_path = @DB@; GRANT USAGE ON SCHEMA @DB@ TO @DB@_reader;
                    CREATE TABLE t (id bigint PRIMARY KEY, n int, remark text DEFAULT 'none'); CREATE INDEX mine ON t (n, id); INSERT INTO t VALUES (9, 1);
                    ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON t USING (n = 1);
                    CREATE TABLE other (id int, junk int NOT NULL); INSERT INTO other VALUES (1, 1); CREATE INDEX by_id ON other (id);
                    GRANT SELECT ON t, other TO @DB@_reader""");
            assertThat(rig.refusal("--overwrite")).contains("lacks the column n", "column junk");
            rig.inTarget("ALTER TABLE @DB@.other RENAME junk TO n");
            rig.command("check", "--overwrite").expect(0);
            rig.catchUp("--overwrite");
            assertThat(rig.copy("SET ROLE @DB@_reader; TABLE @DB@.t")).containsExactly("1,1,none");
            assertThat(rig.copy("SET ROLE @DB@_reader; TABLE @DB@.other")).containsExactly("3,3");
            assertThat(rig.copy("SELECT indexname FROM pg_indexes WHERE schemaname = '@DB@'"))
                    .contains("mine", "by_id");

            rig.inTarget(
                    "SET ROLE copier; CREATE TABLE @DB@.later (id int PRIMARY KEY, n int); INSERT INTO @DB@.later VALUES (9, 9); CREATE VIEW @DB@.report AS TABLE @DB@.later");
            rig.sql("CREATE TABLE later LIKE t; INSERT INTO later VALUES (4, 4); UPDATE other SET n = 0");
            assertThat(rig.catchUp("--overwrite")).doesNotContain("WARN");
            assertThat(rig.copy("TABLE @DB@.report")).containsExactly("4,4");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aBareTableGetsTheSourcesColumns() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(TABLES);
            rig.inTarget(
                    "SET ROLE copier; CREATE SCHEMA @DB@; CREATE UNLOGGED TABLE @DB@.other (id text, junk int NOT NULL); INSERT INTO @DB@.other VALUES ('a', 1)");

            rig.catchUpAndCompare("--overwrite");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL84", "MARIADB", "MYSQL57"})
    @Tag(Matrix.FULL)
    void mySqlKeepsIndexesCommentsAndTriggers(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            rig.sql(TABLES);
            rig.inTarget(
                    "CREATE SCHEMA @DB@",
                    "CREATE TABLE @DB@.t (id BIGINT PRIMARY KEY, n INT COMMENT 'counted', remark VARCHAR(9) DEFAULT 'none', KEY mine (n, id)) COMMENT 'ours'",
                    "INSERT INTO @DB@.t (id) VALUES (9)",
                    "CREATE TABLE @DB@.other (id VARCHAR(9), n INT AS (1), junk INT NOT NULL, KEY by_id (id), KEY (junk)) ENGINE = MyISAM",
                    "INSERT INTO @DB@.other (id, junk) VALUES ('a', 1)",
                    "CREATE TABLE @DB@.later (id INT PRIMARY KEY, n INT)",
                    "INSERT INTO @DB@.later VALUES (9, 9)");
            rig.catchUp("--overwrite");
            assertThat(rig.copy("SELECT * FROM @DB@.t ORDER BY id")).containsExactly("1,1,none", "2,2,none");
            assertThat(rig.copy("SHOW CREATE TABLE @DB@.t").get(0)).contains("bigint", "counted", "mine", "ours");
            assertThat(rig.copy("SELECT * FROM @DB@.other")).containsExactly("3,3");
            assertThat(rig.copy("SHOW CREATE TABLE @DB@.other").get(0)).contains("by_id", "InnoDB");

            rig.inTarget(
                    "CREATE TABLE @DB@.audit (id INT)",
                    "CREATE TRIGGER @DB@.added AFTER INSERT ON @DB@.later FOR EACH ROW INSERT INTO audit VALUES (NEW.id)");
            rig.sql("CREATE TABLE later LIKE t; INSERT INTO later VALUES (4, 4)");
            rig.catchUp("--overwrite");
            assertThat(rig.copy("SELECT * FROM @DB@.later, @DB@.audit")).containsExactly("4,4,4");
        }
    }

    @EachSqlTarget
    @Tag(Matrix.FULL)
    void anotherPipelineStartsOverOnTablesThatWereCutOver(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            rig.sql("""
                    CREATE TABLE parent (id INT AUTO_INCREMENT PRIMARY KEY, size ENUM('s') DEFAULT 's');
                    CREATE TABLE child (id INT PRIMARY KEY, parent INT, seen DATETIME ON UPDATE NOW(), FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE SET NULL);
                    INSERT INTO parent VALUES (1, 's'), (2, 's'); INSERT INTO child VALUES (1, 1, NULL), (2, 2, NULL)""");
            rig.catchUp();
            rig.command("cutover", "--writes-stopped").expect(0);
            rig.inTarget("CREATE INDEX mine ON @DB@.child (seen)", "INSERT INTO @DB@.parent VALUES (7, 's')");
            rig.sql("ALTER TABLE parent MODIFY size ENUM('s', 'm'); UPDATE parent SET size = 'm'");
            Object[] again = {
                "--source", rig.sourceUrl, "--target", rig.targetUrl, "--name", rig.database + "_2", "--overwrite"
            };
            Runnable run = () -> Outcome.of(Commands.of(
                            "run", List.of(again), "--state-dir", rig.folder.resolve("again"), "--until", "caught-up"))
                    .expect(0);
            Outcome.of(Commands.of("check", List.of(again))).expect(0);
            run.run();
            rig.sql("DELETE FROM parent WHERE id = 1");
            run.run();
            rig.assertEqual();
            rig.inTarget(target == Flavor.POSTGRES ? "DROP INDEX @DB@.mine" : "DROP INDEX mine ON @DB@.child");
        }
    }
}
