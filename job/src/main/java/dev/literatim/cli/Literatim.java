package dev.literatim.cli;

import dev.literatim.config.UsageError;
import dev.literatim.schema.Refusal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The {@code literatim} command. Exit status 0 is done, 1 is refused, and 2 is a mistake in the options. */
@Command(
        name = "literatim",
        description = "Copies a MySQL, MariaDB or Vitess database and keeps the copy in step, exactly.",
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        versionProvider = Literatim.Version.class,
        usageHelpAutoWidth = true,
        sortOptions = false,
        subcommands = {
            CheckCommand.class,
            RunCommand.class,
            StatusCommand.class,
            VerifyCommand.class,
            CutoverCommand.class,
            RecopyCommand.class,
            RemoveCommand.class,
            CompletionCommand.class
        })
public final class Literatim {
    private static final Pattern PASSWORD = Pattern.compile("(?<=://)([^:/\\s]*):\\S*@|(?<=password=)[^&\\s']*");

    @Option(
            names = "--verbose",
            scope = CommandLine.ScopeType.INHERIT,
            description = "Show Flink's log, and stack traces.")
    private boolean verbose;

    private Literatim() {}

    public static int execute(String... arguments) {
        return commands()
                .setExecutionStrategy(parsed -> {
                    Integer helped = CommandLine.executeHelpRequest(parsed);
                    return helped != null
                            ? helped
                            : withFile(parsed)
                                    .map(all -> commands().execute(all.toArray(String[]::new)))
                                    .orElseGet(() -> run(parsed));
                })
                .execute(arguments);
    }

    static CommandLine commands() {
        Literatim command = new Literatim();
        CommandLine commands = new CommandLine(command);
        commands.getSubcommands().values().forEach(Connectors::addTo);
        PipelineFile.keys(commands)
                .map(CommandLine.Model.OptionSpec::type)
                .filter(Class::isEnum)
                .forEach(type -> registerChoice(commands, type));
        return commands.setExpandAtFiles(false)
                .setExecutionStrategy(Literatim::run)
                .setParameterExceptionHandler((mistake, unused) -> misused(mistake))
                .setExecutionExceptionHandler((failure, line, parsed) -> command.failed(failure));
    }

    private static int run(CommandLine.ParseResult parsed) {
        if (parsed.hasSubcommand()
                && parsed.subcommand().matchedOptionValue("--log-format", Logging.Format.TEXT) == Logging.Format.JSON) {
            Logging.asJson();
        }
        Logging.configure(((Literatim) parsed.commandSpec().userObject()).verbose);
        return new CommandLine.RunLast().execute(parsed);
    }

    /** The arguments together with those of the pipeline file, if there is one. */
    static Optional<List<String>> withFile(CommandLine.ParseResult parsed) {
        CommandLine.ParseResult command = parsed.subcommand();
        Optional<Path> file = command == null
                ? Optional.empty()
                : command.commandSpec().userObject() instanceof RecopyCommand recopy
                        ? recopy.file()
                        : Optional.ofNullable(command.matchedPositionalValue(0, null));
        return file.map(path -> {
            List<String> all = new ArrayList<>(parsed.originalArgs());
            int at = all.indexOf(command.commandSpec().name()) + 1;
            CommandLine trial = commands();
            try {
                for (PipelineFile.Entry entry : new PipelineFile(path, trial, System::getenv)
                        .entries(flag -> command.commandSpec().findOption(flag) != null
                                && !command.hasMatchedOption(flag)
                                && !parsed.hasMatchedOption(flag)
                                && StatusCommand.allowsFromFile(command, flag))) {
                    all.addAll(at, entry.arguments());
                    requireParsed(trial, all, entry);
                }
            } catch (UsageError e) {
                throw new CommandLine.ParameterException(command.commandSpec().commandLine(), e.getMessage());
            }
            return all;
        });
    }

    private static void requireParsed(CommandLine trial, List<String> arguments, PipelineFile.Entry entry) {
        try {
            trial.parseArgs(arguments.toArray(String[]::new));
        } catch (CommandLine.ParameterException e) {
            throw new UsageError(entry.where() + e.getMessage());
        }
    }

    /** A choice is written in any case, with hyphens for its constant's underscores. */
    private static <T> void registerChoice(CommandLine commands, Class<T> type) {
        commands.registerConverter(
                type,
                text -> Arrays.stream(type.getEnumConstants())
                        .filter(one -> one.toString().equalsIgnoreCase(text.replace('-', '_')))
                        .findFirst()
                        .orElseThrow(() -> new CommandLine.TypeConversionException("expected one of "
                                + Arrays.toString(type.getEnumConstants())
                                        .toLowerCase(Locale.ROOT)
                                        .replace('_', '-') + " but was '" + text + "'")));
    }

    private static int misused(CommandLine.ParameterException mistake) {
        System.err.println(words(mistake));
        CommandLine.UnmatchedArgumentException.printSuggestions(mistake, System.err);
        if (mistake.getCommandLine().getParent() == null) {
            System.err.println("Begin with a command: "
                    + String.join(
                            ", ", mistake.getCommandLine().getSubcommands().keySet()) + ".");
        }
        System.err.println("See: " + mistake.getCommandLine().getCommandSpec().qualifiedName() + " --help");
        return CommandLine.ExitCode.USAGE;
    }

    /** The parser repeats what it could not place, which may be a URL. */
    static String words(CommandLine.ParameterException mistake) {
        return PASSWORD.matcher(String.valueOf(mistake.getMessage()))
                .replaceAll(found -> found.group(1) == null ? "***" : "$1:***@");
    }

    static boolean holdsPassword(String argument) {
        return PASSWORD.matcher(argument).find() || argument.matches("(?s)--(api|mask)-key(=.*)?");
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
