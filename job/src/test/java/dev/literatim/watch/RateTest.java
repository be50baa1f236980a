package dev.literatim.watch;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.OptionalDouble;
import org.junit.jupiter.api.Test;

class RateTest {
    private final Rate rate = new Rate(Duration.ofSeconds(10));

    private OptionalDouble at(long seconds, long total) {
        return rate.add(Duration.ofSeconds(seconds).toNanos(), total);
    }

    @Test
    void oneReadingTellsNothing() {
        assertThat(at(0, 103_096)).isEmpty();
        assertThat(at(2, 103_296)).hasValue(100);
    }

    @Test
    void oldReadingsLeaveTheWindow() {
        at(0, 0);
        at(5, 1_000_000);
        assertThat(at(15, 1_000_100)).hasValue(10);
        assertThat(at(75, 1_000_100)).hasValue(0);
    }

    @Test
    void aTotalThatFallsBeginsAnew() {
        at(0, 500);
        assertThat(at(1, 20)).isEmpty();
        assertThat(at(2, 50)).hasValue(30);
    }

    @Test
    void noTimeIsPromisedWithoutMovementOrBeyondTheEstimate() {
        assertThat(CopyRate.secondsFor(101, OptionalDouble.of(10))).isEqualTo(11);
        assertThat(CopyRate.secondsFor(100, OptionalDouble.of(0))).isNull();
        assertThat(CopyRate.secondsFor(-5, OptionalDouble.of(10))).isNull();
    }

    @Test
    void aCopyKeepsItsRateBetweenTwoPiecesUntilItHasStalled() {
        CopyRate copy = new CopyRate();
        assertThat(copy.add(0, 0)).isEmpty();
        assertThat(copy.add(Duration.ofSeconds(5).toNanos(), 0)).isEmpty();
        assertThat(copy.add(Duration.ofSeconds(10).toNanos(), 10_000)).hasValue(1000);
        assertThat(copy.add(Duration.ofSeconds(35).toNanos(), 10_000)).hasValue(1000);
        assertThat(copy.add(Duration.ofMinutes(5).toNanos(), 10_000)).hasValue(0);
    }
}
