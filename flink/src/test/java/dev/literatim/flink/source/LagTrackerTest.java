package dev.literatim.flink.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.capture.Source;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.Scope;
import dev.literatim.catalog.TableState;
import dev.literatim.compare.SourceSession;
import dev.literatim.position.Position;
import dev.literatim.schema.TableName;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class LagTrackerTest {
    private static final TableName NAME = new TableName("d", "t");

    @Test
    void aTableThatWaitsForItsNewCopyCountsAsLag() {
        long anHourAgo = System.currentTimeMillis() - Duration.ofHours(1).toMillis();

        ReplicationLag lag = lagWith(TableState.unknown(1, NAME, TableState.Phase.LIVE)
                .restartedAt(anHourAgo)
                .pending(null, false));

        assertThat(lag.time()).isGreaterThanOrEqualTo(Duration.ofHours(1));
        assertThat(lag.copying()).isEqualTo(1);
        assertThat(lag.pending()).isEqualTo(500);
    }

    @Test
    void aTableThatWaitsForItsFirstCopyIsPendingAndNoLag() {
        ReplicationLag lag = lagWith(TableState.unknown(1, NAME, TableState.Phase.PENDING));

        assertThat(lag).isEqualTo(new ReplicationLag(1, 0, 500L, false, 0, false, Duration.ZERO, 0));
    }

    @Test
    void aLiveTableIsNeither() {
        assertThat(lagWith(TableState.unknown(1, NAME, TableState.Phase.LIVE)).pending())
                .isZero();
    }

    private static ReplicationLag lagWith(TableState table) {
        PipelineState state =
                new PipelineState(new Progress(Position.EMPTY, 0, 1, 0, Map.of(), null), Scope.UNKNOWN, List.of(table));
        return new LagTracker(answering(Source.class, Map.of("copyingWithLog", Set.of())))
                .measure(
                        LagTracker.Applied.read(new MemoryStateStore(state, List.of()), state)
                                .orElseThrow(),
                        answering(SourceSession.class, Map.of("behind", 0L, "estimatedRows", 500L)));
    }

    private static <T> T answering(Class<T> type, Map<String, Object> answers) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> answers.get(method.getName())));
    }
}
