package dev.literatim.cluster;

import dev.literatim.Rig;
import dev.literatim.Servers;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.FlinkCluster;
import dev.literatim.testbed.Wait;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Clusters under the project's own {@code flink-conf}, and the pipeline files to run on them. */
final class Clusters {
    static final Path JAR = Servers.PROJECT.resolve("job/target/literatim.jar");

    private Clusters() {}

    static FlinkCluster of(String version, Map<String, Object> settings) {
        return new FlinkCluster(distribution(version), Servers.PROJECT.resolve("flink-conf"), settings);
    }

    /** With the settings that Flink comes with, which bind it to loopback. */
    static FlinkCluster stock(String version) {
        List<Path> distribution = distribution(version);
        Path settings = Path.of(Commands.run(Commands.of("find", distribution.get(0), "-path", "*/conf/config.yaml"))
                .strip());
        return new FlinkCluster(distribution, settings.getParent(), Map.of());
    }

    private static List<Path> distribution(String version) {
        return Servers.require(
                FlinkCluster.distribution(version), "To have Flink, put micromamba or conda on the PATH.");
    }

    static Path describe(Rig rig, Path file) {
        return Commands.write(file, "source: %s\ntarget: %s\n".formatted(rig.sourceUrl, rig.targetUrl));
    }

    static void awaitEqual(Rig rig) {
        Wait.until("the copy is equal", () -> rig.differences().isEmpty());
    }

    /** The rows that each task has received and sent, as the web UI shows them. */
    static List<String> counters(FlinkCluster cluster, String job) {
        return cluster.job(job)
                .path("vertices")
                .valueStream()
                .map(task -> task.at("/metrics/read-records") + "/" + task.at("/metrics/write-records"))
                .toList();
    }
}
