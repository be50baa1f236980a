package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a user adds to a table in MySQL or MariaDB outlives new copies, or the job stops with the table whole. */
class MySqlAdditionsIT {
    private static void furnish(Rig rig) {
        rig.sql(
                "CREATE TABLE t (id INT PRIMARY KEY, tenant INT, n INT, v VARCHAR(9), KEY (v)); INSERT INTO t VALUES (1, 1, 10, 'a'), (2, 2, 20, 'b')");
        rig.catchUp();
        rig.inTarget(
                "CREATE TABLE @DB@.tenants (id INT PRIMARY KEY)",
                "INSERT INTO @DB@.tenants VALUES (1), (2)",
                "CREATE TABLE @DB@.audit (what TEXT)",
                "ALTER TABLE @DB@.t ADD remark VARCHAR(9) DEFAULT 'none', MODIFY n INT DEFAULT 7 COMMENT 'it''s a, `number`', ADD KEY by_n (n, tenant),"
                        + " ADD CONSTRAINT sane CHECK (id > 0), ADD CONSTRAINT whose FOREIGN KEY (tenant) REFERENCES @DB@.tenants (id), COMMENT = 'ours', ROW_FORMAT = COMPACT",
                "UPDATE @DB@.t SET remark = 'mine' WHERE id = 1",
                "CREATE TABLE @DB@.notes (id INT, CONSTRAINT about FOREIGN KEY (id) REFERENCES @DB@.t (id))",
                "CREATE TRIGGER @DB@.added AFTER INSERT ON @DB@.t FOR EACH ROW BEGIN INSERT INTO audit VALUES (CONCAT('it''s ', NEW.id)); END");
    }

    private static List<String> definitions(Rig rig) {
        return List.of(
                rig.copy("SHOW CREATE TABLE @DB@.t")
                        .get(0)
                        .replace("`m`", "`n`")
                        .replaceAll("\\w*int(\\(\\d+\\))? ", "int "),
                rig.copy("SHOW CREATE TABLE @DB@.notes").get(0),
                rig.copy(
                                "SELECT trigger_name, event_object_table, definer, sql_mode, action_statement FROM information_schema.triggers WHERE trigger_schema = '@DB@'")
                        .toString(),
                rig.copy("SHOW TABLES FROM @DB@").toString());
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL84", "MARIADB", "MYSQL57"})
    @OnlyInFull("MARIADB")
    void everythingOutlivesANewCopyAndAnOnlineSchemaChange(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            furnish(rig);
            List<String> before = definitions(rig);
            rig.inTarget("CREATE INDEX by_v ON @DB@.t (n, v)");
            rig.sql("ALTER TABLE t CHANGE n m TINYINT, DROP v; INSERT INTO t VALUES (3, 1, 30)");
            assertThat(rig.refusal()).contains("`v`", "by_v");
            assertThat(rig.copy("SELECT v FROM @DB@.t")).containsExactlyInAnyOrder("a", "b");
            rig.inTarget("DROP INDEX by_v ON @DB@.t");
            rig.catchUp();
            assertThat(rig.copy("SELECT * FROM @DB@.t ORDER BY id"))
                    .containsExactly("1,1,10,mine", "2,2,20,none", "3,1,30,none");

            rig.sql(
                    "CREATE TABLE _t_gho LIKE t; ALTER TABLE _t_gho ADD v VARCHAR(9), ADD KEY (v); INSERT INTO _t_gho SELECT *, 'c' FROM t;"
                            + " RENAME TABLE t TO _t_del, _t_gho TO t; DELETE FROM _t_del; DROP TABLE _t_del; INSERT INTO t VALUES (4, 1, 40, 'd')");
            rig.catchUp();
            assertThat(definitions(rig).toString().replace(",\n", "\n").lines())
                    .containsExactlyInAnyOrderElementsOf(
                            before.toString().replace(",\n", "\n").lines().toList());
            assertThat(rig.copy("SELECT v, remark FROM @DB@.t ORDER BY id"))
                    .containsExactly("c,mine", "c,none", "c,none", "d,none");
            assertThat(rig.copy("SELECT * FROM @DB@.audit")).containsExactly("it's 4");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void theSwapMayBeCutOffAfterEachOfItsStatements() {
        try (Rig rig = Rig.into(Flavor.MYSQL84)) {
            furnish(rig);
            List<String> before = definitions(rig);
            Pattern step = Pattern.compile(
                    "(?s)(RENAME TABLE|CREATE DEFINER.*`added`|DROP TRIGGER.*`added`|ALTER TABLE `\\w+`.`t` |(CREATE TABLE|INSERT INTO) \\S+_chores|DROP TABLE \\S+ \\S+ \\S+(_former|_\\d+)`).*");
            Set<String> cut = ConcurrentHashMap.newKeySet();
            rig.proxyToTarget().intercept((request, link) -> {
                Matcher statement = step.matcher(request);
                if (statement.find() && cut.add(statement.group())) {
                    link.loseAnswer(() -> {});
                }
                return request;
            });
            rig.sql("ALTER TABLE t MODIFY n TINYINT");
            rig.catchUp();
            assertThat(cut).hasSizeGreaterThan(8);
            assertThat(definitions(rig)).isEqualTo(before);
            assertThat(rig.copy("SELECT id, remark FROM @DB@.t ORDER BY id")).containsExactly("1,mine", "2,none");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void partitionsStayAndATriggerThatTheJobCannotSeeStopsTheCopy() {
        try (Rig rig = Rig.into(Flavor.MYSQL84)) {
            rig.fill(3);
            rig.inTarget(
                    "CREATE USER @DB@ IDENTIFIED BY '" + Server.PASSWORD + "'",
                    "GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER, DROP ON *.* TO @DB@");
            rig.targetUrl = rig.targetUrl.replace(Server.USER, rig.database);
            rig.catchUp();
            rig.inTarget("ALTER TABLE @DB@.t PARTITION BY HASH (id) PARTITIONS 3");
            rig.command("recopy", "t").expect(0);
            rig.catchUpAndCompare();
            assertThat(rig.copy("SELECT id FROM @DB@.t PARTITION (p1)")).containsExactly("1");

            rig.inTarget("CREATE TRIGGER @DB@.added AFTER INSERT ON @DB@.t FOR EACH ROW SET @n = 1");
            rig.command("recopy", "t").expect(0);
            assertThat(rig.refusal()).contains("has triggers", rig.named("GRANT TRIGGER ON `@DB@`.*"));
            rig.inTarget("GRANT TRIGGER ON @DB@.* TO @DB@");
            assertThat(rig.refusal()).contains("the trigger added", "SUPER");
            rig.inTarget("GRANT SUPER, SET_ANY_DEFINER, SYSTEM_USER ON *.* TO @DB@");
            rig.catchUpAndCompare();
            assertThat(rig.copy("SHOW TRIGGERS FROM @DB@")).hasSize(1);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL84", "MARIADB", "MYSQL57"})
    @Tag(Matrix.FULL)
    void commentsDefaultsAndTypesOutliveTheFirstCopyAnAlterAndANewCopy(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            rig.sql(
                    "CREATE TABLE t (id INT PRIMARY KEY, n SMALLINT, v VARCHAR(9), made DATETIME, KEY (n)); INSERT INTO t VALUES (1, 1, 'a', NULL)");
            rig.inTarget(
                    "CREATE SCHEMA @DB@",
                    "CREATE TABLE @DB@.t (id INT PRIMARY KEY, n BIGINT DEFAULT 7 COMMENT 'counted'"
                            + (target == Flavor.MARIADB ? " CHECK (n > 0)" : "")
                            + ", v VARCHAR(50) COLLATE utf8mb4_czech_ci, made DATETIME DEFAULT NOW()) COMMENT 'ours'");
            rig.catchUp();
            assertThat(rig.copy("SHOW CREATE TABLE @DB@.t").get(0)).contains("'ours'", "KEY `n`");
            for (String change : List.of(
                    "CHANGE n m INT, MODIFY v VARCHAR(20), MODIFY made DATETIME(3) FIRST",
                    "MODIFY m TINYINT, MODIFY made DATETIME(2)")) {
                rig.sql("ALTER TABLE t " + change);
                rig.catchUp();
                assertThat(rig.copy("SHOW CREATE TABLE @DB@.t").get(0))
                        .contains("'ours'", "`m` bigint", "'counted'", "varchar(50)", "czech")
                        .containsPattern("DEFAULT '?7")
                        .containsIgnoringCase("DEFAULT current_timestamp(");
            }
            rig.command("verify").expect(0);
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aFullTextIndexUnderTheSourcesNameOutlivesANewCopy() {
        try (Rig rig = Rig.into(Flavor.MYSQL84)) {
            rig.sql(
                    "CREATE TABLE t (id INT PRIMARY KEY, v TEXT, FULLTEXT words (v)); INSERT INTO t VALUES (1, 'needle')");
            rig.catchUp();
            rig.inTarget("CREATE FULLTEXT INDEX words ON @DB@.t (v)");
            rig.command("recopy", "t").expect(0);
            rig.catchUp();
            assertThat(rig.copy("SELECT id FROM @DB@.t WHERE MATCH (v) AGAINST ('needle' IN BOOLEAN MODE)"))
                    .containsExactly("1");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL84", "MARIADB", "MYSQL57"})
    @Tag(Matrix.FULL)
    void aColumnIsNotTakenFromUnderAViewATriggerOrAnIndex(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            rig.sql("CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT, c INT, d INT, e INT)");
            rig.catchUp();
            rig.inTarget(
                    "CREATE VIEW @DB@.of_a AS SELECT x.a FROM @DB@.t x",
                    "CREATE VIEW @DB@.of_b AS SELECT b FROM @DB@.t",
                    "CREATE VIEW @DB@.of_d AS SELECT d FROM @DB@.t",
                    "CREATE VIEW @DB@.of_id AS SELECT id AS a FROM @DB@.t",
                    "CREATE TRIGGER @DB@.told AFTER INSERT ON @DB@.t FOR EACH ROW SET @n = NEW.c",
                    "ALTER TABLE @DB@.t ADD KEY pair (c, id), ADD KEY single (c)");
            rig.sql("ALTER TABLE t MODIFY e TINYINT, DROP a");
            assertThat(rig.refusal()).contains("of_a").doesNotContain("of_b", "of_id");
            rig.inTarget("DROP VIEW @DB@.of_a");
            rig.catchUp();
            rig.sql("ALTER TABLE t CHANGE b bb INT");
            assertThat(rig.refusal()).contains("of_b");
            rig.inTarget("DROP VIEW @DB@.of_b");
            rig.sql("ALTER TABLE t DROP c, DROP d");
            assertThat(rig.refusal()).contains("told", "pair").doesNotContain("index `single`,");
            rig.inTarget("DROP TRIGGER @DB@.told", "DROP INDEX pair ON @DB@.t");
            assertThat(rig.refusal()).contains("of_d");
            rig.inTarget("DROP VIEW @DB@.of_d");
            assertThat(rig.catchUp()).contains("`single` goes with the column");
            assertThat(rig.copy("SELECT COUNT(*) FROM @DB@.of_id")).containsExactly("0");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aNewCopyLeavesNoRowWithoutItsParent() {
        try (Rig rig = Rig.into(Flavor.MYSQL84)) {
            furnish(rig);
            rig.inTarget("INSERT INTO @DB@.notes VALUES (2)");
            rig.sql("SET sql_log_bin = 0; DELETE FROM t WHERE id = 2");
            rig.command("recopy", "t").expect(0);
            assertThat(rig.refusal()).contains("foreign key about");
            assertThat(rig.copy("SELECT id FROM @DB@.t ORDER BY id")).containsExactly("1", "2");
            rig.inTarget("UPDATE @DB@.notes SET id = 1");
            rig.catchUp();
            assertThat(rig.copy("SELECT id FROM @DB@.t")).containsExactly("1");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aForeignKeyFollowsItsParentThroughRenamesAndSwaps() {
        try (Rig rig = Rig.into(Flavor.MYSQL84)) {
            furnish(rig);
            rig.inTarget("INSERT INTO @DB@.notes VALUES (2)");
            List<String> before = definitions(rig);
            String ghost = "CREATE TABLE fresh LIKE t; INSERT INTO fresh SELECT * FROM t; ";
            for (String change : List.of(
                    "RENAME TABLE t TO u; RENAME TABLE u TO t",
                    ghost + "RENAME TABLE t TO old, fresh TO t; DROP TABLE old",
                    ghost + "RENAME TABLE t TO old; RENAME TABLE fresh TO t; DROP TABLE old",
                    ghost
                            + "ALTER TABLE fresh FORCE, ADD x DATETIME DEFAULT NOW(); RENAME TABLE t TO old; RENAME TABLE fresh TO t; DROP TABLE old; ALTER TABLE t DROP x")) {
                rig.sql(change);
                rig.catchUp();
                assertThat(definitions(rig)).as(change).isEqualTo(before);
                assertThat(rig.copy("SELECT id, remark FROM @DB@.t ORDER BY id"))
                        .containsExactly("1,mine", "2,none");
            }
            rig.sql("CREATE TABLE fresh LIKE t; RENAME TABLE t TO old, fresh TO t");
            assertThat(rig.refusal()).contains("foreign key about");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void fillingANewColumnLetsNoTriggerChangeTheRows() {
        try (Rig rig = Rig.into(Flavor.MYSQL84)) {
            rig.fill(1);
            rig.catchUp();
            rig.inTarget("CREATE TRIGGER @DB@.stamp BEFORE UPDATE ON @DB@.t FOR EACH ROW SET NEW.v = 'spoiled'");
            rig.sql("ALTER TABLE t ADD size ENUM('s', 'm') DEFAULT 'm'");
            assertThat(rig.refusal()).contains("trigger stamp");
            rig.inTarget("DROP TRIGGER @DB@.stamp");
            rig.catchUpAndCompare();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"MODIFY n TINYINT, DROP tenant", "MODIFY n TINYINT, ADD x INT; UPDATE t SET id = -1 WHERE id = 1"
            })
    @Tag(Matrix.FULL)
    void aRefusedSwapIsNotTriedAgainOnceItsTableIsExcluded(String change) {
        try (Rig rig = Rig.into(Flavor.MYSQL84)) {
            furnish(rig);
            List<String> before = rig.copy("SELECT * FROM @DB@.t");
            rig.sql("CREATE TABLE other (id INT PRIMARY KEY); ALTER TABLE t " + change);
            assertThat(rig.refusal()).contains("The old table is as it was");
            rig.sql("INSERT INTO other VALUES (1)");
            rig.catchUp("--exclude", "@DB@.t");
            assertThat(rig.copy("SELECT id FROM @DB@.other")).containsExactly("1");
            assertThat(rig.copy("SELECT * FROM @DB@.t")).isEqualTo(before);
            assertThat(rig.copy("SHOW TABLES FROM @DB@")).noneMatch(name -> name.startsWith("_literatim"));
        }
    }
}
