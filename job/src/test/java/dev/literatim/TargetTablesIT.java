package dev.literatim;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Flavor;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The target has tables that the job did not make, or someone changes those that it did. */
class TargetTablesIT {
    private static final String FAMILY = """
            CREATE TABLE @DB@.customer (id INT PRIMARY KEY, logins INT);
            CREATE TABLE @DB@.cart (id INT PRIMARY KEY, customer INT, CONSTRAINT owner FOREIGN KEY (customer) REFERENCES @DB@.customer (id) ON DELETE CASCADE)""";

    private static void asJob(Rig rig, String sql) {
        rig.inTarget((rig.target.flavor() == Flavor.POSTGRES ? "SET ROLE copier; " : "")
                + "CREATE SCHEMA IF NOT EXISTS @DB@; " + sql);
    }

    private static String function(String name, String body) {
        return "CREATE FUNCTION @DB@." + name + "() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN " + body + " END$$;";
    }

    @Test
    void postgresTablesThatWouldSpoilRowsAreFoundBeforeAnyIsWritten() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(FAMILY
                    + "; CREATE TABLE typed (id INT PRIMARY KEY, login VARCHAR(20), price DECIMAL(9,3), made DATETIME(6), twice INT, gone INT);"
                    + Stream.of("stamped", "counted", "ruled", "viewed", "unlogged", "inherited", "hidden", "closed")
                            .map(name -> "CREATE TABLE " + name + " (id INT PRIMARY KEY);")
                            .collect(joining()));
            asJob(
                    rig,
                    FAMILY + ";" + function("stamp", "NEW.id := 1; RETURN NEW;")
                            + function("tally", "UPDATE @DB@.customer SET logins = 1; RETURN NULL;") + """
                    CREATE TABLE @DB@.typed (id int PRIMARY KEY, login int, price real, made date, twice int GENERATED ALWAYS AS (id * 2) STORED, more int NOT NULL);
                    CREATE TABLE @DB@.stamped (id int); CREATE TRIGGER stamp BEFORE INSERT ON @DB@.stamped FOR EACH ROW EXECUTE FUNCTION @DB@.stamp();
                    CREATE TABLE @DB@.counted (id int); CREATE TRIGGER tally AFTER INSERT ON @DB@.counted FOR EACH ROW EXECUTE FUNCTION @DB@.tally();
                    CREATE TABLE @DB@.ruled (id int); CREATE RULE keep AS ON DELETE TO @DB@.ruled DO INSTEAD NOTHING;
                    CREATE VIEW @DB@.viewed AS SELECT 1 AS id WHERE FALSE; CREATE UNLOGGED TABLE @DB@.unlogged (id int);
                    CREATE TABLE @DB@.inherited (id int); CREATE TABLE @DB@.heir () INHERITS (@DB@.inherited);
                    CREATE TABLE @DB@.hidden (id int); ALTER TABLE @DB@.hidden ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
                    RESET ROLE; CREATE TABLE @DB@.closed (id int PRIMARY KEY); GRANT SELECT ON @DB@.closed TO copier;
                            ALTER TABLE @DB@.cart OWNER TO CURRENT_USER; ALTER TABLE @DB@.stamped OWNER TO CURRENT_USER; ALTER TABLE @DB@.counted OWNER TO CURRENT_USER;
                            GRANT ALL ON @DB@.cart, @DB@.stamped, @DB@.counted TO copier""");

            assertThat(rig.command("check").expect(1))
                    .contains(
                            "foreign key owner",
                            "login as integer",
                            "price as real",
                            "made as date",
                            "twice as a generated",
                            "lacks the column gone",
                            "column more",
                            "trigger stamp",
                            rig.named("trigger tally, which writes to @DB@.customer"),
                            "rule keep",
                            "viewed is a view",
                            "is unlogged",
                            "is inherited by",
                            "row-level security",
                            rig.named("GRANT INSERT, UPDATE, DELETE ON \"@DB@\".\"closed\" TO copier;"));
            assertThat(rig.refusal("--include", "@DB@.typed")).contains("login as integer", "varchar(20)");
            assertThat(rig.refusal("--include", "@DB@.c*", "--overwrite")).contains("foreign key owner");
            assertThat(rig.refusal("--include", "@DB@.customer")).contains("foreign key owner");
        }
    }

    @Test
    void postgresTablesThatCanHoldTheRowsAreFollowedUntilSomeoneSpoilsThem() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(FAMILY
                    + "; CREATE TABLE log (y INT, v DECIMAL(4,1), f FLOAT, s VARCHAR(5)); INSERT INTO log VALUES (1, 1, 1.1, 'a'), (2, 2, NULL, 'b');"
                    + "INSERT INTO customer VALUES (1, 0); INSERT INTO cart VALUES (1, 1)");
            asJob(
                    rig,
                    "CREATE SCHEMA @DB@_own; CREATE TABLE @DB@_own.audit (what text);"
                            + function("audit", "INSERT INTO @DB@_own.audit VALUES (TG_OP); RETURN NULL;") + """
                    CREATE TABLE @DB@.customer (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, logins numeric, note text);
                    CREATE TRIGGER audit AFTER INSERT OR DELETE ON @DB@.customer FOR EACH ROW EXECUTE FUNCTION @DB@.audit();
                    CREATE TABLE @DB@.log (y bigint, v numeric(9,3), f float8, s text) PARTITION BY LIST (y);
                    CREATE TABLE @DB@_own.a PARTITION OF @DB@.log FOR VALUES IN (1); CREATE TABLE @DB@_own.b PARTITION OF @DB@.log DEFAULT""");
            rig.catchUp();
            rig.inTarget("ALTER TABLE @DB@.customer ENABLE TRIGGER audit");
            rig.sql("DELETE FROM log WHERE y = 1; UPDATE customer SET logins = 1");
            rig.catchUp();
            assertThat(rig.copy("SELECT * FROM @DB@.log")).containsExactly("2,2.000,NULL,b");
            assertThat(rig.copy("SELECT what FROM @DB@_own.audit")).containsExactly("DELETE", "INSERT");

            // While the job runs: the key appears just before the parent's update reaches the target.
            rig.sql("UPDATE customer SET logins = 2");
            AtomicBoolean added = new AtomicBoolean();
            rig.proxyToTarget().intercept((request, link) -> {
                if (request.contains(rig.named("DELETE FROM \"@DB@\".")) && !added.getAndSet(true)) {
                    rig.inTarget(
                            "ALTER TABLE @DB@.cart ADD CONSTRAINT late FOREIGN KEY (customer) REFERENCES @DB@.customer ON DELETE CASCADE");
                }
                return request;
            });
            assertThat(rig.refusal()).contains("foreign key late");
            assertThat(rig.copy("SELECT id FROM @DB@.cart")).containsExactly("1");

            rig.inTarget("ALTER TABLE @DB@.cart DROP CONSTRAINT late, ALTER customer TYPE smallint");
            assertThat(rig.refusal()).contains("customer as smallint", rig.named("literatim recopy @DB@.cart"));
            assertThat(rig.command("check").expect(1)).contains("customer as smallint");
            rig.command("recopy", "cart").expect(0);
            rig.catchUp();
            rig.command("verify").expect(0);
        }
    }

    @ParameterizedTest
    @EnumSource(
            value = Flavor.class,
            names = {"MYSQL84", "MARIADB", "MYSQL57"})
    @OnlyInFull("MARIADB")
    void mySqlTablesThatWouldSpoilRowsAreFoundBeforeAnyIsWritten(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            rig.sql("""
                    CREATE TABLE typed (name VARCHAR(9) COLLATE utf8mb4_bin PRIMARY KEY, city VARCHAR(9) CHARSET latin1, size ENUM('s','m'), price DECIMAL(9,3), n INT UNSIGNED, twice INT);
                    CREATE TABLE stamped (id INT PRIMARY KEY); CREATE TABLE old LIKE stamped; CREATE TABLE viewed LIKE stamped; INSERT INTO stamped VALUES (5)""");
            asJob(rig, """
                    CREATE TABLE @DB@.typed (name VARCHAR(9) COLLATE utf8mb4_general_ci PRIMARY KEY, city VARCHAR(9) CHARSET utf8mb4, size ENUM('m','s'), price DECIMAL(9,2), n INT, twice INT AS (n * 2) STORED);
                    CREATE TABLE @DB@.old (id INT PRIMARY KEY) ENGINE = MyISAM; CREATE VIEW @DB@.viewed AS SELECT id FROM @DB@.old;
                    CREATE TABLE @DB@.stamped (id INT PRIMARY KEY); CREATE TRIGGER @DB@.stamp BEFORE INSERT ON @DB@.stamped FOR EACH ROW SET NEW.id = 1;
                    CREATE USER @DB@ IDENTIFIED BY 's3cr'; GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER, DROP, INDEX ON *.* TO @DB@""");

            assertThat(rig.command("check").expect(1))
                    .contains(
                            "name as varchar(9) utf8mb4_general_ci, whose collation",
                            "city as",
                            "size as",
                            "price as",
                            "n as int",
                            "twice as a generated",
                            "engine MyISAM",
                            "viewed is a view",
                            "trigger stamp");
            assertThat(rig.refusal("--include", "@DB@.stamped")).contains("trigger stamp");

            rig.targetUrl = rig.named(rig.targetUrl.replaceFirst("//.*@", "//@DB@:s3cr@"));
            assertThat(rig.refusal("--include", "@DB@.stamped"))
                    .containsAnyOf("has a trigger that the job's user may not read", "not allowed to read");
            assertThat(rig.copy("SELECT id FROM @DB@.stamped")).isEmpty();
            rig.inTarget("DROP TRIGGER @DB@.stamp");
            rig.catchUp("--include", "@DB@.stamped");
            assertThat(rig.copy("SELECT id FROM @DB@.stamped")).containsExactly("5");
        }
    }

    @ParameterizedTest
    @EnumSource(
            value = Flavor.class,
            names = {"MYSQL84", "MARIADB", "MYSQL57"})
    @OnlyInFull("MYSQL84")
    void mySqlTablesThatCanHoldTheRowsAreFollowed(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            rig.sql(
                    FAMILY
                            + "; ALTER TABLE customer ADD seen DATETIME; INSERT INTO customer VALUES (0, 0, '2001-01-01'), (2, 0, NULL); INSERT INTO cart VALUES (1, 0)");
            asJob(
                    rig,
                    FAMILY.replace(" INT", " BIGINT")
                                    .replace("PRIMARY", "AUTO_INCREMENT PRIMARY")
                                    .replace(
                                            "logins BIGINT", "logins BIGINT, seen DATETIME ON UPDATE CURRENT_TIMESTAMP")
                            + """
                    ; CREATE SCHEMA @DB@_own; CREATE TABLE @DB@_own.audit (id INT);
                    CREATE TABLE @DB@_own.note (customer BIGINT, CONSTRAINT about FOREIGN KEY (customer) REFERENCES @DB@.customer (id) ON DELETE CASCADE);
                    CREATE TRIGGER @DB@.audit AFTER INSERT ON @DB@.customer FOR EACH ROW INSERT INTO @DB@_own.audit VALUES (NEW.id)""");
            rig.catchUp();
            rig.inTarget("INSERT INTO @DB@_own.note VALUES (2)");
            rig.sql("UPDATE customer SET logins = 1; SET binlog_row_image = MINIMAL; UPDATE customer SET logins = 2");
            rig.catchUpAndCompare();

            rig.sql("DELETE FROM customer WHERE id = 2");
            assertThat(rig.refusal()).contains("foreign key about");
            assertThat(rig.copy("SELECT * FROM @DB@_own.note")).containsExactly("2");
            rig.inTarget("DELETE FROM @DB@_own.note");
            rig.catchUpAndCompare();
        }
    }

    @EachSqlTarget
    @Tag(Matrix.FULL)
    void aNewCopyMendsWhatItIsAdvisedFor(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            rig.sql(
                    "CREATE TABLE t (id VARCHAR(9) COLLATE utf8mb4_bin PRIMARY KEY, n INT); INSERT INTO t VALUES ('a', 5)");
            rig.catchUp();
            rig.inTarget(
                    target == Flavor.POSTGRES
                            ? "CREATE COLLATION @DB@.lax (provider = icu, locale = 'und-u-ks-level2', deterministic = false);"
                                    + " ALTER TABLE @DB@.t SET UNLOGGED, DROP n, ADD n int GENERATED ALWAYS AS (1) STORED, ALTER id TYPE text COLLATE @DB@.lax"
                            : "ALTER TABLE @DB@.t ENGINE = MyISAM, MODIFY n INT AS (1) STORED, MODIFY id VARCHAR(9) COLLATE utf8mb4_general_ci");
            assertThat(rig.refusal()).contains(rig.named("literatim recopy @DB@.t"));
            rig.command("recopy", "t").expect(0);
            rig.catchUp();
            rig.sql("INSERT INTO t VALUES ('A', 5)");
            rig.catchUpAndCompare();

            rig.inTarget(
                    "CREATE TABLE @DB@.log (id INT, n INT, CONSTRAINT other PRIMARY KEY (id, n))",
                    target == Flavor.POSTGRES ? "ALTER TABLE @DB@.log OWNER TO copier" : "DO 0");
            rig.sql("CREATE TABLE log (id INT PRIMARY KEY, n INT)");
            rig.catchUp();
            rig.inTarget("ALTER TABLE @DB@.log DROP " + (target == Flavor.POSTGRES ? "CONSTRAINT other" : "PRIMARY KEY")
                    + ", ADD PRIMARY KEY (n)");
            assertThat(rig.refusal()).contains("Drop that key").doesNotContain("recopy");
        }
    }

    @Test
    void aRefusedCreateIsNotReplayedOnceItsTableIsExcluded() {
        try (Rig rig = Rig.of(Flavor.MARIADB, Flavor.MYSQL84)) {
            rig.fill(1);
            rig.catchUp();
            rig.sql(
                    "CREATE TABLE wide (name VARCHAR(700), more VARCHAR(700), PRIMARY KEY (name)) ENGINE = InnoDB; INSERT INTO t VALUES (2, '')");
            rig.target.with(List.of("innodb_default_row_format=COMPACT"), () -> {
                assertThat(rig.refusal()).contains("wide", "--exclude").doesNotContain("privilege");
                rig.catchUp("--exclude", "@DB@.wide");
            });
            assertThat(rig.copy("SELECT COUNT(*) FROM @DB@.t")).containsExactly("2");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL57", "MYSQL80", "MYSQL84"})
    @OnlyInFull("MYSQL84")
    void aCounterKeepsZeroBesideAColumnThatIsLoadedByAnExpression(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            rig.sql("CREATE TABLE t (id INT PRIMARY KEY, size ENUM('s')); INSERT INTO t VALUES (0, 's'), (5, 's')");
            asJob(rig, "CREATE TABLE @DB@.t (id INT AUTO_INCREMENT PRIMARY KEY, size ENUM('s'))");
            rig.catchUp();
            assertThat(rig.copy("SELECT id FROM @DB@.t ORDER BY id")).containsExactly("0", "5");
        }
    }
}
