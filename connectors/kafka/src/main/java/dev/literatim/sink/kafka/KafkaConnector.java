package dev.literatim.sink.kafka;

import dev.literatim.config.EventOptions;
import dev.literatim.config.OptionGroup;
import dev.literatim.connector.InitialRows;
import dev.literatim.connector.Target;
import dev.literatim.connector.TargetConnector;
import dev.literatim.connector.TargetSpec;
import dev.literatim.events.EventFormat;
import dev.literatim.mapping.Shaping;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Writes change events to Kafka. */
public final class KafkaConnector implements TargetConnector {
    @Override
    public List<String> schemes() {
        return List.of("kafka");
    }

    @Override
    public String urlForms() {
        return "kafka://host";
    }

    @Override
    public List<Class<? extends OptionGroup>> options() {
        return Stream.concat(EventOptions.GROUPS.stream(), Stream.of(KafkaOptions.class))
                .toList();
    }

    @Override
    public Target target(TargetSpec spec) {
        KafkaOptions options = spec.options().get(KafkaOptions.class);
        return new KafkaTarget(
                Brokers.parse(spec.url(), options.clientSettings()),
                EventOptions.format(spec.options(), EventFormat.Framing.MESSAGES, spec.pipeline()),
                spec.mapping(),
                spec.filter(),
                spec.pipeline(),
                options.topicPrefix(),
                spec.overwrite(),
                spec.rows() == InitialRows.ADOPTED);
    }

    @Override
    public boolean takesPassword() {
        return false;
    }

    @Override
    public Optional<String> obstacleTo(Shaping.Rule rule, TargetSpec spec) {
        return rule == Shaping.Rule.MERGE ? Optional.empty() : Optional.of(EventOptions.HAS_EVERY_CHANGE);
    }
}
