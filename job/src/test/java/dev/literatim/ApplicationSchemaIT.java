package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The target's tables were made by the application or its ORM, and keep their definitions. */
class ApplicationSchemaIT {
    private static void asApplication(Rig rig, String sql) {
        rig.inTarget(
                "SET ROLE copier; CREATE SCHEMA IF NOT EXISTS @DB@; SET search_path = @DB@; CREATE EXTENSION IF NOT EXISTS citext SCHEMA pg_catalog; "
                        + sql);
    }

    /** All that the catalog says of the schema's tables. */
    static List<String> definitions(Rig rig) {
        return rig.copy("""
                SELECT concat_ws(' ', c.relname, a.attnum, a.attname, format_type(a.atttypid, a.atttypmod), a.attnotnull, a.attidentity,
                    (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = c.oid AND adnum = a.attnum))
                  FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid WHERE relnamespace = '@DB@'::regnamespace AND relkind IN ('r', 'p') AND attnum > 0 AND NOT attisdropped
                UNION ALL SELECT indexdef FROM pg_indexes WHERE schemaname = '@DB@'
                UNION ALL SELECT concat_ws(' ', conrelid::regclass, conname, pg_get_constraintdef(oid), obj_description(oid, 'pg_constraint')) FROM pg_constraint WHERE connamespace = '@DB@'::regnamespace
                UNION ALL SELECT concat_ws(' ', pg_get_triggerdef(g.oid), tgenabled) FROM pg_trigger g JOIN pg_class c ON c.oid = tgrelid WHERE relnamespace = '@DB@'::regnamespace AND NOT tgisinternal
                ORDER BY 1""");
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL84", "MARIADB"})
    @OnlyInFull("MARIADB")
    void theSchemaIsAsItWasAfterTheCutOver(Flavor source) {
        try (Rig rig = Rig.of(source, Flavor.POSTGRES)) {
            rig.sql("""
                    CREATE TABLE users (id INT UNSIGNED AUTO_INCREMENT PRIMARY KEY, login VARCHAR(20) NOT NULL UNIQUE, title VARBINARY(40), active TINYINT(1) NOT NULL,
                      token CHAR(32), code BINARY(16), hash BINARY(8), address CHAR(39), joined DATETIME(6), seen TIMESTAMP NULL, wakes TIME, slept BIGINT, touched BINARY(14),
                      size ENUM('s', 'm'), settings LONGTEXT, price DECIMAL(9,3), KEY (joined));
                    CREATE TABLE carts (id BIGINT AUTO_INCREMENT PRIMARY KEY, owner INT UNSIGNED, n INT NOT NULL DEFAULT 7, FOREIGN KEY (owner) REFERENCES users (id) ON DELETE CASCADE);
                    CREATE TABLE tags (name VARCHAR(9) COLLATE utf8mb4_bin PRIMARY KEY);
                    CREATE TABLE log (id INT PRIMARY KEY, year INT NOT NULL);
                    SET time_zone = '+00:00';
                    INSERT INTO users VALUES (1, 'Ann', 'café', 1, '00112233445566778899aabbccddeeff', X'00112233445566778899aabbccddeeff', 'ab', '2001:db8::1',
                      '2020-01-02 03:04:05.5', '2021-01-02 03:04:05', '06:30', 90000000, '20240229235959', 'm', '{"a": 1}', 1.5);
                    INSERT INTO users (id, login, active) VALUES (2, 'bo', 0), (9, 'gone', 0); DELETE FROM users WHERE id = 9;
                    INSERT INTO carts (owner) VALUES (1), (2); INSERT INTO tags VALUES ('a'); INSERT INTO log VALUES (1, 2024), (2, 2025)""");
            asApplication(rig, """
                    CREATE TYPE "Size" AS ENUM ('s', 'm');
                    CREATE TABLE users (id serial PRIMARY KEY, login citext NOT NULL CONSTRAINT one_login UNIQUE DEFERRABLE, title text, active boolean NOT NULL, token uuid, code uuid, hash text,
                      address inet, joined timestamptz, seen timestamp(0), wakes time, slept interval, touched timestamptz, size "Size", settings jsonb, price numeric(5,1) CHECK (price > 0), words tsvector);
                    CREATE UNIQUE INDEX one_title ON users (lower(title)) WHERE active;
                    CREATE SEQUENCE numbers;
                    CREATE TABLE carts (id bigint PRIMARY KEY DEFAULT nextval('numbers'), owner int CONSTRAINT of_user REFERENCES users ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED, n int NOT NULL DEFAULT 0);
                    COMMENT ON CONSTRAINT of_user ON carts IS 'ours';
                    CREATE TABLE tags (name citext PRIMARY KEY);
                    CREATE TABLE log (id int, year int, PRIMARY KEY (year, id)) PARTITION BY RANGE (year);
                    CREATE TABLE log_old PARTITION OF log FOR VALUES FROM (0) TO (2025); CREATE TABLE log_new PARTITION OF log DEFAULT;
                    CREATE TABLE mail (recipient int REFERENCES users);
                    CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN NEW.joined := now(); RETURN NEW; END$$;
                    CREATE FUNCTION welcome() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN INSERT INTO @DB@.mail VALUES (NEW.id); RETURN NULL; END$$;
                    CREATE FUNCTION words() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN NEW.words := to_tsvector('simple', NEW.login); RETURN NEW; END$$;
                    CREATE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RETURN NULL; END$$;
                    INSERT INTO users (id, login, active) VALUES (1, 'seed', TRUE); INSERT INTO carts (owner) VALUES (1); SET CONSTRAINTS ALL IMMEDIATE;
                    CREATE TRIGGER stamp BEFORE INSERT ON users FOR EACH ROW EXECUTE FUNCTION stamp();
                    CREATE TRIGGER welcome AFTER INSERT ON users FOR EACH ROW EXECUTE FUNCTION welcome();
                    CREATE TRIGGER words BEFORE INSERT OR UPDATE ON users FOR EACH ROW EXECUTE FUNCTION words();
                    CREATE TRIGGER skip BEFORE INSERT ON log FOR EACH ROW EXECUTE FUNCTION skip()""");
            List<String> before = definitions(rig);

            assertThat(rig.command("check", "--skip-values").expect(1))
                    .contains(
                            "'bigint=interval from microseconds'",
                            "'binary(14)=timestamptz from 14 digits'",
                            "--overwrite",
                            "foreign key of_user",
                            "trigger welcome",
                            "users.active (boolean)",
                            rig.named("to be in UTC: @DB@.users.joined."))
                    .doesNotContain("trigger words", "column active");
            String[] options = {
                "--overwrite",
                "--type",
                "@DB@.users.slept=interval from microseconds",
                "--type",
                "binary(14)=timestamptz from 14 digits"
            };
            rig.catchUp(options);
            rig.sql("""
                    UPDATE users SET login = 'ANN', size = 's' WHERE id = 1; DELETE FROM users WHERE id = 2; INSERT INTO users (id, login, active) VALUES (3, 'Cy', 1);
                    UPDATE tags SET name = 'A'; UPDATE log SET year = 2026 WHERE id = 1""");
            rig.command("recopy", "users", "log", List.of(options)).expect(0);
            assertThat(rig.command("cutover", "--writes-stopped", List.of(options))
                            .expect(0))
                    .contains("every value is equal", "is ready");

            assertThat(definitions(rig)).isEqualTo(before);
            assertThat(
                            rig.copy(
                                    "SET timezone = 'UTC'; SET intervalstyle = postgres; SET datestyle = ISO; SELECT * FROM @DB@.users WHERE id = 1"))
                    .containsExactly(
                            "1,ANN,café,t,00112233-4455-6677-8899-aabbccddeeff,00112233-4455-6677-8899-aabbccddeeff,ab,2001:db8::1,2020-01-02 03:04:05.5+00,"
                                    + "2021-01-02 03:04:05,06:30:00,00:01:30,2024-02-29 23:59:59+00,s,{\"a\": 1},1.5,'ann':1");
            assertThat(rig.copy("SELECT words FROM @DB@.users WHERE id = 3")).containsExactly("'cy':1");
            assertThat(rig.copy("INSERT INTO @DB@.users (login, active) VALUES ('di', TRUE) RETURNING id"))
                    .containsExactly("10");
            assertThat(rig.copy("TABLE @DB@.mail")).containsExactly("10");
            assertThat(rig.copy("INSERT INTO @DB@.carts (owner) VALUES (10) RETURNING id"))
                    .containsExactly("3");
        }
    }

    @Test
    void aValueThatDoesNotFitStopsTheJobUntilItsColumnIsWidened() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(
                    "CREATE TABLE t (id INT PRIMARY KEY, price DECIMAL(9,3), name VARCHAR(9) COLLATE utf8mb4_bin); INSERT INTO t VALUES (1, 1.25, 'ab')");
            asApplication(rig, "CREATE TABLE t (id serial PRIMARY KEY, price numeric(9,1), name varchar(2))");

            assertThat(rig.command("check").expect(1))
                    .contains(rig.named("@DB@.t.price holds a value that the target's numeric(9,1)"));
            assertThat(rig.refusal()).contains("t.price holds", "id = 1", "Give the target's column");
            asApplication(rig, "ALTER TABLE t ALTER price TYPE numeric(9,2)");
            rig.catchUp();
            rig.sql("INSERT INTO t VALUES (2, 1, 'ab  ')");
            assertThat(rig.refusal()).contains("t.name holds");
            asApplication(rig, "ALTER TABLE t ALTER name TYPE text");
            rig.catchUp();

            assertThat(rig.copy("SELECT * FROM @DB@.t ORDER BY id")).containsExactly("1,1.25,ab", "2,1.00,ab  ");
        }
    }

    @Test
    void keysThatOnlyTheTargetFindsEqualAreRefused() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql("CREATE TABLE t (name VARCHAR(9) COLLATE utf8mb4_bin PRIMARY KEY)");
            asApplication(rig, "CREATE TABLE t (name citext PRIMARY KEY)");
            rig.catchUp("--mode", "stream-only");
            rig.sql("INSERT INTO t VALUES ('a')");
            rig.catchUp("--mode", "stream-only");
            rig.sql("INSERT INTO t VALUES ('A')");

            assertThat(rig.refusal("--mode", "stream-only")).contains("duplicate key");
            assertThat(rig.copy("TABLE @DB@.t")).containsExactly("a");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void conversionsFollowTablesThatComeLaterAndWhatTheSourceRenamesOrWidens() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql("CREATE TABLE first (id INT PRIMARY KEY)");
            Job job = rig.start();
            job.awaitEqual(rig);
            asApplication(rig, "CREATE TABLE t (id serial PRIMARY KEY, flag boolean, n smallint, name varchar(3))");
            rig.sql("""
                    CREATE TABLE t (id INT PRIMARY KEY, flag TINYINT(1), n INT, name VARCHAR(3)); INSERT INTO t VALUES (1, 1, 1, 'a');
                    ALTER TABLE t CHANGE flag active TINYINT(1); RENAME TABLE t TO u;
                    ALTER TABLE u MODIFY n BIGINT, MODIFY name VARCHAR(9); INSERT INTO u VALUES (2, 0, 1 << 40, 'longer')""");

            job.await(
                    "both rows are in",
                    () -> rig.copy(
                                                    "SELECT 1 FROM pg_attribute WHERE attrelid = to_regclass('@DB@.u') AND attname = 'active'")
                                            .size()
                                    == 1
                            && rig.copy("SELECT id FROM @DB@.u").size() == 2);
            assertThat(rig.copy("SELECT * FROM @DB@.u ORDER BY id"))
                    .containsExactly("1,t,1,a", "2,f,1099511627776,longer");
            rig.command("verify").expect(0);
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aValueMayMoveBetweenRowsDuringTheCopy() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql("CREATE TABLE t (id INT PRIMARY KEY, v INT UNIQUE); INSERT INTO t SELECT n, n FROM "
                    + Sql.numbers(30_000));
            asApplication(rig, "CREATE TABLE t (id serial PRIMARY KEY, v int UNIQUE)");
            List<String> before = definitions(rig);
            Job job = rig.start("--max-copy-rate", "5000", "--parallelism", "1");
            job.await(
                    "the first rows are in",
                    () -> !rig.copy("SELECT 1 FROM @DB@.t WHERE v = 5").isEmpty());
            rig.sql("UPDATE t SET v = NULL WHERE v = 5; UPDATE t SET v = 5 WHERE id = 29990");

            job.await("the index is back", () -> definitions(rig).equals(before));
            job.awaitEqual(rig);
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void anotherPipelineBringsBackWhatAnAbandonedOneSetAside() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql("""
                    CREATE TABLE parent (id BINARY(16) PRIMARY KEY); CREATE TABLE child (id INT PRIMARY KEY, parent BINARY(16));
                    CREATE TABLE other (id INT PRIMARY KEY, parent BINARY(16), FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE CASCADE);
                    INSERT INTO parent VALUES ('a'), ('b'); INSERT INTO child VALUES (1, 'a'), (2, 'c'); INSERT INTO other VALUES (1, 'b')""");
            asApplication(
                    rig,
                    "CREATE TABLE parent (id uuid PRIMARY KEY); CREATE TABLE child (id int PRIMARY KEY, parent uuid CONSTRAINT up REFERENCES parent)");
            assertThat(rig.command("check").expect(0))
                    .contains(rig.named("lacks these tables, so the job will make them in its own way: @DB@.other"));
            rig.catchUp();
            rig.sql("DELETE FROM parent WHERE id = CAST('b' AS BINARY(16))");
            rig.catchUp();
            assertThat(rig.copy("TABLE @DB@.other")).isEmpty();

            List<Object> again = List.of(
                    "--source",
                    rig.sourceUrl,
                    "--target",
                    rig.targetUrl,
                    "--name",
                    rig.database + "_2",
                    "--overwrite",
                    "--exclude",
                    "other",
                    "--state-dir",
                    rig.folder.resolve("again"));
            Outcome.of(Commands.of("run", again, "--until", "caught-up")).expect(0);
            assertThat(Outcome.of(Commands.of("cutover", again, "--writes-stopped"))
                            .expect(0))
                    .contains("VALIDATE CONSTRAINT \"up\"");
            assertThat(definitions(rig)).anyMatch(line -> line.matches(".*child up FOREIGN KEY.*NOT VALID"));
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aZoneIsNotLostToAMisspellingOrARename() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql("CREATE TABLE t (id INT PRIMARY KEY, seen DATETIME); INSERT INTO t VALUES (1, '2020-06-01 12:00')");
            asApplication(rig, "CREATE TABLE t (id serial PRIMARY KEY, seen timestamptz)");
            String[] present = {"--type", "@DB@.t.seen=timestamptz in Europe/Paris"};
            String[] future = {"--type", "@DB@.t.met=timestamptz in Europe/Paris"};
            assertThat(rig.command("check", List.of(future)).expect(1)).contains("names no column");
            assertThat(rig.refusal(future)).contains("names no column");

            rig.catchUp(present);
            rig.sql("ALTER TABLE t RENAME COLUMN seen TO met; INSERT INTO t VALUES (2, '2020-06-01 12:00')");
            assertThat(rig.refusal(present)).contains("Add such a --type for the new name");
            rig.catchUp(present[0], present[1], future[0], future[1]);
            assertThat(rig.copy("SELECT met AT TIME ZONE 'UTC' FROM @DB@.t"))
                    .containsExactly("2020-06-01 10:00:00", "2020-06-01 10:00:00");
        }
    }

    @Test
    void anInsertWorksBeforeTheSchemaIsCalledReady() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql("""
                    CREATE TABLE doctrine (id INT AUTO_INCREMENT PRIMARY KEY); CREATE TABLE hibernate (id BIGINT PRIMARY KEY);
                    CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, n INT, twice INT AS (n * 2) NOT NULL, token CHAR(64) NOT NULL DEFAULT (SHA2(UUID(), 256)),
                      rate INT DEFAULT 5, seen DATETIME ON UPDATE NOW(), met DATETIME ON UPDATE NOW());
                    INSERT INTO doctrine VALUES (7); INSERT INTO hibernate VALUES (7); INSERT INTO t (id, n) VALUES (7, 1)""");
            asApplication(rig, """
                    CREATE SEQUENCE doctrine_id_seq; CREATE TABLE doctrine (id int PRIMARY KEY);
                    CREATE SEQUENCE hibernate_seq INCREMENT 50; CREATE TABLE hibernate (id bigint PRIMARY KEY);
                    CREATE SEQUENCE numbers; CREATE TABLE t (id int PRIMARY KEY, n int, twice int NOT NULL, token text NOT NULL, rate int, seen timestamp, met timestamp);
                    CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN NEW.id := COALESCE(NEW.id, nextval('@DB@.numbers')); NEW.met := now(); RETURN NEW; END$$;
                    CREATE TRIGGER fill BEFORE INSERT OR UPDATE ON t FOR EACH ROW EXECUTE FUNCTION fill(); CREATE MATERIALIZED VIEW totals AS SELECT sum(n) FROM t""");
            rig.catchUp();

            assertThat(rig.command("cutover", "--writes-stopped").expect(1))
                    .contains(
                            rig.named("from the beginning: @DB@.numbers."),
                            "t.token, which is",
                            rig.named("does not: @DB@.t.rate, @DB@.t.seen."),
                            rig.named("materialized views: @DB@.totals"));
            asApplication(rig, "SELECT setval('numbers', 20); ALTER TABLE t ALTER token SET DEFAULT ''");
            assertThat(rig.command("cutover").expect(0)).contains("is ready");

            assertThat(rig.copy("SELECT nextval('@DB@.doctrine_id_seq'), nextval('@DB@.hibernate_seq')"))
                    .containsExactly("8,57");
            assertThat(rig.copy("INSERT INTO @DB@.doctrine DEFAULT VALUES RETURNING id"))
                    .containsExactly("9");
            assertThat(rig.copy("INSERT INTO @DB@.t (n) VALUES (2) RETURNING id, twice"))
                    .containsExactly("21,4");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void whatTheSourceTakesDoesNotStopTheJob() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql("""
                    CREATE TABLE t (id INT PRIMARY KEY, mail VARCHAR(9) UNIQUE, chosen BOOL, body TEXT, seen DATETIME);
                    INSERT INTO t SELECT n, n, n = 1, REPEAT('x', 5000), NULL FROM (SELECT 1 n UNION SELECT 2 UNION SELECT 3) n""");
            asApplication(rig, """
                    CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, mail text, chosen boolean, body text, seen timestamp(0));
                    CREATE UNIQUE INDEX ON t (lower(mail)); CREATE UNIQUE INDEX ON t ((1)) WHERE chosen""");
            rig.catchUp();
            rig.sql("""
                    BEGIN; DELETE FROM t WHERE id = 1; UPDATE t SET mail = '1' WHERE id = 2; UPDATE t SET chosen = TRUE WHERE id = 3; COMMIT;
                    SET binlog_row_image = MINIMAL; UPDATE t SET id = 9 WHERE id = 2;
                    ALTER TABLE t MODIFY seen DATETIME(1); UPDATE t SET seen = '2020-01-01 00:00:00.7' WHERE id = 9""");
            rig.catchUp();
            rig.command("cutover", "--writes-stopped").expect(0);
            assertThat(rig.copy("SELECT id, mail, chosen, seen::text FROM @DB@.t ORDER BY id"))
                    .containsExactly("3,3,t,NULL", "9,1,f,2020-01-01 00:00:00.7");
            assertThat(definitions(rig)).contains("t 1 id integer t a");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void whatWasSetAsideComesBackOrIsReported() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(
                    "CREATE TABLE log (id INT PRIMARY KEY); CREATE TABLE again (id INT PRIMARY KEY); CREATE TABLE child (id INT PRIMARY KEY, log INT)");
            asApplication(rig, """
                    CREATE TABLE log (id int PRIMARY KEY) PARTITION BY LIST (id); CREATE TABLE log1 PARTITION OF log FOR VALUES IN (1);
                    CREATE TABLE log2 PARTITION OF log FOR VALUES IN (2); CREATE TABLE again (id int PRIMARY KEY); CREATE TABLE child (id int PRIMARY KEY, log int CONSTRAINT up REFERENCES log);
                    CREATE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RETURN NULL; END$$;
                    CREATE TRIGGER skip BEFORE INSERT ON log FOR EACH ROW EXECUTE FUNCTION skip(); ALTER TABLE log2 DISABLE TRIGGER skip;
                    CREATE TRIGGER lost BEFORE INSERT ON again FOR EACH ROW EXECUTE FUNCTION skip()""");
            rig.catchUp();
            asApplication(rig, "CREATE TABLE log3 PARTITION OF log FOR VALUES IN (3)");
            rig.sql("DROP TABLE again; CREATE TABLE again (id INT PRIMARY KEY); ALTER TABLE child DROP log");
            rig.catchUp();

            assertThat(rig.command("cutover", "--writes-stopped").expect(0))
                    .contains(
                            rig.named("trigger lost of @DB@.again was set aside"),
                            rig.named("key up of @DB@.child was set aside"),
                            rig.named("DROP on the source: @DB@.again."));
            assertThat(
                            rig.copy(
                                    "SELECT relname, tgenabled FROM pg_trigger JOIN pg_class c ON c.oid = tgrelid WHERE relnamespace = '@DB@'::regnamespace AND tgname = 'skip' ORDER BY 1"))
                    .containsExactly("log,O", "log1,O", "log2,D", "log3,O");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aSequenceAloneMakesASchemaAnApplications() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY); INSERT INTO t VALUES (7)");
            asApplication(rig, "CREATE SEQUENCE t_id_seq; CREATE TABLE t (id int PRIMARY KEY)");
            rig.catchUp();
            rig.command("cutover", "--writes-stopped").expect(0);
            assertThat(rig.copy("SELECT nextval('@DB@.t_id_seq')")).containsExactly("8");
        }
    }
}
