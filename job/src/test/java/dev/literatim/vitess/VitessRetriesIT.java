package dev.literatim.vitess;

import static dev.literatim.vitess.StandInVitess.TABLE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Job;
import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** vtgate goes to another tablet without a word, during a copy or long after it. */
class VitessRetriesIT {
    private static final String LABELLED_KEY =
            "CREATE TABLE t (e ENUM('z', 'm', 'a'), s SET('y', 'b'), id INT, PRIMARY KEY (e, s, id)); INSERT INTO t SELECT 1 + n % 3, 1 + n % 2, @N@ * 1000 + n FROM "
                    + Sql.numbers(600);

    private static String tables(int rows, String... names) {
        return Stream.of(names)
                .map(name -> TABLE.formatted(name, Sql.numbers(rows)))
                .collect(joining());
    }

    @Test
    void aReparentAfterTheCopyLosesNoDelete() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 2)) {
            vitess.everywhere(StandInShard::prepare, tables(5, "a", "b", "other"));
            Job job = rig.start("--include", "a", "--include", "b");
            job.await("it is copied", () -> vitess.isIn(rig, "SELECT * FROM b"));
            vitess.everywhere(StandInShard::change, "UPDATE b SET v = 'second'");
            job.await("it follows", () -> vitess.isIn(rig, "SELECT * FROM b"));

            vitess.throttled = true;
            vitess.reparents.incrementAndGet();
            vitess.everywhere(StandInShard::change, "DELETE FROM a WHERE id % 2 = 0; DELETE FROM b WHERE id % 2 = 1");
            vitess.throttled = false;
            job.await(
                    "the deletes are in",
                    () -> vitess.isIn(rig, "SELECT * FROM a") && vitess.isIn(rig, "SELECT * FROM b"));
            assertThat(vitess.copied).hasValue(20);
        }
    }

    @Test
    void retriesDuringTheCopyLoseNoChangeAndCopyNoTableAgain() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 2)) {
            vitess.everywhere(StandInShard::prepare, tables(250, "a", "b", "c"));
            AtomicInteger round = new AtomicInteger();
            vitess.interrupts = table -> {
                if (round.incrementAndGet() % 3 != 0) {
                    return false;
                }
                for (String each : List.of("a", "b", "c")) {
                    vitess.everywhere(
                            StandInShard::change,
                            "DELETE FROM %1$s WHERE id %% 50 = %2$d; UPDATE %1$s SET v = '%2$d' WHERE id %% 7 = 0"
                                    .formatted(each, round.get()));
                }
                return true;
            };
            rig.catchUp();
            rig.catchUp();

            List.of("a", "b", "c").forEach(table -> vitess.assertIsIn(rig, "SELECT * FROM " + table));
            assertThat(round).hasValueGreaterThan(15);
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aTabletThatDoesNotKnowTheTableYetDoesNotHoldUpTheCopy() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 1)) {
            vitess.everywhere(StandInShard::prepare, tables(5, "t"));
            vitess.staleSchemas.set(1);
            Job job = rig.start();

            job.await("it is copied", () -> vitess.isIn(rig, "SELECT * FROM t"));
            assertThat(job.said()).contains("t is not present in the database");
        }
    }

    @Test
    void aKeyWithLabelsResumesWithoutSkippingRows() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 1)) {
            vitess.everywhere(StandInShard::prepare, LABELLED_KEY);
            vitess.interrupts = table -> true;
            rig.catchUp();

            vitess.assertIsIn(rig, "SELECT * FROM t");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void whereSuchAKeyIsRejectedTheCopyStartsOverAndThenStops() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 1)) {
            vitess.everywhere(StandInShard::prepare, LABELLED_KEY);
            vitess.validatesKeys = true;
            vitess.interrupts = table -> true;
            assertThat(rig.refusal()).contains("keeps being interrupted", "--vreplication-copy-phase-duration");

            vitess.shard(0).change("DELETE FROM t WHERE id % 5 = 0");
            vitess.interrupts = table -> false;
            assertThat(rig.catchUp()).contains("starts over");
            vitess.assertIsIn(rig, "SELECT * FROM t");
        }
    }

    @Test
    void ddlBetweenThePositionAndASnapshotIsSeenBeforeAnyRow() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 1)) {
            vitess.everywhere(
                    StandInShard::prepare,
                    tables(150, "t", "secret") + "UPDATE secret SET v = 'secret', id = id + 1000");
            AtomicBoolean first = new AtomicBoolean(true);
            vitess.holds = (table, begun) -> {
                if (table.equals("t") && first.getAndSet(false)) {
                    vitess.shard(0).ddl("RENAME TABLE t TO old, secret TO t, old TO secret");
                }
                return false;
            };
            assertThat(rig.refusal("--exclude-columns", "@DB@.secret.v")).contains("--reveal");

            assertThat(rig.copy("SELECT * FROM @DB@.t")).isEmpty();
        }
    }
}
