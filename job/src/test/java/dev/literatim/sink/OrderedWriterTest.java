package dev.literatim.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.Progress;
import dev.literatim.change.Batch;
import dev.literatim.change.BatchHeader;
import dev.literatim.delivery.LogWriter;
import dev.literatim.schema.Refusal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.streaming.runtime.tasks.TestProcessingTimeService;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class OrderedWriterTest {
    private final TestProcessingTimeService time = new TestProcessingTimeService();
    private final List<String> calls = new ArrayList<>();
    private final OrderedWriter writer = new OrderedWriter(
            epoch -> new LogWriter() {
                @Override
                public void write(Cursor segments) {
                    calls.add(segments.utf8(segments.remaining()));
                }

                @Override
                public void commit(Progress progress, CatalogChange change) {
                    calls.add("commit " + progress.position());
                }

                @Override
                public Duration linger() {
                    return Duration.ofMillis(5);
                }

                @Override
                public void close() {}
            },
            time,
            new WriterMetrics(UnregisteredMetricsGroup.createSinkWriterMetricGroup()),
            refusal -> {});

    @BeforeEach
    void startTheClock() throws Exception {
        time.setCurrentTime(0);
    }

    private void logBatch(int sequence, String position, boolean quiet, String refusal) {
        Progress progress = position == null ? null : new Progress(position, 0, 0, 0, Map.of(), null);
        writer.write(
                Batch.of(
                        new BatchHeader.LogBatch(0, 1, sequence, 1, List.of(), null, progress, quiet, refusal),
                        ("rows " + sequence).getBytes(UTF_8)),
                null);
    }

    @Test
    void putsSpansBackInOrderAndCommitsOnceTheSourceIsQuiet() throws Exception {
        logBatch(1, "b", true, null);
        logBatch(0, "a", false, null);
        assertThat(calls).containsExactly("rows 0", "rows 1");
        time.advance(5);
        assertThat(calls).containsExactly("rows 0", "rows 1", "commit b");
    }

    @Test
    void neitherATimerNorACheckpointCommitsHalfATransaction() throws Exception {
        logBatch(0, "a", true, null);
        logBatch(1, null, false, null);
        time.advance(5000);
        writer.flush(false);
        logBatch(2, "b", false, null);
        assertThat(calls).containsExactly("rows 0", "rows 1", "rows 2", "commit b");
    }

    @Test
    void commitsWhatCameBeforeARefusal() {
        assertThatThrownBy(() -> logBatch(0, "a", true, "no further"))
                .isInstanceOf(Refusal.class)
                .hasMessage("no further");
        assertThat(calls).containsExactly("rows 0", "commit a");
    }
}
