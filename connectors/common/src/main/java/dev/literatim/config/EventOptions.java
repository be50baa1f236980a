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

    /** Why a stream takes neither soft deletes nor a history. */
    public static final String HAS_EVERY_CHANGE =
            "Its events have every version of each row already, and every delete. Leave the option out.";

    /** All the groups that {@link #format} reads. */
    public static final List<Class<? extends OptionGroup>> GROUPS =
            List.of(JsonOptions.class, EventOptions.class, JsonAsTextOption.class, DatesAsTextOption.class);

    public static EventFormat format(ConnectorOptions options, EventFormat.Framing framing, String pipeline) {
        EventOptions events = options.get(EventOptions.class);
        DatesAsTextOption dates = options.get(DatesAsTextOption.class);
        if (events.envelope != Envelope.CONNECT) {
            dates.requireDefaults();
        }
        return new EventFormat(
                events.envelope,
                options.get(JsonOptions.class).cells(),
                options.get(JsonAsTextOption.class).given(),
                dates.given(),
                framing,
                events.schemaEvents,
                pipeline);
    }

    @Override
    public void requireDefaults() {

        if (envelope != Envelope.LITERATIM || schemaEvents) {
            throw new UsageError("--format and --schema-events apply only to Kafka, files and standard output.");
        }
    }
}
