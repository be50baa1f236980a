package dev.literatim.shaping;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.EachSqlTarget;
import dev.literatim.Rig;
import dev.literatim.testbed.Flavor;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class AddedColumnsIT {
    private static final String[] COLUMNS = {
        "--add-column", "t.region=constant:it's\tü", "--add-column", "t.changed=time", "--add-column", "t.gtid=position"
    };

    @EachSqlTarget
    void holdsTheConstantAndEachRowsLastChange(Flavor target) {
        try (Shaped pipeline = new Shaped(Rig.of(Flavor.MYSQL84, target), COLUMNS)) {
            pipeline.after("CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT t VALUES (1, 1), (2, 2)");
            pipeline.after("ALTER TABLE t ADD w INT; UPDATE t SET v = 3 WHERE id = 2");
            assertThat(
                            pipeline.rows(
                                    "SELECT id, region, CASE WHEN gtid LIKE '%:%' THEN 'logged' END FROM @DB@.t ORDER BY changed"))
                    .containsExactly("1,it's\tü,NULL", "2,it's\tü,logged");

            pipeline.rig.inTarget("UPDATE @DB@.t SET region = 'other' WHERE id = 1");
            assertThat(pipeline.command("verify").expect(1)).contains("region");
            pipeline.command("verify", "--repair").expect(0);

            pipeline.rig.inTarget("CREATE VIEW @DB@.regions AS SELECT region FROM @DB@.t");
            pipeline.use("--add-column", "t.region=constant:us");
            pipeline.after("INSERT t (id) VALUES (3)");
            assertThat(pipeline.rows("SELECT DISTINCT region FROM @DB@.regions"))
                    .containsExactly("us");
            assertThat(pipeline.columnsOf("t")).containsExactly("id", "v", "w", "region");
        }
    }

    @Test
    void reachesEvents() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql("CREATE TABLE t (id INT PRIMARY KEY)");
            rig.catchUp(COLUMNS);
            rig.sql("INSERT t VALUES (1)");
            rig.catchUp(COLUMNS);
            JsonNode event = rig.events().get(0);
            assertThat(event.at("/after/region").asText()).isEqualTo("it's\tü");
            assertThat(event.at("/after/gtid")).isEqualTo(event.at("/source/gtid"));
            assertThat(Instant.parse(event.at("/after/changed").asText()).toEpochMilli())
                    .isEqualTo(event.at("/source/ts_ms").asLong());
        }
    }
}
