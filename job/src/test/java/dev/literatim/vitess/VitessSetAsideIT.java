package dev.literatim.vitess;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.testbed.Flavor;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag(Matrix.FULL)
class VitessSetAsideIT {
    private static final String[] ASIDE = {"--on-bad-table", "set-aside"};

    @Test
    void tablesAreRefusedAtTheStartInTheCopyAndInTheLog() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 1)) {
            vitess.shard(0).prepare("""
                    CREATE TABLE copied (id INT PRIMARY KEY, day DATE); CREATE TABLE good (id INT PRIMARY KEY); CREATE TABLE keyless (v INT NOT NULL);
                    CREATE TABLE logged (id INT PRIMARY KEY, day DATE);
                    SET sql_mode = ''; INSERT INTO copied VALUES (1, NULL), (2, '0000-00-00'); INSERT INTO good VALUES (1)""");
            assertThat(rig.refusal(ASIDE)).contains("copied is set aside", "keyless is set aside");
            vitess.shard(0)
                    .change(
                            "SET sql_mode = ''; INSERT INTO logged VALUES (1, '0000-00-00'); INSERT INTO good VALUES (2)");
            assertThat(rig.refusal(ASIDE)).contains("logged is set aside");
            assertThat(rig.copy("SELECT id FROM @DB@.good")).hasSize(2);

            vitess.shard(0)
                    .change(
                            "UPDATE copied SET day = NULL; UPDATE logged SET day = NULL; ALTER TABLE keyless ADD PRIMARY KEY (v)");
            rig.command("recopy", "copied", "keyless", "logged").expect(0);
            rig.catchUp(ASIDE);
            rig.command("verify").expect(0);
        }
    }
}
