package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.PgBouncer;
import dev.literatim.testbed.Sql;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag(Matrix.FULL)
class PgBouncerIT {
    private static PgBouncer inFrontOf(Rig rig, String... settings) {
        PgBouncer pooler = new PgBouncer(
                Servers.require(PgBouncer.program(), "Install Debian's pgbouncer."), rig.target, settings);
        rig.targetUrl = rig.target.url(pooler.port(), "");
        return pooler;
    }

    @ParameterizedTest
    @CsvSource({
        "transaction, server_round_robin = 0",
        "transaction, server_round_robin = 1",
        "transaction, default_pool_size = 1",
        "transaction, server_reset_query_always = 1",
        "statement, server_round_robin = 0"
    })
    void aPoolThatSharesSessionsIsRefusedAndLeftAsItWas(String mode, String setting) {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                PgBouncer pooler = inFrontOf(rig, "pool_mode = " + mode, setting);
                Sql application = pooler.connect();
                Sql second = pooler.connect()) {
            rig.fill(1);
            // So that the pool has two sessions to choose from.
            CompletableFuture<Void> beside = CompletableFuture.runAsync(() -> second.execute("SELECT pg_sleep(0.3)"));
            application.execute("SELECT pg_sleep(0.3)");
            beside.join();

            assertThat(rig.refusal()).contains("PgBouncer", "transaction", "pool_mode=session");
            for (String command : List.of("check", "status", "verify", "cutover")) {
                assertThat(rig.command(command).expect(1)).as(command).contains("PgBouncer");
            }

            for (int i = 0; i < 2; i++) {
                assertThat(application.rows("SHOW enable_seqscan")).containsExactly(List.of("on"));
            }
        }
    }

    @Test
    void sessionModeCarriesAPipelineThroughAKillToItsCutOver() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                PgBouncer unused = inFrontOf(rig, "pool_mode = session")) {
            rig.fill(5000);
            rig.launch("--writers", "2").awaitEqual(rig);
            rig.kill();
            rig.sql("UPDATE t SET v = 'later'; ALTER TABLE t ADD made TIMESTAMP DEFAULT '2020-01-01 12:00:00'");

            Job job = rig.start();
            job.awaitEqual(rig);
            rig.command("verify").expect(0);
            job.stop();

            // It has to see that no job is running, and run one itself.
            rig.sql("DELETE FROM t WHERE id < 100");
            rig.command("cutover", "--writes-stopped").expect(0);
            assertThat(rig.copy("SELECT COUNT(*) FROM @DB@.t"))
                    .containsExactly(rig.source.value(rig.named("SELECT COUNT(*) FROM @DB@.t")));
        }
    }

    @Test
    void aFullPoolAndAWrongPasswordAreNamed() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                PgBouncer unused = inFrontOf(rig, "pool_mode = session", "default_pool_size = 1")) {
            rig.fill(1);
            assertThat(rig.refusal()).contains("PgBouncer", "raise pool_size");

            rig.targetUrl = rig.targetUrl.replace("s3cr", "wrong");
            assertThat(rig.refusal()).contains("Check the user, password");
        }
    }
}
