package dev.literatim.sink.json;

import dev.literatim.config.EventOptions;
import dev.literatim.config.OptionGroup;
import dev.literatim.config.UsageError;
import dev.literatim.connector.Target;
import dev.literatim.connector.TargetConnector;
import dev.literatim.connector.TargetSpec;
import dev.literatim.events.Envelope;
import dev.literatim.events.EventFormat;
import dev.literatim.mapping.Shaping;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Writes change events as lines of JSON, to a folder or to standard output. */
public final class JsonConnector implements TargetConnector {
    @Override
    public List<String> schemes() {
        return List.of("file", STANDARD_OUTPUT);
    }

    @Override
    public String urlForms() {
        return "file:///folder, - for standard output";
    }

    @Override
    public List<Class<? extends OptionGroup>> options() {
        return EventOptions.GROUPS;
    }

    @Override
    public Target target(TargetSpec spec) {
        EventFormat format = EventOptions.format(spec.options(), EventFormat.Framing.LINES, spec.pipeline());
        return spec.url().equals(STANDARD_OUTPUT)
                ? JsonTarget.toStandardOutput(format, spec.mapping(), spec.pipeline(), spec.stateFolder())
                : JsonTarget.toFolder(format, spec.mapping(), spec.pipeline(), folder(spec.url()));
    }

    @Override
    public Optional<String> obstacleTo(Shaping.Rule rule, TargetSpec spec) {
        if (rule != Shaping.Rule.MERGE) {
            return Optional.of(EventOptions.HAS_EVERY_CHANGE);
        }
        return EventOptions.format(spec.options(), EventFormat.Framing.LINES, spec.pipeline())
                                .envelope()
                        == Envelope.LITERATIM
                ? Optional.empty()
                : Optional.of(
                        "Only --format literatim has an event that takes back the rows of one shard. Use that, or Kafka.");
    }

    private static Path folder(String url) {
        try {
            return Path.of(URI.create(URI.create(url.replace(" ", "%20")).toASCIIString()));
        } catch (IllegalArgumentException e) {
            throw new UsageError(
                    "--target names a folder by its whole path after three slashes, as in file:///var/data/out.");
        }
    }

    @Override
    public boolean takesPassword() {
        return false;
    }
}
