package dev.literatim.search;

import static dev.literatim.search.Search.T;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.literatim.Gate;
import dev.literatim.Job;
import dev.literatim.Matrix;
import dev.literatim.OnlyInFull;
import dev.literatim.Servers;
import dev.literatim.Writers;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.SearchServer;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.TcpProxy;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SearchFaultsIT {
    private static String change(Random random) {
        int id = 1 + random.nextInt(300);
        return random.nextInt(3) == 0
                ? "DELETE FROM t WHERE id = " + id
                : "REPLACE INTO t VALUES (%d, '%d')".formatted(id, random.nextInt());
    }

    @ParameterizedTest
    @EnumSource
    @OnlyInFull("ELASTICSEARCH")
    void killsDuringTheCopyAndTheStreamLeaveTheIndexEqual(SearchServer.Kind kind) {
        try (Search search = new Search(kind);
                TcpProxy proxy = search.proxy()) {
            search.rig.fill(9000);
            try (Writers unused = new Writers(search.rig, 2, Servers.SEED, SearchFaultsIT::change)) {
                for (String moment : List.of(
                        "\"_id\":\"chunk/",
                        "\"alias\":\"" + search.rig.database + ".t\"",
                        "\\{\"delete\":\\{\"_index\":\"[^\"]*\\.t~")) {
                    Gate gate = new Gate(proxy, moment);
                    search.rig.launch().await("it has come to " + moment, gate::reached);
                    search.rig.kill();
                    gate.open();
                    search.rig.loseCheckpoints();
                }
            }
            search.rig.catchUp();
            search.assertHolds("t", T);
        }
    }

    @ParameterizedTest
    @EnumSource
    @OnlyInFull("ELASTICSEARCH")
    void aZombieNeitherAgesADocumentNorBringsOneBack(SearchServer.Kind kind) {
        try (Search search = new Search(kind);
                TcpProxy proxy = search.proxy()) {
            search.rig.fill(3);
            Job zombie = search.rig.start();
            zombie.await("it is copied", () -> search.holds("t", T));
            search.send("PUT", "/@DB@.t/_settings", "{\"index.gc_deletes\":\"0s\"}");
            Gate gate = new Gate(proxy, "stale");
            search.rig.sql("UPDATE t SET v = 'stale'");
            zombie.await("its write is under way", gate::reached);

            search.rig.sql("UPDATE t SET v = 'new' WHERE id = 1; DELETE FROM t WHERE id = 2");
            search.rig.targetUrl = search.server.url();
            search.rig.catchUp();
            gate.open();

            assertThat(zombie.end().expect(1)).contains("Another job has taken over");
            search.assertHolds("t", T);
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void theHeartbeatGoesOnWhileAQueryOnTheSourceHangs() {
        try (Search search = new Search()) {
            search.rig.fill(3000);
            Gate gate = new Gate(search.rig.proxyToSource(), "OFFSET");
            search.rig.launch().await("it is planning chunks", gate::reached);

            assertThat(search.rig
                            .command("status", "--json")
                            .json(0)
                            .get("running")
                            .asBoolean())
                    .isTrue();
            search.rig.kill();
            gate.open();
            assertThat(search.rig
                            .command("status", "--json")
                            .json(0)
                            .get("running")
                            .asBoolean())
                    .isFalse();
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aJobThatVerifyTookForDeadComesBack() {
        try (Search search = new Search()) {
            search.rig.fill(3);
            Job job = search.rig.launch();
            job.await("it is copied", () -> search.holds("t", T));
            Commands.run(Commands.of("sh", "-c", "kill -STOP " + job.process().pid()));
            search.rig.sql("UPDATE t SET v = 'by verify'");
            assertThat(search.rig.command("verify").expect(0)).contains("applies the binlog itself");
            Commands.run(Commands.of("sh", "-c", "kill -CONT " + job.process().pid()));

            search.rig.sql("UPDATE t SET v = 'by the job'");
            job.await("it has gone on", () -> search.holds("t", T));
        }
    }

    @Test
    void aBusyClusterIsWaitedForAndRequestsAreCapped() throws IOException {
        try (Search search = new Search()) {
            search.rig.sql(
                    "CREATE TABLE t (id INT PRIMARY KEY, v TEXT); INSERT INTO t SELECT n, REPEAT('x', 50000) FROM "
                            + Sql.numbers(300));
            AtomicInteger bulks = new AtomicInteger();
            AtomicInteger largest = new AtomicInteger();
            HttpServer front = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
            front.createContext("/", exchange -> {
                String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
                largest.accumulateAndGet(body.length(), Math::max);
                int turn = body.contains("xxxx") ? bulks.incrementAndGet() % 3 : 0;
                int status = 200;
                String answer;
                try {
                    // Every third request is turned away whole, and the one after it loses its first item.
                    answer = turn == 1
                            ? "{\"error\":\"busy\"}"
                            : turn == 2 && body.lines().count() > 2
                                    ? search.server
                                            .rest()
                                            .text(
                                                    "POST",
                                                    exchange.getRequestURI().toString(),
                                                    "application/json",
                                                    body.split("\n", 3)[2].getBytes(UTF_8))
                                            .replaceFirst("\\[", "[{\"index\":{\"status\":429,\"error\":\"busy\"}},")
                                    : search.server
                                            .rest()
                                            .text(
                                                    exchange.getRequestMethod(),
                                                    exchange.getRequestURI().toString(),
                                                    "application/json",
                                                    body.getBytes(UTF_8));
                    status = turn == 1 ? 429 : 200;
                } catch (IllegalStateException e) {
                    String[] parts = e.getMessage().split(" gave ", 2)[1].split(": ", 2);
                    status = Integer.parseInt(parts[0]);
                    answer = parts[1];
                }
                exchange.sendResponseHeaders(status, 0);
                exchange.getResponseBody().write(answer.getBytes(UTF_8));
                exchange.close();
            });
            front.start();
            try {
                search.rig.targetUrl =
                        "opensearch://127.0.0.1:" + front.getAddress().getPort();
                assertThat(search.rig.catchUp()).doesNotContain("Trying again");
            } finally {
                front.stop(0);
            }

            assertThat(bulks.get()).isGreaterThan(5);
            assertThat(largest.get()).isBetween(1 << 20, (4 << 20) + 1000);
            search.assertHolds("t", T);
        }
    }

    /** The distribution that the testbed has cannot issue keys. */
    @Test
    void anApiKeyGoesWithEveryRequestAndIntoNoMessage() {
        try (Search search = new Search();
                TcpProxy proxy = search.proxy()) {
            search.rig.fill(1);
            List<String> heads = new CopyOnWriteArrayList<>();
            proxy.intercept((request, link) -> {
                if (request.contains(" HTTP/1.1\r\n")) {
                    heads.add(request);
                }
                return request;
            });
            search.rig.catchUp("--api-key", "s3crS2V5==");

            assertThat(heads).isNotEmpty().allMatch(head -> head.contains("\r\nAuthorization: ApiKey s3crS2V5==\r\n"));
        }
    }
}
