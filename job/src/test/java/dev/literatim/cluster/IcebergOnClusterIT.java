package dev.literatim.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.Servers;
import dev.literatim.iceberg.LakeFolder;
import dev.literatim.iceberg.OnS3;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.FlinkCluster;
import dev.literatim.testbed.SeaweedFs;
import dev.literatim.testbed.Wait;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The two ways that {@code docs/iceberg.md} gives to bring Iceberg's libraries to a cluster. */
@Tag(Matrix.FULL)
class IcebergOnClusterIT {
    /** Runs the docs' commands in a folder that has the release's jar and libraries. */
    private static Path bundle(Path folder) {
        String commands = Commands.read(Servers.PROJECT.resolve("docs/iceberg.md"))
                .replaceFirst("(?s).*## On a Flink cluster.*?```sh\n(.*?)flink run.*", "$1");
        Commands.run(Commands.of(
                "sh",
                "-ec",
                "cd \"$1\"; cp -r \"$2\" \"$3\" .; " + commands,
                "sh",
                folder,
                Clusters.JAR,
                Clusters.JAR.resolveSibling("iceberg")));
        return folder.resolve("literatim-iceberg.jar");
    }

    @Test
    void aSessionClusterTakesThemInTheJarAndLetsGoOfThemAfterEachJob() {
        try (LakeFolder lake = new LakeFolder(Rig.toJson(Flavor.MYSQL84));
                FlinkCluster cluster = Clusters.of("2.2.0", Map.of())) {
            Rig rig = lake.rig;
            rig.fill(1000);
            cluster.start(1, "jobmanager.sh");
            Path pipeline = Clusters.describe(rig, rig.folder.resolve("pipeline.yaml"));
            assertThatThrownBy(() -> cluster.flink("run", Clusters.JAR, pipeline))
                    .hasMessageContaining("needs Iceberg's libraries");

            Path jar = bundle(cluster.home());
            for (int run = 0; run < 3; run++) {
                rig.sql("UPDATE t SET v = %1$d WHERE id %% 10 = %1$d".formatted(run));
                cluster.flink("run", "--detached", jar, pipeline, "--commit-interval", "100ms");
                Wait.until("the rows have arrived", () -> lake.holdsAsSource("t"));
                assertThat(leftovers(cluster)).as("a running job is seen").isNotEmpty();
                cluster.cancel(cluster.newestJob());
            }
            try {
                Wait.until("nothing is left", () -> leftovers(cluster).isEmpty());
            } catch (AssertionError e) {
                assertThat(leftovers(cluster)).isEmpty();
            }
        }
    }

    /** Iceberg's threads and the jobs' class loaders, of which the JVM's own caches can hold on to two. */
    private static List<String> leftovers(FlinkCluster cluster) {
        Path jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd");
        return cluster.processes().stream()
                .flatMap(daemon -> Stream.of("GC.class_histogram", "Thread.print")
                        .flatMap(command -> Commands.run(
                                        Commands.of(jcmd, daemon.process().pid(), command))
                                .lines()))
                .filter(line -> line.matches(".*: +([3-9]|\\d\\d+) +\\d+ +\\S+util.ChildFirstClassLoader")
                        || line.matches("\"(Literatim|iceberg).*"))
                .toList();
    }

    @Test
    void inApplicationModeTheyAreInUsrlib() {
        System.setProperty("aws.disableEc2Metadata", "true");
        try (SeaweedFs server = new SeaweedFs(Servers.fromConda("seaweedfs", "seaweedfs=4.18"));
                Rig rig = Rig.toJson(Flavor.MYSQL84);
                FlinkCluster cluster = Clusters.of("2.2.0", Map.of())) {
            rig.fill(1000);
            rig.targetUrl = "iceberg://";
            List<String> options = List.of(OnS3.options(OnS3.restCatalog(server)));
            Path usrlib = cluster.home().resolve("usrlib");
            Commands.run(Commands.of("mkdir", usrlib));
            Commands.run(Commands.of("cp", "-r", Clusters.JAR, Clusters.JAR.resolveSibling("iceberg"), usrlib));
            cluster.environment().put("AWS_EC2_METADATA_DISABLED", "true");
            Path pipeline = Clusters.describe(rig, rig.folder.resolve("pipeline.yaml"));
            cluster.start(
                    1,
                    "standalone-job.sh",
                    Commands.of("--job-classname", "dev.literatim.Main", pipeline, options)
                            .toArray());

            Wait.until(
                    "the copy has arrived", () -> rig.command("verify", options).status() == 0);
            rig.sql("DELETE FROM t WHERE id % 10 = 0; ALTER TABLE t ADD w INT; UPDATE t SET w = id WHERE id < 9");
            cluster.replaceTaskManager();
            Wait.until(
                    "the changes have arrived",
                    () -> rig.command("verify", options).status() == 0);
        }
    }
}
