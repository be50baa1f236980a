package dev.literatim.connector;

import static java.util.Objects.requireNonNull;

import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Work that a writer has handed to other threads, oldest first. It belongs to the writer's thread. */
public final class InFlight {
    private final Queue<Future<?>> work = new ArrayDeque<>();

    public void add(Future<?> more) {
        work.add(more);
    }

    public boolean isDone() {
        return work.stream().allMatch(Future::isDone);
    }

    /**
     * Waits until no more than so much is left. Work that has failed stays at the head, so that nothing can be
     * committed after it.
     */
    public void await(int mostLeft) {
        for (; work.size() > mostLeft; work.remove()) {
            resultOf(work.element());
        }
    }

    /** Waits for one piece of such work. */
    public static <T extends @Nullable Object> T resultOf(Future<T> work) {
        try {
            return work.get();
        } catch (ExecutionException e) {
            throw Refusal.unlessPassing(requireNonNull(e.getCause()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RetriableException("The job was stopped while it wrote to the target.", e);
        }
    }
}
