package dev.literatim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.iceberg.LakeFolder;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Wait;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The process as a supervisor sees it. */
@Tag(Matrix.FULL)
class ServiceIT {
    private static Process launch(Rig rig, List<String> before, List<String> arguments) throws IOException {
        Path temporary = Files.createDirectories(rig.folder.resolve("tmp"));
        ProcessBuilder builder = new ProcessBuilder(
                        Commands.of(before, System.getProperty("literatim.launcher"), arguments))
                .redirectError(rig.folder.resolve("said").toFile());
        builder.environment().put("JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Djava.io.tmpdir=" + temporary);
        return builder.start();
    }

    private static String said(Rig rig) {
        return Commands.read(rig.folder.resolve("said"));
    }

    @Test
    void sigtermWaitsForAReaderThatHasStalledInTheMiddleOfALine() throws Exception {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.targetUrl = "-";
            rig.fill(20_000);
            Process job = launch(rig, List.of(), rig.arguments("run", "--log-format", "json"));
            try (InputStream printed = job.getInputStream()) {
                byte[] first = printed.readNBytes(100);
                job.toHandle().destroy();
                Wait.until(
                        "it has only that line left to do",
                        () -> said(rig).contains("Waiting for the reader") || !job.isAlive());
                String all = new String(first, UTF_8) + new String(printed.readAllBytes(), UTF_8);

                assertThat(job.waitFor()).as(said(rig)).isZero();
                assertThat(all).endsWith("\n");
                assertThat(all.lines().map(Rig::json)).hasSizeBetween(1, 19_999).allMatch(event -> event.has("after"));
                assertThat(said(rig).lines().map(Rig::json))
                        .allMatch(entry -> entry.has("time") && entry.has("level") && entry.has("message"));
            } finally {
                job.destroyForcibly();
            }
        }
    }

    @Test
    void aRefusalIsOneJsonObjectToo() throws Exception {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(
                    "CREATE TABLE t (id INT PRIMARY KEY, day DATE); SET sql_mode = ''; INSERT INTO t VALUES (1, '0000-00-00')");

            assertThat(launch(rig, List.of(), rig.arguments("run", "--log-format", "json", "--verbose"))
                            .waitFor())
                    .isOne();
            List<JsonNode> entries = said(rig).lines().map(Rig::json).toList();
            assertThat(entries)
                    .filteredOn(entry -> !entry.has("logger"))
                    .singleElement()
                    .satisfies(
                            entry -> assertThat(entry.get("message").asText()).contains("0000-00-00", "\n"));
            assertThat(entries)
                    .anyMatch(entry -> entry.path("exception").asText().contains("\tat "));
        }
    }

    @Test
    void killsOfAJobAndOfAStandInLeaveNothingInTheTemporaryFolder() throws Exception {
        try (LakeFolder lake = new LakeFolder(Rig.toJson(Flavor.MYSQL84))) {
            Rig rig = lake.rig;
            rig.fill(1000);
            for (String command : List.of("run", "verify")) {
                Process job = launch(rig, List.of(), rig.arguments(command, "--max-copy-rate", "1"));
                try {
                    Wait.until("its job has the pipeline", () -> {
                        assertThat(job.isAlive()).as(said(rig)).isTrue();
                        return rig.command("status").printed().contains(", running");
                    });
                } finally {
                    job.destroyForcibly().waitFor();
                }
                assertThat(rig.folder.resolve("tmp")).as(command).isEmptyDirectory();
                assertThat(new File("/tmp/hsperfdata_" + System.getProperty("user.name"), Long.toString(job.pid())))
                        .doesNotExist();
            }
        }
    }

    @Test
    void aFullStateFolderIsNamedAndTheNextRunGoesOn() throws Exception {
        assumeTrue(
                new ProcessBuilder("sh", "-c", "unshare -rm true").start().waitFor() == 0,
                "It needs a mount namespace of its own.");
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.fill(1);
            String state = Files.createDirectories(rig.stateFolder()).toString();
            Process process = launch(
                    rig,
                    List.of(
                            "unshare",
                            "-rm",
                            "sh",
                            "-c",
                            "mount -t tmpfs -o size=48m none \"$0\" && exec \"$@\"",
                            state),
                    rig.arguments("run"));
            Job job = new Job(process, rig.folder.resolve("said"), rig.folder.resolve("said"));
            try {
                job.awaitEqual(rig);
                Path filler = Path.of("/proc/" + process.pid() + "/root" + state, "filler");
                assertThatIOException().isThrownBy(() -> Files.write(filler, new byte[48 << 20]));
                assertThat(job.end().expect(1).lines().filter(line -> !line.contains("WARN")))
                        .anyMatch(line -> line.startsWith("The state folder " + state + " is full"));
                assertThat(rig.command("status").expect(0)).contains("stopped: The state folder");
                rig.sql("DELETE FROM t");
                rig.catchUpAndCompare();
            } finally {
                process.destroyForcibly().waitFor();
            }
        }
    }

    @Test
    void systemdFindsNothingWrongWithTheUnit() throws Exception {
        assumeTrue(Files.isExecutable(Path.of("/usr/bin/systemd-analyze")), "Install systemd.");
        Path unit = Path.of(System.getProperty("literatim.launcher"))
                .resolveSibling("../examples/systemd/literatim@.service");
        Process verify = new ProcessBuilder(
                        "systemd-analyze", "verify", unit.normalize().toString())
                .redirectErrorStream(true)
                .start();

        assertThat(new String(verify.getInputStream().readAllBytes(), UTF_8)).doesNotContain("literatim");
        assertThat(verify.waitFor()).isZero();
    }
}
