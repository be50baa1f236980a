package dev.literatim.watch;

import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.SourceStatus;
import dev.literatim.catalog.PipelineState;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.Target;
import dev.literatim.flink.source.ReplicationLag;
import dev.literatim.verify.Verifier;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a pipeline's {@link Report} up to date. Whatever may wait for a server has a thread of its own, so a report is
 * always given at once, and no number of callers adds to the servers' load.
 */
public final class Monitor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Monitor.class);
    private static final Duration INTERVAL = Duration.ofSeconds(2);

    private final SourceSettings settings;
    private final Target target;
    private final JobProbe probe;
    private final Health health;
    private final Supplier<Verifier.@Nullable Meter> verifying;
    private final ServerWatch servers;
    private final History history = new History();
    private final List<Thread> threads = new ArrayList<>();

    /** The source reads its binlog to answer. */
    private final Pace purgePace = new Pace(Duration.ofMinutes(1), 100);

    private final Pace gapPace = new Pace(Duration.ofSeconds(5), 20);

    private volatile JobProbe.Reading job;
    private volatile @Nullable SourceStatus standing;
    private volatile ControlRecord.@Nullable Failure refusal;
    private @Nullable Long runningSince;
    private volatile boolean closed;

    /** @param maxLag null if any lag will do */
    public Monitor(
            SourceSettings settings,
            Target target,
            JobProbe probe,
            @Nullable Duration maxLag,
            Supplier<Verifier.@Nullable Meter> verifying) {
        this.verifying = verifying;
        this.settings = settings;
        this.target = target;
        this.probe = probe;
        health = new Health(maxLag);
        servers = new ServerWatch(settings, target);
        job = probe.read();
    }

    public void start() {
        repeat("servers", () -> servers.look(job.state() != JobProbe.State.UNKNOWN), servers::close);
        repeat("job", () -> job = probe.read(), () -> {});
        repeat("purge", this::askAboutThePurge, () -> {});
        repeat("history", () -> history.add(Instant.now().getEpochSecond(), report()), () -> {});
    }

    private void repeat(String name, Runnable work, Runnable afterwards) {
        Thread thread = new Thread(
                () -> {
                    while (!closed) {
                        try {
                            work.run();
                        } catch (RuntimeException e) {
                            LOG.debug("A look at the {} failed", name, e);
                        }
                        LockSupport.parkNanos(INTERVAL.toNanos());
                    }
                    afterwards.run();
                },
                "Literatim watch " + name);
        thread.setDaemon(true);
        threads.add(thread);
        thread.start();
    }

    private void askAboutThePurge() {
        SourceStatus last = standing;
        // A job that gets past a purge, by new copies, is to be healthy again soon.
        Pace pace = last != null && last.purge() != null && last.purge().passed() ? gapPace : purgePace;
        servers.stored()
                .filter(unused -> servers.outages(System.nanoTime()).isEmpty())
                .ifPresent(stored -> pace.ifDue(() -> {
                    // Without the tables, whose sizes would be asked for one by one.
                    PipelineState bare = new PipelineState(
                            stored.state().progress(), stored.state().scope(), List.of());
                    long askedAt = System.currentTimeMillis();
                    SourceStatus answer = settings.source().status(settings, bare, stored.unlogged());
                    standing = answer;
                    // An age of 0 may also mean that the source has found none.
                    Optional.ofNullable(answer.lag())
                            .map(SourceStatus.Lag::seconds)
                            .filter(age -> age > 0)
                            .ifPresent(age -> servers.wasLevelAt(
                                    askedAt - Duration.ofSeconds(age).toMillis()));
                }));
    }

    /** For a job in this process, whose refusal may never reach the target. */
    public void refused(String message) {
        refusal = new ControlRecord.Failure(System.currentTimeMillis(), message, true);
    }

    public History history() {
        return history;
    }

    public Report report() {
        long nanos = System.nanoTime();
        JobProbe.Reading flink = job;
        ControlRecord.Failure refused = refusal;
        JobProbe.State state = refused == null ? flink.state() : JobProbe.State.ENDED;
        Boolean running =
                state == JobProbe.State.UNKNOWN ? servers.present() : Boolean.valueOf(state != JobProbe.State.ENDED);
        List<Problem> outages = servers.outages(nanos);
        Optional<ServerWatch.Measured> measured = servers.measured(nanos);
        ReplicationLag lag = measured.map(ServerWatch.Measured::lag).orElse(null);
        CopyRates.Timed copies = measured.map(ServerWatch.Measured::copies).orElse(CopyRates.Timed.NONE);
        Status status = servers.stored()
                .map(stored -> Status.of(
                        target.pipeline(),
                        running,
                        stored,
                        standing(lag, outages),
                        copies.copies(),
                        settings.source().copyingWithLog(stored.state().progress())))
                .orElseGet(() -> Status.unknown(target.pipeline(), running));
        status = refused == null ? status : status.with(Status.LastError.of(refused));
        return new Report(
                status,
                Status.time(System.currentTimeMillis()),
                settings.server().toString(),
                target.description(),
                health.problems(status, state, lag, outages),
                flink.rowsPerSecond() != null ? flink.rowsPerSecond() : copies.rowsPerSecond(),
                copies.secondsLeft(),
                verifying.get(),
                flink.ui(),
                lag,
                withUptime(flink.metrics(), running));
    }

    private SourceStatus standing(@Nullable ReplicationLag lag, List<Problem> outages) {
        SourceStatus asked = outages.isEmpty() ? standing : null;
        return new SourceStatus(
                lag == null
                        ? null
                        : new SourceStatus.Lag(
                                lag.inBytes() ? null : lag.behind(),
                                lag.inBytes() ? lag.behind() : null,
                                lag.time().toSeconds()),
                asked == null ? null : asked.replica(),
                asked == null ? null : asked.purge(),
                Map.of(),
                outages.stream()
                        .filter(outage -> outage.kind() == Problem.Kind.SOURCE)
                        .map(Problem::message)
                        .findFirst()
                        .orElse(asked == null ? null : asked.error()));
    }

    /** Like Flink's own, this series ends with the job. */
    private synchronized List<Sample> withUptime(List<Sample> metrics, @Nullable Boolean running) {
        long now = System.nanoTime();
        if (!Boolean.TRUE.equals(running)) {
            runningSince = null;
            return metrics;
        }
        long since = Objects.requireNonNullElse(runningSince, now);
        runningSince = since;
        return Stream.concat(metrics.stream(), Stream.of(Sample.of(Metrics.UPTIME, (now - since) / 1e6)))
                .toList();
    }

    /** It does not wait for a server that is slow to answer. */
    @Override
    public void close() {
        closed = true;
        threads.forEach(LockSupport::unpark);
    }
}
