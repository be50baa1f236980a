package dev.literatim.cli;

import static java.util.stream.Collectors.joining;

import dev.literatim.capture.SourceConnector;
import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.TableFilter;
import dev.literatim.config.ConnectorOptions;
import dev.literatim.config.Endpoint;
import dev.literatim.config.Password;
import dev.literatim.config.PasswordOptions;
import dev.literatim.config.StartupOptions;
import dev.literatim.config.TablePatterns;
import dev.literatim.config.UsageError;
import dev.literatim.connector.ApplicationDatabase;
import dev.literatim.connector.InitialRows;
import dev.literatim.connector.Target;
import dev.literatim.connector.TargetConnector;
import dev.literatim.connector.TargetSpec;
import dev.literatim.filter.RowFilters;
import dev.literatim.follow.OnBadTable;
import dev.literatim.follow.OnDrop;
import dev.literatim.follow.Policy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The options that say which pipeline is meant, and what it does. Every command takes them all. */
final class PipelineOptions {

    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][\\w.-]{0,99}");

    @Option(
            names = "--source",
            paramLabel = "URL",
            description = "${bundle:sources}. The password may be in LITERATIM_SOURCE_PASSWORD instead.")
    private String source = "";

    @Option(
            names = "--source-password-file",
            paramLabel = "FILE",
            description = "A file whose first line is the source's password. It is read for each new connection.")
    private @Nullable Path sourcePasswordFile;

    @Option(names = "--source-password-command", paramLabel = "COMMAND", description = PasswordOptions.COMMAND)
    private @Nullable String sourcePasswordCommand;

    private @Nullable Password sourcePassword;

    @CommandLine.Mixin
    private TargetOptions target = new TargetOptions();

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
            names = "--on-drop",
            paramLabel = "follow|keep|stop",
            description = "When the source drops a table or a column. Default: follow.")
    private OnDrop onDrop = OnDrop.FOLLOW;

    @Option(
            names = "--on-purge",
            paramLabel = "stop|recopy",
            description =
                    "When the binlog lacks changes that are still needed, as after a purge or a restore. Default: stop.")
    private SourceSettings.OnPurge onPurge = SourceSettings.OnPurge.STOP;

    @Option(
            names = "--on-bad-table",
            paramLabel = "stop|set-aside",
            description =
                    "When one table is refused: stop the job, or let the others go on until recopy brings it back. Default: stop.")
    private OnBadTable onBadTable = OnBadTable.STOP;

    @Option(
            names = "--literal-labels",
            description = "Take a ? in an ENUM or SET label as it stands when the source cannot confirm it.")
    private boolean literalLabels;

    @Option(
            names = "--trust-binlog-filters",
            description =
                    "Take a source with binlog_do_db or binlog_ignore_db. No session may run DDL or TRUNCATE on the included tables while its default database is one that the binlog leaves out.")
    private boolean trustsFilters;

    @CommandLine.Mixin
    private MappingOptions mapping = new MappingOptions();

    @CommandLine.Mixin
    private FilterOptions where = new FilterOptions();

    @CommandLine.Mixin
    private StartupFlags startup = new StartupFlags();

    private final ConnectorOptions connectorOptions = Connectors.options();

    ConnectorOptions connectorOptions() {
        return connectorOptions;
    }

    SourceSettings source(Target to, boolean untilCaughtUp) {
        Endpoint server = sourceServer();
        TableFilter filter = TablePatterns.filter(server, include, exclude);
        RowFilters rowFilters = where.filters(server.database(), to.mapping());
        SourceConnector connector = sourceConnector();
        SourceSettings settings = new SourceSettings(
                server,
                new Policy(filter, onDrop, to.format(), to.mapping(), rowFilters, onBadTable),
                onPurge,
                startup.startup(untilCaughtUp),
                literalLabels,
                trustsFilters,
                flags(filter, rowFilters, to),
                false,
                connector.source(connectorOptions));
        connector.requireSupported(settings, to);
        return settings;
    }

    /** The options that decide what the target holds, each as a person would write it. */
    private Map<String, String> flags(TableFilter filter, RowFilters rowFilters, Target to) {
        Map<String, String> flags = new TreeMap<>();
        BiConsumer<String, Object> add = (flag, value) -> flags.put(
                flag,
                value instanceof Enum<?> choice
                        ? choice.name().toLowerCase(Locale.ROOT).replace('_', '-')
                        : value instanceof List<?> list
                                ? list.stream().map(Object::toString).collect(joining(", "))
                                : value.toString());
        add.accept("--include", filter.include());
        add.accept("--exclude", filter.exclude());
        add.accept("--where", rowFilters.recorded());
        add.accept("--on-drop", onDrop);
        add.accept("--mode", startup.mode());
        sourceConnector().recordedOptions(connectorOptions).forEach(add);
        target.connector().recordedOptions(targetSpec()).forEach(add);
        mapping.describe(to.mapping(), add);

        return flags;
    }

    int parallelism() {
        return startup.parallelism();
    }

    Optional<Integer> chosenParallelism() {
        return startup.chosenParallelism();
    }

    boolean toStandardOutput() {
        return target.toStandardOutput();
    }

    private SourceConnector sourceConnector() {
        requireGiven("source", source);
        return SourceConnector.of(source);
    }

    private Endpoint sourceServer() {
        if (sourcePassword == null) {
            sourcePassword = PasswordOptions.choose("source", sourcePasswordFile, sourcePasswordCommand);
        }
        return sourceConnector().parse(source, sourcePassword);
    }

    List<String> patterns(String option, List<String> given) {
        return TablePatterns.patterns(option, given, sourceServer());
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

    private static void requireGiven(String key, String value) {
        if (value.isEmpty()) {
            throw new UsageError(
                    "Missing required option: give --%1$s URL, or '%1$s: URL' in a pipeline file.".formatted(key));
        }
    }

    Target target() {
        requireGiven("target", target.url());
        TargetSpec spec = targetSpec();
        TargetConnector connector = target.connector();
        connectorOptions.requireOnly(Stream.concat(sourceConnector().options().stream(), connector.options().stream())
                .toList());
        ShapingOptions.requireTakenBy(connector, spec);
        return connector.target(spec);
    }

    private TargetSpec targetSpec() {
        String database = sourceServer().database();
        InitialRows rows = startup.mode() == StartupOptions.Mode.STREAM_ONLY
                ? InitialRows.ADOPTED
                : sourceConnector().copiesExactly() ? InitialRows.EXACT : InitialRows.SUSPECT;
        // Commands that copy nothing need not say what the pipeline includes.
        TableFilter filter = TablePatterns.filter(
                sourceServer(), include.isEmpty() && database.isEmpty() ? List.of("*.*") : include, exclude);
        return new TargetSpec(
                target.url(),
                target::password,
                name(),
                stateFolder(),
                database,
                filter,
                mapping.mapping(database),
                rows,
                target.overwrite(),
                connectorOptions);
    }

    /** The target as a database, for a command that needs one. */
    static ApplicationDatabase database(Target target, String command) {
        return target.database()
                .orElseThrow(() -> new UsageError(command + " needs a PostgreSQL, MySQL or MariaDB target."));
    }
}
