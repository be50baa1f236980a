package dev.literatim;

import static java.util.stream.Collectors.joining;

import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Records a pipeline's checkpoint and SQL target in a folder, and restores them. Its database is {@code golden}. */
public final class Fixtures {
    private Fixtures() {}

    public static void recordCheckpoint(Rig rig, Path stored) {
        Commands.run(Commands.of(
                "sh",
                "-c",
                "install -D -m 644 \"$1\"/checkpoints/*/chk-*/_metadata \"$2\"",
                "sh",
                rig.stateFolder(),
                stored.toAbsolutePath().resolve("checkpoint")));
    }

    public static void restoreCheckpoint(Rig rig, Path stored) {
        Commands.run(Commands.of(
                "install",
                "-D",
                stored.toAbsolutePath().resolve("checkpoint"),
                rig.stateFolder().resolve("checkpoints/job/chk-1/_metadata")));
    }

    public static void recordTarget(Rig rig, Path stored) {
        try {
            Files.writeString(stored.resolve("target.sql"), dump(rig.target));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static void restoreTarget(Rig rig, Path stored) {
        rig.target.execute((rig.target.flavor() == Flavor.POSTGRES ? "SET ROLE copier;" : "")
                + Commands.read(stored.resolve("target.sql")));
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
