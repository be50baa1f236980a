package dev.literatim.topology;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Gate;
import dev.literatim.Rig;
import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.TableFilter;
import dev.literatim.config.Endpoint;
import dev.literatim.config.Password;
import dev.literatim.config.StartupOptions;
import dev.literatim.connector.InitialRows;
import dev.literatim.encode.PostgresFormat;
import dev.literatim.flink.source.Ending;
import dev.literatim.follow.OnDrop;
import dev.literatim.follow.Policy;
import dev.literatim.mapping.Mapping;
import dev.literatim.sink.postgres.PostgresDialect;
import dev.literatim.sink.sql.SqlTarget;
import dev.literatim.source.mysql.MySqlSource;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.TcpProxy;
import dev.literatim.testbed.Wait;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.test.junit5.InjectMiniCluster;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RecoveryIT {
    @RegisterExtension
    static final MiniClusterExtension CLUSTER = new MiniClusterExtension(new MiniClusterResourceConfiguration.Builder()
            .setConfiguration(new Configuration()
                    .set(RestOptions.BIND_ADDRESS, "127.0.0.1")
                    .set(JobManagerOptions.BIND_HOST, "127.0.0.1")
                    .set(TaskManagerOptions.BIND_HOST, "127.0.0.1"))
            .setNumberTaskManagers(1)
            .setNumberSlotsPerTaskManager(2)
            .build());

    /** The cluster numbers its TaskManagers as they start, and each test loses the only one. */
    private static final AtomicInteger LOST = new AtomicInteger();

    @Test
    void theCheckpointHoldsThePositionAndTheJobOutlivesItsTaskManager(@InjectMiniCluster MiniCluster cluster)
            throws Exception {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql("CREATE TABLE log (n INT); INSERT INTO log VALUES (1)");
            JobClient job = start(rig);

            Wait.until("the copy is equal", () -> rig.differences().isEmpty());
            rig.sql("INSERT INTO log VALUES (2)");
            Wait.until("the copy is equal", () -> rig.differences().isEmpty());
            Path checkpoint =
                    Path.of(URI.create(cluster.triggerCheckpoint(job.getJobID()).get()));
            assertThat(Commands.read(checkpoint.resolve("_metadata")))
                    .contains(rig.source.value("SELECT @@server_uuid") + ":1-");

            rig.sql("INSERT INTO log VALUES (3)");
            Wait.until(
                    "the copy is ahead of the checkpoint",
                    () -> rig.differences().isEmpty());
            cluster.terminateTaskManager(LOST.getAndIncrement()).get();
            rig.sql("INSERT INTO log VALUES (4)");
            cluster.startTaskManager();
            Wait.until("the copy is equal again", () -> rig.differences().isEmpty());
            job.cancel().get();
        }
    }

    @Test
    void anIndexIsBuiltOnATaskManagerBesideTheLogAndAgainOnceThatIsLost(@InjectMiniCluster MiniCluster cluster)
            throws Exception {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(
                    "CREATE TABLE log (n INT); CREATE TABLE t (id INT PRIMARY KEY, v INT, KEY (v)); INSERT INTO t VALUES (1, 1)");
            TcpProxy proxy = rig.proxyToTarget();
            JobClient job = start(rig);
            // A new copy would wait for the first one's index.
            Wait.until(
                    "the first copy has ended",
                    () -> rig.command("status", "--json").printed().split("\"live\"", -1).length == 3);
            Gate indexBuild = new Gate(proxy, "CREATE INDEX");
            rig.command("recopy", "@DB@.t").expect(0);
            Wait.until("the index is being built", indexBuild::reached);

            assertThat(groupsOfThreadsIn("StateStore.loaded")).containsExactly("Flink Task Threads");
            rig.sql("INSERT INTO log VALUES (1)");
            awaitLogged(rig, 1);

            proxy.intercept((request, link) -> request);
            cluster.terminateTaskManager(LOST.getAndIncrement()).get();
            cluster.startTaskManager();
            rig.sql("INSERT INTO t VALUES (2, 2)");
            Wait.until("the copy is equal again", () -> rig.differences().isEmpty());
            indexBuild.open();
            assertThat(rig.copy("SELECT COUNT(*) FROM pg_indexes WHERE schemaname = '@DB@' AND tablename = 't'"))
                    .containsExactly("2");
            job.cancel().get();
        }
    }

    @Test
    void theLogAndCheckpointsGoOnWhileEveryChunkWriterIsBlocked(@InjectMiniCluster MiniCluster cluster)
            throws Exception {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql("CREATE TABLE log (n INT); CREATE TABLE t (id INT PRIMARY KEY, v TEXT)");
            TcpProxy proxy = rig.proxyToTarget();
            JobClient job = start(rig);
            rig.sql("INSERT INTO log VALUES (1)");
            awaitLogged(rig, 1);
            // Far more than the queues and network buffers between a reader and its writer can hold.
            rig.sql("SET sql_log_bin = 0; INSERT INTO t SELECT n, REPEAT('x', 1000) FROM " + Sql.numbers(80_000)
                    + "; ANALYZE TABLE t");
            Gate chunkCommit = new Gate(proxy, "INSERT INTO \\S*literatim_chunks");
            rig.command("recopy", "@DB@.t").expect(0);
            Wait.until(
                    "both readers wait for their writers",
                    () -> groupsOfThreadsIn("SnapshotCredits.acquire").size() == 2);

            for (int rows = 2; rows <= 6; rows++) {
                rig.sql("INSERT INTO log VALUES (" + rows + ")");
                awaitLogged(rig, rows);
            }
            cluster.triggerCheckpoint(job.getJobID()).get();
            assertThat(groupsOfThreadsIn("SqlChunkWriter.write")).hasSize(2);

            chunkCommit.open();
            Wait.until(
                    "the copy has ended",
                    () -> rig.copy("SELECT COUNT(*) FROM @DB@.t").equals(List.of("80000")));
            rig.assertEqual();
            job.cancel().get();
        }
    }

    /** A thread inherits the group of the one that starts it. */
    private static List<String> groupsOfThreadsIn(String method) {
        return Thread.getAllStackTraces().entrySet().stream()
                .filter(thread -> Arrays.toString(thread.getValue()).contains(method))
                .map(thread -> thread.getKey().getThreadGroup().getName())
                .toList();
    }

    private static void awaitLogged(Rig rig, int rows) {
        Wait.until(
                "the log has arrived",
                () -> rig.copy("SELECT COUNT(*) FROM @DB@.log").equals(List.of(String.valueOf(rows))));
    }

    private static JobClient start(Rig rig) throws Exception {
        SqlTarget target = new SqlTarget(
                Endpoint.parse("--target", rig.targetUrl, 0, Password.NONE),
                new PostgresDialect(
                        new PostgresFormat(PostgresFormat.ZeroDates.REFUSE, PostgresFormat.Nul.REFUSE, List.of()),
                        PostgresDialect.UnfitNames.REFUSE),
                Mapping.NONE,
                rig.database,
                "literatim",
                false,
                InitialRows.EXACT,
                1);
        Policy policy = new Policy(
                new TableFilter(List.of(rig.database + ".*"), List.of()), OnDrop.FOLLOW, target.format(), Mapping.NONE);
        StreamExecutionEnvironment flink = StreamExecutionEnvironment.getExecutionEnvironment(new Configuration()
                .set(
                        CheckpointingOptions.CHECKPOINTS_DIRECTORY,
                        rig.stateFolder().toUri().toString()));
        flink.enableCheckpointing(Duration.ofHours(1).toMillis());
        Topology.build(
                flink,
                new SourceSettings(
                        Endpoint.parse("--source", rig.sourceUrl, 0, Password.NONE),
                        policy,
                        SourceSettings.OnPurge.STOP,
                        new StartupOptions(StartupOptions.Mode.COPY_AND_STREAM, null, false, 0, false),
                        false,
                        false,
                        Map.of(),
                        false,
                        new MySqlSource()),
                target,
                Topology.Servers.UNCHECKED,
                new Ending());
        return flink.executeAsync();
    }
}
