package dev.literatim.watch;

import dev.literatim.flink.source.ReplicationLag;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Judges a pipeline.
 *
 * @param maxLag null if any lag will do
 */
record Health(@Nullable Duration maxLag) {

    /** @param lag null if it is not known */
    List<Problem> problems(Status status, JobProbe.State job, @Nullable ReplicationLag lag, List<Problem> outages) {
        if (status.cutOverAt() != null) {
            // Nothing is meant to run any more, and the source may be gone.
            return List.of();
        }
        List<Problem> problems = new ArrayList<>(outages);
        ofTheJob(status, job, lag)
                // The outage says why the job keeps starting.
                .filter(problem -> outages.isEmpty() || problem.kind() == Problem.Kind.STOPPED)
                .ifPresent(problem -> problems.add(0, problem));
        for (Status.SetAside table : status.setAside()) {
            problems.add(new Problem(
                    Problem.Kind.SET_ASIDE,
                    table.table() + " is set aside: " + table.reason() + "\n" + table.wayBack()));
        }
        if (status.lastVerification() != null) {
            status.lastVerification()
                    .complaints()
                    .forEach(words -> problems.add(new Problem(Problem.Kind.VERIFY, words)));
        }
        if (status.purge() != null && status.purge().passed()) {
            problems.add(new Problem(
                    Problem.Kind.PURGE,
                    "The source has purged binlog that is still needed. Run with --on-purge recopy."));
        }
        if (maxLag != null && lag != null && lag.time().compareTo(maxLag) > 0) {
            problems.add(new Problem(
                    Problem.Kind.LAG,
                    String.format(
                            Locale.ROOT,
                            "The lag is %,.1f s, and --max-lag allows %,d s.",
                            lag.time().toMillis() / 1e3,
                            maxLag.toSeconds())));
        }
        return problems;
    }

    private static Optional<Problem> ofTheJob(Status status, JobProbe.State job, @Nullable ReplicationLag lag) {
        Status.LastError error = status.lastError();
        if (job == JobProbe.State.STARTING) {
            return Optional.of(
                    error == null || error.stopped()
                            ? new Problem(Problem.Kind.STARTING, "The job is starting.")
                            : restarting(error));
        }
        if (error != null && error.stopped() && !Boolean.TRUE.equals(status.running())) {
            return Optional.of(new Problem(Problem.Kind.STOPPED, error.message()));
        }
        if (Boolean.FALSE.equals(status.running())) {
            return Optional.of(new Problem(Problem.Kind.STOPPED, "No job is running for this pipeline."));
        }
        if (lag == null) {
            return Optional.of(new Problem(Problem.Kind.STARTING, "The job has not yet recorded where it stands."));
        }
        // A job that fails again and again is running for a moment in between.
        return error != null && !error.stopped() && lag.pending() > 0
                ? Optional.of(restarting(error))
                : Optional.empty();
    }

    private static Problem restarting(Status.LastError error) {
        return new Problem(Problem.Kind.RESTARTING, error.message());
    }
}
