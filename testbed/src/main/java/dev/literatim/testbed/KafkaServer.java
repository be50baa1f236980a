package dev.literatim.testbed;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * One Kafka broker. It creates a topic that a client names, as brokers do by default, with three partitions, and has
 * the {@link SegmentPolicy}. A second port takes SASL/PLAIN with the testbed's account, which may do anything, and with
 * {@link #RESTRICTED_USER}, which has only the rights that a test grants it.
 */
public final class KafkaServer implements AutoCloseable {
    public static final String RESTRICTED_USER = "restricted";

    private final int port = Host.freePort();
    private final int saslPort = Host.freePort();
    private final Daemon daemon;

    /** It runs until it is closed or this process ends. The given settings replace the usual ones. */
    public KafkaServer(String... others) {
        Path home = Commands.temporaryFolder();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> Commands.deleteTree(home)));
        Path settings = Commands.write(
                home.resolve("server.properties"),
                """
                process.roles=broker,controller
                node.id=1
                controller.quorum.voters=1@127.0.0.1:%3$d
                controller.listener.names=CONTROLLER
                listeners=PLAINTEXT://127.0.0.1:%1$d,SASL_PLAINTEXT://127.0.0.1:%2$d,CONTROLLER://127.0.0.1:%3$d
                listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT
                sasl.enabled.mechanisms=PLAIN
                listener.name.sasl_plaintext.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_%5$s="%6$s" user_%7$s="%6$s";
                log.dirs=%4$s
                num.partitions=3
                authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
                super.users=User:ANONYMOUS;User:%5$s
                create.topic.policy.class.name=dev.literatim.testbed.SegmentPolicy
                log.cleaner.backoff.ms=500
                log.cleaner.dedupe.buffer.size=16777216
                offsets.topic.replication.factor=1
                transaction.state.log.replication.factor=1
                transaction.state.log.min.isr=1
                transaction.state.log.num.partitions=2
                """.formatted(
                                        port,
                                        saslPort,
                                        Host.freePort(),
                                        home.resolve("data"),
                                        Server.USER,
                                        Server.PASSWORD,
                                        RESTRICTED_USER)
                        + String.join("\n", others));
        List<String> java = Commands.of(
                Commands.JAVA,
                "-Xmx1g",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                Packages.maven("kafka-4.4.0", "org.apache.kafka:kafka_2.13:4.4.0:jar")
                                .resolve("*")
                        + File.pathSeparator
                        + ownClasses());
        Commands.run(
                Commands.of(java, "kafka.tools.StorageTool", "format", "-t", "literatimTestbedKafkaA", "-c", settings));
        daemon = new Daemon(Commands.of(java, "kafka.Kafka", settings), Map.of(), home.resolve("said"));
        daemon.await("Kafka listens", this::listens);
    }

    private static Path ownClasses() {
        return Path.of(URI.create(KafkaServer.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toString()));
    }

    private boolean listens() {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        } catch (IOException e) {
            return false;
        }
    }

    public String address() {
        return "127.0.0.1:" + port;
    }

    public String saslAddress() {
        return "127.0.0.1:" + saslPort;
    }

    @Override
    public void close() {
        daemon.close();
    }
}
