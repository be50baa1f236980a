package dev.literatim.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.testbed.Flavor;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag(Matrix.FULL)
class IcebergSetAsideIT {
    private static final String[] ASIDE = {"--on-bad-table", "set-aside"};

    @Test
    void aTableThatDriftedAndOneThatIsAnothersCostOnlyThemselves() {
        try (LakeFolder lake = new LakeFolder(Rig.toJson(Flavor.MYSQL84))) {
            Rig rig = lake.rig;
            rig.sql("CREATE TABLE good (id INT PRIMARY KEY); CREATE TABLE drifted LIKE good");
            rig.catchUp();
            TableIdentifier taken = TableIdentifier.of(rig.database, "taken");
            lake.catalog().createTable(taken, new Schema(Types.NestedField.optional(1, "n", Types.IntegerType.get())));
            lake.table("drifted")
                    .updateSchema()
                    .addColumn("extra", Types.IntegerType.get())
                    .commit();
            rig.sql(
                    "INSERT INTO drifted VALUES (1); CREATE TABLE taken LIKE good; INSERT INTO taken VALUES (1); INSERT INTO good VALUES (1)");

            assertThat(rig.refusal(ASIDE)).contains("drifted is set aside", "taken is set aside");
            assertThat(lake.rows("good")).hasSize(1);

            lake.catalog().dropTable(taken);
            rig.command("recopy", "drifted", "taken").expect(0);
            rig.catchUp(ASIDE);
            rig.command("verify").expect(0);
        }
    }
}
