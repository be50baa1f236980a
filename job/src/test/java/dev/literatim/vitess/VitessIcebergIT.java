package dev.literatim.vitess;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.iceberg.LakeFolder;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag(Matrix.FULL)
class VitessIcebergIT {
    @Test
    void tablesFollowTheShardsThroughChangesAndASchemaChange() {
        try (LakeFolder lake = new LakeFolder(Rig.toJson(Flavor.MYSQL84));
                StandInVitess vitess = StandInVitess.of(lake.rig, 2)) {
            vitess.everywhere(StandInShard::prepare, StandInVitess.TABLE.formatted("t", Sql.numbers(300)));
            for (String change : List.of(
                    "DO 0",
                    "DELETE FROM t WHERE id % 10 = 0; UPDATE t SET v = 'second' WHERE id % 10 = 1",
                    "UPDATE t SET id = id + 1000 WHERE id % 1000 = 2",
                    "ALTER TABLE t ADD w DECIMAL(6, 2) DEFAULT 1.5",
                    "UPDATE t SET w = -id % 7 WHERE id % 10 = 3")) {
                vitess.everywhere(StandInShard::change, change);
                lake.rig.catchUp();

                assertThat(lake.rows("t"))
                        .as(change)
                        .map(row -> row.valueStream()
                                .map(value -> value.asText(Sql.NULL))
                                .collect(Collectors.joining(",")))
                        .containsExactlyInAnyOrderElementsOf(vitess.rows("SELECT * FROM t"));
            }
            lake.rig.command("verify").expect(0);
        }
    }
}
