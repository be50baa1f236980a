package dev.literatim.cli;

import dev.literatim.config.SourceSettings;
import dev.literatim.config.UsageError;
import dev.literatim.delivery.Target;
import dev.literatim.topology.Topology;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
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

    @Option(
            names = "--parallelism",
            paramLabel = "N",
            description = "How many chunks are copied, and batches decoded, at once. Default: the cores, up to 16.")
    private int parallelism = Math.min(16, Runtime.getRuntime().availableProcessors());

    @Option(
            names = "--ui",
            arity = "0..1",
            fallbackValue = "8081",
            paramLabel = "PORT",
            description = "Serve Flink's web UI on 127.0.0.1. Default port: 8081.")
    private @Nullable Integer uiPort;

    @Override
    public Integer call() throws Exception {
        if (until != null && !until.equals("caught-up")) {
            throw new UsageError("--until takes only caught-up.");
        }
        if (parallelism < 1 || parallelism > LocalCluster.MOST_SLOTS) {
            throw new UsageError("--parallelism takes a number from 1 to " + LocalCluster.MOST_SLOTS + ".");
        }
        Target target = pipeline.target();
        SourceSettings source = pipeline.source(target, until != null);
        try (StopSignal stop = new StopSignal()) {
            Preflight.check(source, target);
            try (LocalCluster cluster = new LocalCluster(parallelism, pipeline.stateFolder(), uiPort);
                    ProgressDisplay progress = new ProgressDisplay(source.server(), target, cluster::lastOutage)) {
                boolean finished =
                        cluster.run(pipeline.name(), flink -> Topology.build(flink, source, target), stop.requested());
                progress.end(finished ? "Caught up." : "Stopped. The next run goes on from here.");
            }
            stop.succeeded();
        }
        return CommandLine.ExitCode.OK;
    }
}
