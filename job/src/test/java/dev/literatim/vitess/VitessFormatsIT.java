package dev.literatim.vitess;

import static dev.literatim.vitess.StandInVitess.TABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Fixtures;
import dev.literatim.Job;
import dev.literatim.Rig;
import dev.literatim.Servers;
import dev.literatim.catalog.StateJson;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.Wait;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * Resumes from what a release stored in the middle of a keyspace's copy: one table finished, one begun on both shards
 * with an ENUM in its key, and one not begun. {@code -Dliteratim.record=true} stores the launcher's own.
 */
class VitessFormatsIT {
    private static final Path STORED = Path.of("src/test/resources/formats");

    @Test
    void theFirstVersionStillResumes() {
        try (Server target = Servers.own(Flavor.POSTGRES, Server.Role.TARGET);
                Rig rig = new Rig(Servers.source(Flavor.MYSQL84), target, "golden");
                StandInVitess vitess = StandInVitess.of(rig, 2)) {
            vitess.everywhere(
                    StandInShard::prepare,
                    TABLE.formatted("a", Sql.numbers(3))
                            + "CREATE TABLE b (e ENUM('z', 'a'), id INT, PRIMARY KEY (e, id)); INSERT INTO b SELECT 1 + n % 2, @N@ * 1000 + n FROM "
                            + Sql.numbers(250) + ";"
                            + TABLE.formatted("c", Sql.numbers(3)));
            if (Boolean.getBoolean("literatim.record")) {
                record(rig, vitess, STORED.resolve(StateJson.VERSION + "/vitess"));
                return;
            }
            Fixtures.restoreCheckpoint(rig, STORED.resolve("1/vitess"));
            Fixtures.restoreTarget(rig, STORED.resolve("1/vitess"));
            vitess.everywhere(
                    StandInShard::change,
                    "DELETE FROM a WHERE id % 10 = 1; DELETE FROM b WHERE id % 1000 = 2; UPDATE c SET v = 'second'");

            assertThat(rig.catchUp()).doesNotContain("again", "behind the last checkpoint");
            List.of("a", "b", "c").forEach(table -> vitess.assertIsIn(rig, "SELECT * FROM " + table));
            assertThat(vitess.copied).as("only the rest of b, and c").hasValue(2 * (150 + 3));
        }
    }

    private static void record(Rig rig, StandInVitess vitess, Path stored) {
        vitess.holds = (table, begun) -> table.equals("b") && begun;
        Job job = rig.launch();
        job.await(
                "the copy of b is held up",
                () -> rig.copy("SELECT COUNT(*) FROM @DB@.b").equals(List.of("200")));
        Wait.pause(Duration.ofSeconds(3));
        job.stop().expect(0);
        Fixtures.recordCheckpoint(rig, stored);
        Fixtures.recordTarget(rig, stored);
    }
}
