package dev.literatim.cli;

import dev.literatim.config.UsageError;
import dev.literatim.encode.PostgresFormat;
import dev.literatim.schema.Refusal;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The {@code literatim} command. Exit status 0 is done, 1 is refused, and 2 is a mistake in the options. */
@Command(
        name = "literatim",
        description = "Copies a MySQL or MariaDB database and keeps the copy in step, exactly.",
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        versionProvider = Literatim.Version.class,
        usageHelpAutoWidth = true,
        sortOptions = false,
        subcommands = {RunCommand.class, RecopyCommand.class})
public final class Literatim {
    private static final Pattern PASSWORD = Pattern.compile("(?<=://)([^:/\\s]*):\\S*@|(?<=password=)[^&\\s']*");

    @Option(
            names = "--verbose",
            scope = CommandLine.ScopeType.INHERIT,
            description = "Show Flink's log, and stack traces.")
    private boolean verbose;

    private Literatim() {}

    public static int execute(String... arguments) {
        Literatim command = new Literatim();
        return new CommandLine(command)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .registerConverter(PostgresFormat.ZeroDates.class, text -> choice(PostgresFormat.ZeroDates.class, text))
                .setExecutionStrategy(parsed -> {
                    Logging.configure(command.verbose);
                    return new CommandLine.RunLast().execute(parsed);
                })
                .setParameterExceptionHandler((mistake, unused) -> misused(mistake))
                .setExecutionExceptionHandler((failure, line, parsed) -> command.failed(failure))
                .execute(arguments);
    }

    private static <E extends Enum<E>> E choice(Class<E> type, String text) {
        return Arrays.stream(type.getEnumConstants())
                .filter(one -> one.name().equalsIgnoreCase(text.replace('-', '_')))
                .findFirst()
                .orElseThrow(() -> new CommandLine.TypeConversionException("expected one of "
                        + Arrays.toString(type.getEnumConstants())
                                .toLowerCase(Locale.ROOT)
                                .replace('_', '-')));
    }

    private static int misused(CommandLine.ParameterException mistake) {
        // The parser repeats what it could not place, which may be a URL.
        System.err.println(PASSWORD.matcher(String.valueOf(mistake.getMessage()))
                .replaceAll(found -> found.group(1) == null ? "***" : "$1:***@"));
        CommandLine.UnmatchedArgumentException.printSuggestions(mistake, System.err);
        System.err.println("See: " + mistake.getCommandLine().getCommandSpec().qualifiedName() + " --help");
        return CommandLine.ExitCode.USAGE;
    }

    private int failed(Exception failure) {
        if (verbose) {
            LoggerFactory.getLogger(Literatim.class).error("The run failed", failure);
        }
        if (failure instanceof UsageError) {
            System.err.println(failure.getMessage());
            return CommandLine.ExitCode.USAGE;
        }
        System.err.println(Refusal.unlessPassing(failure).getMessage());
        return CommandLine.ExitCode.SOFTWARE;
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"Literatim " + Literatim.class.getPackage().getImplementationVersion()};
        }
    }
}
