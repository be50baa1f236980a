package dev.literatim.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Gate;
import dev.literatim.Rig;
import dev.literatim.Servers;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.FlinkCluster;
import dev.literatim.testbed.Sql;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class MetricsIT {
    private static final String OPERATOR = "flink_taskmanager_job_task_operator_";

    @Test
    void inApplicationModeTheMetricsCountRowsAndFeedTheDashboardAndTheAlerts() throws IOException {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                Prometheus prometheus = new Prometheus();
                FlinkCluster cluster = Clusters.of("2.2.0", prometheus.flinkSettings())) {
            rig.fill(5000);
            Gate copy = new Gate(rig.proxyToSource(), "OFFSET (?!999$)");
            cluster.environment()
                    .put(
                            "LITERATIM_PIPELINE",
                            Clusters.describe(rig, rig.folder.resolve("pipeline.yaml"))
                                    .toString());
            Commands.run(
                    Commands.of("install", "-D", Clusters.JAR, cluster.home().resolve("usrlib/literatim.jar")));
            cluster.start(1, "standalone-job.sh", "-Dexecution.shutdown-on-application-finish=false");

            prometheus.await(OPERATOR + "literatim_copiedRows == 1000");
            assertThat(prometheus.query(OPERATOR + "literatim_copyProgress").get(0))
                    .isBetween(0.1, 0.99);
            assertThat(prometheus.query(OPERATOR + "literatim_tablesCopying")).containsExactly(1.0);
            copy.open();
            prometheus.await(OPERATOR + "literatim_copyProgress == 1");

            try (Sql lock = rig.target.connect()) {
                lock.execute(rig.named("BEGIN; LOCK TABLE @DB@.t"));
                rig.sql(
                        "INSERT INTO t VALUES (-1, 'a'), (-2, 'b'), (-3, 'c'); UPDATE t SET v = '' WHERE id BETWEEN 1 AND 20; DELETE FROM t WHERE id > 4900");
                prometheus.await(OPERATOR + "literatim_lagSeconds > 3");
                assertThat(prometheus.query(OPERATOR + "literatim_transactionsBehind"))
                        .containsExactly(3.0);
                assertThat(prometheus.query(OPERATOR + "pendingRecords")).containsExactly(3.0);
            }
            Clusters.awaitEqual(rig);
            prometheus.await(OPERATOR + "literatim_lagSeconds == 0");
            Map.of("copy", 5000, "insert", 3, "update", 20, "delete", 100)
                    .forEach((op, rows) -> prometheus.await(rig.named(
                            "sum(" + OPERATOR + "literatim_database_table_op_rows{database='@DB@', table='t', op='" + op
                                    + "'}) == " + rows)));
            for (String holds : List.of(
                    "sum(#numRecordsSend) == 5123",
                    "sum(#numRecordsIn{operator_name=~'Source.*'}) == 5123",
                    "sum(#numBytesSend) > 500000",
                    "sum(#numRecordsSendErrors) == 0",
                    "#literatim_commitMillis{quantile='0.999'} > 1000",
                    "#currentSendTime >= 0",
                    "#currentFetchEventTimeLag >= 0",
                    "#currentEmitEventTimeLag >= 0",
                    "#sourceIdleTime >= 0")) {
                prometheus.await(holds.replace("#", OPERATOR));
            }

            List<String> panels = Rig.json(Commands.read(Servers.PROJECT.resolve("monitoring/dashboard.json")))
                    .findValuesAsText("expr");
            assertThat(panels)
                    .hasSizeGreaterThan(8)
                    .allSatisfy(query ->
                            prometheus.await(query.replace("$job", ".*").replace("$__rate_interval", "1m")));
            assertThat(prometheus.rules()).hasSize(6).allSatisfy(rule -> {
                assertThat(rule.path("health").asText()).isEqualTo("ok");
                assertThat(rule.path("state").asText()).isEqualTo("inactive");
                assertThat(Pattern.compile("flink_\\w+")
                                .matcher(rule.path("query").asText())
                                .results())
                        .isNotEmpty()
                        .allSatisfy(name -> prometheus.await(name.group()));
            });

            cluster.cancel(cluster.newestJob());
            prometheus.await("ALERTS{alertname='LiteratimStopped'}");
        }
    }
}
