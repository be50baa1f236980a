package dev.literatim.watch;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Histogram;
import org.apache.flink.metrics.HistogramStatistics;
import org.apache.flink.metrics.LogicalScopeProvider;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;
import org.jspecify.annotations.Nullable;

/** Takes the metrics of a Flink cluster in this process. Flink's threads add and remove them, and any may read. */
public final class JobReporter implements MetricReporter {
    /** Flink makes a reporter from settings alone, so these say which of the process's is meant. */
    private static final Map<String, JobReporter> WAITING = new ConcurrentHashMap<>();

    private static final String ROWS_WRITTEN = Metrics.OPERATOR + "numRecordsSend";

    /** Those that the rules and the dashboard use. The monitor has the lag itself, and keeps it through a restart. */
    private static final Set<String> WANTED = Set.of(
            Metrics.RESTARTS,
            ROWS_WRITTEN,
            Metrics.OPERATOR + "numBytesSend",
            Metrics.OPERATOR + "numRecordsSendErrors",
            Metrics.OPERATOR + "literatim_commitMillis",
            Metrics.OPERATOR + "literatim_database_table_op_rows",
            "flink_taskmanager_job_task_busyTimeMsPerSecond");

    private static final List<String> FLINKS_LABELS = List.of("task_name", "operator_name", "subtask_index");
    private static final List<String> OWN_LABELS = List.of("database", "table", "op");
    private static final List<Double> QUANTILES = List.of(0.5, 0.75, 0.95, 0.98, 0.99, 0.999);

    private final String id = UUID.randomUUID().toString();
    private final Map<Series, Metric> metrics = new HashMap<>();

    /** What the writers of earlier attempts wrote. */
    private long rowsBefore;

    private record Series(String name, Map<String, String> labels) {}

    /** Flink finds it through {@code META-INF/services}. */
    public static final class Factory implements MetricReporterFactory {
        @Override
        public MetricReporter createMetricReporter(Properties settings) {
            return Objects.requireNonNull(WAITING.remove(settings.getProperty("id")));
        }
    }

    /** The settings under which one cluster reports here. */
    public Configuration settings() {
        WAITING.put(id, this);
        return Configuration.fromMap(Map.of(
                "metrics.reporter.serve.factory.class", Factory.class.getName(), "metrics.reporter.serve.id", id));
    }

    @Override
    public synchronized void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
        series(name, group).ifPresent(series -> retire(series, metrics.put(series, metric)));
    }

    @Override
    public synchronized void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
        // The next attempt's may have taken its place already.
        series(name, group)
                .filter(series -> metrics.remove(series, metric))
                .ifPresent(series -> retire(series, metric));
    }

    private void retire(Series series, @Nullable Metric metric) {
        if (series.name().equals(ROWS_WRITTEN) && metric instanceof Counter rows) {
            rowsBefore += rows.getCount();
        }
    }

    private static Optional<Series> series(String name, MetricGroup group) {
        String full =
                "flink_" + LogicalScopeProvider.castFrom(group).getLogicalScope(Metrics::flinkName, '_') + "_" + name;
        if (!WANTED.contains(full)) {
            return Optional.empty();
        }
        Map<String, String> labels = new HashMap<>();
        group.getAllVariables().forEach((variable, value) -> {
            String label = variable.substring(1, variable.length() - 1);
            if (FLINKS_LABELS.contains(label) || OWN_LABELS.contains(label)) {
                labels.put(label, OWN_LABELS.contains(label) ? value : Metrics.flinkName(value));
            }
        });
        return Optional.of(new Series(full, labels));
    }

    /** Since the cluster began. */
    synchronized long rowsWritten() {
        return rowsBefore
                + metrics.entrySet().stream()
                        .filter(metric -> metric.getKey().name().equals(ROWS_WRITTEN))
                        .mapToLong(metric -> ((Counter) metric.getValue()).getCount())
                        .sum();
    }

    List<Sample> samples() {
        List<Sample> samples = new ArrayList<>();
        // A gauge may take one of Flink's locks, under which Flink adds metrics.
        current().forEach((series, metric) -> {
            if (metric instanceof Counter counter) {
                samples.add(new Sample(series.name(), series.labels(), (double) counter.getCount()));
            } else if (metric instanceof Gauge<?> gauge && gauge.getValue() instanceof Number number) {
                samples.add(new Sample(series.name(), series.labels(), number.doubleValue()));
            } else if (metric instanceof Histogram histogram) {
                HistogramStatistics statistics = histogram.getStatistics();
                for (double quantile : QUANTILES) {
                    Map<String, String> labels = new HashMap<>(series.labels());
                    labels.put("quantile", Double.toString(quantile));
                    samples.add(new Sample(series.name(), labels, statistics.getQuantile(quantile)));
                }
            }
        });
        return samples;
    }

    private synchronized Map<Series, Metric> current() {
        return Map.copyOf(metrics);
    }

    @Override
    public void open(MetricConfig config) {}

    @Override
    public void close() {}
}
