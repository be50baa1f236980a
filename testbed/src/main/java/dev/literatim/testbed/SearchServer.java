package dev.literatim.testbed;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A node of Elasticsearch or OpenSearch, from its makers' smallest distribution. */
public final class SearchServer implements AutoCloseable {
    public enum Kind {
        ELASTICSEARCH("org.elasticsearch", "8.19.21"),
        OPENSEARCH("org.opensearch", "2.19.6");

        private final String group;
        private final String version;

        Kind(String group, String version) {
            this.group = group;
            this.version = version;
        }

        String version() {
            return version;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private final Kind kind;
    private final Path home = Commands.temporaryFolder();
    private final int port = Host.freePort();
    private final Thread cleanUp = new Thread(() -> Commands.deleteTree(home));
    private final Daemon daemon;

    public SearchServer(Kind kind) {
        this(kind, null, alone());
        awaitStart(false);
    }

    public SearchServer(Kind kind, SearchSecurity security) {
        this(kind, security, alone());
        awaitStart(kind == Kind.OPENSEARCH);
    }

    private static List<String> alone() {
        return List.of("discovery.type: single-node", "transport.port: " + Host.freePort(), "path.repo: snapshots");
    }

    /**
     * The nodes of one cluster. All hold data, and only the first can be its master, so that it outlives the others.
     */
    public static List<SearchServer> cluster(Kind kind, int size, String... settings) {
        int master = Host.freePort();
        String role = kind == Kind.ELASTICSEARCH ? "master" : "cluster_manager";
        List<SearchServer> nodes = new ArrayList<>();
        for (int number = 0; number < size; number++) {
            List<String> own = new ArrayList<>(List.of(settings));
            own.addAll(List.of(
                    "node.name: node" + number,
                    "node.roles: [data, ingest" + (number == 0 ? ", " + role : "") + "]",
                    "transport.port: " + (number == 0 ? master : Host.freePort()),
                    "discovery.seed_hosts: 127.0.0.1:" + master,
                    "cluster.initial_" + role + "_nodes: node0"));
            nodes.add(new SearchServer(kind, null, own));
        }
        nodes.get(0).awaitStart(false);
        nodes.forEach(node -> node.daemon.await(
                "it has joined the others",
                () -> node.rest()
                                .get("/_cluster/health")
                                .path("number_of_nodes")
                                .asInt()
                        == size));
        return nodes;
    }

    private SearchServer(Kind kind, @Nullable SearchSecurity security, List<String> own) {
        this.kind = kind;
        Runtime.getRuntime().addShutdownHook(cleanUp);
        Path zip = Packages.maven(
                        kind + "-" + kind.version,
                        kind.group + ".distribution.integ-test-zip:" + kind + ":" + kind.version + ":zip")
                .resolve(kind + "-" + kind.version + ".zip");
        Commands.run(Commands.of(
                "sh",
                "-ec",
                "cd \"$1\"; \"$2\" xf \"$3\"; mv \"$4\"-*/* .; chmod +x bin/*; mkdir tmp",
                "sh",
                home,
                Commands.JAVA.resolveSibling("jar"),
                zip,
                kind));
        String prefix = kind == Kind.ELASTICSEARCH ? "ES" : "OPENSEARCH";
        List<String> environment = Commands.of(
                "env",
                prefix + "_JAVA_HOME=" + System.getProperty("java.home"),
                prefix + "_JAVA_OPTS=-Xms1g -Xmx1g -XX:-AlwaysPreTouch " + compiler(),
                prefix + "_TMPDIR=" + home.resolve("tmp"));
        List<String> settings = new ArrayList<>(own);
        settings.addAll(List.of(
                "network.host: 127.0.0.1",
                "http.port: " + port,
                "cluster.routing.allocation.disk.threshold_enabled: false",
                "cluster.max_shards_per_node: 5000"));
        if (security != null) {
            settings.addAll(security.install(kind, home, environment));
        } else if (kind == Kind.ELASTICSEARCH) {
            settings.add("xpack.security.enabled: false");
        }
        Commands.write(home.resolve("config/" + kind + ".yml"), String.join("\n", settings));
        if (Commands.AS_ROOT) {
            Commands.run(Commands.of("chown", "-R", "65534:65534", home));
        }
        daemon = new Daemon(
                Commands.of(Commands.UNPRIVILEGED, environment, home.resolve("bin/" + kind)),
                Map.of(),
                home.resolve("said"));
    }

    private void awaitStart(boolean withPlugin) {
        daemon.await(
                kind + " has started",
                () -> daemon.said().contains("] started")
                        && daemon.said().contains("indices into cluster_state")
                        && (!withPlugin || daemon.said().contains("' initialized")));
    }

    /** As this process has it: quick to start in the tests, and at full speed in a benchmark. */
    private static String compiler() {
        return java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(option -> option.startsWith("-XX:TieredStopAtLevel"))
                .collect(joining(" "));
    }

    public int port() {
        return port;
    }

    public String url() {
        return kind + "://127.0.0.1:" + port;
    }

    public Rest rest() {
        return Rest.onLoopback(port);
    }

    /** As {@code kill -9}. */
    @Override
    public void close() {
        daemon.close();
        Runtime.getRuntime().removeShutdownHook(cleanUp);
        Commands.deleteTree(home);
    }
}
