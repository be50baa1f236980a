package dev.literatim.cli;

import dev.literatim.config.UsageError;
import dev.literatim.delivery.Target;
import dev.literatim.encode.JsonCells;
import dev.literatim.events.Envelope;
import dev.literatim.events.EventFormat;
import dev.literatim.sink.kafka.Brokers;
import dev.literatim.sink.kafka.KafkaTarget;
import dev.literatim.sink.mysql.MySqlDialect;
import dev.literatim.sink.sql.SqlTarget;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** The options for targets that take events: files, standard output and Kafka. */
final class EventOptions {
    @Option(
            names = "--format",
            paramLabel = "literatim|debezium|maxwell|canal",
            description = "Events: whose fields and value encodings to write. Default: literatim.")
    private Envelope envelope = Envelope.LITERATIM;

    @Option(
            names = "--json-as-text",
            description =
                    "Events: write JSON columns as strings. MySQL: copy JSON as its text, without the types of the values inside.")
    private boolean jsonAsText;

    @Option(names = "--schema-events", description = "Events: also write one for each change to a table's definition.")
    private boolean schemaEvents;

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

    boolean jsonAsText() {
        return jsonAsText;
    }

    EventFormat lines(JsonCells cells, String pipeline) {
        return new EventFormat(envelope, cells, jsonAsText, EventFormat.Framing.LINES, schemaEvents, pipeline);
    }

    Target kafka(String url, JsonCells cells, TargetOptions.Pipeline pipeline, boolean overwrite) {
        Map<String, String> settings = new HashMap<>();
        for (String property : properties) {
            String[] halves = property.split("=", 2);
            if (halves.length < 2) {
                throw new UsageError("--kafka-property takes NAME=VALUE, such as security.protocol=SASL_SSL.");
            }
            settings.put(halves[0].strip(), halves[1].strip());
        }
        if (!topicPrefix.matches("[\\w.-]*")) {
            throw new UsageError("--topic-prefix takes ASCII letters, digits, dots, hyphens and underscores.");
        }
        return new KafkaTarget(
                Brokers.parse(url, settings),
                new EventFormat(
                        envelope, cells, jsonAsText, EventFormat.Framing.MESSAGES, schemaEvents, pipeline.name()),
                pipeline.mapping(),
                pipeline.filter(),
                pipeline.name(),
                topicPrefix,
                overwrite,
                pipeline.rows() == SqlTarget.Rows.ADOPTED);
    }

    /** Refuses options that the target would ignore. */
    void requireUsed(Target target) {
        if (!(target instanceof KafkaTarget) && !(topicPrefix.isEmpty() && properties.isEmpty())) {
            throw new UsageError("--topic-prefix and --kafka-property apply only to a kafka:// target.");
        }
        if (jsonAsText
                && target.format().holdsTables()
                && !(target instanceof SqlTarget sql && sql.dialect() instanceof MySqlDialect)) {
            throw new UsageError("--json-as-text applies only to MySQL, MariaDB, Kafka, files and standard output.");
        }
        if (target.format().holdsTables() && (envelope != Envelope.LITERATIM || schemaEvents)) {
            throw new UsageError("--format and --schema-events apply only to Kafka, files and standard output.");
        }
    }
}
