package dev.literatim.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.position.Position;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StartPointTest {
    @ParameterizedTest
    @ValueSource(strings = {"2026-03-01T09:30:00Z", " 2026-03-01 09:30Z ", "2026-03-01t15:00:00.000+05:30"})
    void readsATime(String typed) {
        assertThat(StartPoint.parse(typed)).isEqualTo(new StartPoint.Time(Instant.parse("2026-03-01T09:30:00Z")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Host-bin.000042:157", "0-1-42", "3e11fa47-71ca-11e1-9e33-c80aa9429562:1-1042"})
    void readsAPosition(String typed) {
        assertThat(StartPoint.parse(typed + "\n")).isEqualTo(new StartPoint.At(Position.of(typed)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"2026-03-01", "2026-03-01T09:30:00", "binlog.000042", "binlog:157", "yesterday", ""})
    void takesNoGuess(String typed) {
        assertThatThrownBy(() -> StartPoint.parse(typed)).hasMessageContaining("a time with its zone");
    }
}
