package dev.literatim.config;

import dev.literatim.events.Envelope;
import dev.literatim.events.EventFormat;
import java.util.List;
import picocli.CommandLine.Option;

/** The options of the targets that hold change events. */
public final class EventOptions implements OptionGroup {
    @Option(
            names = "--format",
            paramLabel = "literatim|debezium|connect|maxwell|canal",
            description = "Events: whose fields and value encodings to write. Default: literatim.")
    private Envelope envelope = Envelope.LITERATIM;

    @Option(names = "--schema-events", description = "Events: also write one for each change to a table's definition.")
    private boolean schemaEvents;

    @Option(
            names = "--dates-as-text",
            description = "With --format connect: write dates as strings, which can also be 0000-00-00.")
    private boolean datesAsText;

    /** All the groups that {@link #format} reads. */
    public static final List<Class<? extends OptionGroup>> GROUPS =
            List.of(JsonOptions.class, EventOptions.class, JsonAsTextOption.class);

    public static EventFormat format(ConnectorOptions options, EventFormat.Framing framing, String pipeline) {
        EventOptions events = options.get(EventOptions.class);
        events.requireConnectForDates();
        return new EventFormat(
                events.envelope,
                options.get(JsonOptions.class).cells(),
                options.get(JsonAsTextOption.class).given(),
                events.datesAsText,
                framing,
                events.schemaEvents,
                pipeline);
    }

    private void requireConnectForDates() {
        if (datesAsText && envelope != Envelope.CONNECT) {
            throw new UsageError("--dates-as-text applies only to --format connect. Leave it out.");
        }
    }

    @Override
    public void requireDefaults() {
        requireConnectForDates();
        if (envelope != Envelope.LITERATIM || schemaEvents) {
            throw new UsageError("--format and --schema-events apply only to Kafka, files and standard output.");
        }
    }
}
