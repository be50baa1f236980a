package dev.literatim.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.flink.source.ReplicationLag;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class HealthTest {
    private static final Status.LastError REFUSAL = new Status.LastError("", "No.\nDo this.", true);
    private static final Status.LastError OUTAGE = new Status.LastError("", "The disk is full.", false);

    private static List<Problem> judged(
            JobProbe.State job,
            @Nullable Boolean running,
            Status.@Nullable LastError error,
            @Nullable ReplicationLag lag,
            Problem... outages) {
        return new Health(Duration.ofSeconds(60))
                .problems(Reports.status(running, error, List.of(), List.of()), job, lag, List.of(outages));
    }

    private static ReplicationLag behind(long millis) {
        return new ReplicationLag(0, 0, 0L, false, 3, false, Duration.ofMillis(millis), 0);
    }

    @Test
    void theLagMayReachTheLimitAndNotPassIt() {
        assertThat(judged(JobProbe.State.RUNNING, true, null, behind(60_000))).isEmpty();
        assertThat(judged(JobProbe.State.RUNNING, true, null, behind(60_500)))
                .containsExactly(new Problem(Problem.Kind.LAG, "The lag is 60.5 s, and --max-lag allows 60 s."));
    }

    @Test
    void nothingKnownIsNotHealthy() {
        assertThat(judged(JobProbe.State.UNKNOWN, null, null, null))
                .extracting(Problem::kind)
                .containsExactly(Problem.Kind.STARTING);
    }

    @Test
    void aRefusalCountsUnlessAJobIsKnownToRun() {
        assertThat(judged(JobProbe.State.UNKNOWN, null, REFUSAL, Reports.LEVEL))
                .containsExactly(new Problem(Problem.Kind.STOPPED, "No.\nDo this."));
        assertThat(judged(JobProbe.State.UNKNOWN, true, REFUSAL, Reports.LEVEL)).isEmpty();
    }

    @Test
    void aJobThatKeepsFailingIsNotHealthyBetweenItsTries() {
        assertThat(judged(JobProbe.State.RUNNING, true, OUTAGE, behind(10)))
                .containsExactly(new Problem(Problem.Kind.RESTARTING, "The disk is full."));
        assertThat(judged(JobProbe.State.RUNNING, true, OUTAGE, Reports.LEVEL)).isEmpty();
    }

    @Test
    void anOutageIsToldOnce() {
        Problem outage = new Problem(Problem.Kind.SOURCE, "Cannot connect to the source.");
        assertThat(judged(JobProbe.State.STARTING, true, OUTAGE, null, outage)).containsExactly(outage);
    }

    @Test
    void aTableThatIsSetAsideIsNamedWithItsRemedy() {
        Status status = Reports.status(
                true,
                null,
                List.of(new Status.SetAside("shop.100%s", "", "It holds 0000-00-00.", "shop.parent")),
                List.of());
        assertThat(new Health(null).problems(status, JobProbe.State.RUNNING, behind(1_000_000), List.of()))
                .containsExactly(
                        new Problem(
                                Problem.Kind.SET_ASIDE,
                                "shop.100%s is set aside: It holds 0000-00-00.\nThen bring it back: literatim recopy shop.parent"));
    }
}
