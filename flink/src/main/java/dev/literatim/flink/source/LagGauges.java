package dev.literatim.flink.source;

import dev.literatim.capture.SourceSettings;
import dev.literatim.connector.StateStore;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.metrics.MetricNames;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gauges for a pipeline's standing. They are fed by asking both servers and not by the job's own flow, so they keep
 * moving when the job is stuck. Nothing is asked until one of them has been read, and they are NaN while a server does
 * not answer.
 */
final class LagGauges {
    private static final Logger LOG = LoggerFactory.getLogger(LagGauges.class);
    private static final Duration INTERVAL = Duration.ofSeconds(2);

    /** A server that has gone silent fails no query, so old figures must lapse. */
    private static final Duration LAPSE = Duration.ofSeconds(30);

    private final CountDownLatch wanted = new CountDownLatch(1);
    private volatile @Nullable ReplicationLag lag;
    private volatile long measuredAt;

    LagGauges(MetricGroup source, MetricGroup own) {
        ReplicationLag.GAUGES.forEach((name, figure) -> own.<Double, Gauge<Double>>gauge(
                name, () -> current().map(figure::applyAsDouble).orElse(Double.NaN)));
        // Flink's own setter takes only a long, which cannot say that the figure is not known.
        source.<Number, Gauge<Number>>gauge(
                MetricNames.PENDING_RECORDS,
                () -> current().<Number>map(ReplicationLag::pending).orElse(Double.NaN));
    }

    private Optional<ReplicationLag> current() {
        wanted.countDown();
        return Optional.ofNullable(lag).filter(unused -> System.nanoTime() - measuredAt < LAPSE.toNanos());
    }

    /** Runs until it is interrupted. */
    void feed(SourceSettings source, Supplier<StateStore> stateStores) throws InterruptedException {
        wanted.await();
        while (true) {
            try (ReplicationLag.Observer observer = new ReplicationLag.Observer(source, stateStores)) {
                while (true) {
                    lag = observer.look().orElse(null);
                    measuredAt = System.nanoTime();
                    Thread.sleep(INTERVAL.toMillis());
                }
            } catch (RetriableException | Refusal e) {
                // The job meets the same trouble, and reports it.
                LOG.debug("The standing cannot be read", e);
                lag = null;
                Thread.sleep(INTERVAL.toMillis());
            }
        }
    }
}
