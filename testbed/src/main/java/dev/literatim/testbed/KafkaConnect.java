package dev.literatim.testbed;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** A standalone worker of Kafka Connect that has Debezium's JDBC sink, and runs one connector. */
public final class KafkaConnect implements AutoCloseable {
    private static final String TASK_FAILED = "Task threw an uncaught and unrecoverable exception";
    private static final int SHOWN = 40;

    private final Daemon daemon;

    /** Its own zone has summer time, which must not show in any value. */
    public KafkaConnect(KafkaServer broker, String connectorProperties, Path home) {
        Path plugins = Packages.mavenArchive(
                "debezium-jdbc-3.6.0", "io.debezium:debezium-connector-jdbc:3.6.0.Final:tar.gz:plugin");
        Path worker = Commands.write(home.resolve("worker.properties"), """
                bootstrap.servers=%s
                listeners=http://127.0.0.1:%d
                plugin.path=%s
                plugin.discovery=service_load
                offset.storage.file.filename=%s
                key.converter=org.apache.kafka.connect.converters.ByteArrayConverter
                value.converter=org.apache.kafka.connect.converters.ByteArrayConverter
                consumer.metadata.max.age.ms=500
                """.formatted(
                        broker.address(), Host.freePort(), plugins, home.resolve("offsets")));
        daemon = new Daemon(
                Commands.of(
                        Commands.JAVA,
                        "-Xmx512m",
                        "-XX:TieredStopAtLevel=1",
                        "-Duser.timezone=America/New_York",
                        "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                        "-cp",
                        jars().resolve("*"),
                        "org.apache.kafka.connect.cli.ConnectStandalone",
                        worker,
                        Commands.write(home.resolve("connector.properties"), connectorProperties)),
                Map.of(),
                home.resolve("said"));
    }

    /** The folder of the worker's own jars, JsonConverter's among them. */
    public static Path jars() {
        return Packages.maven(
                "kafka-connect-4.4.0",
                "org.apache.kafka:connect-runtime:4.4.0:jar",
                "org.slf4j:slf4j-simple:1.7.36:jar");
    }

    /** Fails at once if the worker or the connector's task does. */
    public void await(String what, BooleanSupplier condition) {
        daemon.await(what, () -> {
            if (daemon.said().contains(TASK_FAILED)) {
                throw new AssertionError("The sink failed before " + what + ":\n"
                        + daemon.said()
                                .lines()
                                .filter(line -> !line.startsWith("\t"))
                                .limit(SHOWN)
                                .collect(joining("\n")));
            }
            return condition.getAsBoolean();
        });
    }

    @Override
    public void close() {
        daemon.close();
    }
}
