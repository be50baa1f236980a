package dev.literatim.testbed;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A JobManager and TaskManagers as processes of their own, from a Flink distribution and its scripts. */
public final class FlinkCluster implements AutoCloseable {
    private final Path home = Commands.temporaryFolder();
    private final int port = Host.freePort();
    private final Map<String, String> environment = new HashMap<>();
    private final List<Daemon> taskManagers = new ArrayList<>();
    private @Nullable Daemon jobManager;
    private int started;

    /** The scripts are packaged only for 2.1, and start 2.2 as well. */
    public static Optional<List<Path>> distribution(String version) {
        return Packages.conda("flink-scripts", "--no-deps apache-flink=2.1.0")
                .flatMap(scripts -> Packages.conda("flink-" + version, "--no-deps apache-flink-libraries=" + version)
                        .map(jars -> List.of(scripts, jars)));
    }

    /** The settings replace those in the given folder. */
    public FlinkCluster(List<Path> distribution, Path configuration, Map<String, Object> settings) {
        Commands.run(Commands.of(
                "sh",
                "-ec",
                "cd \"$1\"; cp -r \"$2\" conf; mkdir bin log plugins; jars=$(dirname \"$(dirname \"$(find \"$4\" -name bash-java-utils.jar)\")\");"
                        + " cp \"$(dirname \"$(find \"$3\" -name standalone-job.sh)\")\"/*.sh \"$(find \"$3\" -name flink -type f)\" \"$jars/bin/bash-java-utils.jar\" bin; chmod +x bin/*;"
                        + " cp -rs \"$jars/lib\" \"$jars/opt\" .; cp -r \"$jars/plugins/metrics-prometheus\" plugins",
                "sh",
                home,
                configuration,
                distribution));
        Map<String, Object> all = new TreeMap<>(Map.of(
                "rest.port",
                port,
                "jobmanager.rpc.port",
                Host.freePort(),
                "taskmanager.host",
                "127.0.0.1",
                "heartbeat.interval",
                "1 s",
                "io.tmp.dirs",
                home,
                "web.tmpdir",
                home,
                "env.pid.dir",
                home,
                "execution.checkpointing.dir",
                home.resolve("checkpoints").toUri(),
                "execution.checkpointing.savepoint-dir",
                home.resolve("savepoints").toUri()));
        all.putAll(settings);
        Path file = home.resolve("conf/config.yaml");
        Commands.write(
                file,
                Stream.concat(
                                Commands.read(file).lines().filter(line -> !all.containsKey(line.split(":", -1)[0])),
                                all.entrySet().stream().map(setting -> setting.getKey() + ": " + setting.getValue()))
                        .collect(joining("\n")));
        // Soft references must not hide whether a class loader can be collected.
        environment.put("JVM_ARGS", "-XX:TieredStopAtLevel=1 -XX:+UseParallelGC -XX:SoftRefLRUPolicyMSPerMB=0");
    }

    public Path home() {
        return home;
    }

    public Map<String, String> environment() {
        return environment;
    }

    public Rest rest() {
        return Rest.onLoopback(port);
    }

    /** The script is {@code jobmanager.sh}, or {@code standalone-job.sh} for application mode. */
    public void start(int taskManagerCount, String script, Object... arguments) {
        jobManager = launch(script, "start-foreground", List.of(arguments));
        IntStream.range(0, taskManagerCount).forEach(unused -> addTaskManager());
        jobManager.await(
                "the TaskManagers have joined",
                () -> rest().get("/overview").path("taskmanagers").asInt() == taskManagerCount);
    }

    private Daemon launch(String script, Object... arguments) {
        return new Daemon(
                Commands.of(home.resolve("bin/" + script), Commands.of(arguments)),
                environment,
                home.resolve(script + "-" + started++ + ".out"));
    }

    private void addTaskManager() {
        taskManagers.add(launch("taskmanager.sh", "start-foreground"));
    }

    /** Kills the oldest, and starts another. */
    public void replaceTaskManager() {
        taskManagers.remove(0).close();
        addTaskManager();
    }

    /** The JobManager's first. */
    public List<Daemon> processes() {
        return Stream.concat(Stream.ofNullable(jobManager), taskManagers.stream())
                .toList();
    }

    /** Runs {@code bin/flink}, and returns what it printed. If it fails, that is the exception's message. */
    public String flink(Object... arguments) {
        return runClient("flink", arguments);
    }

    /**
     * Runs statements in the SQL client, and returns what it printed. If one fails, that is the exception's message.
     */
    public String sql(String statements, Object... arguments) {
        String said = runClient(
                "sql-client.sh",
                Commands.of(arguments),
                "--history",
                home.resolve("history"),
                "--file",
                Commands.write(home.resolve("statements.sql"), statements));
        if (said.contains("[ERROR]")) {
            throw new IllegalStateException(said);
        }
        return said;
    }

    private String runClient(String script, Object... arguments) {
        try (Daemon client = launch(script, arguments)) {
            Wait.until("the client ends", () -> !client.process().isAlive());
            if (client.process().exitValue() != 0) {
                throw new IllegalStateException(client.said());
            }
            return client.said();
        }
    }

    /** The SQL client needs the gateway's jar, which Flink's release has and the conda package lacks. */
    public void addSqlGateway(String version) {
        String jar = "flink-sql-gateway-" + version + ".jar";
        Commands.run(Commands.of(
                "cp",
                Packages.maven("flink-sql-gateway-" + version, "org.apache.flink:flink-sql-gateway:" + version + ":jar")
                        .resolve(jar),
                home.resolve("opt")));
    }

    public JsonNode job(String id) {
        return rest().get("/jobs/" + id);
    }

    public String newestJob() {
        return rest().get("/jobs/overview")
                .path("jobs")
                .valueStream()
                .max(Comparator.comparingLong(job -> job.path("start-time").asLong()))
                .orElseThrow(IllegalStateException::new)
                .path("jid")
                .asText();
    }

    public void awaitState(String id, String state) {
        Wait.until("the job is " + state, () -> {
            String now = job(id).path("state").asText();
            if (!now.equals(state) && now.equals("FAILED")) {
                throw new AssertionError(
                        rest().get("/jobs/" + id + "/exceptions").toString());
            }
            return now.equals(state);
        });
    }

    public void cancel(String id) {
        rest().send("PATCH", "/jobs/" + id + "?mode=cancel", "");
        awaitState(id, "CANCELED");
    }

    @Override
    public void close() {
        processes().forEach(Daemon::close);
        Commands.deleteTree(home);
    }
}
