package dev.literatim.cli;

import dev.literatim.config.PasswordOptions;
import dev.literatim.config.UsageError;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.client.program.ProgramParametrizationException;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;

/**
 * The job's start under {@code flink run}, in application mode and from the web UI. It may be running inside the
 * JobManager, and only to show the plan, so it connects to nothing, ends no process and leaves the logging alone.
 */
public final class Submission {
    private static final Logger LOG = LoggerFactory.getLogger(Submission.class);
    private static final ConfigOption<String> PIPELINE =
            ConfigOptions.key("literatim.pipeline").stringType().noDefaultValue();
    private static final String VARIABLE = "LITERATIM_PIPELINE";

    private Submission() {}

    public static void submit(String... arguments) throws Exception {
        StreamExecutionEnvironment flink = StreamExecutionEnvironment.getExecutionEnvironment();
        try {
            // This waits only where the user has asked for that, by `flink run` without --detached.
            flink.execute(
                    parse(arguments.length > 0 ? List.of(arguments) : List.of(configuredFile(flink.getConfiguration())))
                            .build(flink));
        } catch (CommandLine.ParameterException e) {
            throw new ProgramParametrizationException(Literatim.words(e));
        } catch (UsageError e) {
            throw new ProgramParametrizationException(String.valueOf(e.getMessage()));
        }
    }

    private static String configuredFile(ReadableConfig cluster) {
        return cluster.getOptional(PIPELINE)
                .or(() -> Optional.ofNullable(System.getenv(VARIABLE)))
                .filter(file -> !file.isBlank())
                .orElseThrow(() -> new UsageError(
                        "Literatim got no arguments; the web UI's Submit page does not pass them on. Name a pipeline file in the cluster setting "
                                + PIPELINE.key() + ", or in the JobManager's environment variable " + VARIABLE + "."));
    }

    static RunCommand parse(List<String> arguments) {
        CommandLine commands = Literatim.commands();
        String first = arguments.get(0);
        if (!first.equals("run") && commands.getSubcommands().containsKey(first)) {
            throw new UsageError("Only run is a Flink job. Use bin/literatim for " + first + ".");
        }
        if (arguments.stream().anyMatch(Literatim::holdsPassword)) {
            LOG.warn(
                    "A password is among the job's arguments, which Flink writes to its log. Put it in a pipeline file, or a password file.");
        }
        CommandLine.ParseResult given = commands.parseArgs(
                Stream.concat(Stream.of("run"), arguments.stream().skip(first.equals("run") ? 1 : 0))
                        .toArray(String[]::new));
        if (given.subcommand().isUsageHelpRequested()) {
            throw new UsageError(
                    commands.getSubcommands().getOrDefault("run", commands).getUsageMessage());
        }
        requireNoCommand(given.subcommand());
        CommandLine.ParseResult whole = Literatim.withFile(given)
                .map(all -> Literatim.commands().parseArgs(all.toArray(String[]::new)))
                .orElse(given);
        return (RunCommand) whole.subcommand().commandSpec().userObject();
    }

    /** Whoever may only start an uploaded jar through the REST API must not get to run a program of their choice. */
    private static void requireNoCommand(CommandLine.ParseResult arguments) {
        for (String side : List.of("source", "target")) {
            String option = PasswordOptions.commandOption(side);
            if (arguments.hasMatchedOption(option)) {
                throw new UsageError(
                        "On a cluster, %s is not taken from the job's arguments, which Flink logs and its REST API lets callers choose. Put '%s: …' in a pipeline file."
                                .formatted(option, option.substring(2)));
            }
        }
    }
}
