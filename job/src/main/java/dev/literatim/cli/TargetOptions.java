package dev.literatim.cli;

import dev.literatim.catalog.TableFilter;
import dev.literatim.config.Endpoint;
import dev.literatim.config.UsageError;
import dev.literatim.delivery.Target;
import dev.literatim.mapping.Mapping;
import dev.literatim.sink.json.JsonTarget;
import dev.literatim.sink.mysql.MySqlDialect;
import dev.literatim.sink.search.SearchTarget;
import dev.literatim.sink.sql.Dialect;
import dev.literatim.sink.sql.SqlTarget;
import java.net.URI;
import java.nio.file.Path;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The options that name the target and say how it is written. */
final class TargetOptions {
    private static final int MOST_WRITERS = 16;

    @Option(
            names = "--target",
            paramLabel = "URL",
            description =
                    "postgresql://user:password@host/database, mysql://user:password@host, elasticsearch://host, opensearch://host, kafka://host, file:///folder, or - for standard output. The password may be in LITERATIM_TARGET_PASSWORD instead.")
    private String url = "";

    @Option(
            names = "--target-password-file",
            paramLabel = "FILE",
            description = "A file whose first line is the target's password.")
    private @Nullable Path passwordFile;

    @Option(
            names = "--control-schema",
            paramLabel = "SCHEMA",
            description = "Where a SQL target keeps the control tables. Default: literatim.")
    private String controlSchema = "literatim";

    @Option(names = "--overwrite", description = "Replace target tables that this pipeline did not create.")
    private boolean overwrite;

    @Option(
            names = "--writers",
            paramLabel = "N",
            description =
                    "How many connections apply the binlog to a SQL target. With more than one, readers can see part of a transaction. Default: 1.")
    private int writers = 1;

    @CommandLine.Mixin
    private ValueOptions values = new ValueOptions();

    @CommandLine.Mixin
    private EventOptions events = new EventOptions();

    @CommandLine.Mixin
    private SearchOptions search = new SearchOptions();

    /**
     * What the other options say.
     *
     * @param database the one in the source's URL
     */
    record Pipeline(
            String name, Path stateFolder, String database, TableFilter filter, Mapping mapping, SqlTarget.Rows rows) {}

    String url() {
        return url;
    }

    int writers() {
        return writers;
    }

    boolean toStandardOutput() {
        return url.equals("-");
    }

    void describe(Target target, BiConsumer<String, Object> flags) {
        values.describe(flags);
        if (target instanceof SqlTarget sql && sql.dialect() instanceof MySqlDialect) {
            flags.accept("--json-as-text", events.jsonAsText());
        }
        if (target instanceof SearchTarget index) {
            flags.accept("--nest and --embed", index.documents().relations());
            flags.accept("--large-numbers", index.documents().cells().largeNumbers());
        }
    }

    Target target(Pipeline pipeline) {
        Target chosen = choose(pipeline);
        if (writers < 1 || writers > MOST_WRITERS || (writers > 1 && !(chosen instanceof SqlTarget))) {
            throw new UsageError(
                    "--writers takes a number from 1 to " + MOST_WRITERS + ", and applies only to a SQL target.");
        }
        events.requireUsed(chosen);
        search.requireUsed(chosen);
        return chosen;
    }

    private Target choose(Pipeline pipeline) {
        String name = pipeline.name();
        Mapping mapping = pipeline.mapping();
        if (toStandardOutput()) {
            return JsonTarget.toStandardOutput(
                    events.lines(values.json(), name), mapping, name, pipeline.stateFolder());
        }
        return switch (Endpoint.schemeOf(url)) {
            case "postgresql", "postgres" -> sql(5432, values.postgres(mapping.naming()), pipeline);
            case "mysql", "mariadb" -> sql(3306, values.mySql(events), pipeline);
            case "elasticsearch", "opensearch" -> search(pipeline);
            case "kafka" -> events.kafka(url, values.json(), pipeline, overwrite);
            case "file" -> JsonTarget.toFolder(events.lines(values.json(), name), mapping, name, folder());
            default ->
                throw new UsageError(
                        "--target must begin with postgresql://, mysql://, mariadb://, elasticsearch://, opensearch://, kafka:// or file:///, or be - for standard output.");
        };
    }

    private String password() {
        return Secrets.from(passwordFile, "LITERATIM_TARGET_PASSWORD");
    }

    private Target sql(int defaultPort, Dialect dialect, Pipeline pipeline) {
        return new SqlTarget(
                Endpoint.parse("--target", url, defaultPort, password()),
                dialect,
                pipeline.mapping(),
                pipeline.name(),
                controlSchema,
                overwrite,
                pipeline.rows(),
                writers);
    }

    private Target search(Pipeline pipeline) {
        return new SearchTarget(
                search.cluster(url, password()),
                search.format(values.json(), pipeline.mapping().naming(), pipeline.database()),
                pipeline.mapping(),
                pipeline.name(),
                overwrite,
                search.trustsPipelines());
    }

    private Path folder() {
        try {
            return Path.of(URI.create(URI.create(url.replace(" ", "%20")).toASCIIString()));
        } catch (IllegalArgumentException e) {
            throw new UsageError(
                    "--target names a folder by its whole path after three slashes, as in file:///var/data/out.");
        }
    }
}
