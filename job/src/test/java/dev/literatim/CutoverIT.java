package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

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
                            .contains("every value is equal", "adults", "is ready"));

            rig.assertEqual();
            rig.inTarget(
                    "INSERT INTO @DB@.users (email) VALUES ('d')",
                    "INSERT INTO @DB@.posts (author) VALUES (4)",
                    "UPDATE @DB@.users SET age = age WHERE id = 4",
                    "UPDATE @DB@.users SET age = 19 WHERE id = 2",
                    "DELETE FROM @DB@.users WHERE id = 1");
            assertThat(
                            rig.copy(
                                    "SELECT id, role, tags, age, twice, motto, weight FROM @DB@.users WHERE made IS NOT NULL AND touched IS NULL"))
                    .containsExactly("4,it's,a,b,18,36,é\\,1.5");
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
            assertThat(job.end().expect(0)).contains("was cut over");
            assertThat(rig.command("run").expect(0)).contains("was cut over");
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

    @ParameterizedTest
    @EnumSource(names = {"MYSQL84", "MARIADB"})
    @OnlyInFull("MARIADB")
    void textIgnoresCaseAndAnInsertWorksBeforeTheTargetIsCalledReady(Flavor source) throws IOException {
        try (Rig rig = Rig.of(source, Flavor.POSTGRES)) {
            rig.sql("""
                    CREATE TABLE users (login VARCHAR(8) PRIMARY KEY COMMENT 'it''s \\\\ é', code VARCHAR(9) COLLATE utf8mb4_bin UNIQUE, bio TEXT, old VARCHAR(9) CHARSET latin1,
                      due DATE DEFAULT (CURDATE() + INTERVAL 1 MONTH), token BINARY(16) NOT NULL DEFAULT (UNHEX(REPLACE(UUID(), '-', ''))),
                      odd INT NOT NULL DEFAULT (CRC32('x') % 7), slug VARCHAR(9) NOT NULL, sound VARCHAR(9) AS (SOUNDEX(login)),
                      CONSTRAINT ordered CHECK (login > '0'), UNIQUE KEY (bio(3)), FULLTEXT KEY words (bio)) COMMENT 'people';
                    CREATE TABLE posts (author VARCHAR(8), FOREIGN KEY (author) REFERENCES users (login));
                    CREATE TRIGGER slugs BEFORE INSERT ON users FOR EACH ROW SET NEW.slug = LOWER(NEW.login);
                    CREATE VIEW names AS SELECT login FROM users;
                    INSERT INTO users (login, code, bio, old, slug) VALUES ('Alice', 'a', 'Abcd', CONVERT(X'C3A9' USING latin1), '');
                    INSERT INTO posts VALUES ('ALICE')""");
            rig.sql("GRANT TRIGGER ON @DB@.* TO copier");
            String[] options = {"--encoding", "users.old=utf8"};
            assertThat(rig.command("check", List.of(options)).expect(0))
                    .contains(rig.named("no translation: @DB@.users.sound, @DB@.users.ordered."));
            rig.catchUp(options);
            rig.inTarget("SET ROLE copier; CREATE VIEW @DB@.report AS SELECT login FROM @DB@.users");

            assertThat(rig.command("cutover", "--writes-stopped", "--dry-run", "--case-sensitive", List.of(options))
                            .expect(0))
                    .doesNotContain("citext");
            assertThat(rig.command("cutover", "--writes-stopped", List.of(options))
                            .expect(1))
                    .contains("users.odd, which is", "users.slug, which a trigger", "must not write", "search_path")
                    .doesNotContain("is ready", "refused", "users.due", "users.token", "could not be made");
            assertThat(Files.readString(rig.stateFolder().resolve("leftovers.sql")))
                    .contains(
                            "VIEW",
                            "`names` AS select",
                            "SET NEW.slug = LOWER(NEW.login);;",
                            "ADD FULLTEXT KEY `words` (`bio`);;",
                            "soundex(`login`)",
                            "CONSTRAINT `ordered` CHECK",
                            "crc32(");
            rig.inTarget("ALTER TABLE @DB@.users ALTER odd SET DEFAULT 1, ALTER slug SET DEFAULT ''");
            assertThat(rig.command("cutover", List.of(options)).expect(0)).contains("is ready");

            assertThat(
                            rig.copy(
                                    "SET search_path = @DB@; SELECT old, obj_description('users'::regclass), col_description('users'::regclass, 1) FROM users WHERE login = 'alice' AND login LIKE 'aLI%' AND code <> 'A'"))
                    .containsExactly("é,people,it's \\ é");
            assertThat(rig.copy("SELECT * FROM @DB@.report WHERE login = 'ALICE'"))
                    .containsExactly("Alice");
            assertThat(
                            rig.copy(
                                    "INSERT INTO @DB@.users (login, code) VALUES ('bo', 'A') RETURNING due > CURRENT_DATE + 27, length(token)"))
                    .containsExactly("t,16");
            for (String bad : List.of(
                    "(login) VALUES ('ALICE')",
                    "(login, bio) VALUES ('cy', 'aBCz')",
                    "(login) VALUES ('far too long')")) {
                assertThatThrownBy(() -> rig.inTarget("INSERT INTO @DB@.users " + bad))
                        .as(bad)
                        .isInstanceOf(Sql.Failure.class);
            }
        }
    }

    @EachSqlTarget
    @Tag(Matrix.FULL)
    void whatAnApplicationWouldTripOverIsCarriedOrNamed(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            rig.sql("""
                    CREATE TABLE hidden (id INT AUTO_INCREMENT PRIMARY KEY INVISIBLE, n INT, spare INT INVISIBLE);
                    CREATE TABLE t (id INT PRIMARY KEY, login VARCHAR(9) CHARSET latin1, url TEXT, motto TEXT NOT NULL DEFAULT ('it''s'), KEY (url(9)))""");
            List<String> options = List.of("--encoding", "t.login=utf8");
            rig.catchUp(options.toArray(String[]::new));

            String report = rig.command("cutover", "--writes-stopped", options).expect(0);

            rig.inTarget("INSERT INTO @DB@.t (id) VALUES (1)");
            assertThat(rig.copy("SELECT motto FROM @DB@.t")).containsExactly("it's");
            if (target == Flavor.POSTGRES) {
                assertThat(report)
                        .contains(rig.named("only on the source: @DB@.hidden.id, @DB@.hidden.spare."), "t_url_idx");
            } else {
                assertThat(report).contains("mind their case: login.");
                rig.inTarget("INSERT INTO @DB@.hidden VALUES (5)");
                assertThat(rig.copy("SELECT * FROM @DB@.hidden WHERE id = 1")).containsExactly("5");
            }
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aJsonTruthValueIsANumberAndAKeyOfDigestsTakesNoForeignKey() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql("""
                    CREATE TABLE parent (name VARBINARY(3000) PRIMARY KEY); INSERT INTO parent VALUES (CONCAT(RANDOM_BYTES(1000), RANDOM_BYTES(1000), RANDOM_BYTES(1000)));
                    CREATE TABLE child (id INT PRIMARY KEY, parent VARBINARY(3000), doc JSON, flag BOOL AS (doc->'$.flag'), FOREIGN KEY (parent) REFERENCES parent (name))""");
            rig.catchUp();
            assertThat(rig.command("cutover", "--writes-stopped").expect(0)).contains("no unique key in the target");
            assertThat(
                            rig.copy(
                                    "INSERT INTO @DB@.child (id, doc) VALUES (1, '{\"flag\": true}'), (2, '{\"flag\": false}'), (3, '{\"flag\": 5}') RETURNING flag"))
                    .containsExactly("1", "0", "5");
        }
    }
}
