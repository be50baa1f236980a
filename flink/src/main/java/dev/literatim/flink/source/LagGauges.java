package dev.literatim.flink.source;

import dev.literatim.capture.SourceSettings;
import dev.literatim.connector.StateStore;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;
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

    private final CountDownLatch wanted = new CountDownLatch(1);
    private volatile @Nullable ReplicationLag lag;

    LagGauges(SourceReaderMetricGroup source, MetricGroup own) {
        own.gauge("lagSeconds", gauge(now -> now.time().toMillis() / 1e3));
        own.gauge("transactionsBehind", gauge(now -> now.inBytes() ? Double.NaN : now.behind()));
        own.gauge("bytesBehind", gauge(now -> now.inBytes() ? now.behind() : Double.NaN));
        own.gauge("tablesCopying", gauge(ReplicationLag::copying));
        own.gauge("copyRestarts", gauge(ReplicationLag::restarts));
        own.gauge("copiedRows", gauge(ReplicationLag::copiedRows));
        own.gauge(
                "copyProgress",
                gauge(now -> now.copying() == 0
                        ? 1
                        : Math.min(0.99, now.copiedRows() / Math.max(1.0, (double) now.estimatedRows()))));
        Gauge<Double> pending = gauge(now ->
                (now.inBytes() ? Long.signum(now.behind()) : now.behind()) + now.estimatedRows() - now.copiedRows());
        source.setPendingRecordsGauge(() -> pending.getValue().longValue());
    }

    private Gauge<Double> gauge(ToDoubleFunction<ReplicationLag> figure) {
        return () -> {
            wanted.countDown();
            ReplicationLag now = lag;
            return now == null ? Double.NaN : figure.applyAsDouble(now);
        };
    }

    /** Runs until it is interrupted. */
    void feed(SourceSettings source, Supplier<StateStore> stateStores) throws InterruptedException {
        wanted.await();
        while (true) {
            try (ReplicationLag.Observer observer = new ReplicationLag.Observer(source, stateStores)) {
                while (true) {
                    lag = observer.look().orElse(null);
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
