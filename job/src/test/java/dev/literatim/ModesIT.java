package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Flavor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ModesIT {
    @Test
    void copyOnlyEndsByItselfAndTakesNothingLater() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.fill(5);
            assertThat(rig.command("run", "--mode", "copy-only").expect(0)).contains("Copied.");
            rig.command("verify", "--mode", "copy-only").expect(0);
            rig.sql("DELETE FROM t");

            rig.command("run", "--mode", "copy-only").expect(0);

            assertThat(rig.command("verify", "--mode", "copy-only").expect(1)).contains("has changed since");
            assertThat(rig.copy("SELECT COUNT(*) FROM @DB@.t")).containsExactly("5");
        }
    }

    @EachSqlTarget
    void streamOnlyStartsFromNowWithEmptyTables(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            rig.fill(5);
            rig.catchUp("--mode", "stream-only");
            rig.sql("UPDATE t SET v = 'new' WHERE id = 1; DELETE FROM t WHERE id = 2");

            rig.catchUp("--mode", "stream-only");

            assertThat(rig.copy("SELECT * FROM @DB@.t")).containsExactly("1,new");
        }
    }

    @ParameterizedTest
    @CsvSource({"MYSQL84, gtid_executed", "MARIADB, gtid_binlog_pos"})
    void streamOnlyGoesOnFromADumpUnlessItsTablesHaveBeenAltered(Flavor source, String variable) {
        try (Rig rig = Rig.of(source, Flavor.MYSQL84)) {
            rig.sql("CREATE TABLE t (id INT PRIMARY KEY, e ENUM('b','a')); INSERT INTO t VALUES (1, 'a')");
            String early = rig.source.value("SELECT @@global." + variable);
            rig.sql("INSERT INTO t VALUES (2, 'a'); ALTER TABLE t MODIFY e ENUM('a','b')");
            String dumped = rig.source.value("SELECT @@global." + variable);
            rig.inTarget(
                    "CREATE DATABASE @DB@",
                    "CREATE TABLE @DB@.t (id INT PRIMARY KEY, e ENUM('a','b'))",
                    "INSERT INTO @DB@.t VALUES (1, 'a'), (2, 'a')");
            rig.sql("UPDATE t SET e = 'b' WHERE id = 1; INSERT INTO t VALUES (3, 'b')");

            assertThat(rig.refusal("--mode", "stream-only", "--from", early))
                    .contains("creates or alters an included table");

            rig.catchUpAndCompare("--mode", "stream-only", "--from", dumped);
        }
    }
}
