package dev.literatim.benchmarks;

import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Packages;
import dev.literatim.testbed.Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;

/** Another program, on a classpath of its own, with the same heap and collector as Literatim. */
enum Peer {
    DEBEZIUM("Debezium", "DebeziumPeer"),
    FLINK_CDC("Flink CDC", "FlinkCdcPeer"),
    MAXWELL("Maxwell", "MaxwellPeer");

    private final String title;
    private final String program;

    Peer(String title, String program) {
        this.title = title;
        this.program = program;
    }

    /** Under these it writes the events of some databases, named with commas between, into a folder. */
    Map<String, Object> settings(Server source, String databases, Path output) {
        Map<String, Object> settings =
                new TreeMap<>(Map.of("peer.output", output.resolve("events.jsonl"), "peer.events", Long.MAX_VALUE));
        settings.putAll(
                Map.of("database.port", source.port(), "database.user", "admin", "database.password", Server.PASSWORD));
        switch (this) {
            case DEBEZIUM -> {
                settings.put("name", "peer");
                settings.put("connector.class", "io.debezium.connector.mysql.MySqlConnector");
                settings.put("topic.prefix", "peer");
                settings.put("database.hostname", "127.0.0.1");
                settings.put("database.server.id", 77);
                settings.put("database.include.list", databases);
                settings.put("include.schema.changes", false);
                settings.put("tombstones.on.delete", false);
                settings.put("converter.schemas.enable", false);
                settings.put("offset.storage.file.filename", output.resolve("offsets"));
                settings.put("schema.history.internal", "io.debezium.storage.file.history.FileSchemaHistory");
                settings.put("schema.history.internal.store.only.captured.databases.ddl", true);
                settings.put("schema.history.internal.file.filename", output.resolve("history"));
            }
            case FLINK_CDC -> {
                settings.put("database.names", databases);
                settings.put(
                        "database.zone",
                        source.value("SELECT @@global.time_zone").replace("+00:00", "UTC"));
                settings.put("flink.parallelism.default", 1);
                settings.put("flink.execution.checkpointing.interval", "10 s");
                settings.put("flink.restart-strategy.type", "none");
                settings.put("flink.rest.bind-address", "127.0.0.1");
                settings.put("flink.jobmanager.bind-host", "127.0.0.1");
                settings.put("flink.taskmanager.bind-host", "127.0.0.1");
            }
            case MAXWELL -> {
                settings.put("maxwell.host", "127.0.0.1");
                settings.put("maxwell.port", source.port());
                settings.put("maxwell.user", "maxwell");
                settings.put("maxwell.password", Server.PASSWORD);
                settings.put("maxwell.replica_server_id", 78);
            }
        }
        return settings;
    }

    List<String> command(Map<String, Object> settings, Path folder, String... javaOptions) {
        Path built = Path.of("benchmarks", title.toLowerCase(Locale.ROOT).replace(' ', '-'), "target")
                .toAbsolutePath();
        Path file = folder.resolve("peer.properties");
        Properties properties = new Properties();
        settings.forEach((key, value) -> properties.setProperty(key, value.toString()));
        try (Writer out = Files.newBufferedWriter(file)) {
            properties.store(out, null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Commands.of(
                java(),
                "-Xmx1g",
                "-XX:+UseParallelGC",
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "-Dfile.encoding=UTF-8",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                "-Djava.io.tmpdir=" + folder,
                List.of(javaOptions),
                "-cp",
                built.resolve("classes") + ":" + built.resolve("dependency/*") + ":"
                        + Commands.read(built.resolve("classpath")),
                "dev.literatim.peer." + program,
                file);
    }

    /** This version of Maxwell needs the JavaScript engine that later Javas lack. */
    private Path java() {
        return this != MAXWELL
                ? Commands.JAVA
                : Packages.conda("openjdk-11", "openjdk=11")
                        .orElseThrow(() -> new IllegalStateException(
                                "To have Java 11 for Maxwell, put micromamba or conda on the PATH."))
                        .resolve("bin/java");
    }

    @Override
    public String toString() {
        return title;
    }
}
