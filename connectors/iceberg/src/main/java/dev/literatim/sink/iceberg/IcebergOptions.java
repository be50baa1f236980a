package dev.literatim.sink.iceberg;

import dev.literatim.config.OptionGroup;
import dev.literatim.config.RuleOption;
import dev.literatim.config.UsageError;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of an iceberg:// target. */
public final class IcebergOptions implements OptionGroup {
    private static final Pattern LENGTH = Pattern.compile("(\\d{1,6}) *(ms|s|min|h)?");

    @Option(
            names = "--commit-interval",
            paramLabel = "TIME",
            description =
                    "Iceberg: how long changes gather before they are committed, as in 500ms, 30s or 5min. Default: 10s.")
    private @Nullable String commitInterval;

    @Option(
            names = "--iceberg-property",
            paramLabel = "NAME=VALUE",
            description = "Iceberg: a property of the catalog, such as type, uri or warehouse. May be repeated.")
    private List<String> properties = new ArrayList<>();

    Duration commitInterval() {
        Matcher length = LENGTH.matcher(commitInterval == null ? "10s" : commitInterval.strip());
        if (!length.matches()) {
            throw new UsageError("--commit-interval takes a time such as 500ms, 30s or 5min.");
        }
        return Duration.of(
                Long.parseLong(length.group(1)),
                switch (String.valueOf(length.group(2))) {
                    case "ms" -> ChronoUnit.MILLIS;
                    case "min" -> ChronoUnit.MINUTES;
                    case "h" -> ChronoUnit.HOURS;
                    default -> ChronoUnit.SECONDS;
                });
    }

    Map<String, String> properties() {
        return RuleOption.settings("--iceberg-property", properties, "type=rest");
    }

    @Override
    public void requireDefaults() {
        if (commitInterval != null || !properties.isEmpty()) {
            throw new UsageError("--commit-interval and --iceberg-property apply only to an iceberg:// target.");
        }
    }
}
