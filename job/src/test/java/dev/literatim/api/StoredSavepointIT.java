package dev.literatim.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Rig;
import dev.literatim.Servers;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import java.nio.file.Path;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.junit.jupiter.api.Test;

/**
 * Restores a savepoint that the release of format 1 took of a job with a {@link ChangeStream}. It was recorded by
 * running this with {@code -Dliteratim.release} set to that release's {@code literatim.jar}. {@code StoredFormatsIT}
 * does the same for jobs with a target.
 */
class StoredSavepointIT {
    private static final Path STORED =
            Path.of("src/test/resources/formats/1/api/_metadata").toAbsolutePath();

    @Test
    void goesOnFromTheSavepointsPositionWithItsCatalogAndTheUsersState() throws Exception {
        try (Server source = Servers.own(Flavor.MARIADB, Server.Role.SOURCE, "--server-id=99");
                Rig rig = new Rig(source, null, "golden")) {
            // With a fixed id and clock, every new source writes the very log that the savepoint was taken in.
            source.script("", """
                    DROP DATABASE golden; SET timestamp = 1700000000; RESET MASTER; SET server_id = 1;
                    CREATE DATABASE golden; USE golden; CREATE TABLE t (id INT PRIMARY KEY, e ENUM('x','y'));
                    INSERT INTO t VALUES (1, 'x')""");
            String release = System.getProperty("literatim.release");
            if (release != null) {
                record(rig, release);
            }
            rig.sql("INSERT INTO t VALUES (2, 'y'); DROP TABLE t");

            assertThat(PairingJob.of(
                                    ChangeStream.of(rig.sourceUrl).untilCaughtUp(),
                                    new Configuration()
                                            .set(
                                                    StateRecoveryOptions.SAVEPOINT_PATH,
                                                    STORED.toUri().toString()))
                            .executeAndCollect(10))
                    .containsExactly("INSERT x, INSERT y", "INSERT y, TRUNCATE ");
        }
    }

    private static void record(Rig rig, String release) {
        Commands.run(Commands.of(
                Commands.JAVA,
                "-cp",
                release + ":" + System.getProperty("java.class.path"),
                PairingJob.class.getName(),
                rig.sourceUrl,
                rig.folder,
                "0-1-2"));
        Commands.run(Commands.of(
                "sh", "-c", "install -D -m 644 \"$1\"/savepoint-*/_metadata \"$2\"", "sh", rig.folder, STORED));
    }
}
