package dev.literatim.cli;

import dev.literatim.capture.SourceSettings;
import dev.literatim.config.StartupOptions;
import dev.literatim.connector.Target;
import dev.literatim.schema.Refusal;
import dev.literatim.serve.StatusServer;
import dev.literatim.watch.ClusterJob;
import dev.literatim.watch.JobProbe;
import dev.literatim.watch.LocalJob;
import dev.literatim.watch.Monitor;
import dev.literatim.watch.ScheduledVerifier;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/** Runs what the {@link WatchOptions} ask for, beside a command. Without any of them it loads and starts nothing. */
final class Watch implements AutoCloseable {
    private @Nullable LocalJob job;
    private @Nullable Monitor monitor;
    private @Nullable StatusServer server;

    private @Nullable ScheduledVerifier verifier;

    private Watch() {}

    /** For a job that is about to start in this process. */
    static Watch ofLocalJob(WatchOptions options, SourceSettings source, Target target) {
        Watch watch = new Watch();
        watch.start(options, source, target, () -> {
            LocalJob job = new LocalJob();
            watch.job = job;
            return job;
        });
        return watch;
    }

    /** @param flinkUi that of the job's cluster, if it is known */
    static Watch fromOutside(WatchOptions options, SourceSettings source, Target target, Optional<URI> flinkUi) {
        Watch watch = new Watch();
        watch.start(
                options,
                source,
                target,
                () -> flinkUi.<JobProbe>map(ui -> new ClusterJob(ui, target.pipeline()))
                        .orElse(JobProbe.NONE));
        return watch;
    }

    private void start(WatchOptions options, SourceSettings source, Target target, Supplier<JobProbe> probe) {
        Duration maxLag = options.maxLag();
        List<String> hosts = options.hosts();
        // A run that ends by itself would end before the verification, and a copy alone never catches up.
        Optional<ScheduledVerifier> scheduled = options.schedule()
                .filter(unused ->
                        !source.startup().untilCaughtUp() && source.startup().mode() != StartupOptions.Mode.COPY_ONLY)
                .map(schedule -> new ScheduledVerifier(
                        source,
                        target,
                        schedule,
                        (stateStore, state) -> Recorded.requireSameOptions(stateStore, state, source)));
        options.address().ifPresent(address -> {
            Monitor watching = new Monitor(
                    source,
                    target,
                    probe.get(),
                    maxLag,
                    () -> scheduled.map(ScheduledVerifier::meter).orElse(null));
            server = new StatusServer(address, hosts, watching::report, watching.history());
            monitor = watching;
            watching.start();
        });
        verifier = scheduled.orElse(null);
        scheduled.ifPresent(ScheduledVerifier::start);
    }

    Configuration flinkSettings() {
        return job == null ? new Configuration() : job.flinkSettings();
    }

    void runsIn(LocalCluster cluster) {
        if (job != null) {
            job.runsIn(cluster.ui(), cluster::running);
        }
    }

    /** The process is about to end, so an open page is given the time to learn why. */
    void refused(Refusal refusal) throws InterruptedException {
        if (monitor != null && server != null) {
            monitor.refused(String.valueOf(refusal.getMessage()));
            server.awaitPages();
        }
    }

    @Override
    public void close() {
        if (verifier != null) {
            verifier.close();
        }
        if (monitor != null && server != null) {
            server.close();
            monitor.close();
        }
    }
}
