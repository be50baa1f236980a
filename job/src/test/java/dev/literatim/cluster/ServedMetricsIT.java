package dev.literatim.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.Served;
import dev.literatim.Servers;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import java.io.IOException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag(Matrix.FULL)
class ServedMetricsIT {
    @Test
    void aLocalRunFeedsEveryPanelAndEveryRule() throws IOException {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.fill(5000);
            Served run = Served.by(rig.launch("--serve", "0", "--max-lag", "5s"));
            try (Prometheus prometheus = new Prometheus(run.port())) {
                run.job().awaitEqual(rig);
                run.awaitHealthy();
                rig.sql("UPDATE t SET v = '' WHERE id <= 20");
                prometheus.await("sum(flink_taskmanager_job_task_operator_numRecordsSend) == 5020");
                prometheus.await(
                        rig.named(
                                "flink_taskmanager_job_task_operator_literatim_database_table_op_rows{job_name='Literatim_@DB@', table='t', op='update'} == 20"));
                assertThat(Rig.json(Commands.read(Servers.PROJECT.resolve("monitoring/dashboard.json")))
                                .findValuesAsText("expr"))
                        .hasSizeGreaterThan(8)
                        .allSatisfy(query ->
                                prometheus.await(query.replace("$job", ".*").replace("$__rate_interval", "1m")));
                assertThat(Stream.concat(prometheus.rules().stream(), prometheus.rulesForServe().stream()))
                        .hasSizeGreaterThan(6)
                        .allSatisfy(rule -> {
                            assertThat(rule.path("health").asText()).isEqualTo("ok");
                            assertThat(Pattern.compile("\\b(flink|literatim)_\\w+")
                                            .matcher(rule.path("query").asText())
                                            .results())
                                    .isNotEmpty()
                                    .allSatisfy(name -> prometheus.await(name.group()));
                        });
                prometheus.await("absent(ALERTS)");

                try (Sql lock = rig.target.connect()) {
                    lock.execute(rig.named("BEGIN; LOCK TABLE @DB@.t"));
                    rig.sql("DELETE FROM t WHERE id = 1");
                    prometheus.await("ALERTS{alertname='LiteratimUnhealthy', kind='lag'}");
                }
                run.job().stop().expect(0);
                prometheus.await("ALERTS{alertname='LiteratimStopped'}");
            }
        }
    }
}
