package dev.literatim.sink.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.catalog.StateJson;
import dev.literatim.position.GtidSet;
import dev.literatim.position.Position;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StoredPositionTest {
    private final StoredPosition stored = new StoredPosition();
    private final List<String> notes = new ArrayList<>();
    private final GtidSet set = GtidSet.parse(
            IntStream.range(0, 500).mapToObj(n -> new UUID(n, n) + ":1").collect(joining(",")));

    private String write() {
        return stored.write(set.toPosition(), base -> notes.add(StateJson.writeText(base)));
    }

    @Test
    void commitsOfAFewServersWriteOnlyThose() {
        write();
        for (int n = 2; n < 100; n++) {
            set.addAll(new UUID(3, 3) + ":" + n + "," + new UUID(400, 400) + ":" + n);
            assertThat(write()).hasSizeLessThan(200);
        }
        assertThat(notes).hasSize(1);
    }

    @Test
    void everyPositionIsReadAsItWasWritten() {
        Random random = new Random(1);
        for (int i = 0; i < 2000; i++) {
            int server = random.nextInt(520);
            set.addAll(new UUID(server, server) + ":" + (1 + random.nextInt(9)));
            String row = write();
            assertThat(StoredPosition.read(row, notes.get(notes.size() - 1))).isEqualTo(set.toPosition());
        }
    }

    @Test
    void aRowWithTheBaseOfAnotherTimeIsRefused() {
        String row = write();
        set.addAll(new UUID(999, 999) + ":1");
        write();
        assertThatThrownBy(() -> StoredPosition.read(row, notes.get(1))).hasMessageContaining("one backup");
    }

    @Test
    void aBaseThatWasRolledBackIsWrittenAgain() {
        Position position = Position.of(
                IntStream.range(0, 100).mapToObj(n -> new UUID(0, n) + ":1-5").collect(Collectors.joining(",")));
        StoredPosition writer = new StoredPosition();
        writer.write(position, rolledBack -> {});
        writer.forget();
        List<Position> bases = new ArrayList<>();
        String text = writer.write(position, bases::add);
        assertThat(StoredPosition.read(text, StateJson.writeText(bases.get(0)))).isEqualTo(position);
    }
}
