package dev.literatim.sink.kafka;

import dev.literatim.config.OptionGroup;
import dev.literatim.config.UsageError;
import java.util.ArrayList;
import java.util.HashMap;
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
        Map<String, String> settings = new HashMap<>();
        for (String property : properties) {
            String[] halves = property.split("=", 2);
            if (halves.length < 2) {
                throw new UsageError("--kafka-property takes NAME=VALUE, such as security.protocol=SASL_SSL.");
            }
            settings.put(halves[0].strip(), halves[1].strip());
        }
        return settings;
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
