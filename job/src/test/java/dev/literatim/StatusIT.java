package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import dev.literatim.testbed.Wait;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StatusIT {
    @ParameterizedTest
    @EnumSource(
            value = Flavor.class,
            names = {"MYSQL84", "MARIADB"})
    void showsTheLagTheLastErrorAndThePurge(Flavor flavor) {
        try (Server source = Servers.own(flavor, Server.Role.SOURCE, "--binlog-expire-logs-seconds=7200");
                Rig rig = new Rig(source, Servers.target(Flavor.POSTGRES))) {
            assertThat(rig.command("status").expect(1)).contains("no pipeline named");
            rig.fill(3);
            rig.sql("FLUSH LOCAL BINARY LOGS");
            rig.catchUp();
            rig.sql("SET timestamp = UNIX_TIMESTAMP() - 3000; UPDATE t SET v = 'a\\0'; DELETE FROM t");
            rig.refusal();

            JsonNode status = rig.command("status", "--json").json(0);

            assertThat(status.path("running").asBoolean(true)).isFalse();
            assertThat(status.at("/lag/transactions").asInt()).isEqualTo(2);
            assertThat(status.at("/lag/seconds").asInt()).isBetween(3000, 3600);
            assertThat(status.at("/purge/seconds_left").asInt()
                            + status.at("/lag/seconds").asInt())
                    .isEqualTo(7200);
            assertThat(status.at("/purge/spare_files").asInt()).isPositive();
            assertThat(status.at("/last_error/message").asText()).contains("NUL");
            assertThat(status.at("/tables/0/phase").asText()).isEqualTo("live");
            assertThat(rig.command("check", "--skip-values").expect(0)).contains("keeps its binlog for 120 minutes");
            Wait.until("the binlog is purged", () -> {
                rig.sql("FLUSH LOCAL BINARY LOGS");
                List<List<String>> files = source.rows("SHOW BINARY LOGS");
                source.execute(
                        "PURGE BINARY LOGS TO '" + files.get(files.size() - 1).get(0) + "'");
                return source.rows("SHOW BINARY LOGS").size() == 1;
            });
            assertThat(rig.command("status").expect(0)).contains("2 transactions", "has purged binlog", "stopped: ");
            assertThat(rig.command("check").expect(1)).contains("--on-purge recopy");
        }
    }

    @Test
    void anErrorIsShownUntilThePipelineHasGoneOn() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.fill(1);
            rig.catchUp();
            BooleanSupplier clear = () -> rig.command("status").printed().contains("Last error  none");
            Runnable refuse = () -> rig.source.with(List.of("binlog_format=MIXED"), rig::refusal);

            refuse.run();
            assertThat(rig.command("status").expect(0)).contains("stopped: The source's binlog_format");
            rig.catchUp();
            assertThat(clear.getAsBoolean()).isTrue();

            refuse.run();
            Job job = rig.start();
            job.await("the error is withdrawn", clear);
            job.stop().expect(0);
            assertThat(clear.getAsBoolean()).isTrue();
        }
    }

    @Test
    void aLaterRunWithdrawsTheErrorHoweverShortItIs() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.fill(1);
            rig.catchUp();
            rig.sql("UPDATE t SET v = 'a\\0'");
            rig.refusal();
            assertThat(rig.command("status").expect(0)).contains("stopped: ", "NUL");

            Job job = rig.start("--nul", "strip");
            job.await(
                    "the row has arrived",
                    () -> rig.copy("SELECT v FROM @DB@.t").equals(List.of("a")));
            job.stop().expect(0);
            assertThat(rig.command("status").expect(0)).contains("Last error  none");
        }
    }

    @Test
    void showsHowFarASlowedCopyHasCome() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.fill(60_000);
            Job job = rig.start("--max-copy-rate", "400");

            job.await(
                    "the first chunk is in",
                    () -> rig.command("status").printed().contains("1,000"));

            assertThat(rig.command("status").expect(0)).contains(", running").containsPattern("\\.t +copying +1,000 ");
        }
    }

    @Test
    void showsACopyThatKeepsBeginningAgainAndCountsItsTableAsLag() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.fill(2000);
            rig.catchUp();
            Job job = rig.start("--max-copy-rate", "8");
            for (String times : List.of("once", "2 times")) {
                rig.command("recopy", "t").expect(0);
                job.await(
                        "it has begun again " + times,
                        () -> rig.command("status")
                                .printed()
                                .matches("(?s).* copying .*has begun again " + times
                                        + ", and the target's table has stood still.*"));
            }
            assertThat(rig.command("status", "--json")
                            .json(0)
                            .at("/tables/0/restart_reason")
                            .asText())
                    .contains("asked");
            job.await("the table counts as lag", () -> {
                JsonNode status = rig.command("status", "--json").json(0);
                return status.at("/lag/transactions").asInt(-1) == 0
                        && status.at("/lag/seconds").asInt() > 0;
            });
            job.stop().expect(0);

            rig.catchUpAndCompare();
            JsonNode table = rig.command("status", "--json").json(0).at("/tables/0");
            assertThat(table.path("restarts").asInt(-1)).isZero();
            assertThat(table.path("staleSeconds").isNumber()).isFalse();
        }
    }
}
