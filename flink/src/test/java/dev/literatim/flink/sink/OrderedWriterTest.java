package dev.literatim.flink.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import dev.literatim.bytes.Bytes;
import dev.literatim.catalog.Progress;
import dev.literatim.change.Batch;
import dev.literatim.change.BatchHeader;
import dev.literatim.change.Segment;
import dev.literatim.encode.MySqlFormat;
import dev.literatim.engine.Applier;
import dev.literatim.engine.SchemaChange;
import dev.literatim.engine.SpoolStore;
import dev.literatim.engine.TargetWriter;
import dev.literatim.position.Position;
import dev.literatim.query.ServerCollator;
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
            epoch -> new TargetWriter() {

                @Override
                public void apply(List<Segment> segments) {
                    segments.forEach(segment ->
                            calls.add(segment.changes().utf8(segment.changes().remaining())));
                }

                @Override
                public SpoolStore spools() {
                    throw new AssertionError("No table is being copied");
                }

                @Override
                public void commit(Progress progress) {
                    calls.add("commit " + progress.position());
                }

                @Override
                public void commit(Progress progress, SchemaChange change) {
                    commit(progress);
                }

                @Override
                public Duration linger() {
                    return Duration.ofMillis(5);
                }

                @Override
                public void close() {}
            },
            target ->
                    new Applier(target, new MySqlFormat(), new ServerCollator(() -> fail("No key is text"), () -> {})),
            time,
            new WriterMetrics(UnregisteredMetricsGroup.createSinkWriterMetricGroup()),
            refusal -> {});

    @BeforeEach
    void startTheClock() throws Exception {
        time.setCurrentTime(0);
    }

    private void logBatch(int sequence, String position, boolean quiet, String refusal) {
        Progress progress = position == null ? null : new Progress(Position.of(position), 0, 0, 0, Map.of(), null);
        Bytes rows = new Bytes();
        int mark = Segment.open(1, 0, "", rows);
        rows.putUtf8("rows " + sequence).closeSized(mark);
        writer.write(
                Batch.of(
                        new BatchHeader.LogBatch(
                                0,
                                1,
                                sequence,
                                1,
                                List.of(),
                                null,
                                progress,
                                quiet,
                                refusal == null ? null : new BatchHeader.Refused(refusal, new Refusal(refusal).blame()),
                                null,
                                false),
                        rows.toArray()),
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
