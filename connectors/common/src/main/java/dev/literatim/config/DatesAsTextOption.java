package dev.literatim.config;

import picocli.CommandLine.Option;

/** The option of the targets whose dates must be in the calendar. */
public final class DatesAsTextOption implements OptionGroup {
    @Option(
            names = "--dates-as-text",
            description = "Iceberg, and --format connect: write dates as strings, which can also be 0000-00-00.")
    private boolean datesAsText;

    public boolean given() {
        return datesAsText;
    }

    @Override
    public void requireDefaults() {
        if (datesAsText) {
            throw new UsageError("--dates-as-text applies only to --format connect and to Iceberg. Leave it out.");
        }
    }
}
