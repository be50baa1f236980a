package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CutoverIT {
    private static final String APP = """
            CREATE TABLE users (
              id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY, email VARCHAR(50) NOT NULL UNIQUE, role ENUM('member','it''s') NOT NULL DEFAULT 'it''s',
              tags SET('a','b') DEFAULT 'a,b', age TINYINT UNSIGNED DEFAULT 18, motto VARCHAR(20) CHARSET latin1 DEFAULT 'é\\\\', weight FLOAT DEFAULT 1.5,
              made DATETIME(3) DEFAULT CURRENT_TIMESTAMP(3), touched TIMESTAMP NULL DEFAULT NULL ON UPDATE CURRENT_TIMESTAMP, twice INT AS (age * 2), CHECK (age > 1));
            CREATE TABLE posts (id INT AUTO_INCREMENT PRIMARY KEY, author BIGINT UNSIGNED NOT NULL, FOREIGN KEY (author) REFERENCES users (id) ON DELETE CASCADE);
            CREATE TABLE visits (n INT); CREATE VIEW adults AS SELECT id FROM users;
            INSERT INTO users (email) VALUES ('a'), ('b'), ('c'); DELETE FROM users WHERE id = 3; INSERT INTO posts VALUES (1, 1)""";

    private static void readOnly(Rig rig, Runnable work) {
        rig.source.with(List.of("read_only=1"), work);
    }

    @ParameterizedTest
    @CsvSource({"MYSQL84, POSTGRES", "MARIADB, POSTGRES", "MYSQL57, MYSQL84", "MYSQL84, MARIADB"})
    void theTargetThenBehavesAsTheSourceDid(Flavor source, Flavor target) {
        try (Rig rig = Rig.of(source, target)) {
            rig.sql(APP);
            rig.catchUp();
            rig.sql("INSERT INTO posts VALUES (40, 2)");
            assertThat(rig.command("cutover").expect(1)).contains("SET GLOBAL read_only = ON");
            assertThat(rig.command("cutover", "--dry-run").expect(0))
                    .contains("1 transaction", "FOREIGN KEY", "not read-only");
            assertThat(rig.copy("SELECT id FROM @DB@.posts")).containsExactly("1");

            readOnly(
                    rig,
                    () -> assertThat(rig.command("cutover").expect(0))
                            .contains("every value is equal", "adults", "users.twice", "is ready"));

            rig.assertEqual();
            rig.inTarget(
                    "INSERT INTO @DB@.users (email) VALUES ('d')",
                    "INSERT INTO @DB@.posts (author) VALUES (4)",
                    "UPDATE @DB@.users SET age = age WHERE id = 4",
                    "UPDATE @DB@.users SET age = 19 WHERE id = 2",
                    "DELETE FROM @DB@.users WHERE id = 1");
            assertThat(
                            rig.copy(
                                    "SELECT id, role, tags, age, motto, weight FROM @DB@.users WHERE made IS NOT NULL AND touched IS NULL"))
                    .containsExactly("4,it's,a,b,18,é\\,1.5");
            assertThat(rig.copy("SELECT id FROM @DB@.posts ORDER BY id")).containsExactly("40", "41");
            for (String bad : List.of(
                    "users (email) VALUES ('b')",
                    "posts (author) VALUES (9)",
                    "users (email, role) VALUES ('e', 'boss')",
                    "users (email, tags) VALUES ('e', 'a,z')",
                    "users (email, age) VALUES ('e', -1)")) {
                assertThatThrownBy(() -> rig.inTarget(
                                target == Flavor.POSTGRES ? "SELECT 1" : "SET sql_mode = 'STRICT_ALL_TABLES'",
                                "INSERT INTO @DB@." + bad))
                        .as(bad)
                        .isInstanceOf(Sql.Failure.class);
            }
            assertThat(rig.command("cutover").expect(0)).contains("finished already", "Made 0 changes");
            assertThat(rig.refusal()).contains("was cut over");
            assertThat(rig.command("verify", "--repair").expect(1)).contains("was cut over");
        }
    }

    @Test
    void waitsForAStillSourceAndATrueCopyAndThenEndsTheJob() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.fill(5);
            Job job = rig.start();
            job.awaitEqual(rig);
            try (Writers writers =
                    new Writers(rig, 2, Servers.SEED, random -> "UPDATE t SET v = UUID() WHERE id = 1")) {
                job.await("the writers have begun", () -> writers.commits() > 0);
                readOnly(rig, () -> assertThat(rig.command("cutover").expect(1)).contains("still taking writes"));
            }
            rig.inTarget("DELETE FROM @DB@.t WHERE id = 2");
            assertThat(rig.command("cutover", "--writes-stopped").expect(1))
                    .contains("(id = 2): missing", "Nothing has been cut over");
            rig.command("verify", "--repair").expect(0);

            assertThat(rig.command("cutover", "--writes-stopped", "--json")
                            .json(0)
                            .path("cut_over")
                            .asBoolean())
                    .isTrue();

            rig.sql("DELETE FROM t");
            assertThat(job.end().expect(1)).contains("was cut over");
            assertThat(rig.copy("SELECT COUNT(*) FROM @DB@.t")).containsExactly("5");
        }
    }

    @Test
    void reportsWhatItCannotMakeAndTriesRefusedWorkAgain() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql("""
                    SET foreign_key_checks = 0, sql_mode = '';
                    CREATE TABLE parent (id INT AUTO_INCREMENT PRIMARY KEY, e ENUM('a'), odd INT DEFAULT (CRC32('x') % 7));
                    CREATE TABLE child (id INT PRIMARY KEY, parent INT, FOREIGN KEY (parent) REFERENCES parent (id));
                    INSERT INTO parent (e) VALUES ('unknown'); INSERT INTO child VALUES (1, 404)""");
            rig.catchUp();
            rig.inTarget("ALTER TABLE @DB@.parent ALTER id SET DEFAULT 0");

            assertThat(rig.command("cutover", "--writes-stopped").expect(1))
                    .contains(
                            "refused the counter",
                            "VALIDATE CONSTRAINT",
                            "also allow ''",
                            rig.named("The default of @DB@.parent.odd"));

            rig.inTarget("ALTER TABLE @DB@.parent ALTER id DROP DEFAULT");
            assertThat(rig.command("cutover").expect(0)).contains("Made 1 change ");
            assertThat(rig.copy("INSERT INTO @DB@.parent (e) VALUES ('a') RETURNING id"))
                    .containsExactly("2");
        }
    }
}
