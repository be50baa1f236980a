package dev.literatim.cli;

import dev.literatim.capture.SourceSettings;
import dev.literatim.config.StartupOptions;
import dev.literatim.config.UsageError;
import dev.literatim.connector.Target;
import dev.literatim.connector.TargetFailureReporter;
import dev.literatim.flink.source.BadTables;
import dev.literatim.flink.source.Ending;
import dev.literatim.flink.source.Preflight;
import dev.literatim.schema.Refusal;
import dev.literatim.topology.Topology;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "run",
        description = "Copy the tables, then follow the binlog. A stopped run resumes where the target stands.",
        sortOptions = false,
        abbreviateSynopsis = true)
final class RunCommand implements Callable<Integer> {
    @CommandLine.Mixin
    private PipelineOptions pipeline = new PipelineOptions();

    @Option(
            names = "--until",
            paramLabel = "caught-up",
            description = "End once the target has what the source held at the start.")
    private @Nullable String until;

    @CommandLine.Mixin
    FileArgument file = new FileArgument();

    @Option(
            names = "--ui",
            arity = "0..1",
            fallbackValue = "8081",
            paramLabel = "PORT",
            description = "Serve Flink's web UI on 127.0.0.1. Default port: 8081.")
    private @Nullable Integer uiPort;

    /** {@link Literatim} acts on it, before any logger is made. */
    @Option(
            names = "--log-format",
            paramLabel = "text|json",
            description = "Of the messages on standard error. Default: text.")
    Logging.Format logFormat = Logging.Format.TEXT;

    @CommandLine.Mixin
    private WatchOptions watching = new WatchOptions();

    final CompletableFuture<Boolean> stopRequested = new CompletableFuture<>();

    @Override
    public Integer call() throws Exception {
        int parallelism = pipeline.parallelism();
        Target target = pipeline.target();
        SourceSettings source = source(target);
        Watch watch = Watch.ofLocalJob(watching, source, target);
        try (StopSignal stop = new StopSignal(stopRequested)) {
            Preflight.check(source, target);
            try (LocalCluster cluster =
                            new LocalCluster(parallelism, pipeline.stateFolder(), uiPort, watch.flinkSettings());
                    StateFolderWatch unused = new StateFolderWatch(pipeline.stateFolder(), target);
                    ProgressDisplay progress = new ProgressDisplay(source, target, cluster)) {
                watch.runsIn(cluster);
                boolean finished = cluster.run(
                        pipeline.name(),
                        (flink, ending) -> Topology.build(flink, source, target, Topology.Servers.CHECKED, ending),
                        stopRequested);
                if (finished) {
                    new BadTables(source, target).finished();
                }
                progress.end(
                        finished
                                ? source.startup().mode() == StartupOptions.Mode.COPY_ONLY ? "Copied." : "Caught up."
                                : "Stopped. The next run goes on from here.");
                if (finished) {
                    new TargetFailureReporter(target).withdraw();
                }
            } catch (Exception e) {
                throw StateFolderWatch.explained(pipeline.stateFolder(), e);
            }
            stop.succeeded();
        } catch (Refusal e) {
            if (until == null
                    && source.startup().mode() != StartupOptions.Mode.COPY_ONLY
                    && e instanceof Target.CutOver) {
                // A supervisor would restart a job that failed.
                LoggerFactory.getLogger(RunCommand.class).info("{}", e.getMessage());
                return CommandLine.ExitCode.OK;
            }
            new TargetFailureReporter(target).saw(e);
            watch.refused(e);
            throw e;
        } finally {
            watch.close();
        }
        return CommandLine.ExitCode.OK;
    }

    private SourceSettings source(Target target) {
        if (until != null && !until.equals("caught-up")) {
            throw new UsageError("--until takes only caught-up.");
        }
        return pipeline.source(target, until != null);
    }

    /** Builds the job for a cluster, without a word to either server. Returns its name. */
    String build(StreamExecutionEnvironment flink) {
        if (pipeline.toStandardOutput()) {
            throw new UsageError(
                    "On a cluster there is no one standard output. Give --target a database, or a folder that every machine shares.");
        }
        Target target = pipeline.target();
        watching.warnOnACluster();
        pipeline.chosenParallelism().ifPresent(flink::setParallelism);
        Topology.build(flink, source(target), target, Topology.Servers.UNCHECKED, new Ending());
        return "Literatim " + pipeline.name();
    }
}
