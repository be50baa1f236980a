package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Flavor;
import org.junit.jupiter.api.Test;

class LargeRowsIT {
    private static final String ROWS =
            "INSERT INTO t VALUES (#, REPEAT(MD5(#), 600000)), (# + 1, 'small'), (# + 2, REPEAT('é\\t', 3000000))";

    @EachSqlTarget
    @OnlyInFull("POSTGRES")
    void rowsThatTravelInFragmentsArriveWholeAndInOrder(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            rig.sql("CREATE TABLE t (id INT PRIMARY KEY, v LONGTEXT); " + ROWS.replace("#", "10"));
            rig.catchUp();
            rig.sql(ROWS.replace("#", "20") + "; UPDATE t SET v = CONCAT(v, id); DELETE FROM t WHERE id IN (10, 21)");
            rig.catchUpAndCompare();
        }
    }

    @Test
    void aRowPastTheLimitIsRefusedByBothPathsWithTheRemedy() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.javaOptions = "-Xmx256m";
            rig.sql("CREATE TABLE t (id INT PRIMARY KEY, v LONGBLOB)");
            for (int id = 0; id < 2; id++) {
                rig.sql("INSERT INTO t VALUES (" + id + ", REPEAT('x', 42000000))");
                assertThat(rig.launch("--until", "caught-up").end().expect(1))
                        .contains(rig.named("@DB@.t has a row of more than"), "JAVA_OPTS=-Xmx");
                rig.catchUp();
            }
            assertThat(rig.copy("SELECT SUM(LENGTH(v)) FROM @DB@.t")).containsExactly("84000000");
        }
    }
}
