package dev.literatim;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.catalog.StateJson;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import dev.literatim.testbed.Wait;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Resumes from what each format version stored in the middle of a copy: a checkpoint, control tables with chunks and a
 * spool, and a JSON folder. The files of a released version never change. To store a new version's, run this with
 * {@code -Dliteratim.record=true}.
 */
class StoredFormatsIT {
    private static final Path STORED = Path.of("src/test/resources/formats");
    private static final String TABLES = """
            SET server_id = 1; CREATE DATABASE golden; USE golden;
            CREATE TABLE a (id INT PRIMARY KEY, e ENUM('x','y') NOT NULL DEFAULT 'y', made DATETIME DEFAULT NOW(), UNIQUE (e, id)); INSERT INTO a VALUES (1, 'x', NULL);
            CREATE TABLE b (id INT PRIMARY KEY, a INT, FOREIGN KEY (a) REFERENCES a (id) ON DELETE SET NULL); INSERT INTO b SELECT seq, NULL FROM seq_1_to_1002""";
    private static final String SPOOLED =
            "SET server_id = 1, timestamp = 1700000002; UPDATE b SET a = 1 WHERE id = 1; DELETE FROM b WHERE id = 2; INSERT INTO b VALUES (0, 1)";

    @ParameterizedTest
    @ValueSource(strings = {"postgres", "mysql84", "json"})
    void everyVersionStillResumes(String kind) {
        if (Boolean.getBoolean("literatim.record")) {
            withRig(kind, rig -> record(rig, STORED.resolve(StateJson.VERSION + "/" + kind)));
        }
        // The usual run tries the first version on every kind of target, and the later ones on a folder.
        int newest = Matrix.IS_FULL || kind.equals("json") ? StateJson.VERSION : 1;
        for (int version = 1; version <= newest; version++) {
            Path stored = STORED.resolve(version + "/" + kind);
            withRig(kind, rig -> resume(rig, stored));
        }
    }

    // With a fixed id and clock, every new source writes the very log that the stored bookmarks were taken in.
    private static void withRig(String kind, Consumer<Rig> work) {
        try (Server source = Servers.own(Flavor.MARIADB, Server.Role.SOURCE, "--server-id=99");
                Server target = kind.equals("json")
                        ? null
                        : Servers.own(Flavor.valueOf(kind.toUpperCase(Locale.ROOT)), Server.Role.TARGET);
                Rig rig = new Rig(source, target, "golden")) {
            source.script("", "DROP DATABASE golden; SET timestamp = 1700000000; RESET MASTER; " + TABLES);
            work.accept(rig);
        }
    }

    private static void resume(Rig rig, Path stored) {
        rig.sql(SPOOLED);
        rig.sql("DELETE FROM b WHERE id = 3");

        Commands.run(Commands.of(
                "install",
                "-D",
                stored.toAbsolutePath().resolve("checkpoint"),
                rig.stateFolder().resolve("checkpoints/job/chk-1/_metadata")));
        if (rig.target == null) {
            Commands.run(Commands.of(
                    "sh",
                    "-c",
                    "mkdir \"$2\" && tar -xzf \"$1\" -C \"$2\"",
                    "sh",
                    stored.toAbsolutePath().resolve("folder.tar.gz"),
                    rig.output()));
        } else {
            rig.target.execute((rig.target.flavor() == Flavor.POSTGRES ? "SET ROLE copier;" : "")
                    + Commands.read(stored.resolve("target.sql")));
        }
        assertThat(rig.catchUp()).doesNotContain("again", "behind the last checkpoint");
        if (rig.target == null) {
            assertThat(rig.events().stream()
                            .map(event -> event.path("op").asText())
                            .filter(op -> !op.equals("r")))
                    .containsExactly("u", "d", "c", "d");
        } else {
            rig.assertEqual();
        }
    }

    private static void record(Rig rig, Path stored) {
        Gate gate = new Gate(rig.proxyToSource(), "OFFSET (?!999$)");
        Job job = rig.start();
        job.await("the copy of b is held up", gate::reached);
        Wait.pause(Duration.ofSeconds(3));
        rig.sql(SPOOLED);
        Wait.pause(Duration.ofSeconds(3));
        job.stop().expect(0);
        Commands.run(Commands.of(
                "sh",
                "-c",
                "install -D -m 644 \"$1\"/checkpoints/*/chk-*/_metadata \"$2\"",
                "sh",
                rig.stateFolder(),
                stored.toAbsolutePath().resolve("checkpoint")));
        if (rig.target == null) {
            Commands.run(Commands.of(
                    "tar",
                    "-czf",
                    stored.toAbsolutePath().resolve("folder.tar.gz"),
                    "--owner=0",
                    "--group=0",
                    "-C",
                    rig.output(),
                    "."));
        } else {
            try {
                Files.writeString(stored.resolve("target.sql"), dump(rig.target));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private static String dump(Server target) {
        boolean postgres = target.flavor() == Flavor.POSTGRES;
        StringBuilder sql = new StringBuilder("CREATE SCHEMA golden;\nCREATE SCHEMA literatim;\n");
        for (List<String> table : target.rows(
                "SELECT table_schema, table_name FROM information_schema.tables WHERE table_schema IN ('golden', 'literatim') ORDER BY 1, 2")) {
            String name = String.join(".", table);
            List<List<String>> columns = target.rows(
                    "SELECT column_name, data_type FROM information_schema.columns WHERE table_schema = '%s' AND table_name = '%s' ORDER BY ordinal_position"
                            .formatted(table.toArray()));
            String key = postgres
                    ? target.value(
                            "SELECT COALESCE(MAX(', ' || pg_get_constraintdef(oid)), '') FROM pg_constraint WHERE contype = 'p' AND conrelid = '"
                                    + name + "'::regclass")
                    : "";
            sql.append(
                            postgres
                                    ? "CREATE TABLE " + name
                                            + columns.stream()
                                                    .map(column -> String.join(" ", column))
                                                    .collect(joining(", ", " (", key + ")"))
                                    : "USE " + table.get(0) + ";\n"
                                            + target.rows("SHOW CREATE TABLE " + name)
                                                    .get(0)
                                                    .get(1))
                    .append(";\n");
            String cells = columns.stream()
                    .map(column -> (postgres
                                    ? "quote_nullable(#)"
                                    : column.get(1).contains("blob") ? "CONCAT('0x', HEX(#))" : "QUOTE(CONCAT(#))")
                            .replace("#", column.get(0)))
                    .collect(joining(", "));
            List<List<String>> rows = target.rows("SELECT " + cells + " FROM " + name);
            sql.append(
                    rows.isEmpty()
                            ? ""
                            : rows.stream()
                                    .map(row -> String.join(",", row))
                                    .collect(joining("),(", "INSERT INTO " + name + " VALUES (", ");\n")));
        }
        return sql.toString();
    }
}
