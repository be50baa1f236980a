package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.Wait;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a user adds to a table in PostgreSQL outlives new copies and ALTERs, or the job stops with the table whole. */
class PostgresAdditionsIT {
    private static final String TABLE =
            "CREATE TABLE t (id INT PRIMARY KEY, tenant INT, n INT, v VARCHAR(9), KEY (v)); INSERT INTO t VALUES (1, 1, 10, 'a'), (2, 2, 20, 'b')";
    private static final String READER = "CREATE ROLE @DB@_reader; GRANT USAGE ON SCHEMA @DB@ TO @DB@_reader;"
            + " ALTER DEFAULT PRIVILEGES FOR ROLE copier IN SCHEMA @DB@ GRANT SELECT ON TABLES TO @DB@_reader";
    private static final String POLICY =
            "GRANT SELECT ON @DB@.t TO @DB@_reader; ALTER TABLE @DB@.t ENABLE ROW LEVEL SECURITY;"
                    + " CREATE POLICY own ON @DB@.t TO @DB@_reader USING (tenant = 1)";

    /** All that the catalog says of the schema's objects, apart from the types of columns. */
    private static final String CATALOG = """
            SELECT concat_ws(' ', relname, relkind, relowner::regrole, ARRAY(SELECT unnest(COALESCE(relacl, acldefault('r', relowner)))::text ORDER BY 1), reloptions, relrowsecurity, relreplident, obj_description(oid, 'pg_class'),
                (SELECT string_agg(concat(attacl, col_description(attrelid, attnum), atthasdef), '' ORDER BY attnum) FROM pg_attribute WHERE attrelid = c.oid AND attnum BETWEEN 1 AND 5))
            FROM pg_class c WHERE relnamespace = '@DB@'::regnamespace
            UNION ALL SELECT concat_ws(' ', policyname, permissive, roles, cmd) FROM pg_policies WHERE schemaname = '@DB@'
            UNION ALL SELECT concat_ws(' ', tgname, tgenabled, obj_description(oid, 'pg_trigger')) FROM pg_trigger WHERE tgrelid = '@DB@.t'::regclass AND NOT tgisinternal
            UNION ALL SELECT concat_ws(' ', rulename, ev_enabled) FROM pg_rewrite WHERE ev_class = '@DB@.t'::regclass
            UNION ALL SELECT concat_ws(' ', conname, convalidated, obj_description(oid, 'pg_constraint')) FROM pg_constraint WHERE connamespace = '@DB@'::regnamespace
            UNION ALL SELECT concat_ws(' ', proname, proowner::regrole, proacl) FROM pg_proc WHERE pronamespace = '@DB@'::regnamespace
            UNION ALL SELECT stxname FROM pg_statistic_ext WHERE stxnamespace = '@DB@'::regnamespace
            UNION ALL SELECT concat_ws(' ', pubname, rowfilter) FROM pg_publication_tables WHERE schemaname = '@DB@'
            ORDER BY 1""";

    private static List<String> asReader(Rig rig, String query) {
        try (Sql reader = rig.target.connect()) {
            reader.execute(rig.named("SET ROLE @DB@_reader"));
            return reader.rows(rig.named(query)).stream().map(row -> row.get(0)).toList();
        }
    }

    @Test
    void everythingOutlivesAnAlterAndANewCopyThatRenameAndRetypeItsColumns() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(TABLE);
            rig.catchUp();
            rig.inTarget(
                    READER,
                    POLICY,
                    "CREATE ROLE @DB@_owner; CREATE ROLE @DB@_clerk; GRANT @DB@_owner TO copier; GRANT USAGE, CREATE ON SCHEMA @DB@ TO @DB@_owner, @DB@_clerk",
                    "SET ROLE @DB@_owner; SET search_path = @DB@; CREATE TABLE audit (what text); CREATE TABLE notes (id int)",
                    "RESET ROLE; ALTER TABLE t OWNER TO @DB@_owner; SET ROLE @DB@_owner",
                    """
                    ALTER TABLE t ADD remark text DEFAULT 'none', ALTER n SET DEFAULT 7, ADD CONSTRAINT sane CHECK (n > 0), SET (fillfactor = 70), REPLICA IDENTITY FULL;
                    UPDATE t SET remark = 'mine' WHERE id = 1;
                    INSERT INTO notes VALUES (1); ALTER TABLE notes ADD CONSTRAINT about FOREIGN KEY (id) REFERENCES t;
                    COMMENT ON CONSTRAINT about ON notes IS 'why?'; COMMENT ON TABLE t IS 'it''s ours'; COMMENT ON COLUMN t.n IS 'a number';
                    GRANT SELECT (n) ON t TO @DB@_clerk WITH GRANT OPTION;
                    CREATE POLICY small ON t AS RESTRICTIVE FOR SELECT USING (n < 100);
                    CREATE INDEX by_tenant ON t (tenant) WHERE n > 0; CREATE STATISTICS together ON tenant, n FROM t;
                    CREATE FUNCTION log() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO @DB@.audit VALUES (TG_OP); RETURN NULL; END $$;
                    CREATE TRIGGER added AFTER INSERT ON t FOR EACH ROW WHEN (NEW.n > 0) EXECUTE FUNCTION log(); COMMENT ON TRIGGER added ON t IS 'audits';
                    CREATE TRIGGER changed AFTER UPDATE OF n ON t FOR EACH ROW EXECUTE FUNCTION log(); ALTER TABLE t DISABLE TRIGGER changed;
                    CREATE RULE told AS ON DELETE TO t DO ALSO INSERT INTO audit VALUES (OLD.n); ALTER TABLE t DISABLE RULE told;
                    CREATE VIEW report WITH (security_barrier) AS SELECT id, tenant, n FROM t; GRANT SELECT (id) ON report TO @DB@_clerk;
                    COMMENT ON VIEW report IS 'daily'; COMMENT ON COLUMN report.n IS 'n'; ALTER VIEW report ALTER n SET DEFAULT 1;
                    CREATE MATERIALIZED VIEW totals AS SELECT tenant, sum(n) FROM report GROUP BY 1; CREATE UNIQUE INDEX one ON totals (tenant);
                    CREATE FUNCTION all_rows() RETURNS SETOF t LANGUAGE sql AS 'SELECT * FROM @DB@.t'""",
                    "CREATE FUNCTION most() RETURNS bigint BEGIN ATOMIC SELECT max(n) FROM report; END",
                    "REVOKE ALL ON FUNCTION most() FROM PUBLIC",
                    "RESET ROLE; CREATE VIEW not_the_jobs AS SELECT id, v FROM t; CREATE PUBLICATION @DB@ FOR TABLE t WHERE (tenant = 1) WITH (publish = 'insert, truncate');"
                            + " ALTER PUBLICATION @DB@ OWNER TO copier; RESET search_path");
            List<String> catalog = rig.copy(CATALOG);

            rig.sql("ALTER TABLE t MODIFY tenant BIGINT, CHANGE n m BIGINT");
            assertThat(rig.catchUp()).doesNotContain("again");
            assertThat(rig.copy(CATALOG)).isEqualTo(catalog);

            rig.sql(
                    "ALTER TABLE t MODIFY tenant TINYINT, CHANGE m k SMALLINT, ADD seen DATETIME DEFAULT CURRENT_TIMESTAMP; INSERT INTO t (id, tenant, k) VALUES (3, 1, 30)");
            assertThat(rig.catchUp()).contains("again");
            assertThat(rig.copy(CATALOG)).isEqualTo(catalog);
            assertThat(rig.copy("SELECT id, k, pg_typeof(k), remark, seen IS NULL FROM @DB@.all_rows() ORDER BY id"))
                    .containsExactly("1,10,smallint,mine,f", "2,20,smallint,none,f", "3,30,smallint,none,f");
            assertThat(asReader(rig, "SELECT id FROM @DB@.t ORDER BY id")).containsExactly("1", "3");
            assertThat(rig.copy("SELECT *, @DB@.most() FROM @DB@.totals ORDER BY 1"))
                    .containsExactly("1,40,30", "2,20,30");
            assertThat(rig.copy("SELECT * FROM @DB@.audit")).isEmpty();
        }
    }

    @Test
    void stopsBeforeTheCopyAtWhatCannotBeKeptAndEachRemedyWorks() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(TABLE);
            rig.catchUp();
            rig.inTarget(
                    "CREATE ROLE @DB@_other; GRANT USAGE, CREATE ON SCHEMA @DB@ TO @DB@_other; GRANT SELECT ON @DB@.t TO @DB@_other; CREATE INDEX by_both ON @DB@.t (tenant, v);"
                            + " CREATE VIEW @DB@.report AS SELECT n FROM @DB@.t; ALTER VIEW @DB@.report OWNER TO @DB@_other");
            String grant = rig.named("GRANT @DB@_other TO copier;");
            assertThat(rig.command("check").expect(0)).contains(rig.named("@DB@.report"), grant);
            rig.sql("ALTER TABLE t MODIFY n TINYINT, DROP tenant");
            assertThat(rig.refusal()).contains("\"tenant\"", "by_both");
            rig.inTarget("DROP INDEX @DB@.by_both");
            assertThat(rig.refusal()).contains(rig.named("view @DB@.report"), grant);
            assertThat(rig.copy("SELECT COUNT(tenant) FROM @DB@.t")).containsExactly("2");
            assertThat(rig.copy("SELECT tablename FROM pg_tables WHERE schemaname = '@DB@'"))
                    .containsExactly("t");
            rig.inTarget(grant);
            rig.sql("ALTER TABLE t ADD later INT");
            rig.catchUp();
            assertThat(rig.copy("SELECT * FROM @DB@.t ORDER BY 1")).containsExactly("1,10,a,NULL", "2,20,b,NULL");
            rig.sql("ALTER TABLE t DROP n");
            assertThat(rig.refusal()).contains(rig.named("view @DB@.report"), "--on-drop keep");

            rig.sql("ALTER TABLE t MODIFY later TINYINT");
            rig.catchUp("--on-drop", "keep");
            assertThat(rig.copy("SELECT COUNT(*) FROM @DB@.report")).containsExactly("2");
            String kept = rig.copy("SELECT tablename FROM pg_tables WHERE schemaname = '@DB@' AND tablename <> 't'")
                    .get(0);
            assertThat(rig.copy("SELECT n FROM @DB@." + kept + " ORDER BY 1")).containsExactly("10", "20");
        }
    }

    @Test
    void noTableThatHoldsTheRowsOrTakesTheNameShowsWhatThePolicyHid() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(TABLE + "; CREATE TABLE plain LIKE t");
            rig.catchUp();
            rig.inTarget(
                    READER,
                    POLICY,
                    "CREATE VIEW @DB@.report AS SELECT id FROM @DB@.t; GRANT INSERT ON @DB@.plain TO @DB@_reader");
            rig.sql(
                    "CREATE TABLE _t_gho LIKE t; ALTER TABLE _t_gho ADD x INT; INSERT INTO _t_gho SELECT *, 5 FROM t; ALTER TABLE plain MODIFY n TINYINT");
            rig.catchUp();
            assertThat(asReader(rig, "SELECT id FROM @DB@._t_gho")).isEmpty();
            assertThat(asReader(
                            rig,
                            "SELECT has_table_privilege('@DB@.plain', p) FROM unnest('{INSERT,SELECT}'::text[]) p"))
                    .containsExactly("t", "f");

            rig.sql("RENAME TABLE t TO _t_del, _t_gho TO t; UPDATE _t_del SET n = 0");
            rig.catchUp();
            assertThat(asReader(rig, "SELECT x FROM @DB@.t")).containsExactly("5");
            assertThat(rig.copy("SELECT n FROM @DB@._t_del")).containsExactly("0", "0");
            assertThat(asReader(
                            rig, "SELECT has_table_privilege('@DB@._t_del', 'SELECT') AND EXISTS (TABLE @DB@._t_del)"))
                    .containsExactly("f");

            // This ghost is still to be copied when it takes the name.
            rig.sql(
                    "DROP TABLE _t_del; CREATE TABLE _t_new LIKE t; ALTER TABLE _t_new MODIFY tenant TINYINT; INSERT INTO _t_new SELECT * FROM t;"
                            + " RENAME TABLE t TO _t_old, _t_new TO t; DROP TABLE _t_old; UPDATE t SET x = 6");
            rig.catchUp();
            assertThat(asReader(rig, "SELECT x FROM @DB@.t")).containsExactly("6");
            assertThat(rig.copy("SELECT COUNT(*) FROM @DB@.report")).containsExactly("2");

            rig.inTarget("DROP VIEW @DB@.report");
            rig.sql("DROP TABLE t; " + TABLE);
            assertThat(rig.catchUp()).contains(rig.named("@DB@.t is another table now"));
            assertThat(asReader(rig, "SELECT id FROM @DB@.t")).isEmpty();
            rig.assertEqual();
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aPartitionedTableStaysSoAndAColumnThatIsNowLeftOutGoes() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(TABLE);
            rig.inTarget(
                    "SET ROLE copier; CREATE SCHEMA @DB@; CREATE TABLE @DB@.t (id int PRIMARY KEY, tenant int, n int, v varchar(9)) PARTITION BY RANGE (id);"
                            + " CREATE TABLE @DB@.low PARTITION OF @DB@.t FOR VALUES FROM (0) TO (2); CREATE TABLE @DB@.high PARTITION OF @DB@.t DEFAULT;"
                            + " CREATE VIEW @DB@.report AS SELECT n FROM @DB@.high; RESET ROLE");
            rig.catchUp();
            rig.sql("ALTER TABLE t MODIFY n TINYINT");
            rig.catchUp("--exclude-columns", "t.v");
            assertThat(rig.copy("SELECT * FROM @DB@.low")).containsExactly("1,1,10");
            assertThat(rig.copy("SELECT n, pg_typeof(n) FROM @DB@.report")).containsExactly("20,smallint");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void subscribersGetTheNewRowsAndNobodySeesTheShadowOrTheSpool() {
        try (Server publisher = Servers.own(Flavor.POSTGRES, Server.Role.TARGET, "--wal_level=logical");
                Rig rig = new Rig(Servers.source(Flavor.MYSQL84), publisher)) {
            rig.sql(TABLE + "; INSERT INTO t SELECT n + 2, 2, 0, '' FROM " + Sql.numbers(3000));
            rig.catchUp();
            rig.inTarget(
                    READER,
                    POLICY,
                    "GRANT USAGE ON SCHEMA literatim TO @DB@_reader; GRANT SELECT ON literatim.literatim_spool TO @DB@_reader",
                    "CREATE PUBLICATION whole FOR TABLES IN SCHEMA @DB@ WITH (publish = 'insert')",
                    "CREATE PUBLICATION part FOR TABLE @DB@.t (id, n) WHERE (id < 3); ALTER PUBLICATION part OWNER TO copier",
                    "CREATE DATABASE whole",
                    "CREATE DATABASE part");
            for (String name : List.of("whole", "part")) {
                publisher.rows("SELECT pg_create_logical_replication_slot('" + name + "', 'pgoutput')");
                publisher.executeIn(
                        name,
                        rig.named(
                                "CREATE SCHEMA @DB@; CREATE TABLE @DB@.t (id int PRIMARY KEY, tenant int, n int, v text)"),
                        "CREATE SUBSCRIPTION %1$s CONNECTION 'host=127.0.0.1 port=%2$s dbname=postgres user=postgres password=%3$s' PUBLICATION %1$s WITH (create_slot = false)"
                                .formatted(name, publisher.value("SHOW port"), Server.PASSWORD));
            }
            rig.sql(
                    "SET sql_log_bin = 0; UPDATE t SET n = 11 WHERE id = 1; SET sql_log_bin = 1; ALTER TABLE t MODIFY n TINYINT");
            String remedy = "ALTER PUBLICATION whole SET (publish = 'insert, update, delete, truncate');";
            assertThat(rig.refusal()).contains(remedy);
            rig.inTarget("ALTER PUBLICATION whole SET (publish = 'insert, update, delete')");

            Gate gate = new Gate(rig.proxyToSource(), "SELECT `id`, `tenant`.*`id` > ");
            Job job = rig.launch();
            String shadows =
                    "SELECT tablename FROM pg_tables WHERE schemaname = '@DB@' AND tablename ~ '^_literatim.*\\d$'";
            job.await(
                    "the shadow has rows",
                    () -> gate.reached()
                            && !rig.copy("SELECT 1 FROM @DB@."
                                            + rig.copy(shadows).get(0))
                                    .isEmpty());
            assertThat(asReader(rig, "SELECT id FROM @DB@." + rig.copy(shadows).get(0)))
                    .isEmpty();
            assertThat(asReader(rig, "SELECT has_table_privilege('literatim.literatim_spool', 'SELECT')"))
                    .containsExactly("f");
            assertThat(rig.copy("SELECT DISTINCT tablename FROM pg_publication_tables"))
                    .containsExactly("t");

            rig.kill();
            gate.open();
            publisher.kill();
            publisher.restart();
            assertThat(rig.refusal()).contains(rig.named("literatim recopy @DB@.t"));
            rig.command("recopy", "t").expect(0);
            rig.catchUpAndCompare();
            for (List<String> subscriber : List.of(List.of("whole", "3002"), List.of("part", "2"))) {
                String holds = rig.named(
                                "DO $$ BEGIN ASSERT (SELECT count(*) = %s AND sum(n) = 31 FROM @DB@.t); END $$")
                        .formatted(subscriber.get(1));
                Wait.until("the subscriber has the new rows", () -> succeeds(publisher, subscriber.get(0), holds));
            }
        }
    }

    @Test
    void policiesStayWithTheNameThroughASwapInTwoStatements() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(TABLE);
            rig.catchUp();
            rig.inTarget(READER, POLICY, "CREATE INDEX mine ON @DB@.t (tenant)");
            rig.sql(
                    "CREATE TABLE fresh LIKE t; ALTER TABLE fresh ADD x INT; INSERT INTO fresh SELECT *, 5 FROM t; RENAME TABLE t TO old");
            rig.catchUp();
            rig.sql("ALTER TABLE fresh RENAME TO t; UPDATE old SET n = 0");
            rig.catchUpAndCompare();
            assertThat(asReader(rig, "SELECT x FROM @DB@.t")).containsExactly("5");
            assertThat(rig.copy("SELECT tablename FROM pg_indexes WHERE schemaname = '@DB@' AND indexname = 'mine'"))
                    .containsExactly("t");
            assertThat(asReader(rig, "SELECT id FROM @DB@.old")).isEmpty();
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void anAlterInPlaceKeepsChosenTypesAndStopsAtAnIndexOverOtherColumns() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(TABLE);
            rig.catchUp();
            rig.inTarget(
                    "ALTER TABLE @DB@.t ALTER n TYPE numeric, ALTER v TYPE varchar(9) COLLATE \"POSIX\"; CREATE UNIQUE INDEX pair ON @DB@.t (tenant, n); CREATE INDEX single ON @DB@.t (tenant)");
            rig.sql("ALTER TABLE t MODIFY n BIGINT, MODIFY v VARCHAR(20), DROP tenant");
            assertThat(rig.refusal()).contains("pair", "--on-drop keep");
            rig.inTarget("DROP INDEX @DB@.pair");
            assertThat(rig.catchUp()).contains("single goes with the column");
            assertThat(rig.copy("SELECT DISTINCT pg_typeof(n), pg_collation_for(v) FROM @DB@.t"))
                    .containsExactly("numeric,\"POSIX\"");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void forcedPoliciesTablespacesAndGrantsThatWerePassedOnOutliveANewCopy() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(TABLE);
            rig.inTarget("CREATE USER @DB@ PASSWORD 's3cr' IN ROLE copier BYPASSRLS");
            rig.targetUrl = rig.named(rig.targetUrl.replaceFirst("//.*@", "//@DB@:s3cr@"));
            String[] options = {"--control-schema", "@DB@_control"};
            rig.catchUp(options);
            rig.inTarget(
                    "SET allow_in_place_tablespaces = on",
                    "CREATE TABLESPACE @DB@ OWNER @DB@ LOCATION ''",
                    "CREATE ROLE @DB@_reader; CREATE ROLE @DB@_lead ROLE @DB@; GRANT USAGE ON SCHEMA @DB@ TO @DB@_reader, @DB@_lead; SET search_path = @DB@",
                    """
                    SET ROLE @DB@; ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY, SET TABLESPACE @DB@; CREATE POLICY own ON t USING (n < 15);
                    CREATE INDEX mine ON t (n) TABLESPACE @DB@; CREATE MATERIALIZED VIEW total TABLESPACE @DB@ AS SELECT sum(n) FROM t;
                    GRANT SELECT ON t, total TO @DB@_lead WITH GRANT OPTION; SET ROLE @DB@_lead; GRANT SELECT ON t, total TO @DB@_reader""");
            String placed =
                    "SELECT relname, relforcerowsecurity FROM pg_class WHERE relnamespace = '@DB@'::regnamespace AND reltablespace <> 0 ORDER BY 1";
            List<String> catalog = rig.copy(CATALOG);
            rig.sql("ALTER TABLE t MODIFY n TINYINT");
            rig.catchUp(options);
            assertThat(rig.copy(CATALOG)).isEqualTo(catalog);
            assertThat(rig.copy(placed)).containsExactly("mine,f", "t,t", "total,f");
            assertThat(asReader(rig, "SELECT id FROM @DB@.t")).containsExactly("1");
            assertThat(asReader(rig, "TABLE @DB@.total")).containsExactly("30");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void theWorkTablesOfARenamedTableAreClosedToo() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            String[] options = {"--rename", "@DB@.orders=t"};
            rig.sql(TABLE + "; RENAME TABLE t TO orders");
            rig.catchUp(options);
            rig.inTarget(READER, POLICY);
            List<String> ghosts =
                    List.of("_orders_gho", "_orders_20260102030405_new", "lhmn_orders", "__osc_new_orders");
            ghosts.forEach(ghost ->
                    rig.sql("CREATE TABLE %1$s LIKE orders; INSERT INTO %1$s SELECT * FROM orders".formatted(ghost)));
            rig.catchUp(options);
            for (String ghost : ghosts) {
                assertThat(rig.copy("SELECT id FROM @DB@." + ghost)).hasSize(2);
                assertThat(asReader(rig, "SELECT id FROM @DB@." + ghost))
                        .as(ghost)
                        .isEmpty();
            }
        }
    }

    private static boolean succeeds(Server server, String database, String statement) {
        try {
            server.executeIn(database, statement);
            return true;
        } catch (RuntimeException notYet) {
            return false;
        }
    }
}
