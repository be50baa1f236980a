package dev.literatim.flink.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.junit.jupiter.api.Test;

class LagGaugesTest {
    @Test
    void whileNoServerHasAnsweredNoGaugeReadsZero() {
        Map<String, Gauge<?>> gauges = new HashMap<>();
        MetricGroup group = new UnregisteredMetricsGroup() {
            @Override
            public <T, G extends Gauge<T>> G gauge(String name, G gauge) {
                gauges.put(name, gauge);
                return gauge;
            }
        };
        new LagGauges(group, group);
        assertThat(gauges)
                .containsKeys("pendingRecords", "lagSeconds")
                .allSatisfy((name, gauge) -> assertThat(gauge.getValue()).isEqualTo(Double.NaN));
    }

    @Test
    void anOpenCopyIsPendingEvenWithoutAnEstimate() {
        ReplicationLag lag = new ReplicationLag(300, 5000, null, false, 0, false, Duration.ZERO, 0);
        assertThat(lag.pending()).isEqualTo(300);
        assertThat(ReplicationLag.GAUGES)
                .hasEntrySatisfying(
                        "copyProgress",
                        gauge -> assertThat(gauge.applyAsDouble(lag)).isNaN());
    }
}
