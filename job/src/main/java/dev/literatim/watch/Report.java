package dev.literatim.watch;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.literatim.flink.source.ReplicationLag;
import dev.literatim.verify.Verifier;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline as it is at one time, in the shape of {@code /status.json}: the fields of {@code status --json}, and those
 * that only watching can tell. What is not known is null.
 *
 * @param source without any secret, like the target
 * @param copySecondsLeft for all open copies together
 * @param verifying how far a scheduled verification has come
 */
public record Report(
        @JsonUnwrapped Status status,
        String at,
        String source,
        String target,
        List<Problem> problems,
        @Nullable Double rowsPerSecond,
        @Nullable Long copySecondsLeft,
        Verifier.@Nullable Meter verifying,
        @Nullable String flinkUi,
        @JsonIgnore @Nullable ReplicationLag measured,
        @JsonIgnore List<Sample> jobMetrics) {

    @JsonProperty
    public boolean healthy() {
        return problems.isEmpty();
    }

    boolean has(Problem.Kind kind) {
        return problems.stream().anyMatch(problem -> problem.kind() == kind);
    }
}
