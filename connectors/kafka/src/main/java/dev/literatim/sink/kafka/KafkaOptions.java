package dev.literatim.sink.kafka;

import dev.literatim.config.OptionGroup;
import dev.literatim.config.RuleOption;
import dev.literatim.config.UsageError;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** The options of a kafka:// target. */
public final class KafkaOptions implements OptionGroup {

    @Option(
            names = "--topic-prefix",
            paramLabel = "TEXT",
            description = "Kafka: what comes before db.table in each topic's name.")
    private String topicPrefix = "";

    @Option(
            names = "--kafka-property",
            paramLabel = "NAME=VALUE",
            description = "Kafka: a setting for its clients, as for SASL and TLS. May be repeated.")
    private List<String> properties = new ArrayList<>();

    Map<String, String> clientSettings() {
        return RuleOption.settings("--kafka-property", properties, "security.protocol=SASL_SSL");
    }

    String topicPrefix() {
        if (!topicPrefix.matches("[\\w.-]*")) {
            throw new UsageError("--topic-prefix takes ASCII letters, digits, dots, hyphens and underscores.");
        }
        return topicPrefix;
    }

    @Override
    public void requireDefaults() {
        if (!topicPrefix.isEmpty() || !properties.isEmpty()) {
            throw new UsageError("--topic-prefix and --kafka-property apply only to a kafka:// target.");
        }
    }
}
