package dev.literatim.sink.sql;

import dev.literatim.config.Endpoint;
import dev.literatim.config.OptionGroup;
import dev.literatim.config.UsageError;
import dev.literatim.connector.TargetSpec;
import picocli.CommandLine.Option;

/** The options of every SQL target. */
public final class SqlOptions implements OptionGroup {
    private static final int MOST_WRITERS = 16;

    @Option(
            names = "--control-schema",
            paramLabel = "SCHEMA",
            description = "Where a SQL target keeps the control tables. Default: literatim.")
    private String controlSchema = "literatim";

    @Option(
            names = "--writers",
            paramLabel = "N",
            description =
                    "How many connections apply the binlog to a SQL target. With more than one, readers can see part of a transaction. Default: 1.")
    private int writers = 1;

    /** The target that the URL and these options describe. */
    public static SqlTarget target(TargetSpec spec, int defaultPort, Dialect dialect) {
        SqlOptions options = spec.options().get(SqlOptions.class);
        Endpoint server = Endpoint.parse(
                "--target", spec.url(), defaultPort, spec.password().get());
        if (options.writers < 1 || options.writers > MOST_WRITERS) {
            throw badWriters();
        }
        return new SqlTarget(
                server,
                dialect,
                spec.mapping(),
                spec.pipeline(),
                options.controlSchema,
                spec.overwrite(),
                spec.rows(),
                options.writers);
    }

    @Override
    public void requireDefaults() {
        if (writers != 1) {
            throw badWriters();
        }
    }

    private static UsageError badWriters() {
        return new UsageError(
                "--writers takes a number from 1 to " + MOST_WRITERS + ", and applies only to a SQL target.");
    }
}
