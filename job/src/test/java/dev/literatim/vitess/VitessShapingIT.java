package dev.literatim.vitess;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.testbed.Flavor;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class VitessShapingIT {
    @Test
    @Tag(Matrix.FULL)
    void mergesTablesAndKeepsTheirDeletedRowsThroughANewCopy() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 0)) {
            String[] options = {"--merge", rig.named("t_?=@DB@.t"), "--soft-delete", "t_?"};
            vitess.serve(List.of(new StandInShard("0", rig.source, rig.database, true)));
            vitess.shard(0)
                    .prepare(
                            "CREATE TABLE t_1 (id INT PRIMARY KEY, v INT); CREATE TABLE t_2 LIKE t_1; INSERT t_1 VALUES (1, 1), (2, 2); INSERT t_2 VALUES (1, 3)");
            rig.catchUp(options);
            vitess.shard(0).change("DELETE FROM t_1 WHERE id = 1");
            vitess.shard(0).change("ALTER TABLE t_1 MODIFY v TINYINT");
            rig.catchUp(options);
            rig.command("verify", List.of(options)).expect(0);
            assertThat(rig.copy("SELECT v, _deleted_at IS NULL FROM @DB@.t ORDER BY v"))
                    .containsExactly("1,f", "2,t", "3,t");
            assertThat(rig.command("run", "--history", "t_1").expect(2)).contains("no common order");
        }
    }
}
