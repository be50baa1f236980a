package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Daemon;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Rest;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.TcpProxy;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ServeIT {
    @Test
    void healthFollowsTheLagAndAnOutageAndStatusServesTheRefusalAfterwards() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.fill(10);
            TcpProxy source = rig.proxyToSource();
            Served run = Served.by(rig.launch("--serve", "0", "--max-lag", "3s"));
            run.job().awaitEqual(rig);
            run.awaitHealthy();
            run.job()
                    .await(
                            "the table is live",
                            () -> run.status().at("/tables/0/phase").asText().equals("live"));
            assertThat(Rest.list(new Rest(run.status().path("flink_ui").asText())
                            .get("/jobs")
                            .path("jobs")))
                    .hasSize(1);

            try (Sql lock = rig.target.connect()) {
                lock.execute(rig.named("BEGIN; LOCK TABLE @DB@.t"));
                rig.sql("DELETE FROM t WHERE id = 1");
                run.awaitUnhealthy("--max-lag allows 3 s");
                assertThat(run.metric("pendingRecords")).isEqualTo("1.0");
            }
            run.awaitHealthy();

            cut(source);
            run.awaitUnhealthy("source: ");
            assertThat(Stream.of("pendingRecords", "lagSeconds", "literatim_healthy")
                            .map(run::metric))
                    .containsExactly("NaN", "NaN", "0.0");
            assertThat(run.status().path("lag").isNull()).isTrue();
            source.intercept((request, link) -> request);
            run.awaitHealthy();

            rig.sql("UPDATE t SET v = 'a\\0'");
            run.job().end().expect(1);
            Served status = Served.by(rig.startStatus("--serve", "0"));
            status.awaitUnhealthy("stopped: ", "holds a NUL character", "--nul strip");
            assertThat(status.metric("uptime")).isEqualTo("absent");
            status.job().stop().expect(0);
        }
    }

    /** Each connection ends at its next answer. */
    private static void cut(TcpProxy proxy) {
        proxy.intercept((request, link) -> {
            link.loseAnswer(() -> {});
            return request;
        });
    }

    @Test
    @Tag(Matrix.FULL)
    void statusServesAJobThatRunsElsewhereAndOutlastsItsTarget() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.fill(10);
            assertThat(rig.command("status", "--serve", "0").expect(1)).contains("no pipeline named");
            rig.catchUp();
            int ui = Daemon.freePort();
            Job job = rig.start("--ui", Integer.toString(ui));
            TcpProxy target = rig.proxyToTarget();
            Served bare = Served.by(rig.startStatus("--serve", "0"));
            Served linked =
                    Served.by(rig.startStatus("--serve", "0", "--flink-ui", "http://127.0.0.1:" + ui + "/#/overview"));
            bare.awaitHealthy();
            linked.job().await("Flink has counted rows", () -> {
                rig.sql("UPDATE t SET v = UUID()");
                return linked.status().path("rows_per_second").asDouble() > 0;
            });
            assertThat(linked.status().path("flink_ui").asText())
                    .matches("http://127.0.0.1:" + ui + "/#/job/running/\\w{32}/overview");
            assertThat(linked.metric("numRestarts")).isEqualTo("0.0");
            assertThat(bare.status().path("rows_per_second").isNull())
                    .as("changes cannot be counted without Flink")
                    .isTrue();

            cut(target);
            bare.awaitUnhealthy("target: ");
            assertThat(bare.metric("uptime")).isNotEqualTo("absent");
            target.intercept((request, link) -> request);
            bare.awaitHealthy();

            job.stop().expect(0);
            bare.awaitUnhealthy("No job is running");
            linked.awaitUnhealthy("No job is running");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aQuietDayBeforeABacklogIsNoLag() {
        try (Rig rig = Rig.toJson(Flavor.MARIADB)) {
            rig.fill(2);
            rig.catchUp();
            rig.sql("SET timestamp = UNIX_TIMESTAMP() - 86400; DELETE FROM t WHERE id = 1");
            rig.catchUp();
            rig.sql("SET timestamp = UNIX_TIMESTAMP() - 600; DELETE FROM t");
            Served status = Served.by(rig.startStatus("--serve", "0"));
            status.job()
                    .await(
                            "the lag is the age of the backlog",
                            () -> status.status().at("/lag/seconds").asLong() / 600 == 1);
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aRefusalShowsNoMaskedValueOfItsRow() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            List<String> options = List.of("--mask", "t.pin=hash", "--mask-key", "s3cr-key-that-is-long-enough");
            rig.sql("CREATE TABLE t (pin VARCHAR(20) DEFAULT 's3cr-default' PRIMARY KEY, v TEXT)");
            rig.command("run", "--until", "caught-up", options).expect(0);
            rig.sql("INSERT INTO t VALUES ('s3cr-value', 'a\\0')");
            rig.command("run", "--until", "caught-up", options).expect(1);
            Served status = Served.by(rig.startStatus("--serve", "0"));
            status.awaitUnhealthy("holds a NUL character");
            assertThat(status.status().toString() + status.metrics())
                    .contains("NUL")
                    .doesNotContain("s3cr");
        }
    }
}
