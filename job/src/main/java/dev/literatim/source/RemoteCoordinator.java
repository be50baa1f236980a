package dev.literatim.source;

import dev.literatim.delivery.StateStore;
import dev.literatim.delivery.Target;
import dev.literatim.delivery.TargetFailureReporter;
import dev.literatim.schema.FailureReporter;
import dev.literatim.source.signal.Signal;
import org.apache.flink.api.connector.source.SourceReaderContext;

/** For a job with a target: the {@link Enumerator} runs the attempt, and the target's writers keep the state store. */
record RemoteCoordinator(Target target, SourceReaderContext context) implements CoordinatorLink {
    @Override
    public StateStore openState() {
        return target.openState();
    }

    @Override
    public FailureReporter failureReporter() {
        return new TargetFailureReporter(target);
    }

    @Override
    public void send(Signal signal) {
        context.sendSourceEventToCoordinator(signal);
    }
}
