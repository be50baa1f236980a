package dev.literatim.flink.source;

import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.signal.Signal;
import dev.literatim.connector.StateStore;
import dev.literatim.connector.Target;
import dev.literatim.schema.FailureReporter;
import org.apache.flink.api.connector.source.SourceReaderContext;

/** For a job with a target: the {@link Enumerator} runs the attempt, and the target's writers keep the state store. */
record RemoteCoordinator(SourceSettings settings, Target target, SourceReaderContext context)
        implements CoordinatorLink {
    @Override
    public StateStore openState() {
        return target.openState();
    }

    @Override
    public FailureReporter failureReporter() {
        return new BadTables(settings, target);
    }

    @Override
    public void send(Signal signal) {
        context.sendSourceEventToCoordinator(signal);
    }
}
