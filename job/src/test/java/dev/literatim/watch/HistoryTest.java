package dev.literatim.watch;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class HistoryTest {
    @Test
    void keepsAnHourInRisingOrderWithGaps() {
        History history = new History();
        LongStream.of(0, 10, 3700, 3605).forEach(second -> history.add(second, Reports.with()));
        history.add(3606, Reports.of(Status.unknown("shop", true), null, List.of()));
        assertThat(history.columns().epochSeconds()).containsExactly(3605L, 3606L);
        assertThat(history.columns().lagSeconds()).containsExactly(0.0, null);
    }
}
