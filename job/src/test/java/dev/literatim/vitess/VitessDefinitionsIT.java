package dev.literatim.vitess;

import static dev.literatim.vitess.StandInVitess.TABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Job;
import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The shards, their replicas, the VSchema and the stream can each tell another story of a table. */
class VitessDefinitionsIT {
    private static final String LATIN1 =
            "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(9)) CHARSET latin1; INSERT INTO t VALUES (@N@, 'é');";
    private static final String CONVERT = "ALTER TABLE t CONVERT TO CHARSET utf8mb4";

    @Test
    void aLaggingReplicaDoesNotDefineATable() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 1)) {
            vitess.everywhere(StandInShard::prepare, LATIN1 + CONVERT);
            vitess.laggingReplica = new StandInShard("-", rig.source, rig.database, true);
            vitess.laggingReplica.prepare(LATIN1.replace("@N@", "0"));
            rig.catchUp("--tablet-type", "replica");

            vitess.assertIsIn(rig, "SELECT * FROM t");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void theFirstCopyWaitsForTheShardsToAgree() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 2)) {
            vitess.everywhere(StandInShard::prepare, LATIN1 + TABLE.formatted("u", Sql.numbers(3)));
            vitess.shard(1).prepare(CONVERT + "; CREATE TABLE late (id INT PRIMARY KEY); INSERT INTO late VALUES (1)");
            vitess.shard(1).prepare("ALTER TABLE u MODIFY v VARCHAR(40) COLLATE utf8mb4_bin DEFAULT 'other'");
            assertThat(rig.command("check").expect(1))
                    .contains("definition of " + rig.database + ".t", "definition of " + rig.database + ".late");

            Job job = rig.start();
            job.await("the other table is copied", () -> vitess.isIn(rig, "SELECT * FROM u"));
            assertThat(job.said()).contains("The shards disagree");
            vitess.shard(0).ddl(CONVERT);
            vitess.shard(0).ddl("CREATE TABLE late (id INT PRIMARY KEY)");
            job.await(
                    "they are copied",
                    () -> vitess.isIn(rig, "SELECT * FROM t") && vitess.isIn(rig, "SELECT * FROM late"));
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aNewTableWaitsForItsPlaceInTheVschema() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 2)) {
            vitess.everywhere(StandInShard::prepare, LATIN1);
            vitess.unrouted = Set.of("t");
            assertThat(rig.refusal()).contains("Add the table to the VSchema");

            vitess.unrouted = Set.of("u");
            Job job = rig.start();
            job.await("it is copied", () -> vitess.isIn(rig, "SELECT * FROM t"));
            vitess.everywhere(StandInShard::ddl, "CREATE TABLE u (id INT PRIMARY KEY)");
            job.awaitSaying("Add the table to the VSchema");
            vitess.unrouted = Set.of();
            vitess.everywhere(StandInShard::change, "INSERT INTO u VALUES (@N@)");
            job.await("the new one is copied", () -> vitess.isIn(rig, "SELECT * FROM u"));
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void anAlterThatBeginsWithAnExcludedTableIsNotMissed() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 1)) {
            StandInShard shard = vitess.shard(0);
            vitess.everywhere(
                    StandInShard::prepare,
                    LATIN1.replace(" t ", " x_staged ") + TABLE.formatted("u", Sql.numbers(1))
                            + "CREATE TABLE x_parts (n INT PRIMARY KEY) PARTITION BY HASH (n) PARTITIONS 2; INSERT INTO x_parts VALUES (1), (2)");
            Job job = rig.start("--exclude", "x_*");
            job.await("it is copied", () -> vitess.isIn(rig, "SELECT * FROM u"));
            shard.ddl("CREATE TABLE archive (n INT PRIMARY KEY)");
            shard.change("INSERT INTO archive VALUES (4)");
            job.await("it is there", () -> vitess.isIn(rig, "SELECT * FROM archive"));
            shard.ddl("ALTER TABLE x_staged RENAME TO t");
            job.await("the renamed table is copied", () -> vitess.isIn(rig, "SELECT * FROM t"));
            shard.ddl("ALTER TABLE x_parts EXCHANGE PARTITION p0 WITH TABLE archive");
            job.await("the exchange is followed", () -> vitess.isIn(rig, "SELECT * FROM archive"));
        }
    }

    @Test
    void aTableThatGetsItsKeyLaterIsTaken() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 1)) {
            StandInShard shard = vitess.shard(0);
            vitess.everywhere(StandInShard::prepare, LATIN1);
            rig.catchUp();
            shard.ddl("CREATE TABLE u (id INT NOT NULL)");
            assertThat(rig.refusal()).contains("u has no primary key");

            shard.ddl("ALTER TABLE u ADD PRIMARY KEY (id)");
            shard.change("INSERT INTO u VALUES (1)");
            shard.ddl("CREATE TABLE scratch (id INT)");
            shard.ddl("DROP TABLE scratch");
            rig.catchUp();
            vitess.assertIsIn(rig, "SELECT * FROM u");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void anIndexThatWasUniqueInOneShardLosesNoRowAfterAReshard() {
        try (Rig rig = Rig.into(Flavor.MYSQL84);
                StandInVitess vitess = StandInVitess.of(rig, 1)) {
            String unique = "CREATE TABLE u (id INT PRIMARY KEY, n INT UNIQUE)";
            vitess.everywhere(StandInShard::prepare, LATIN1);
            rig.catchUp();
            vitess.shard(0).ddl(unique);
            rig.catchUp();
            vitess.serve(vitess.newShards(2));
            vitess.everywhere(StandInShard::prepare, LATIN1 + unique);
            vitess.everywhere(StandInShard::change, "INSERT INTO u VALUES (@N@, 7)");
            rig.catchUp();

            vitess.assertIsIn(rig, "SELECT * FROM u");
        }
    }

    @Test
    void aHiddenColumnStaysHiddenThoughItsTableIsRenamedWhileItWaitsForACopy() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 2)) {
            vitess.everywhere(
                    StandInShard::prepare,
                    TABLE.formatted("t", Sql.numbers(3)) + TABLE.formatted("secret", Sql.numbers(3))
                            + "UPDATE secret SET v = 'secret'");
            rig.catchUp("--exclude-columns", "@DB@.secret.v");
            for (String statement :
                    List.of("ALTER TABLE secret ADD n INT", "RENAME TABLE t TO old, secret TO t, old TO secret")) {
                vitess.everywhere(StandInShard::ddl, statement);
            }

            assertThat(rig.refusal("--exclude-columns", "@DB@.secret.v")).contains("--reveal");
            assertThat(rig.copy("SELECT v FROM @DB@.t")).doesNotContain("secret");
        }
    }
}
