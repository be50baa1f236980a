package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The values in columns that only the target has stay with their rows. */
class ExtraColumnsIT {
    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MYSQL84", "MARIADB", "MYSQL57"})
    @OnlyInFull("MARIADB")
    void updatesKeepThemWhateverBecomesOfTheKey(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            rig.sql("CREATE TABLE t (id INT PRIMARY KEY, n INT); INSERT INTO t VALUES (1, 0), (2, 0), (3, 0), (4, 0);"
                    + " CREATE TABLE log (n INT); INSERT INTO log VALUES (1), (2), (3)");
            rig.catchUp();
            rig.inTarget(
                    "ALTER TABLE @DB@.t ADD mark INT NOT NULL DEFAULT 0",
                    "UPDATE @DB@.t SET mark = id",
                    "ALTER TABLE @DB@.log ADD mark INT",
                    "UPDATE @DB@.log SET mark = n");
            rig.sql("UPDATE t SET n = 1; UPDATE t SET id = 9 WHERE id = 1; UPDATE t SET id = 1 WHERE id = 2;"
                    + " DELETE FROM t WHERE id = 3; INSERT INTO t VALUES (3, 0), (2, 0); UPDATE t SET n = 2;"
                    + " DELETE FROM log WHERE n = 3; UPDATE log SET n = n + 1; INSERT INTO log VALUES (7)");
            rig.catchUp();
            assertThat(rig.copy("SELECT * FROM @DB@.t ORDER BY id"))
                    .containsExactly("1,2,2", "2,2,0", "3,2,0", "4,2,4", "9,2,1");
            assertThat(rig.copy("SELECT * FROM @DB@.log ORDER BY n")).containsExactly("2,1", "3,2", "7,NULL");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MYSQL84", "MARIADB", "MYSQL57"})
    @Tag(Matrix.FULL)
    void valuesOfEveryTypeOutliveSeveralWritersAndARepair(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            rig.fill(3000);
            rig.catchUp();
            String columns = "a, b, c, d, e, f, g";
            if (target == Flavor.POSTGRES) {
                rig.inTarget(
                        "ALTER TABLE @DB@.t ADD a bigint GENERATED ALWAYS AS IDENTITY, ADD b text DEFAULT '', ADD c bytea, ADD d float8, ADD e text[], ADD f jsonb, ADD g timestamptz DEFAULT now()",
                        "UPDATE @DB@.t SET b = E'\\\\N\\té\\n', c = '\\x00ff', d = id / 7.0, e = '{a,NULL}', f = '[1.50]' WHERE id > 1");
            } else {
                rig.inTarget(
                        "ALTER TABLE @DB@.t ADD a BIT(9), ADD b VARCHAR(9) CHARSET latin1 DEFAULT '', ADD c BLOB, ADD d FLOAT, ADD e ENUM('2','1'), ADD f JSON, ADD g TIMESTAMP(6) NULL DEFAULT NOW(6)",
                        "UPDATE @DB@.t SET a = 257, b = '\\\\N\\té\\n', c = X'00FF', d = id / 7, e = '1', f = JSON_ARRAY(1.50, DATE'2020-02-29') WHERE id > 1");
                columns = "a + 0, b, HEX(c), d * 1e0, e, f, JSON_TYPE(JSON_EXTRACT(f, '$[1]')), g";
            }
            String query = "SELECT " + columns + " FROM @DB@.t ORDER BY ABS(id)";
            List<String> before = rig.copy(query);
            rig.sql("UPDATE t SET v = CONCAT(v, 'x'); UPDATE t SET id = -id WHERE id % 100 = 1");
            rig.catchUp("--writers", "2");
            assertThat(rig.copy(query)).isEqualTo(before);

            rig.inTarget("UPDATE @DB@.t SET v = 'spoiled' WHERE id = 5");
            rig.command("verify", "--repair").expect(0);
            assertThat(rig.copy("SELECT id FROM @DB@.t WHERE v LIKE '%x'")).hasSize(3000);
            assertThat(rig.copy(query)).isEqualTo(before);
        }
    }

    @EachSqlTarget
    @Tag(Matrix.FULL)
    void aTriggerMayFillThemAndTheUserMayDropThemUnderARunningJob(Flavor target) {
        try (Rig rig = Rig.into(target);
                Sql user = rig.target.connect()) {
            rig.sql("CREATE TABLE t (id INT PRIMARY KEY, v TEXT); INSERT INTO t VALUES (1, 'old')");
            rig.catchUp();
            if (target == Flavor.POSTGRES) {
                user.execute(rig.named("""
                        ALTER TABLE @DB@.t ADD size int, ADD words tsvector, ADD spare int;
                        CREATE FUNCTION @DB@.measure() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN NEW.size := length(NEW.v); RETURN NEW; END$$;
                        CREATE TRIGGER measure BEFORE INSERT OR UPDATE ON @DB@.t FOR EACH ROW EXECUTE FUNCTION @DB@.measure();
                        CREATE TRIGGER words BEFORE INSERT OR UPDATE ON @DB@.t FOR EACH ROW EXECUTE FUNCTION tsvector_update_trigger(words, 'pg_catalog.simple', v)"""));
            } else {
                user.execute(rig.named("ALTER TABLE @DB@.t ADD size INT, ADD spare INT"));
                user.execute(
                        rig.named(
                                "CREATE TRIGGER @DB@.measure BEFORE INSERT ON @DB@.t FOR EACH ROW SET NEW.size = LENGTH(NEW.v)"));
            }
            rig.command("check").expect(0);
            Job job = rig.start();
            rig.sql("UPDATE t SET v = 'newer'");
            job.await(
                    "the update arrives",
                    () -> rig.copy("SELECT size FROM @DB@.t").contains("5"));
            user.execute(rig.named("ALTER TABLE @DB@.t DROP spare"));
            rig.sql("UPDATE t SET v = 'newest'");
            job.await(
                    "the next one arrives",
                    () -> rig.copy("SELECT size FROM @DB@.t").contains("6"));
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aColumnThatMySqlStampsOnUpdateIsStamped() {
        try (Rig rig = Rig.into(Flavor.MYSQL84)) {
            rig.fill(2);
            rig.catchUp();
            rig.inTarget(
                    "ALTER TABLE @DB@.t ADD seen DATETIME DEFAULT NOW() ON UPDATE NOW()",
                    "UPDATE @DB@.t SET seen = '2001-01-01'");
            rig.sql("UPDATE t SET v = '' WHERE id = 2");
            rig.catchUp();
            assertThat(rig.copy("SELECT id FROM @DB@.t WHERE seen > '2002-01-01'"))
                    .containsExactly("2");
        }
    }
}
