package dev.literatim.vitess;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Rig;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Vitess sends every row, of the copy too, and the job picks them. */
class VitessFiltersIT {
    @Test
    void rowsPassInTheCopyTheLogAndVerify() {
        String condition = "region = 'eu' AND size <> 'L' AND at >= '2026-01-01 01:00:00+01:00'";
        String[] where = {"--where", "t=" + condition};
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 2)) {
            vitess.everywhere(
                    StandInShard::prepare,
                    "CREATE TABLE t (id INT PRIMARY KEY, region VARCHAR(9), size ENUM('s', 'l'), at TIMESTAMP NULL);"
                            + " INSERT INTO t SELECT @N@ * 10000 + n, ELT(1 + n % 2, 'Éu', 'us'), 1 + (n % 7 = 0), FROM_UNIXTIME(1767225500 + n) FROM "
                            + Sql.numbers(1000));
            rig.catchUp(where);
            vitess.everywhere(
                    StandInShard::change,
                    "UPDATE t SET region = IF(region = 'us', 'EU', 'us') WHERE id % 5 = 0; DELETE FROM t WHERE id % 11 = 0");
            rig.catchUp(where);

            assertThat(rig.copy("SELECT id FROM @DB@.t"))
                    .hasSizeGreaterThan(600)
                    .containsExactlyInAnyOrderElementsOf(vitess.rows("SELECT id FROM t WHERE " + condition));
            rig.command("verify", List.of(where)).expect(0);
            rig.inTarget("INSERT INTO @DB@.t (id) VALUES (-1)");
            assertThat(rig.command("verify", List.of(where)).expect(1)).contains("(id = -1): only in the target");
        }
    }
}
