package dev.literatim.source.mysql.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.Servers;
import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.TableFilter;
import dev.literatim.config.Endpoint;
import dev.literatim.config.Password;
import dev.literatim.config.StartupOptions;
import dev.literatim.events.Envelope;
import dev.literatim.events.EventFormat;
import dev.literatim.follow.OnDrop;
import dev.literatim.follow.Policy;
import dev.literatim.follow.SchemaLookup;
import dev.literatim.mapping.Mapping;
import dev.literatim.position.BinlogOffset;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.source.mysql.MySqlSource;
import dev.literatim.source.mysql.server.Definitions;
import dev.literatim.source.mysql.server.SourceConnection;
import dev.literatim.source.mysql.server.SourcePositions;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.Wait;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Snapshots of a server without GTIDs, whose writers never pause. Each transaction adds 1 to a sum, so the binlog says
 * what a snapshot must hold.
 */
class OffsetSnapshotsIT {
    private static final int WRITERS = 8;
    private static final String SUM = "SELECT SUM(n) FROM t";

    private record Seen(BinlogOffset at, int sum) {}

    @ParameterizedTest
    @CsvSource({"MYSQL84, 0", "MYSQL80, 500", "MYSQL57, 0", "MYSQL57, 500"})
    void holdExactlyWhatIsBeforeTheirOffsets(Flavor flavor, int groupMicros) {
        try (Server server = Servers.withoutGtids(flavor);
                Rig rig = Rig.toJson(server)) {
            rig.sql("CREATE TABLE t (id INT PRIMARY KEY, n INT); INSERT INTO t SELECT n, 0 FROM " + Sql.numbers(200)
                    + "; FLUSH BINARY LOGS");
            server.execute("SET GLOBAL binlog_group_commit_sync_delay = " + groupMicros + ", GLOBAL sync_binlog = "
                    + Math.min(1, groupMicros));
            SourceSettings settings = new SourceSettings(
                    Endpoint.parse("--source", rig.sourceUrl, 0, Password.NONE),
                    new Policy(
                            new TableFilter(List.of(rig.database + ".*"), List.of()),
                            OnDrop.FOLLOW,
                            new EventFormat(Envelope.DEBEZIUM, null, false, EventFormat.Framing.LINES, false, "p"),
                            Mapping.NONE),
                    SourceSettings.OnPurge.STOP,
                    new StartupOptions(StartupOptions.Mode.COPY_AND_STREAM, null, false, 0, false),
                    false,
                    false,
                    Map.of(),
                    false,
                    new MySqlSource());
            List<Seen> exact = new ArrayList<>();
            List<Seen> atLeast = new ArrayList<>();
            AtomicBoolean done = new AtomicBoolean();
            List<CompletableFuture<Void>> writers = IntStream.range(0, WRITERS)
                    .mapToObj(n -> CompletableFuture.runAsync(
                            () -> write(rig, new Random(Servers.SEED + n), done), task -> new Thread(task).start()))
                    .toList();
            try (SourceConnection source = SourceConnection.open(settings.server())) {
                source.execute("USE " + rig.database);
                Table table = ((SchemaLookup.Found)
                                new Definitions(settings, SourceConnection.characterSets(settings.server()), false)
                                        .read(source, new TableName(rig.database, "t")))
                        .table();
                Wait.until("the writers are at work", () -> Integer.parseInt(source.value(SUM)) > 100);
                while (exact.size() < (Matrix.IS_FULL ? 2000 : 100)) {
                    exact.add(new Seen(
                            ExactSnapshots.open(settings, source, List.of(table))
                                    .offset(),
                            Integer.parseInt(source.value(SUM))));
                    ExactSnapshots.release(source);
                    atLeast.add(new Seen(
                            SourcePositions.atMostVisible(source).offset(), Integer.parseInt(source.value(SUM))));
                }
            } finally {
                done.set(true);
                writers.forEach(CompletableFuture::join);
            }

            long[] commits = commitEnds(server, exact.get(0).at().file());
            assertThat(exact).allSatisfy(seen -> assertThat(seen.sum()).isEqualTo(before(commits, seen.at())));
            assertThat(atLeast)
                    .allSatisfy(seen -> assertThat(seen.sum()).isGreaterThanOrEqualTo(before(commits, seen.at())));
            assertThat(server.rows("SHOW GLOBAL STATUS LIKE 'Com_lock_tables'")
                            .get(0)
                            .get(1))
                    .isEqualTo("0");
            System.out.printf("%s: %d snapshots among %d commits%n", flavor, exact.size(), commits.length);
        }
    }

    private static void write(Rig rig, Random random, AtomicBoolean done) {
        try (Sql session = rig.source.connect()) {
            while (!done.get()) {
                session.execute("UPDATE " + rig.database + ".t SET n = n + 1 WHERE id = " + (1 + random.nextInt(200)));
            }
        }
    }

    private static long[] commitEnds(Server server, String file) {
        LongStream.Builder ends = LongStream.builder();
        for (String from = "4"; ; ) {
            List<List<String>> page = server.rows("SHOW BINLOG EVENTS IN '" + file + "' FROM " + from + " LIMIT 50000");
            if (page.isEmpty()) {
                return ends.build().toArray();
            }
            page.stream()
                    .filter(event -> event.get(2).equals("Xid"))
                    .forEach(event -> ends.add(Long.parseLong(event.get(4))));
            from = page.get(page.size() - 1).get(4);
        }
    }

    private static int before(long[] commits, BinlogOffset at) {
        return Math.abs(Arrays.binarySearch(commits, at.offset()) + 1);
    }
}
