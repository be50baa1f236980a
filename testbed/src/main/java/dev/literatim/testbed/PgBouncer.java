package dev.literatim.testbed;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** The real PgBouncer, on loopback in front of a PostgreSQL server. */
public final class PgBouncer implements AutoCloseable {
    private final int port = Host.freePort();
    private final Path home = Commands.temporaryFolder();
    private final Daemon daemon;

    /** Each setting is a line of its configuration, such as {@code pool_mode = session}. */
    public PgBouncer(Path program, Server server, String... settings) {
        Commands.write(home.resolve("users"), "\"%s\" \"%s\"\n".formatted(Server.USER, Server.PASSWORD));
        Path configuration = Commands.write(
                home.resolve("pgbouncer.ini"), """
                [databases]
                postgres = host=127.0.0.1 port=%d
                [pgbouncer]
                listen_addr = 127.0.0.1
                listen_port = %d
                unix_socket_dir =
                auth_type = md5
                auth_file = users
                %s
                """.formatted(server.port(), port, String.join("\n", settings)));
        Commands.run(Commands.of("chmod", "-R", "a+rX", home));
        daemon = new Daemon(Commands.of(Commands.UNPRIVILEGED, program, configuration), Map.of(), home.resolve("log"));
        daemon.await("PgBouncer listens", () -> daemon.said().contains("process up"));
    }

    /** Installs it if need be. */
    public static Optional<Path> program() {
        return Packages.file("/usr/sbin/pgbouncer", "pgbouncer");
    }

    public int port() {
        return port;
    }

    /** A session as an application would have it. */
    public Sql connect() {
        return new Sql("jdbc:postgresql://127.0.0.1:" + port + "/postgres", Server.USER, Server.PASSWORD);
    }

    @Override
    public void close() {
        daemon.close();
        Commands.deleteTree(home);
    }
}
