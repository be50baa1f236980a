package dev.literatim.source.vitess;

import dev.literatim.capture.signal.BatchOutput;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * The answers to one call. Only a few are asked for ahead, so a slow reader holds the server back and memory stays
 * bounded.
 */
final class ResponseStream<A> implements AutoCloseable {
    private static final int AHEAD = 2;

    private final ClientCall<?, A> call;
    private final Function<io.grpc.Status, RuntimeException> failures;
    private final BlockingQueue<Optional<A>> arrived = new LinkedBlockingQueue<>();
    private volatile io.grpc.Status outcome = io.grpc.Status.OK;
    private boolean ended;

    <Q> ResponseStream(
            ClientCall<Q, A> call, Metadata headers, Q request, Function<io.grpc.Status, RuntimeException> failures) {
        this.call = call;
        this.failures = failures;
        call.start(
                new ClientCall.Listener<>() {
                    @Override
                    public void onMessage(A answer) {
                        arrived.add(Optional.of(answer));
                    }

                    @Override
                    public void onClose(io.grpc.Status status, Metadata trailers) {
                        outcome = status;
                        arrived.add(Optional.empty());
                    }
                },
                headers);
        call.sendMessage(request);
        call.halfClose();
        call.request(AHEAD);
    }

    /** Empty if nothing comes in time, or the call has {@link #ended}. */
    Optional<A> next(Duration patience) {
        Optional<A> next;
        try {
            next = arrived.poll(patience.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            throw new BatchOutput.Ended();
        }
        if (next == null) {
            return Optional.empty();
        }
        ended = next.isEmpty();
        if (!ended) {
            call.request(1);
        } else if (!outcome.isOk()) {
            throw failures.apply(outcome);
        }
        return next;
    }

    boolean waiting() {
        return !arrived.isEmpty();
    }

    boolean ended() {
        return ended;
    }

    @Override
    public void close() {
        call.cancel("No longer needed", null);
    }
}
