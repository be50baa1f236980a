package dev.literatim.cli;

import dev.literatim.catalog.TableFilter;
import dev.literatim.config.Endpoint;
import dev.literatim.config.SourceSettings;
import dev.literatim.config.UsageError;
import dev.literatim.delivery.Target;
import dev.literatim.follow.OnDrop;
import dev.literatim.follow.Policy;
import dev.literatim.sink.json.JsonTarget;
import dev.literatim.sink.sql.Dialect;
import dev.literatim.sink.sql.SqlTarget;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The options that say which pipeline is meant, and what it does. Every command takes them all. */
final class PipelineOptions {
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][\\w.-]{0,99}");

    @Option(
            names = "--source",
            required = true,
            paramLabel = "URL",
            description =
                    "mysql://user:password@host:3306/database. MariaDB is detected. The password may be in LITERATIM_SOURCE_PASSWORD instead.")
    private String source = "";

    @Option(
            names = "--target",
            required = true,
            paramLabel = "URL",
            description =
                    "postgresql://user:password@host/database, mysql://user:password@host, file:///folder, or - for standard output. The password may be in LITERATIM_TARGET_PASSWORD instead.")
    private String target = "";

    @Option(
            names = "--source-password-file",
            paramLabel = "FILE",
            description = "A file whose first line is the source's password.")
    private @Nullable Path sourcePasswordFile;

    @Option(
            names = "--target-password-file",
            paramLabel = "FILE",
            description = "A file whose first line is the target's password.")
    private @Nullable Path targetPasswordFile;

    @Option(
            names = "--include",
            split = ",",
            paramLabel = "DB.TABLE",
            description = "The tables to copy, with * and ? as wildcards. Default: all of the database in --source.")
    private List<String> include = new ArrayList<>();

    @Option(names = "--exclude", split = ",", paramLabel = "DB.TABLE", description = "Tables to leave out.")
    private List<String> exclude = new ArrayList<>();

    @Option(
            names = "--name",
            description = "The pipeline's name in the target. Default: the database in --source, or 'default'.")
    private @Nullable String name;

    @Option(
            names = "--state-dir",
            paramLabel = "FOLDER",
            description = "For local checkpoints, and the position of standard output. Default: .literatim/NAME.")
    private @Nullable Path stateFolder;

    @Option(
            names = "--control-schema",
            paramLabel = "SCHEMA",
            description = "Where a SQL target keeps the control tables. Default: literatim.")
    private String controlSchema = "literatim";

    @Option(names = "--overwrite", description = "Replace target tables that this pipeline did not create.")
    private boolean overwrite;

    @Option(
            names = "--on-drop",
            paramLabel = "follow|keep|stop",
            description = "When the source drops a table or a column. Default: follow.")
    private OnDrop onDrop = OnDrop.FOLLOW;

    @Option(
            names = "--on-purge",
            paramLabel = "stop|recopy",
            description = "When the source has purged binlog that is still needed. Default: stop.")
    private SourceSettings.OnPurge onPurge = SourceSettings.OnPurge.STOP;

    @Option(
            names = "--literal-labels",
            description = "Take a ? in an ENUM or SET label as it stands when the source cannot confirm it.")
    private boolean literalLabels;

    @CommandLine.Mixin
    private ValueOptions values = new ValueOptions();

    SourceSettings source(Target to, boolean untilCaughtUp) {
        Endpoint server = sourceServer();
        return new SourceSettings(
                server, new Policy(filter(server), onDrop, to.format()), onPurge, untilCaughtUp, literalLabels);
    }

    private Endpoint sourceServer() {
        if (!Set.of("mysql", "mariadb").contains(Endpoint.schemeOf(source))) {
            throw new UsageError("--source must begin with mysql:// or mariadb://.");
        }
        return Endpoint.parse("--source", source, 3306, password(sourcePasswordFile, "LITERATIM_SOURCE_PASSWORD"));
    }

    private TableFilter filter(Endpoint server) {
        List<String> included = patterns("--include", include, server);
        if (included.isEmpty() && server.database().isEmpty()) {
            throw new UsageError("Say what to copy: end --source with /DATABASE, or give --include 'db.*'.");
        }
        return new TableFilter(
                included.isEmpty() ? List.of(TableFilter.inDatabase(server.database(), "*")) : included,
                patterns("--exclude", exclude, server));
    }

    /** A bare table pattern means the database in the source's URL. */
    List<String> patterns(String option, List<String> given) {
        return patterns(option, given, sourceServer());
    }

    private static List<String> patterns(String option, List<String> given, Endpoint server) {
        return given.stream()
                .map(String::strip)
                .filter(pattern -> !pattern.isEmpty())
                .map(pattern -> {
                    String whole =
                            TableFilter.isPattern(pattern) || server.database().isEmpty()
                                    ? pattern
                                    : TableFilter.inDatabase(server.database(), pattern);
                    if (!TableFilter.isPattern(whole)) {
                        throw new UsageError(option + " takes patterns of the form db.table, such as '"
                                + pattern.replace(".", "") + ".*'.");
                    }
                    return whole;
                })
                .toList();
    }

    String name() {
        if (name != null && !NAME.matcher(name).matches()) {
            throw new UsageError(
                    "--name takes up to 100 letters, digits, dots, hyphens and underscores, and starts with a letter or digit.");
        }
        return name != null
                ? name
                : NAME.matcher(sourceServer().database()).matches()
                        ? sourceServer().database()
                        : "default";
    }

    Path stateFolder() {
        return (stateFolder == null ? Path.of(".literatim", name()) : stateFolder).toAbsolutePath();
    }

    Target target() {
        if (target.equals("-")) {
            return JsonTarget.toStandardOutput(values.json(), name(), stateFolder());
        }
        return switch (Endpoint.schemeOf(target)) {
            case "postgresql", "postgres" -> sql(5432, values.postgres());
            case "mysql", "mariadb" -> sql(3306, values.mySql());
            case "file" -> JsonTarget.toFolder(values.json(), name(), folder());
            default ->
                throw new UsageError(
                        "--target must begin with postgresql://, mysql://, mariadb:// or file:///, or be - for standard output.");
        };
    }

    private Target sql(int defaultPort, Dialect dialect) {
        return new SqlTarget(
                Endpoint.parse(
                        "--target", target, defaultPort, password(targetPasswordFile, "LITERATIM_TARGET_PASSWORD")),
                dialect,
                name(),
                controlSchema,
                overwrite);
    }

    private Path folder() {
        try {
            return Path.of(URI.create(URI.create(target.replace(" ", "%20")).toASCIIString()));
        } catch (IllegalArgumentException e) {
            throw new UsageError(
                    "--target names a folder by its whole path after three slashes, as in file:///var/data/out.");
        }
    }

    private static String password(@Nullable Path file, String variable) {
        try {
            return file == null
                    ? System.getenv().getOrDefault(variable, "")
                    : Files.readString(file)
                            .replaceFirst("^\uFEFF", "")
                            .lines()
                            .findFirst()
                            .orElse("");
        } catch (IOException e) {
            throw new UsageError("The password file " + file + " cannot be read as UTF-8 text: " + e);
        }
    }
}
