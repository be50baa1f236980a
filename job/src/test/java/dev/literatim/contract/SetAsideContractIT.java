package dev.literatim.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.Matrix;
import dev.literatim.Rig;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every target goes on without one table, and takes it back. */
class SetAsideContractIT {
    private static final String[] ASIDE = {"--on-bad-table", "set-aside"};

    @Test
    void intoAFolder() {
        goesOnWithoutATableInTheMiddleOfACascade(TargetKind.JSON);
    }

    @Tag(Matrix.FULL)
    @ParameterizedTest
    @EnumSource(names = "JSON", mode = EnumSource.Mode.EXCLUDE)
    void goesOnWithoutATableInTheMiddleOfACascade(TargetKind kind) {
        try (Adapter target = kind.open()) {
            Rig rig = target.rig();
            rig.sql("""
                    CREATE TABLE top (id INT PRIMARY KEY);
                    CREATE TABLE bad (id INT PRIMARY KEY, top INT, FOREIGN KEY (top) REFERENCES top (id) ON DELETE CASCADE);
                    CREATE TABLE low (id INT PRIMARY KEY, bad INT, FOREIGN KEY (bad) REFERENCES bad (id) ON DELETE CASCADE);
                    INSERT INTO top VALUES (1), (2), (3), (4); INSERT INTO bad SELECT id, id FROM top; INSERT INTO low SELECT id, id FROM top""");
            rig.catchUp(ASIDE);
            List<String> stale = target.read().rows().get("bad");
            rig.sql("""
                    SET sql_log_bin = 0; ALTER TABLE bad ADD v INT; SET sql_log_bin = 1;
                    BEGIN; INSERT INTO top VALUES (5); INSERT INTO bad VALUES (5, 5, 5); INSERT INTO low VALUES (5, 5); COMMIT;
                    DELETE FROM top WHERE id = 1; ALTER TABLE bad ADD w INT""");
            assertThat(rig.refusal(ASIDE))
                    .contains(rig.named("@DB@.bad is set aside"), "do not fit its known definition");
            assertInStepBut(target, stale);

            rig.sql("DELETE FROM top WHERE id = 2; DELETE FROM bad WHERE id = 3");
            assertThat(rig.refusal())
                    .contains(rig.named("literatim recopy @DB@.bad"))
                    .doesNotContain("Copying");
            assertInStepBut(target, stale);
            JsonNode status = rig.command("status", "--json").json(0);
            assertThat(status.get("tables").findValuesAsText("phase")).containsExactly("set-aside", "live", "live");
            assertThat(status.at("/set_aside/0/reason").asText()).contains("sql_log_bin off");

            rig.command("recopy", "bad").expect(0);
            rig.sql("DELETE FROM top WHERE id = 4");
            rig.catchUp(ASIDE);
            assertThat(target.read().rows())
                    .isEqualTo(Tables.in(rig.source, rig.database).rows());
        }
    }

    private static void assertInStepBut(Adapter target, List<String> stale) {
        Map<String, List<String>> expected =
                Tables.in(target.rig().source, target.rig().database).rows();
        expected.put("bad", stale);
        assertThat(target.read().rows()).isEqualTo(expected);
    }
}
