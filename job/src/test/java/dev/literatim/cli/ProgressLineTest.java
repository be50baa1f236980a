package dev.literatim.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.flink.source.ReplicationLag;
import java.time.Duration;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class ProgressLineTest {
    @Test
    void aRateThatIsNotKnownOrNoneIsLeftOut() {
        assertThat(ProgressLine.of(copying(103_096, 200_000L, false), OptionalDouble.empty(), false))
                .isEqualTo("Copying 2 tables 51%: 103,096 rows");
        assertThat(ProgressLine.of(copying(103_096, 200_000L, false), OptionalDouble.of(0), false))
                .isEqualTo("Copying 2 tables 51%: 103,096 rows");
    }

    @Test
    void theTimeLeftComesFromTheRate() {
        assertThat(ProgressLine.of(copying(1000, 61_000L, false), OptionalDouble.of(2000), false))
                .isEqualTo("Copying 2 tables 1%: 1,000 rows, 2,000 rows/s, 30 s left");
    }

    @Test
    void aCopyWhoseRowsAreInSaysWhatItWaitsFor() {
        assertThat(ProgressLine.of(copying(103_096, 103_096L, true), OptionalDouble.of(0), false))
                .isEqualTo("Copied 103,096 rows. Building the indexes of 2 tables, and catching up.");
    }

    @Test
    void withoutAnEstimateNoShareIsClaimed() {
        assertThat(ProgressLine.of(copying(0, null, false), OptionalDouble.empty(), false))
                .isEqualTo("Copying: 2 tables to go.");
    }

    @Test
    void tablesThatAreSetAsideComeFirst() {
        assertThat(ProgressLine.besides(0, "Well.")).isEqualTo("Well.");
        assertThat(ProgressLine.besides(2, "Well.")).isEqualTo("2 tables set aside. Well.");
    }

    private static ReplicationLag copying(long rows, @Nullable Long estimate, boolean converging) {
        return new ReplicationLag(2, rows, estimate, converging, 0, false, Duration.ZERO, 0);
    }
}
