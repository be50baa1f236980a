package dev.literatim.watch;

import dev.literatim.capture.SourceStatus;
import dev.literatim.flink.source.ReplicationLag;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * A report in Prometheus's text format. What Flink also measures has the name and the labels that Flink's own reporter
 * gives it, so that one set of rules serves both.
 */
public final class Metrics {
    public static final String CONTENT_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

    static final String UPTIME = "flink_jobmanager_job_uptime";
    static final String RESTARTS = "flink_jobmanager_job_numRestarts";
    static final String OPERATOR = "flink_taskmanager_job_task_operator_";

    private static final List<String> PHASES = List.of("pending", "copying", "converging", "live", Status.SET_ASIDE);

    private Metrics() {}

    public static byte[] of(Report report) {
        String job = flinkName("Literatim " + report.status().pipeline());
        Map<String, GaugeSnapshot.Builder> gauges = new TreeMap<>();
        for (Sample sample : samples(report)) {
            Labels.Builder labels = Labels.builder().label("job_name", job);
            sample.labels().forEach(labels::label);
            gauges.computeIfAbsent(
                            sample.name(), name -> GaugeSnapshot.builder().name(name))
                    .dataPoint(new GaugeSnapshot.GaugeDataPointSnapshot(sample.value(), labels.build(), null));
        }
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try {
            PrometheusTextFormatWriter.create()
                    .write(
                            text,
                            new MetricSnapshots(gauges.values().stream()
                                    .<MetricSnapshot>map(GaugeSnapshot.Builder::build)
                                    .toList()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toByteArray();
    }

    private static List<Sample> samples(Report report) {
        Status status = report.status();
        ReplicationLag lag = report.measured();
        List<Sample> samples = new ArrayList<>(report.jobMetrics());
        ReplicationLag.GAUGES.forEach((name, figure) -> samples.add(
                Sample.of(OPERATOR + "literatim_" + name, lag == null ? Double.NaN : figure.applyAsDouble(lag))));
        samples.add(Sample.of(OPERATOR + "pendingRecords", lag == null ? Double.NaN : lag.pending()));
        samples.add(Sample.of("literatim_healthy", report.healthy() ? 1 : 0));
        for (Problem.Kind kind : Problem.Kind.values()) {
            samples.add(new Sample(
                    "literatim_problem",
                    Map.of("kind", kind.name().toLowerCase(Locale.ROOT)),
                    report.has(kind) ? 1 : 0));
        }
        for (String phase : PHASES) {
            samples.add(new Sample(
                    "literatim_tables",
                    Map.of("phase", phase),
                    status.position() == null
                            ? Double.NaN
                            : status.tables().stream()
                                    .filter(table -> table.phase().equals(phase))
                                    .count()));
        }
        status.setAside().stream()
                .map(Status.SetAside::table)
                .distinct()
                .forEach(table -> samples.add(new Sample("literatim_table_set_aside", Map.of("table", table), 1)));
        SourceStatus.Purge purge = status.purge();
        samples.add(Sample.of(
                "literatim_purge_seconds",
                purge == null
                        ? Double.NaN
                        : purge.secondsLeft() == null ? Double.POSITIVE_INFINITY : purge.secondsLeft()));
        LastVerification verified = status.lastVerification();
        if (verified != null && verified.at() != null) {
            samples.add(Sample.of("literatim_verified_timestamp_seconds", (double)
                    Instant.parse(verified.at()).getEpochSecond()));
            samples.add(Sample.of("literatim_verified_differing_tables", verified.differing()));
            samples.add(Sample.of("literatim_verified_skipped_tables", verified.skipped()));
        }
        return samples;
    }

    /** As Flink's reporter spells a name, or a label's value. */
    static String flinkName(String name) {
        return name.replaceAll("[^a-zA-Z0-9:_]", "_");
    }
}
