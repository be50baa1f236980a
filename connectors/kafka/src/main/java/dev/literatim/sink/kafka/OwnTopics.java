package dev.literatim.sink.kafka;

import dev.literatim.schema.Refusal;
import java.util.List;
import java.util.Map;

/** The settings of the topics that hold a pipeline's own records. */
final class OwnTopics {
    static final String POLICY = "cleanup.policy";

    /**
     * The segment that is being written is not compacted, and each start reads all of it. Confluent Cloud refuses less
     * than 50 MB.
     */
    private static final Map<String, String> SMALL_SEGMENTS = Map.of("segment.bytes", Integer.toString(64 << 20));

    private OwnTopics() {}

    static Topics.Plan control(KafkaTarget target) {
        return new Topics.Plan(target.controlTopic(), 1, Map.of(POLICY, "compact"), SMALL_SEGMENTS);
    }

    static Topics.Plan keys(KafkaTarget target) {
        return new Topics.Plan(target.keysTopic(), 1, Map.of(POLICY, "compact"), SMALL_SEGMENTS);
    }

    static Topics.Plan spool(KafkaTarget target) {
        return new Topics.Plan(
                target.spoolTopic(),
                1,
                Map.of(POLICY, "delete"),
                Map.of("retention.ms", "-1", "retention.bytes", "-1"));
    }

    static Topics.Plan schema(KafkaTarget target) {
        return new Topics.Plan(target.schemaTopic(), 1, Map.of(), Map.of("retention.ms", "-1"));
    }

    /** Those without which the pipeline cannot run. */
    static List<Topics.Plan> of(KafkaTarget target) {
        return List.of(control(target), keys(target), spool(target));
    }

    /** Refuses a topic, made by hand or altered since, from which Kafka would remove records that are still needed. */
    static void requireSafe(Topics.Plan plan, Map<String, String> settings) {
        String needed = plan.needed().get(POLICY);
        String found = settings.get(POLICY);
        if (needed != null && found != null && !found.strip().equals(needed)) {
            throw new Refusal(
                            "The topic %s has %s=%s, under which Kafka removes records that the pipeline needs.%nRun: kafka-configs.sh --bootstrap-server BROKER --alter --topic %1$s --add-config %2$s=%4$s"
                                    .formatted(plan.name(), POLICY, found, needed))
                    .aboutPipeline();
        }
    }
}
