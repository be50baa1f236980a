package dev.literatim.connector;

import dev.literatim.schema.FailureReporter;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Leaves a job's errors in the target, for {@code status}. */
public record TargetFailureReporter(Target target) implements FailureReporter {
    private static final Logger LOG = LoggerFactory.getLogger(TargetFailureReporter.class);

    @Override
    public void saw(Refusal refusal) {
        // The record is the other job's now.
        if (!(refusal instanceof Target.Fenced)) {
            record(String.valueOf(refusal.getMessage()), true);
        }
    }

    public void record(String message, boolean stopped) {
        tryWith(inbox -> {
            if (inbox.note(ControlRecord.Options.class).isPresent()
                    && inbox.note(ControlRecord.CutOver.class).isEmpty()) {
                inbox.leave(new ControlRecord.Failure(System.currentTimeMillis(), message, stopped));
            }
        });
    }

    /** For a pipeline that has gone on since. */
    public void withdraw() {
        tryWith(inbox ->
                inbox.note(ControlRecord.Failure.class).ifPresent(note -> inbox.erase(ControlRecord.Failure.class)));
    }

    private void tryWith(Consumer<CommandInbox> work) {
        try (StateStore stateStore = target.openState()) {
            work.accept(stateStore.inbox());
        } catch (Refusal | RetriableException e) {
            // The target may be the very thing that failed, and the user has been told.
            LOG.debug("The record of the last error cannot be changed", e);
        }
    }
}
