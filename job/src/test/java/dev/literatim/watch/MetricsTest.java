package dev.literatim.watch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class MetricsTest {
    @Test
    void whatIsNotKnownIsNaN() {
        Report outage =
                Reports.of(Status.unknown("my-shop", true), null, List.of(new Problem(Problem.Kind.TARGET, "")));
        assertThat(new String(Metrics.of(outage), UTF_8).lines())
                .contains(
                        "flink_taskmanager_job_task_operator_pendingRecords{job_name=\"Literatim_my_shop\"} NaN",
                        "flink_taskmanager_job_task_operator_literatim_lagSeconds{job_name=\"Literatim_my_shop\"} NaN",
                        "literatim_tables{job_name=\"Literatim_my_shop\",phase=\"set-aside\"} NaN",
                        "literatim_problem{job_name=\"Literatim_my_shop\",kind=\"target\"} 1.0",
                        "literatim_healthy{job_name=\"Literatim_my_shop\"} 0.0");
    }

    @Test
    void aNameCannotForgeASeries() {
        Status status =
                Reports.status(true, null, List.of(new Status.SetAside("a\"} 1\nforged{\\", "", "", null)), List.of());
        assertThat(new String(Metrics.of(Reports.of(status, Reports.LEVEL, List.of())), UTF_8).lines())
                .contains("literatim_table_set_aside{job_name=\"Literatim_shop\",table=\"a\\\"} 1\\nforged{\\\\\"} 1.0")
                .noneMatch(line -> line.startsWith("forged"));
    }
}
