package dev.literatim.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.flink.source.ReplicationLag;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RecoveryTest {
    private final Recovery recovery = new Recovery();

    @Test
    void aJobThatIsStuckHasNotGoneOn() {
        assertThat(Stream.of(behind(2), behind(2), behind(5), behind(4)).map(recovery::completesWith))
                .containsExactly(false, false, false, true);
    }

    @Test
    void aCopyHasGoneOnOnceItHasMoreRows() {
        assertThat(Stream.of(copied(7), copied(7), copied(8)).map(recovery::completesWith))
                .containsExactly(false, false, true);
    }

    @Test
    void anIdleJobHasGoneOnAfterTwoLooksWithoutAnOutage() {
        assertThat(Stream.of(behind(0), behind(0), behind(0)).map(recovery::completesWith))
                .containsExactly(false, true, false);
        recovery.outage();
        assertThat(Stream.of(behind(0), behind(0)).map(recovery::completesWith)).containsExactly(false, true);
    }

    private static ReplicationLag behind(long transactions) {
        return new ReplicationLag(0, 0, 0L, false, transactions, false, Duration.ZERO, 0);
    }

    private static ReplicationLag copied(long rows) {
        return new ReplicationLag(1, rows, 100L, false, 0, false, Duration.ZERO, 0);
    }
}
