package dev.literatim.cli;

import dev.literatim.capture.SourceSettings;
import dev.literatim.connector.Target;
import dev.literatim.connector.TargetFailureReporter;
import dev.literatim.flink.source.ReplicationLag;
import dev.literatim.watch.CopyRate;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Watches a running job from outside, and shows its progress and its outages. */
final class ProgressDisplay implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ProgressDisplay.class);
    private final StatusLine line = new StatusLine();

    private final SourceSettings source;
    private final Target target;
    private final LocalCluster cluster;
    private final Recovery recovery = new Recovery();
    private final CopyRate copyRate = new CopyRate();
    private final Thread thread = new Thread(this::run, "Literatim progress");

    private ReplicationLag.@Nullable Observer observer;

    private long outageAt;

    ProgressDisplay(SourceSettings source, Target target, LocalCluster cluster) {
        this.source = source;
        this.target = target;
        this.cluster = cluster;

        thread.setDaemon(true);
        thread.start();
    }

    private void run() {
        try {
            // With thousands of tables a look is slow, and must not take the time that the copy needs.
            for (long tookMillis = 0; ; ) {
                Thread.sleep(Math.max(1000, Math.min(5000, 10 * tookMillis)));
                long began = System.nanoTime();
                look();
                tookMillis = Duration.ofNanos(System.nanoTime() - began).toMillis();
            }
        } catch (InterruptedException e) {
            disconnect();
        }
    }

    private void look() {
        try {
            cluster.lastOutage().filter(outage -> outage.getKey() > outageAt).ifPresent(outage -> {
                outageAt = outage.getKey();
                recovery.outage();
                LOG.warn(
                        "{} Trying again.",
                        outage.getValue().lines().findFirst().orElse(""));
                new TargetFailureReporter(target).record(outage.getValue(), false);
            });
            if (observer == null) {
                observer = new ReplicationLag.Observer(source, target::openState);
            }
            ReplicationLag.Observer looking = observer;
            looking.look().ifPresent(lag -> {
                if (lag.copying() == 0) {
                    copyRate.reset();
                }
                line.show(ProgressLine.besides(
                        looking.setAside(),
                        ProgressLine.of(lag, copyRate.add(System.nanoTime(), lag.copiedRows()), line.onTerminal())));
                if (cluster.running() && recovery.completesWith(lag)) {
                    new TargetFailureReporter(target).withdraw();
                }
            });
        } catch (RuntimeException e) {
            // The job meets the same trouble, and reports it.
            LOG.debug("Progress cannot be read", e);
            disconnect();
        }
    }

    private void disconnect() {
        if (observer != null) {
            observer.close();
            observer = null;
        }
    }

    void end(String message) {
        close();
        LOG.info("{}", message);
    }

    @Override
    public void close() {
        line.close();
        thread.interrupt();
    }
}
