package dev.literatim.config;

import picocli.CommandLine.Option;

/** The option of the targets that can hold a JSON column in two ways. */
public final class JsonAsTextOption implements OptionGroup {

    @Option(
            names = "--json-as-text",
            description =
                    "Events: write JSON columns as strings. MySQL: copy JSON as its text, without the types of the values inside.")
    private boolean jsonAsText;

    public boolean given() {
        return jsonAsText;
    }

    @Override
    public void requireDefaults() {
        if (jsonAsText) {
            throw new UsageError("--json-as-text applies only to MySQL, MariaDB, Kafka, files and standard output.");
        }
    }
}
