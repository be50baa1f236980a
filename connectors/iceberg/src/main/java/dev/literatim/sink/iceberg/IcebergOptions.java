package dev.literatim.sink.iceberg;

import dev.literatim.config.OptionGroup;
import dev.literatim.config.RuleOption;
import dev.literatim.config.UsageError;
import dev.literatim.schema.TableName;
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

    @Option(
            names = "--partition",
            paramLabel = "DB.TABLE=SPEC",
            description = "Iceberg: a table's partitions, as in 'orders=day(placed), bucket(16, id)'. May be repeated.")
    private List<String> partitions = new ArrayList<>();

    @Option(
            names = "--sort-order",
            paramLabel = "DB.TABLE=COLUMNS",
            description =
                    "Iceberg: the order of the rows in each of a table's files, as in 'orders=land, placed desc'. May be repeated.")
    private List<String> orders = new ArrayList<>();

    Map<TableName, FileLayout> layouts(String database) {
        return FileLayout.parse(partitions, orders, database);
    }

    Map<String, Object> recorded() {
        return Map.of("--partition", partitions, "--sort-order", orders);
    }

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
        if (commitInterval != null || !properties.isEmpty() || !partitions.isEmpty() || !orders.isEmpty()) {
            throw new UsageError(
                    "--commit-interval, --iceberg-property, --partition and --sort-order apply only to an iceberg:// target.");
        }
    }
}
