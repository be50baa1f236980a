package dev.literatim.events;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Matrix;
import dev.literatim.Rig;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag(Matrix.FULL)
class KafkaSetAsideIT {
    private static final String[] ASIDE = {"--on-bad-table", "set-aside"};

    @Test
    void aLargeMessageADeletedTopicAndARefusedNewTableCostOnlyTheirTables() {
        try (Rig rig = Kafka.rig()) {
            rig.sql("""
                    CREATE TABLE good (id INT PRIMARY KEY, v TEXT); CREATE TABLE large LIKE good; CREATE TABLE lost LIKE good;
                    INSERT INTO lost VALUES (1, 'a')""");
            rig.catchUp();
            Kafka.set(rig.named("@DB@.large"), "max.message.bytes", "2000");
            Kafka.delete(rig.named("@DB@.lost"));
            Kafka.create(rig.named("@DB@.keyless"), 1, Map.of("cleanup.policy", "compact"));
            rig.sql("""
                    INSERT INTO large SELECT 1, GROUP_CONCAT(HEX(RANDOM_BYTES(400))); UPDATE large SET v = CONCAT(HEX(RANDOM_BYTES(1000)), HEX(RANDOM_BYTES(1000)), HEX(RANDOM_BYTES(1000)));
                    CREATE TABLE keyless (v TEXT); INSERT INTO keyless VALUES ('k'); INSERT INTO good VALUES (1, 'b')""");

            assertThat(rig.refusal(ASIDE))
                    .contains("large is set aside", "lost is set aside", "keyless is set aside")
                    .doesNotContain("good is set aside");
            Kafka.assertInStep(rig, "good");

            Kafka.set(rig.named("@DB@.large"), "max.message.bytes", "1000000");
            Kafka.set(rig.named("@DB@.keyless"), "cleanup.policy", "delete");
            rig.command("recopy", "large", "lost", "keyless").expect(0);
            rig.catchUp(ASIDE);
            Kafka.assertInStep(rig, "good", "large", "lost", "keyless");
        }
    }
}
