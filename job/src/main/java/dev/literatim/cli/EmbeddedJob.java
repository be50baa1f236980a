package dev.literatim.cli;

import dev.literatim.capture.SourceSettings;
import dev.literatim.connector.StateStore;
import dev.literatim.connector.Target;
import dev.literatim.schema.Refusal;
import dev.literatim.topology.Topology;
import dev.literatim.verify.JobDriver;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the job inside another command, whenever that needs the target to move on and the pipeline's own job is not
 * running.
 */
final class EmbeddedJob implements JobDriver, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedJob.class);
    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(500);

    private final SourceSettings settings;
    private final Target target;
    private final int parallelism;

    /** The pipeline's own, whose last checkpoint has its row state. */
    private final Path stateFolder;

    private final StateStore stateStore;
    private final CompletableFuture<Boolean> stop = new CompletableFuture<>();
    private @Nullable CompletableFuture<Optional<RuntimeException>> job;
    private long lookedAt = System.nanoTime() - BETWEEN_LOOKS.toNanos();

    EmbeddedJob(SourceSettings settings, Target target, int parallelism, Path stateFolder) {
        this.stateFolder = stateFolder;
        this.settings = settings.asEmbedded();
        this.target = target;
        this.parallelism = parallelism;
        stateStore = target.openState();
    }

    @Override
    public synchronized void keepGoing() {
        if (System.nanoTime() - lookedAt < BETWEEN_LOOKS.toNanos() || (job != null && !job.isDone())) {
            return;
        }
        lookedAt = System.nanoTime();
        stateStore.lease().requireOpen();
        // Being fenced off means that the pipeline's own job has come back.
        Optional<RuntimeException> failure =
                job == null ? Optional.empty() : job.join().filter(thrown -> !(thrown instanceof Target.Fenced));
        if (failure.isPresent()) {
            throw failure.get();
        }
        job = null;
        if (!stateStore.lease().running().orElseThrow()) {
            LOG.info("No job is running, so this command applies the binlog itself.");
            job = CompletableFuture.supplyAsync(this::run, work -> new Thread(work, "Literatim stand-in").start());
        }
    }

    private Optional<RuntimeException> run() {
        try (WorkFolder folder = workFolder();
                LocalCluster cluster = new LocalCluster(parallelism, folder.path(), stateFolder, null)) {
            cluster.run(
                    target.pipeline(),
                    (flink, ending) -> Topology.build(flink, settings, target, Topology.Servers.CHECKED, ending),
                    stop);
            return Optional.empty();
        } catch (Exception e) {
            return Optional.of(Refusal.unlessPassing(e));
        }
    }

    /** A user who may only read the pipeline's state folder can still verify. */
    private WorkFolder workFolder() throws IOException {
        try {
            return new WorkFolder(stateFolder.resolve(WorkFolder.OF_STAND_IN));
        } catch (Refusal unwritable) {
            return WorkFolder.temporary();
        }
    }

    @Override
    public synchronized void close() {
        stop.complete(true);
        if (job != null) {
            job.join().ifPresent(failure -> LOG.debug("The stand-in failed once it was no longer needed", failure));
        }
        stateStore.close();
    }
}
