package dev.literatim.shaping;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.EachSqlTarget;
import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.testbed.Flavor;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SoftDeleteIT {
    private static final String TABLE = """
        CREATE TABLE t (id INT PRIMARY KEY, v INT NOT NULL, mail VARCHAR(20) UNIQUE);
        INSERT t VALUES (1, 1000, 'a'), (2, 2, 'b'), (3, 3, 'c')""";

    private static String rows(String columns) {
        return "SELECT " + columns
                + ", CASE WHEN _deleted_at IS NULL THEN 'live' ELSE 'gone' END FROM @DB@.t ORDER BY 1";
    }

    @EachSqlTarget
    void deletedRowsOutliveEverythingThatTheSourceDoes(Flavor target) {
        try (Shaped pipeline = new Shaped(Rig.into(target), "--soft-delete", "t")) {
            pipeline.after(TABLE);
            pipeline.after("""
                DELETE FROM t WHERE id < 3; INSERT t VALUES (2, 22, 'a'); UPDATE t SET id = 4 WHERE id = 3;
                ALTER TABLE t CHANGE mail address VARCHAR(30), ADD w INT DEFAULT 7;
                ALTER TABLE t MODIFY v TINYINT; DELETE FROM t WHERE id = 4""");
            assertThat(pipeline.rows(rows("id, v, address, w")))
                    .containsExactly("1,1000,a,NULL,gone", "2,22,a,7,live", "3,3,c,NULL,gone", "4,3,c,7,gone");

            pipeline.after(
                    "TRUNCATE t; DROP TABLE t; CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(5)); INSERT t VALUES (3, 'new')");
            assertThat(pipeline.rows(rows("id, v_kept_1, v, address")))
                    .containsExactly(
                            "1,1000,NULL,a,gone", "2,22,NULL,a,gone", "3,NULL,new,NULL,live", "4,3,NULL,c,gone");

            pipeline.use();
            assertThat(pipeline.refusalAfter("SELECT 1")).contains("Give the option again");
            pipeline.use("--overwrite");
            pipeline.catchUp();
            assertThat(pipeline.rows("SELECT id FROM @DB@.t")).containsExactly("3");
            assertThat(pipeline.columnsOf("t")).doesNotContain("_deleted_at");
        }
    }

    @Tag(Matrix.FULL)
    @EachSqlTarget
    void isTurnedOnLaterAndFollowsCascadesAndPartialImages(Flavor target) {
        try (Shaped pipeline = new Shaped(Rig.into(target))) {
            pipeline.after("""
                CREATE TABLE p (id INT PRIMARY KEY); INSERT p VALUES (1), (2);
                CREATE TABLE t (code VARCHAR(5) PRIMARY KEY, p INT, v INT, FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE);
                INSERT t VALUES ('a', 1, 1), ('b', 2, 2), ('c', 2, 3)""");
            pipeline.use("--soft-delete", "t");
            pipeline.catchUp();
            pipeline.after(
                    "DELETE FROM p WHERE id = 1; SET binlog_row_image = MINIMAL; DELETE FROM t WHERE code = 'b'; UPDATE t SET code = 'C'");
            assertThat(pipeline.rows(rows("v, code, p"))).contains("1,a,1,gone", "2,b,2,gone", "3,C,2,live");
        }
    }

    @Tag(Matrix.FULL)
    @EachSqlTarget
    void aLaterMaskReachesTheDeletedRows(Flavor target) {
        try (Shaped pipeline = new Shaped(Rig.into(target), "--soft-delete", "t")) {
            pipeline.after(TABLE);
            pipeline.after("DELETE FROM t WHERE id = 1");
            pipeline.use("--soft-delete", "t", "--mask", "t.mail=constant:x", "--exclude-columns", "t.v");
            pipeline.catchUp();
            assertThat(pipeline.columnsOf("t")).containsExactlyInAnyOrder("id", "mail", "_deleted_at");
            assertThat(pipeline.rows(rows("id, mail"))).containsExactly("1,NULL,gone", "2,x,live", "3,x,live");
        }
    }

    @Tag(Matrix.FULL)
    @EachSqlTarget
    void outlivesAnOnlineSchemaChangeAndRefusesANewKey(Flavor target) {
        try (Shaped pipeline = new Shaped(Rig.into(target), "--soft-delete", "*")) {
            pipeline.after(TABLE);
            pipeline.after("""
                DELETE FROM t WHERE id = 1; CREATE TABLE _t_gho LIKE t; ALTER TABLE _t_gho ADD w INT; INSERT _t_gho SELECT *, 5 FROM t;
                RENAME TABLE t TO _t_del, _t_gho TO t; DROP TABLE _t_del""");
            assertThat(pipeline.rows(rows("id, w"))).containsExactly("1,NULL,gone", "2,5,live", "3,5,live");
            assertThat(pipeline.columnsOf("_t_del")).isEmpty();

            assertThat(pipeline.refusalAfter("ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (v)"))
                    .contains("has the key (v int)", "renaming that table");
            pipeline.rig.inTarget(
                    "ALTER TABLE @DB@.t RENAME TO " + (target == Flavor.POSTGRES ? "" : "@DB@.") + "earlier");
            pipeline.command("recopy", "@DB@.t").expect(0);
            pipeline.catchUp();
            assertThat(pipeline.rows(rows("id"))).containsExactly("2,live", "3,live");
        }
    }

    @Test
    void aSwapDoesNotTakeAColumnFromUnderItsMask() {
        try (Shaped pipeline = new Shaped(
                Rig.into(Flavor.POSTGRES),
                "--soft-delete",
                "t",
                "--mask",
                "t.mail=constant:x",
                "--type",
                "timestamp=timestamp")) {
            pipeline.after(TABLE + "; CREATE TABLE old (id INT PRIMARY KEY, v INT)");
            assertThat(pipeline.refusalAfter("RENAME TABLE t TO x, old TO t, x TO old"))
                    .contains("old.mail");
        }
    }

    @Test
    void postgresKeepsLiveRowsUnique() {
        try (Shaped pipeline = new Shaped(Rig.into(Flavor.POSTGRES), "--soft-delete", "t")) {
            pipeline.after(TABLE);
            assertThat(pipeline.rows("SELECT indexdef FROM pg_indexes WHERE schemaname = '@DB@'"))
                    .anyMatch(
                            index -> index.contains("UNIQUE") && index.endsWith("(mail) WHERE (_deleted_at IS NULL)"));
        }
    }

    @Tag(Matrix.FULL)
    @EachSqlTarget
    void aDeletedRowDoesNotHoldOnToItsKeysPrefix(Flavor target) {
        try (Shaped pipeline = new Shaped(Rig.into(target), "--soft-delete", "t", "--history", "t")) {
            pipeline.after("CREATE TABLE t (k TEXT, v INT, PRIMARY KEY (k(3))); INSERT t VALUES ('abc1', 1)");
            pipeline.after(
                    "UPDATE t SET k = 'abc2'; DELETE FROM t; INSERT t VALUES ('abc1', 2); ALTER TABLE t ADD w INT");
            pipeline.command("recopy", "@DB@.t").expect(0);
            pipeline.after("UPDATE t SET k = 'abc3'");
            assertThat(pipeline.rows(rows("k, v"))).containsExactly("abc1,2,gone", "abc2,1,gone", "abc3,2,live");
        }
    }
}
