package dev.literatim.vitess;

import static dev.literatim.vitess.StandInVitess.TABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Certificates;
import dev.literatim.Job;
import dev.literatim.Matrix;
import dev.literatim.Outcome;
import dev.literatim.Rig;
import dev.literatim.Servers;
import dev.literatim.ValueCases;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.SqlCase;
import io.grpc.TlsServerCredentials;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VitessIT {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyValueIsAsTheBinlogGivesIt(boolean fromVitess20) throws IOException {
        List<String> faults = new ArrayList<>();
        for (SqlCase one : ValueCases.all().stream()
                .filter(one -> (Matrix.IS_FULL && fromVitess20)
                        || one.name().matches(fromVitess20 ? ".*/(enum|set|float|decimal|json).*" : ".*/(enum|set).*"))
                .toList()) {
            try (Rig rig = Rig.into(Flavor.MYSQL84);
                    StandInVitess vitess = StandInVitess.of(rig, 0)) {
                vitess.serve(List.of(new StandInShard("0", rig.source, rig.database, fromVitess20)));
                vitess.shard(0).prepare(rig.named(one.before()));
                Outcome outcome = rig.command("run", "--until", "caught-up");
                if (outcome.status() == 0) {
                    vitess.shard(0).change(rig.named(one.stream()));
                    outcome = rig.command("run", "--until", "caught-up");
                    outcome = outcome.status() == 0 ? rig.command("verify") : outcome;
                }
                if (one.name().matches(".*/(enum-emoji-.*|json-whole-doubles.sql)")) {
                    assertThat(outcome.expect(1))
                            .contains(one.name().contains("emoji") ? "has a label with a ?" : "has no primary key");
                } else if (outcome.status() != 0) {
                    faults.add(one.name() + ": " + outcome);
                } else {
                    rig.differences().forEach(difference -> faults.add(one.name() + ": " + difference));
                }
            }
        }
        assertThat(faults).isEmpty();
    }

    @Test
    void theCopyResumesWithinATableAndBetweenTwo() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 2)) {
            vitess.everywhere(
                    StandInShard::prepare,
                    Stream.of("a", "b", "c")
                                    .map(table -> TABLE.formatted(table, Sql.numbers(500)))
                                    .collect(joining()) + "CREATE TABLE a0 (id INT PRIMARY KEY)");
            vitess.holds = (table, begun) -> begun;
            rig.launch()
                    .await(
                            "the first rows are in",
                            () -> rig.copy("SELECT COUNT(*) FROM @DB@.a").equals(List.of("200")));
            rig.kill();
            assertThat(rig.command("status").expect(0)).containsPattern("\\.a +copying");

            vitess.everywhere(
                    StandInShard::change,
                    "UPDATE a SET v = 'second' WHERE id % 7 = 0; DELETE FROM a WHERE id % 11 = 0; DELETE FROM c WHERE id % 3 = 0");
            vitess.holds = (table, begun) -> table.equals("b");
            Job job = rig.launch();
            job.await("the first table is in", () -> vitess.isIn(rig, "SELECT * FROM a"));
            job.await(
                    "the empty one is in", () -> rig.command("status").expect(0).matches("(?s).*\\.a0 +live.*"));
            vitess.everywhere(StandInShard::change, "INSERT INTO a0 VALUES (@N@)");
            rig.kill();
            rig.loseCheckpoints();

            vitess.everywhere(
                    StandInShard::change, "DELETE FROM a WHERE id % 13 = 0; DELETE FROM a0; UPDATE b SET v = 'third'");
            vitess.holds = (table, begun) -> false;
            rig.catchUp();
            List.of("a", "a0", "b", "c").forEach(table -> vitess.assertIsIn(rig, "SELECT * FROM " + table));
            assertThat(vitess.copied.get())
                    .as("no row is copied twice")
                    .isLessThanOrEqualTo(vitess.rows("SELECT * FROM c").size() + 2000L);
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void killsUnderWritesLoseNothing() {
        try (Rig rig = Rig.into(Flavor.MYSQL84);
                StandInVitess vitess = StandInVitess.of(rig, 2)) {
            vitess.everywhere(
                    StandInShard::prepare,
                    "CREATE TABLE t (id INT PRIMARY KEY, f FLOAT, n INT); INSERT INTO t SELECT @N@ * 100000 + n, n / 7, 0 FROM "
                            + Sql.numbers(3000));
            Random random = new Random(Servers.SEED);
            for (int round = 0; round < 4; round++) {
                String before = round == 0
                        ? ""
                        : rig.copy("SELECT SUM(n + 1) FROM @DB@.t").get(0);
                rig.launch("--max-copy-rate", "1500").await("it has got further", () -> {
                    vitess.shard(random.nextInt(2))
                            .change(
                                    "UPDATE t SET n = n + 1, f = f / 3 WHERE id %% 50 = %d; DELETE FROM t WHERE id %% 500 = %d"
                                            .formatted(random.nextInt(50), random.nextInt(500)));
                    return !List.of(before, "NULL")
                            .contains(rig.copy("SELECT SUM(n + 1) FROM @DB@.t").get(0));
                });
                rig.kill();
            }
            rig.catchUp();
            vitess.assertIsIn(rig, "SELECT id, f * 1e0, n FROM t");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aPositionOf256ShardsIsStoredWhole() {
        try (Rig rig = Rig.into(Flavor.MYSQL84);
                StandInVitess vitess = StandInVitess.of(rig, 256)) {
            vitess.everywhere(StandInShard::prepare, TABLE.formatted("t", Sql.numbers(2)));
            rig.catchUp();
            vitess.shard(255).change("UPDATE t SET v = 'last'");
            rig.catchUp();

            vitess.assertIsIn(rig, "SELECT * FROM t");
            assertThat(vitess.copied).hasValue(512);
            assertThat(rig.command("status", "--json")
                            .json(0)
                            .get("position")
                            .asText()
                            .length())
                    .isGreaterThan(65_536);
        }
    }

    @Test
    void followsDdlOnOneShardWithoutACopy() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 1)) {
            StandInShard shard = vitess.shard(0);
            vitess.everywhere(StandInShard::prepare, TABLE.formatted("t", Sql.numbers(5)));
            rig.catchUp();
            shard.ddl("ALTER TABLE t ADD e ENUM('x','y') NOT NULL DEFAULT 'y'");
            shard.change("UPDATE t SET e = 'x' WHERE id = 1");
            shard.ddl("CREATE TABLE u (id INT PRIMARY KEY)");
            shard.change("INSERT INTO u VALUES (1)");
            rig.catchUp();

            vitess.assertIsIn(rig, "SELECT * FROM t");
            vitess.assertIsIn(rig, "SELECT * FROM u");
            assertThat(vitess.copied).hasValue(5);
        }
    }

    @Test
    void copiesAnAlteredTableOnceTheShardsAgreeAndFollowsAReshard() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 2)) {
            vitess.everywhere(
                    StandInShard::prepare, TABLE.formatted("t", Sql.numbers(5)) + TABLE.formatted("u", Sql.numbers(5)));
            Job job = rig.launch();
            job.await("it is copied", () -> vitess.isIn(rig, "SELECT * FROM u"));
            vitess.everywhere(StandInShard::ddl, "CREATE INDEX i ON u (v)");
            vitess.shard(0).ddl("ALTER TABLE t ADD c INT DEFAULT 4");
            job.awaitSaying("The shards disagree");
            vitess.everywhere(StandInShard::change, "UPDATE t SET v = 'meanwhile'; UPDATE u SET v = 'meanwhile'");
            job.await("the other table goes on", () -> vitess.isIn(rig, "SELECT * FROM u"));
            vitess.shard(1).ddl("ALTER TABLE t ADD c INT DEFAULT 4");
            job.await("it is copied again", () -> vitess.isIn(rig, "SELECT * FROM t"));
            assertThat(vitess.copied).hasValue(30);

            List<StandInShard> four = vitess.newShards(4);
            for (StandInShard shard : four) {
                int number = four.indexOf(shard);
                shard.prepare((TABLE.formatted("t", Sql.numbers(5)) + TABLE.formatted("u", Sql.numbers(5)))
                                .replace("@N@", "" + number / 2)
                                .replace("first", "meanwhile")
                        + "ALTER TABLE t ADD c INT DEFAULT 4; DELETE FROM t WHERE id % 2 = " + number % 2
                        + "; DELETE FROM u WHERE id % 2 = " + number % 2);
            }
            vitess.serve(four);
            vitess.everywhere(StandInShard::change, "UPDATE t SET c = @N@");
            job.await("it follows the new shards", () -> vitess.isIn(rig, "SELECT * FROM t"));
            rig.kill();
            vitess.everywhere(StandInShard::ddl, "DROP TABLE u");
            vitess.shard(3).change("DELETE FROM t");
            rig.catchUp();
            vitess.assertIsIn(rig, "SELECT * FROM t");
            assertThat(rig.copy("SELECT table_name FROM information_schema.tables WHERE table_schema = '@DB@'"))
                    .containsExactly("t");
            assertThat(vitess.copied).hasValue(30);
        }
    }

    @Test
    void keysThatCanCollideAreRefusedOrGetTheirShard() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 2)) {
            vitess.vindex = "v";
            vitess.everywhere(
                    StandInShard::prepare,
                    "CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t VALUES (1, @N@), (2, @N@)");
            assertThat(rig.refusal()).contains("same primary key", "--shard-keys add-shard");
            rig.catchUp("--shard-keys", "add-shard");
            vitess.shard(1).change("DELETE FROM t WHERE id = 1");
            rig.command("verify", "--shard-keys", "add-shard").expect(0);
            rig.sourceUrl = rig.source.url(rig.database);
            assertThat(rig.command("verify").expect(1)).contains("copied from Vitess", "another kind of source");

            assertThat(rig.copy("SELECT * FROM @DB@.t")).containsExactlyInAnyOrder("1,0,-80", "2,0,-80", "2,1,80-");
        }
    }

    @Test
    void checkListsWhatAStreamCannotKeepExact() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 1)) {
            vitess.shard(0).prepare("""
                    CREATE TABLE loose (v INT); CREATE TABLE plain (id INT PRIMARY KEY) ENGINE = MyISAM; CREATE TABLE rounded (f FLOAT PRIMARY KEY); CREATE TABLE labels (id INT PRIMARY KEY, e ENUM('😀'));
                    CREATE TABLE t (id INT PRIMARY KEY, parent INT, d DATE, FOREIGN KEY (parent) REFERENCES t (id) ON DELETE CASCADE); SET sql_mode = ''; INSERT INTO t VALUES (1, NULL, '0000-00-00')""");
            assertThat(rig.command("check").expect(1))
                    .contains(
                            "loose has no primary key",
                            "plain has the engine myisam",
                            "rounded.f is in the primary key",
                            "labels.e has a label",
                            "foreignKeyMode");

            vitess.foreignKeys = "managed";
            assertThat(rig.command("check", "--include", "t").expect(1)).contains("--zero-dates");
            assertThat(rig.command("check", "--include", "t", "--zero-dates", "null")
                            .expect(0))
                    .contains("ready to run");
        }
    }

    @Test
    void verifyFindsAndRepairsDifferencesUnderWrites() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 2)) {
            vitess.everywhere(StandInShard::prepare, TABLE.formatted("t", Sql.numbers(300)));
            rig.start().await("it is copied", () -> vitess.isIn(rig, "SELECT * FROM t"));
            CompletableFuture<Outcome> busy =
                    CompletableFuture.supplyAsync(() -> rig.command("verify"), work -> new Thread(work).start());
            for (int i = 0; !busy.isDone(); i++) {
                vitess.shard(0).change("UPDATE t SET v = '%d' WHERE id = %d".formatted(i, 10 + i % 290));
            }
            busy.join().expect(0);

            rig.inTarget("UPDATE @DB@.t SET v = 'spoiled' WHERE id = 100001");
            assertThat(rig.command("verify").expect(1))
                    .contains("(id = 100001): v is 'first' in the source, and 'spoiled' in the target");
            rig.command("verify", "--repair").expect(0);
            vitess.assertIsIn(rig, "SELECT * FROM t");
        }
    }

    @Test
    void outlastsADrainAndAThrottleAndStopsAtAPurge() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 2)) {
            vitess.everywhere(StandInShard::prepare, TABLE.formatted("t", Sql.numbers(5)));
            Job job = rig.start("--tablet-type", "replica");
            job.await("it is copied", () -> vitess.isIn(rig, "SELECT * FROM t"));
            vitess.failure.set(io.grpc.Status.INVALID_ARGUMENT.withDescription(
                    "protocol error: incomplete envelope: http2: server sent GOAWAY and closed the connection"));
            job.awaitSaying("GOAWAY");
            vitess.throttled = true;
            vitess.shard(0).change("UPDATE t SET v = 'late'");
            job.awaitSaying("holds back 1 transactions");
            vitess.throttled = false;
            job.await("it goes on", () -> vitess.isIn(rig, "SELECT * FROM t"));
            assertThat(vitess.tabletTypes).containsExactly("REPLICA");

            io.grpc.Status purged = io.grpc.Status.UNKNOWN.withDescription(
                    "Cannot replicate because the source purged required binary logs (errno 1236) (sqlstate HY000)");
            vitess.failure.set(purged);
            assertThat(job.end().expect(1)).contains("--on-purge recopy");
            vitess.shard(1).prepare("DELETE FROM t");
            vitess.shard(0).purged = vitess.shard(0).log.size() + 1;
            vitess.shard(0).change("DO 1");
            rig.catchUp("--on-purge", "recopy");
            vitess.assertIsIn(rig, "SELECT * FROM t");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void showsAClientCertificateAndAsksAgainForARotatedPassword(@TempDir Path keys) throws Exception {
        String certificate = Certificates.forClient(Certificates.in(keys), "client", "ca");
        try (Rig rig = Rig.toJson(Flavor.MYSQL84);
                StandInVitess vitess = new StandInVitess(
                        rig.database,
                        TlsServerCredentials.newBuilder()
                                .keyManager(
                                        keys.resolve("server.pem").toFile(),
                                        keys.resolve("key.pem").toFile())
                                .trustManager(keys.resolve("ca.pem").toFile())
                                .clientAuth(TlsServerCredentials.ClientAuth.REQUIRE)
                                .build())) {
            vitess.serve(vitess.newShards(1));
            vitess.everywhere(StandInShard::prepare, TABLE.formatted("t", Sql.numbers(1)));
            Path file = Commands.write(keys.resolve("password"), Server.PASSWORD);
            rig.sourceUrl = vitess.url("localhost").replaceFirst(":s3cr.*@", "@") + "?" + certificate;
            Job job = rig.start("--source-password-command=cat " + file);
            job.await("the row is copied", () -> rig.events().size() == 1);

            vitess.admits = header -> "rotated".equals(header.apply("password"));
            vitess.failure.set(io.grpc.Status.UNAUTHENTICATED.withDescription("the token has expired"));
            job.awaitSaying("Trying again");
            Commands.write(file, "rotated");
            vitess.shard(0).change("UPDATE t SET v = 'second'");
            job.await("the change has come", () -> rig.events().size() == 2);
        }
    }

    @Test
    void takesTlsWithBasicAuthenticationAndWritesEvents(@TempDir Path keys) throws Exception {
        Certificates.in(keys);
        try (Rig rig = Rig.toJson(Flavor.MYSQL84);
                StandInVitess vitess = new StandInVitess(
                        rig.database,
                        TlsServerCredentials.create(
                                keys.resolve("server.pem").toFile(),
                                keys.resolve("key.pem").toFile()))) {
            vitess.serve(vitess.newShards(1));
            vitess.everywhere(StandInShard::prepare, TABLE.formatted("t", Sql.numbers(1)));
            vitess.admits = header -> ("Basic "
                            + Base64.getEncoder().encodeToString((Server.USER + ":" + Server.PASSWORD).getBytes(UTF_8)))
                    .equals(header.apply("authorization"));
            String tls = "?ssl-mode=verify-identity&ssl-ca=" + keys;
            for (String wrong : List.of(
                    vitess.url("localhost"),
                    vitess.url("localhost") + tls + "/other.pem",
                    vitess.url("127.0.0.1") + tls + "/ca.pem")) {
                rig.sourceUrl = wrong;
                assertThat(rig.refusal()).contains("ssl-mode");
            }
            rig.sourceUrl = vitess.url("localhost").replace("s3cr", "wrong") + tls + "/ca.pem";
            assertThat(rig.refusal()).contains("Check the user and password");
            rig.sourceUrl = vitess.url("localhost") + tls + "/ca.pem";
            rig.catchUp();
            vitess.shard(0).change("UPDATE t SET v = 'second'");
            rig.sourceUrl = vitess.url("127.0.0.1") + "?ssl-mode=required";
            rig.catchUp();

            assertThat(rig.events())
                    .map(event ->
                            event.get("op").asText() + event.at("/after/v").asText())
                    .containsExactly("rfirst", "usecond");
        }
    }
}
