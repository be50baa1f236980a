package dev.literatim.testbed;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;

/** A standalone worker of Kafka Connect that has Debezium's JDBC sink, and runs some connectors. */
public final class KafkaConnect implements AutoCloseable {
    /** The sink tells the worker of its own failure only with the next messages. */
    private static final Pattern TASK_FAILED =
            Pattern.compile("Task threw an uncaught and unrecoverable exception|Failed to process record");

    private static final int SHOWN = 40;

    private final Daemon daemon;

    /** Its own zone has summer time, which must not show in any value. */
    public KafkaConnect(KafkaServer broker, List<String> connectorProperties, Path home) {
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
                consumer.session.timeout.ms=6000
                consumer.heartbeat.interval.ms=1000
                """.formatted(
                        broker.address(), Host.freePort(), plugins, home.resolve("offsets")));
        List<String> command = new ArrayList<>(Commands.of(
                Commands.JAVA,
                "-Xmx512m",
                "-XX:TieredStopAtLevel=1",
                "-Duser.timezone=America/New_York",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                "-cp",
                jars().resolve("*"),
                "org.apache.kafka.connect.cli.ConnectStandalone",
                worker));
        for (int i = 0; i < connectorProperties.size(); i++) {
            command.add(Commands.write(home.resolve(i + ".properties"), connectorProperties.get(i))
                    .toString());
        }
        daemon = new Daemon(command, Map.of(), home.resolve("said"));
    }

    /** The folder of the worker's own jars, JsonConverter's among them. */
    public static Path jars() {
        return Packages.maven(
                "kafka-connect-4.4.0",
                "org.apache.kafka:connect-runtime:4.4.0:jar",
                "org.slf4j:slf4j-simple:1.7.36:jar");
    }

    /** Fails at once if the worker or a connector's task does. */
    public void await(String what, BooleanSupplier condition) {
        daemon.await(what, () -> {
            if (TASK_FAILED.matcher(daemon.said()).find()) {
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

    /** Waits until that connector's task has failed, and the worker has given this cause. */
    public void awaitFailure(String connector, String cause) {
        daemon.await(connector + " fails with " + cause, () -> {
            String said = daemon.said();
            return said.contains(cause)
                    && said.lines()
                            .anyMatch(line -> line.startsWith("[task-thread-" + connector + "-0]")
                                    && TASK_FAILED.matcher(line).find());
        });
    }

    @Override
    public void close() {
        daemon.close();
    }
}
