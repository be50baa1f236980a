package dev.literatim.capture.log;

import static dev.literatim.capture.log.FakeLog.IDLE;
import static dev.literatim.capture.log.FakeLog.upTo;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.bytes.Bytes;
import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.signal.BatchOutput;
import dev.literatim.capture.signal.RowMeter;
import dev.literatim.capture.signal.Signal;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.Scope;
import dev.literatim.catalog.TableFilter;
import dev.literatim.catalog.TableState;
import dev.literatim.change.BatchHeader;
import dev.literatim.change.DecoderKeys;
import dev.literatim.config.Endpoint;
import dev.literatim.config.Password;
import dev.literatim.config.StartupOptions;
import dev.literatim.encode.MySqlFormat;
import dev.literatim.follow.OnDrop;
import dev.literatim.follow.Policy;
import dev.literatim.mapping.Mapping;
import dev.literatim.position.Position;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.stream.Stream;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.junit.jupiter.api.Test;

/** Unless a test says otherwise, the pipeline resumes after transaction 1, with the table d.a live. */
class LogFollowerTest {
    private static final TableName A = new TableName("d", "a");
    private static final Policy POLICY =
            new Policy(new TableFilter(List.of("d.*"), List.of()), OnDrop.FOLLOW, new MySqlFormat(), Mapping.NONE);
    private static final Signal SEEN = new Signal.SourceSeen(Position.EMPTY, null, null);

    private final FakeLog log = new FakeLog();
    private final Queue<Signal> signals = new ArrayDeque<>();
    private final List<BatchHeader.LogBatch> sent = new ArrayList<>();
    private PipelineState stored = withLiveTable();
    private StartupOptions.Mode mode = StartupOptions.Mode.COPY_AND_STREAM;
    private SourceSettings.OnPurge onPurge = SourceSettings.OnPurge.STOP;
    private boolean untilCaughtUp;

    @Test
    void transactionsShareABatchUntilTheSourceIsIdle() {
        follow(log::insert, log::insert, IDLE, log::insert);

        assertThat(batches()).containsExactly("2 rows to 3", "1 rows to 4");
        assertThat(sent).allMatch(BatchHeader.LogBatch::quiet);
    }

    @Test
    void aFullBatchIsSentThoughTheSourceHasMore() {
        follow(() -> log.row(600 << 10), () -> log.commit(1000), log::insert);

        assertThat(batches()).containsExactly("1 rows to 2", "1 rows to 3");
        assertThat(sent.get(0).quiet()).isFalse();
    }

    @Test
    void aLargeTransactionHasAPositionOnlyInItsLastBatch() {
        follow(() -> log.row(2 << 20), log::insert);

        assertThat(batches()).containsExactly("1 rows", "1 rows to 2");
    }

    @Test
    void aCommitWithoutATimeKeepsTheLastOne() {
        follow(log::insert, () -> log.row(10), () -> log.commit(0));

        assertThat(last().progress().position()).isEqualTo(upTo(3));
        assertThat(last().progress().sourceMillis()).isEqualTo(1000);
    }

    @Test
    void aRunUntilCaughtUpCommitsAtTheEndAndReadsNoFurther() {
        untilCaughtUp = true;
        log.end = 3;

        assertThat(follow(log::insert, log::insert, log::insert)).isTrue();
        assertThat(batches()).containsExactly("2 rows to 3");
    }

    @Test
    void aRunIsNotOverWhileTheLogIsSendingACopy() {
        mode = StartupOptions.Mode.COPY_ONLY;
        log.copying = true;
        log.end = 9;

        assertThat(follow(log::insert, () -> log.copying = false, log::insert)).isTrue();
        assertThat(batches()).containsExactly("1 rows to 2");
    }

    @Test
    void aLoadedCopyEndsOnceTheLogHasPassedItsHighWatermark() {
        stored = null;
        mode = StartupOptions.Mode.COPY_ONLY;

        assertThat(follow(() -> loaded(3), log::insert, log::insert, log::insert))
                .isTrue();
        assertThat(batches()).containsExactly("0 rows to 1, a COPYING", "2 rows to 3, a LIVE");
    }

    @Test
    void aSpoiledCopyBeginsAgain() {
        stored = null;
        follow(() -> signals.add(new Signal.CopySpoiled(copy(), "it changed")));

        assertThat(batches())
                .containsExactly("0 rows to 1, a COPYING", "0 rows to 1, a PENDING", "0 rows to 1, a COPYING");
    }

    @Test
    void aHoldCommitsAtItsPositionAndWaitsToBeLifted() {
        List<Integer> positions = new ArrayList<>();
        signals.add(new Signal.Hold(upTo(2)));
        log.onSchedule = () -> {
            positions.add(log.read);
            if (positions.size() == 3) {
                signals.add(new Signal.Hold(null));
            }
        };
        follow(log::insert, log::insert);

        assertThat(positions).containsExactly(1, 2, 2, 2, 3);
        assertThat(batches()).containsExactly("1 rows to 2", "1 rows to 3");
    }

    @Test
    void aRequestWaitsForTheEndOfTheTransactionAndIsHandledOnce() {
        Runnable request = () -> signals.add(new Signal.CopyRequested(7, "d", "a"));
        follow(() -> log.row(10), request, log::insert, request);

        assertThat(batches()).containsExactly("2 rows to 2, a PENDING", "0 rows to 2, a COPYING");
        assertThat(sent.get(0).progress().lastRequest()).isEqualTo(7);
    }

    @Test
    void theLogMayChangeItsOffsetBeforeEditsAreFlushed() {
        log.onEdit = () -> log.read = 5;
        follow(this::editCatalog);

        assertThat(batches()).startsWith("0 rows to 5, a PENDING");
    }

    @Test
    void theLogIsIdleOnlyIfNothingIsWaiting() {
        follow(() -> signals.add(SEEN), () -> signals.add(SEEN), IDLE);

        assertThat(log.idleWhenSeen).containsExactly(false, true);
    }

    @Test
    void aRefusalTravelsBehindTheFinishedTransactions() {
        follow(log::insert, () -> log.row(10), this::refuse);

        assertThat(batches()).containsExactly("1 rows to 2: No.");
    }

    @Test
    void aRefusalCommitsNothingOfATransactionThatWasPartlySent() {
        follow(log::insert, () -> log.row(2 << 20), this::refuse);

        assertThat(batches()).containsExactly("2 rows", "0 rows: No.");
    }

    @Test
    void aStatementThatIsRefusedHalfwayLeavesTheTargetJustBeforeIt() {
        follow(log::insert, () -> {
            editCatalog();
            refuse();
        });

        assertThat(batches()).containsExactly("1 rows to 2: No.");
    }

    @Test
    void aRefusalStoresNoPositionWhoseEditsItDrops() {
        follow(() -> {
            editCatalog();
            log.commit(1000);
            refuse();
        });

        assertThat(batches()).containsExactly("0 rows: No.");
    }

    @Test
    void aRefusalDoesNotCountARequestAsDoneWhoseEditItDrops() {
        signals.add(new Signal.CopyRequested(7, "d", "a"));
        signals.add(SEEN);
        log.onSeen = this::refuse;
        follow();

        assertThat(batches()).containsExactly("0 rows: No.");
    }

    @Test
    void aStatementIsFlushedBeforeASignalCanRefuse() {
        log.onSeen = this::refuse;
        follow(() -> {
            editCatalog();
            log.commit(1000);
            signals.add(SEEN);
        });

        assertThat(batches()).containsExactly("0 rows to 2, a PENDING", "0 rows to 2: No.");
    }

    @Test
    void aRefusalAtTheStartStoresNothing() {
        stored = null;
        log.onResume = this::refuse;

        assertThatThrownBy(this::follow).isInstanceOf(Refusal.class).hasMessage("No.");
        assertThat(sent).isEmpty();
    }

    @Test
    void aGapStopsTheJobByDefault() {
        follow(log::insert, this::gap);

        assertThat(batches())
                .containsExactly("1 rows to 2: Purged.\nPass --on-purge recopy to copy every table again.");
    }

    @Test
    void thePositionPastAGapIsStoredTogetherWithTheNewCopies() {
        onPurge = SourceSettings.OnPurge.RECOPY;
        log.end = 9;
        log.tables.add("b");
        follow(this::gap);

        assertThat(batches()).containsExactly("0 rows to 9, a PENDING", "0 rows to 9, a COPYING, b COPYING");
    }

    @Test
    void aRefusalWhileSkippingAGapStoresNoPosition() {
        onPurge = SourceSettings.OnPurge.RECOPY;
        log.end = 9;
        log.onSkip = this::refuse;
        follow(this::gap);

        assertThat(batches()).containsExactly("0 rows: No.");
    }

    @Test
    void afterAGapARunCatchesUpWithTheHistoryThatTheSourceHasNow() {
        onPurge = SourceSettings.OnPurge.RECOPY;
        untilCaughtUp = true;
        log.end = 9;
        Runnable restore = () -> log.end = 4;

        assertThat(follow(restore, this::gap, () -> loaded(4))).isTrue();
        assertThat(batches()).endsWith("0 rows to 4, a LIVE");
    }

    @Test
    void aNewStreamOnlyPipelineTakesItsTablesWithoutACopy() {
        stored = null;
        mode = StartupOptions.Mode.STREAM_ONLY;
        follow();

        assertThat(batches()).containsExactly("0 rows to 1, a LIVE");
    }

    @Test
    void aStreamOnlyPipelineCopiesATableThatWasCreatedWithinAGap() {
        mode = StartupOptions.Mode.STREAM_ONLY;
        log.startOver = Optional.of("the log has a gap");
        log.tables.add("b");
        follow();

        assertThat(batches()).endsWith("0 rows to 1, a COPYING, b COPYING");
    }

    private static PipelineState withLiveTable() {
        Table table = FakeLog.table("a");
        TableState live = TableState.unknown(1, A, TableState.Phase.PENDING)
                .live(table, POLICY.format().choicesFor(table), List.of());
        return new PipelineState(
                new Progress(upTo(1), 0, 1, 0, Map.of(), null), new Scope(POLICY.filter(), Map.of()), List.of(live));
    }

    private void refuse() {
        throw new Refusal("No.");
    }

    private void gap() {
        throw new Gap("Purged.");
    }

    private void editCatalog() {
        log.scheduler().readAfresh(A, "it was altered");
    }

    private long copy() {
        return log.context.lifecycle().find(A).copy();
    }

    private void loaded(int highWatermark) {
        signals.add(new Signal.CopyLoaded(copy(), upTo(highWatermark), null, null));
    }

    /** Returns whether the follower ended because it had caught up. */
    private boolean follow(Runnable... script) {
        log.script.addAll(List.of(script));
        SourceSettings settings = new SourceSettings(
                Endpoint.parse("--source", "mysql://unused@127.0.0.1/d", 3306, Password.NONE),
                POLICY,
                onPurge,
                new StartupOptions(mode, null, untilCaughtUp, 0, false),
                false,
                false,
                Map.of(),
                false,
                null);
        try (LogFollower follower = new LogFollower(
                settings,
                new LogFollower.Start(1, stored, null, false),
                new DecoderKeys(1),
                new Recorder(),
                signals,
                log::open)) {
            follower.run();
            return true;
        } catch (BatchOutput.Ended ended) {
            return false;
        }
    }

    private BatchHeader.LogBatch last() {
        return sent.get(sent.size() - 1);
    }

    /** Each as its rows, the last transaction that it lets the target commit, its edited tables and its refusal. */
    private List<String> batches() {
        return sent.stream().map(LogFollowerTest::describe).toList();
    }

    private static String describe(BatchHeader.LogBatch batch) {
        StringBuilder text = new StringBuilder(batch.rows() + " rows");
        if (batch.progress() != null) {
            text.append(" to ").append(batch.progress().position().toString().replaceAll(".*[:-]", ""));
        }
        Stream.ofNullable(batch.change())
                .flatMap(change -> change.changed().stream())
                .forEach(table -> text.append(", " + table.name().table() + " " + table.phase()));
        return batch.refusal() == null
                ? text.toString()
                : text + ": " + batch.refusal().message();
    }

    private final class Recorder implements BatchOutput {
        @Override
        public void send(BatchHeader header, Bytes rows, List<BatchHeader.SchemaVersion> schemas) {
            sent.add((BatchHeader.LogBatch) header);
            rows.clear();
        }

        @Override
        public long newVersion() {
            return 1;
        }

        @Override
        public RowMeter meter() {
            return new RowMeter(new UnregisteredMetricsGroup());
        }
    }
}
