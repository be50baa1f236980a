package dev.literatim.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A real S3 server with an Iceberg REST catalog, on loopback. It has the plain bucket {@code files} and the table
 * bucket {@code lake}.
 */
public final class SeaweedFs implements AutoCloseable {
    public static final String KEY = "copier";
    public static final String SECRET = "s3cr-of-the-bucket";

    private final Path home = Commands.temporaryFolder();
    private final Map<String, Integer> ports = new LinkedHashMap<>();
    private final Daemon daemon;

    /** The prefix is that of conda-forge's package. */
    public SeaweedFs(Path prefix) {
        Stream.of("master", "volume", "filer", "s3")
                .flatMap(part -> Stream.of(part + ".port", part + ".port.grpc"))
                .forEach(name -> ports.put(name, Host.freePort()));
        ports.put("s3.port.iceberg", Host.freePort());
        Path weed = prefix.resolve("bin/weed");
        daemon = new Daemon(
                Commands.of(
                        weed,
                        "server",
                        "-ip=127.0.0.1",
                        "-ip.bind=127.0.0.1",
                        "-s3.ip.bind=127.0.0.1",
                        "-master.telemetry=false",
                        "-s3",
                        "-dir=" + home,
                        "-volume.max=50",
                        "-master.volumeSizeLimitMB=64",
                        ports.entrySet().stream().map(port -> "-" + port).toList()),
                Map.of("AWS_ACCESS_KEY_ID", KEY, "AWS_SECRET_ACCESS_KEY", SECRET),
                home.resolve("log"));
        daemon.await("SeaweedFS listens", () -> daemon.said().contains("Iceberg REST"));
        Commands.run(
                Commands.of(
                        weed,
                        "shell",
                        "-master=127.0.0.1:%d.%d".formatted(ports.get("master.port"), ports.get("master.port.grpc")),
                        "-filer=127.0.0.1:%d.%d".formatted(ports.get("filer.port"), ports.get("filer.port.grpc"))),
                "s3.bucket.create -name files\ns3tables.bucket -create -name lake -account 000000000000\n"
                        .getBytes(UTF_8));
    }

    public String s3Url() {
        return "http://127.0.0.1:" + ports.get("s3.port");
    }

    public String catalogUrl() {
        return "http://127.0.0.1:" + ports.get("s3.port.iceberg");
    }

    @Override
    public void close() {
        daemon.close();
        Commands.deleteTree(home);
    }
}
