package dev.literatim.flink.source;

import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.signal.Signal;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.Lease;
import dev.literatim.connector.StateStore;
import dev.literatim.connector.Target;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One attempt's hold on a pipeline: it takes the state store over, starts the log's follower, and has the copies made.
 */
final class JobAttempt implements AutoCloseable {
    static final int LOG_READER = 0;

    private static final Logger LOG = LoggerFactory.getLogger(JobAttempt.class);

    /** Its methods are called from the attempt's own threads. */
    interface Readers extends CopyCoordinator.Readers {
        /** The server is as in {@link SourceSettings#pinnedTo}. */
        void follow(long epoch, @Nullable String server);
    }

    private final SourceSettings settings;
    private final Readers readers;
    private final BlockingQueue<Signal> inbox = new LinkedBlockingQueue<>();
    private final WorkerThreads workers = new WorkerThreads(this::failed);

    JobAttempt(SourceSettings settings, Readers readers) {
        this.settings = settings;
        this.readers = readers;
    }

    /** The first step opens the state store, and the second takes it over. */
    void start(Supplier<StateStore> opening, Function<StateStore, Lease.Takeover> takingOver) {
        workers.start("copy coordinator", () -> {
            try (StateStore stateStore = opening.get()) {
                // The chunks and the log must come from one server. The next attempt may find another, as after a
                // failover.
                SourceSettings pinned = settings.source().pinned(settings);
                Lease.Takeover takeover = takingOver.apply(stateStore);
                // Read before the follower reads it, so that a table which comes back in between is noticed here.
                SourceSettings followed = pinned.without(
                        ControlRecord.SetAside.in(stateStore.inbox()).namesInForce());
                readers.follow(takeover.epoch(), pinned.server().identity());
                // The takeover has surveyed the target. The coordinator must take the same copies for outdated as the
                // follower.
                SourceSettings surveyed =
                        stateStore.format().map(followed::withFormat).orElse(followed);
                new CopyCoordinator(surveyed, stateStore, takeover.epoch(), readers, inbox).run(takeover.state());
            }
        });
    }

    void hear(Signal signal) {
        if (signal instanceof Signal.CopySpoiled) {
            readers.tellFollower(signal);
        } else {
            inbox.add(signal);
        }
    }

    private void failed(RuntimeException failure) {
        LOG.debug("The attempt failed", failure);
        // A driver's exception among the causes may not be serializable.
        String message = String.valueOf(failure.getMessage());
        readers.tellFollower(new Signal.Failed(
                failure instanceof Target.Fenced || failure instanceof Target.CutOver
                        ? failure
                        : failure instanceof RetriableException
                                ? new RetriableException(message, null)
                                : new Refusal(message).blaming(((Refusal) failure).blame())));
    }

    @Override
    public void close() {
        workers.close();
    }
}
