package dev.literatim.watch;

import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.PipelineState;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.StateStore;
import dev.literatim.connector.Target;
import dev.literatim.flink.source.LagTracker;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.TableName;
import dev.literatim.verify.DefinitionCheck;
import dev.literatim.verify.JobDriver;
import dev.literatim.verify.Verdict;
import dev.literatim.verify.Verifier;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Verifies a pipeline again and again, on a thread of its own. The schedule goes by the record in the target, so it
 * lasts through restarts. It changes no row, and never stands in for the job.
 *
 * <p>A slow read would hold its snapshot and its tables' metadata locks for long. So each part is small and read at
 * full speed, and the rate is kept by resting in between.
 */
public final class ScheduledVerifier implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ScheduledVerifier.class);
    private static final Duration POLL = Duration.ofSeconds(5);
    private static final Duration AFTER_A_FAILURE = Duration.ofMinutes(10);
    private static final Duration TO_END = Duration.ofSeconds(3);
    private static final long SECONDS_IN_A_PART = 10;
    private static final long FEWEST_ROWS_IN_A_PART = 1000;
    private static final long MOST_ROWS_IN_A_PART = 2_000_000;
    private static final int DIFFERENCES = 100;

    private final SourceSettings settings;
    private final Target target;
    private final Schedule schedule;
    private final BiConsumer<StateStore, PipelineState> requireSameOptions;
    private final Thread thread = new Thread(this::run, "Literatim scheduled verify");
    private final CountDownLatch closed = new CountDownLatch(1);
    private volatile @Nullable Verifier running;

    /**
     * How often and how fast to verify.
     *
     * @param every from the end of one verification to the start of the next
     */
    public record Schedule(Duration every, long rowsPerSecond) {}

    /** @param requireSameOptions refuses if the pipeline runs under other options than these */
    public ScheduledVerifier(
            SourceSettings settings,
            Target target,
            Schedule schedule,
            BiConsumer<StateStore, PipelineState> requireSameOptions) {
        this.settings = settings;
        this.target = target;
        this.schedule = schedule;
        this.requireSameOptions = requireSameOptions;
    }

    public void start() {
        if (target.reader().isEmpty()) {
            LOG.info("A stream of events has no tables, so --verify-every compares only the definitions.");
        }
        thread.setDaemon(true);
        thread.start();
    }

    /** Null unless rows are being compared. May be called from any thread. */
    public Verifier.@Nullable Meter meter() {
        Verifier verifier = running;
        return verifier == null ? null : verifier.meter();
    }

    private void run() {
        for (Duration pause = POLL; !closesWithin(pause); ) {
            try (StateStore stateStore = target.openState()) {
                pause = turn(stateStore);
            } catch (Refusal | RetriableException e) {
                // The job meets the same outage, and reports it.
                LOG.debug("A verification has been put off", e);
                pause = POLL;
            }
        }
    }

    /** Returns how long to wait before the next turn. */
    private Duration turn(StateStore stateStore) {
        Optional<ControlRecord.Verified> last = stateStore.inbox().note(ControlRecord.Verified.class);
        try {
            if (!settled(stateStore)) {
                return POLL;
            }
            Duration left = last.filter(note -> note.error() == null)
                    .map(ControlRecord.Verified::atMillis)
                    .map(at -> schedule.every().minusMillis(System.currentTimeMillis() - at))
                    .orElse(Duration.ZERO);
            if (left.compareTo(Duration.ZERO) <= 0) {
                return verify(stateStore);
            }
            ControlRecord.Verified standing = Verifications.withoutMended(last.orElseThrow(), settings, stateStore);
            if (!last.equals(Optional.of(standing))) {
                stateStore.inbox().leave(standing);
            }
            return Collections.min(List.of(left, POLL.multipliedBy(standing.differing() == 0 ? 12 : 2)));
        } catch (RetriableException e) {
            throw e;
        } catch (RuntimeException | OutOfMemoryError e) {
            String message = String.valueOf(Refusal.unlessPassing(e).getMessage());
            LOG.warn("The verification did not end: {}", message);
            LOG.debug("The verification failed", e);
            stateStore.inbox().leave(Verifications.failed(last, message));
            return Collections.min(List.of(schedule.every(), AFTER_A_FAILURE));
        }
    }

    /** The verifier would wait for copies too, but asks the target far more often. */
    private boolean settled(StateStore stateStore) {
        return stateStore.inbox().note(ControlRecord.CutOver.class).isEmpty()
                && LagTracker.Applied.read(stateStore, null)
                        .filter(applied -> applied.copying().isEmpty()
                                && settings.source()
                                        .copyingWithLog(applied.progress())
                                        .isEmpty())
                        .isPresent();
    }

    /** Returns the rest that its last part has earned. */
    private Duration verify(StateStore stateStore) {
        requireSameOptions.accept(stateStore, Objects.requireNonNull(stateStore.state()));
        SourceSettings pinned = settings.source().pinned(settings).withFormat(target.recordedFormat());
        Pacing pacing = new Pacing(stateStore);
        DefinitionCheck.Outcome definitions;
        Set<TableName> rowsLeftOut =
                new HashSet<>(ControlRecord.SetAside.in(stateStore.inbox()).names());
        try (DefinitionCheck check = new DefinitionCheck(pinned, stateStore)) {
            definitions = check.compare(pacing);
            rowsLeftOut.addAll(target.reader().isEmpty() ? Set.of() : check.locking());
        }
        List<ControlRecord.Verified.Mismatch> mismatches = new ArrayList<>();
        definitions
                .differing()
                .forEach((table, what) -> mismatches.add(new ControlRecord.Verified.Mismatch(table, what, true)));
        Long rows = null;
        if (target.reader().isPresent()) {
            List<Verdict> verdicts = compareRows(
                    pinned,
                    pacing,
                    table -> !rowsLeftOut.contains(table)
                            && !definitions.differing().containsKey(table));
            // A table may have been set aside meanwhile, which is reported as that.
            rowsLeftOut.addAll(ControlRecord.SetAside.in(stateStore.inbox()).names());
            verdicts.stream()
                    .filter(verdict -> !verdict.equal() && !rowsLeftOut.contains(verdict.table()))
                    .map(Verifications::mismatch)
                    .forEach(mismatches::add);
            rows = verdicts.stream().mapToLong(Verdict::rows).sum();
        }
        int skipped = (int) Stream.concat(rowsLeftOut.stream(), definitions.unreadable().stream())
                .distinct()
                .count();
        ControlRecord.Verified outcome = Verifications.ended(definitions.tables(), rows, mismatches, skipped);
        stateStore.inbox().leave(outcome);
        LastVerification told = LastVerification.of(outcome);
        LOG.info("Verified {}", told.summary());
        told.complaints().forEach(LOG::warn);
        return pacing.owed(Objects.requireNonNullElse(rows, 0L));
    }

    private List<Verdict> compareRows(SourceSettings pinned, Pacing pacing, Predicate<TableName> wanted) {
        long part = Math.max(
                FEWEST_ROWS_IN_A_PART,
                Math.min(MOST_ROWS_IN_A_PART / SECONDS_IN_A_PART, schedule.rowsPerSecond()) * SECONDS_IN_A_PART);
        try (Verifier verifier = new Verifier(pinned, target, pacing, new Verifier.Limits(1, DIFFERENCES, part))) {
            running = verifier;
            return verifier.compare(wanted);
        } finally {
            running = null;
        }
    }

    private boolean closesWithin(Duration time) {
        try {
            return closed.await(time.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return true;
        }
    }

    /** Slows one verification down, and ends it when it is no longer wanted. One thread at a time calls it. */
    private final class Pacing implements JobDriver {
        private final StateStore stateStore;
        private final Pace cutOverPace = new Pace(Duration.ofSeconds(1), 0);

        /** Time that is spent waiting for the job earns nothing, so only the last part counts. */
        private long partBegan = System.nanoTime();

        private long rowsBefore;

        Pacing(StateStore stateStore) {
            this.stateStore = stateStore;
        }

        @Override
        public void keepGoing() {
            if (closed.getCount() == 0) {
                throw new RetriableException("The verification was stopped.", null);
            }
            cutOverPace.ifDue(() -> {
                if (stateStore.inbox().note(ControlRecord.CutOver.class).isPresent()) {
                    throw new RetriableException("The pipeline has been cut over.", null);
                }
            });
        }

        @Override
        public void rest(long comparedRows) {
            closesWithin(owed(comparedRows));
            keepGoing();
            partBegan = System.nanoTime();
            rowsBefore = comparedRows;
        }

        Duration owed(long comparedRows) {
            return Duration.ofSeconds(comparedRows - rowsBefore)
                    .dividedBy(schedule.rowsPerSecond())
                    .minusNanos(System.nanoTime() - partBegan);
        }
    }

    /** A part that is being read is not waited for. Its hold on the job lapses by itself. */
    @Override
    public void close() {
        closed.countDown();
        try {
            thread.join(TO_END.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
