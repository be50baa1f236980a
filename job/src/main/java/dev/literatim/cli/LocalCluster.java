package dev.literatim.cli;

import dev.literatim.change.LocalExchange;
import dev.literatim.flink.source.Ending;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import java.net.BindException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.HeartbeatManagerOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.configuration.WebOptions;
import org.apache.flink.runtime.client.JobInitializationException;
import org.apache.flink.runtime.executiongraph.ErrorInfo;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.rpc.RpcSystem;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Reference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Flink cluster inside this process, which listens on loopback only. */
final class LocalCluster implements AutoCloseable {
    static final int MOST_SLOTS = 64;

    private static final Logger LOG = LoggerFactory.getLogger(LocalCluster.class);
    private static final String LOOPBACK = "127.0.0.1";
    private static final int MOST_CHECKPOINT_TRIES = 20;
    private static final Duration RETRY = Duration.ofMillis(200);
    private static final Duration TO_STOP = Duration.ofSeconds(5);

    private final Configuration settings;
    private final Checkpoints checkpoints;
    private final Checkpoints restorable;
    private final WorkFolder work;
    private final MiniCluster cluster;
    private final Ending ending = new Ending();
    private final UnpackedLibraries libraries = new UnpackedLibraries();
    private volatile @Nullable JobID job;

    LocalCluster(int parallelism, Path stateFolder, @Nullable Integer uiPort) throws Exception {
        this(parallelism, stateFolder, stateFolder, uiPort);
    }

    /** With further settings for the cluster. */
    LocalCluster(int parallelism, Path stateFolder, @Nullable Integer uiPort, Configuration further) throws Exception {
        this(parallelism, stateFolder, stateFolder, uiPort, further);
    }

    /** Its job begins with the newest checkpoint of another state folder, and leaves that as it is. */
    LocalCluster(int parallelism, Path stateFolder, Path restoringFrom, @Nullable Integer uiPort) throws Exception {
        this(parallelism, stateFolder, restoringFrom, uiPort, new Configuration());
    }

    private LocalCluster(
            int parallelism, Path stateFolder, Path restoringFrom, @Nullable Integer uiPort, Configuration further)
            throws Exception {
        checkpoints = Checkpoints.in(stateFolder);
        restorable = Checkpoints.in(restoringFrom);
        // Each reader and each decoder sends batches, and so does the resolver.
        LocalExchange.allow(Runtime.getRuntime().maxMemory() / 32 / (2L * parallelism + 1));
        work = new WorkFolder(stateFolder.resolve(WorkFolder.OF_JOB));
        settings = settings(parallelism, checkpoints.folder(), uiPort)
                .set(CoreOptions.TMP_DIRS, work.path().toString())
                .set(WebOptions.TMP_DIR, work.path().toString());
        settings.addAll(further);
        cluster = new MiniCluster(
                new MiniClusterConfiguration.Builder()
                        .setConfiguration(settings)
                        .setNumTaskManagers(1)
                        .setNumSlotsPerTaskManager(parallelism)
                        .setCommonBindAddress(LOOPBACK)
                        .build(),
                // The build puts it on the class path, where the launcher's archive of classes can hold it.
                () -> Reference.owned(
                        ServiceLoader.load(RpcSystem.class).findFirst().orElseThrow()));
        try {
            cluster.start();
        } catch (Exception e) {
            throw cause(e, BindException.class).isEmpty()
                    ? e
                    : new Refusal("Port " + uiPort + " is in use. Give --ui another.", e);
        }
        if (uiPort != null) {
            LOG.info(
                    "Flink's web UI is at http://{}:{}",
                    LOOPBACK,
                    cluster.getRestAddress().get().getPort());
        }
    }

    private static Configuration settings(int parallelism, Path checkpoints, @Nullable Integer uiPort) {
        // Large buffers let the stages work side by side, since each record is half a megabyte or more.
        MemorySize segment = MemorySize.ofMebiBytes(1).divide(parallelism <= 4 ? 4 : 32);
        MemorySize network = segment.multiply(6.0 * parallelism * parallelism + 64.0 * parallelism + 64);
        return new Configuration()
                .set(CoreOptions.DEFAULT_PARALLELISM, parallelism)
                .set(RestOptions.BIND_ADDRESS, LOOPBACK)
                .set(RestOptions.ADDRESS, LOOPBACK)
                .set(RestOptions.BIND_PORT, uiPort == null ? "0" : uiPort.toString())
                .set(WebOptions.SUBMIT_ENABLE, false)
                .set(JobManagerOptions.BIND_HOST, LOOPBACK)
                .set(TaskManagerOptions.BIND_HOST, LOOPBACK)
                .set(TaskManagerOptions.HOST, LOOPBACK)
                .set(TaskManagerOptions.MEMORY_SEGMENT_SIZE, segment)
                .set(TaskManagerOptions.NETWORK_MEMORY_MIN, network)
                .set(TaskManagerOptions.NETWORK_MEMORY_MAX, network)
                // A task that is stuck on a dead connection, or a laptop's sleep, must not bring the cluster down.
                .set(TaskManagerOptions.TASK_CANCELLATION_TIMEOUT, Duration.ZERO)
                .set(HeartbeatManagerOptions.HEARTBEAT_TIMEOUT, Duration.ofDays(7))
                .set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, "file://" + checkpoints)
                .set(
                        CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
                        ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
    }

    /** Returns true if the job ended by itself, and false if it was stopped. */
    boolean run(String name, BiConsumer<StreamExecutionEnvironment, Ending> topology, CompletableFuture<Boolean> stop)
            throws Exception {
        Configuration jobSettings = new Configuration(settings).set(PipelineOptions.NAME, "Literatim " + name);
        Optional<Path> checkpoint = checkpoints.keepNewest().or(restorable::newest);
        checkpoint.ifPresent(path -> jobSettings.set(StateRecoveryOptions.SAVEPOINT_PATH, path.toString()));
        StreamExecutionEnvironment flink = new StreamExecutionEnvironment(jobSettings);
        topology.accept(flink, ending);
        JobGraph plan = flink.getStreamGraph().getJobGraph();
        ending.attend();
        cluster.submitJob(plan).get();
        job = plan.getJobID();
        CompletableFuture<JobResult> result = cluster.requestJobResult(plan.getJobID());
        while (!result.isDone() && !stop.isDone()) {
            CompletableFuture<Boolean> caughtUp = ending.caughtUp();
            CompletableFuture.anyOf(result, stop, caughtUp).get();
            if (caughtUp.isDone() && checkpointed(plan.getJobID(), caughtUp, CompletableFuture.anyOf(result, stop))) {
                cluster.cancelJob(plan.getJobID()).get();
                return true;
            }
        }
        if (!result.isDone()) {
            // The checkpoint makes the writer commit what it has. Without it, the next run only has more to do.
            cluster.triggerCheckpoint(plan.getJobID())
                    .completeOnTimeout("", TO_STOP.toMillis(), TimeUnit.MILLISECONDS)
                    .exceptionally(failure -> "")
                    .get();
            cluster.cancelJob(plan.getJobID()).get();
            return false;
        }
        Optional<Throwable> failure = result.get()
                .getSerializedThrowable()
                .map(thrown -> thrown.deserializeError(getClass().getClassLoader()));
        if (failure.isPresent()) {
            throw refusal(failure.get(), checkpoint.isPresent());
        }
        return result.get().isSuccess();
    }

    /**
     * Takes a checkpoint, which makes the writer commit all that the source has emitted. False if the job goes on or
     * stops.
     */
    private boolean checkpointed(JobID running, CompletableFuture<Boolean> caughtUp, CompletableFuture<?> over)
            throws Exception {
        for (int tries = 1; !over.isDone() && caughtUp == ending.caughtUp(); tries++) {
            CompletableFuture<Optional<Throwable>> failure =
                    cluster.triggerCheckpoint(running).handle((path, thrown) -> Optional.ofNullable(thrown));
            CompletableFuture.anyOf(failure, over).get();
            if (failure.isDone() && failure.get().isEmpty()) {
                return caughtUp == ending.caughtUp();
            } else if (failure.isDone() && tries == MOST_CHECKPOINT_TRIES) {
                throw new Refusal(
                        "The run has read all that it was to, but cannot take its last checkpoint: "
                                + failure.get().orElseThrow().getMessage() + "\nMake room in " + checkpoints.folder()
                                + ", and run again.",
                        failure.get().orElseThrow());
            }
            Thread.sleep(RETRY.toMillis());
        }
        return false;
    }

    private RuntimeException refusal(Throwable failure, boolean restored) {
        Optional<Refusal> refusal = cause(failure, Refusal.class);
        if (refusal.isEmpty()
                && restored
                && cause(failure, JobInitializationException.class).isPresent()) {
            return new Refusal(
                    "The last checkpoint cannot be read. Delete " + restorable.folder()
                            + ": the target's own record is enough to resume.",
                    failure);
        }
        return refusal.isPresent() ? refusal.get() : Refusal.unlessPassing(failure);
    }

    /** The outermost of a failure and its causes that is of this kind. */
    private static <T extends Throwable> Optional<T> cause(Throwable failure, Class<T> kind) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .filter(kind::isInstance)
                .map(kind::cast)
                .findFirst();
    }

    /** Where Flink's web UI is. Without {@code --ui} it has a port that happened to be free. */
    String ui() {
        return "http://" + LOOPBACK + ":" + cluster.getRestAddress().join().getPort();
    }

    /** False before the job starts, while it restarts, and once it is ending. */
    boolean running() {
        JobID submitted = job;
        return submitted != null && cluster.getJobStatus(submitted).join() == JobStatus.RUNNING;
    }

    /** The failure behind the job's latest restart, with the time that it happened. */
    Optional<Map.Entry<Long, String>> lastOutage() {
        JobID running = job;
        ErrorInfo failure = running == null
                ? null
                : cluster.getExecutionGraph(running).join().getFailureInfo();
        Throwable thrown = failure == null
                ? null
                : failure.getException().deserializeError(getClass().getClassLoader());
        if (failure == null || thrown == null || cause(thrown, Refusal.class).isPresent()) {
            return Optional.empty();
        }
        return Optional.of(Map.entry(
                failure.getTimestamp(),
                cause(thrown, RetriableException.class)
                        .map(Throwable::getMessage)
                        .orElseGet(thrown::toString)));
    }

    @Override
    public void close() {
        ending.leave();
        cluster.closeAsync()
                .completeOnTimeout(null, TO_STOP.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        work.close();
        libraries.close();
    }
}
