package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReleaseIT {
    /** All that the launcher may use besides Java. */
    private static final List<String> PROGRAMS = List.of("bash", "dirname", "readlink", "grep", "cksum", "cut", "mv");

    /** Copies a table with nothing but these variables, and returns what was printed. */
    private static String run(Path launcher, List<String> environment) {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.fill(3);
            String said = Commands.run(Commands.of(
                    "env",
                    environment,
                    launcher,
                    "run",
                    "--source",
                    rig.sourceUrl,
                    "--target",
                    rig.targetUrl,
                    "--state-dir",
                    rig.stateFolder(),
                    "--until",
                    "caught-up"));
            rig.assertEqual();
            return said;
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {17, 25})
    @OnlyInFull("25")
    void theArchiveRunsOnAJreAloneThroughALinkAndSpaces(int version, @TempDir Path folder) throws IOException {
        // conda-forge's Java cannot be cut down to a JRE.
        Path jre = version == Runtime.version().feature()
                ? folder.resolve("a jre")
                : Servers.fromConda("openjdk-" + version, "openjdk=" + version).resolve("lib/jvm");
        if (!Files.exists(jre)) {
            Commands.run(Commands.of(
                    Commands.JAVA.resolveSibling("jlink"),
                    "--add-modules",
                    "java.se,jdk.unsupported,jdk.management,jdk.net,jdk.crypto.ec",
                    "--output",
                    jre));
        }
        String name = "literatim-" + System.getProperty("literatim.version");
        Path place = Files.createDirectory(folder.resolve("my programs"));
        Commands.run(
                Commands.of("tar", "-xzf", Servers.PROJECT.resolve("job/target/" + name + ".tar.gz"), "-C", place));
        Path path = Files.createDirectory(folder.resolve("path"));
        PROGRAMS.forEach(program ->
                Commands.run(Commands.of("sh", "-c", "ln -s \"$(command -v \"$1\")\" \"$2\"", "sh", program, path)));
        Path link =
                Files.createSymbolicLink(path.resolve("literatim"), Path.of("../my programs", name, "bin/literatim"));

        assertThat(run(link, List.of("-i", "PATH=" + path, "JAVA_HOME=" + jre)))
                .contains("Caught up.")
                .doesNotContainIgnoringCase("warning");
        assertThat(place.resolve(name + "/flink-conf/config.yaml")).exists();
        assertThat(place.resolve(name + "/CHANGELOG.md")).exists();
        assertThat(place.resolve(name + "/THIRD-PARTY.txt")).content().contains("mariadb-java-client", "flink-runtime");
    }

    @Test
    @Tag(Matrix.FULL)
    void aCloneBuildsItselfAndRuns(@TempDir Path folder) {
        assumeTrue(Files.exists(Servers.PROJECT.resolve(".git")), "This is not a git repository.");
        Path clone = folder.resolve("a clone");
        Commands.run(Commands.of("git", "clone", "-q", "file://" + Servers.PROJECT, clone));

        assertThat(run(clone.resolve("bin/literatim"), List.of())).contains("Building Literatim", "Caught up.");
    }
}
