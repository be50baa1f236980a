package dev.literatim.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A throw-away server, set up to catch assumptions: each role has its own time zone, a source's user has only the
 * documented privileges, a MySQL target is lax about bad values, and the password needs escaping in a URL.
 */
public final class Server implements AutoCloseable {
    public static final String USER = "copier";
    public static final String PASSWORD = "s3cr@t/w:rd";

    public enum Role {
        SOURCE,
        TARGET
    }

    private final Flavor flavor;
    private final Role role;
    private final Host host;
    private final Thread cleanUp;
    private List<String> options;

    private Server(Flavor flavor, Role role, List<String> options) {
        this.flavor = flavor;
        this.role = role;
        this.options = options;
        host = ContainerHost.engineAnswers() ? new ContainerHost(flavor) : new ProcessHost(flavor);
        cleanUp = new Thread(host::close);
        Runtime.getRuntime().addShutdownHook(cleanUp);
    }

    public static Server start(Flavor flavor, Role role, String... options) {
        Server server = new Server(flavor, role, List.of(options));
        server.restart();
        server.createUsers();
        return server;
    }

    private void createUsers() {
        if (flavor == Flavor.POSTGRES) {
            String password = " PASSWORD '" + Scram.quickSecret(PASSWORD) + "'";
            execute(
                    "CREATE USER " + USER + password,
                    "ALTER USER postgres" + password,
                    "ALTER DATABASE postgres OWNER TO " + USER);
            return;
        }
        String grants = role == Role.SOURCE
                ? "SELECT, SHOW VIEW, LOCK TABLES, CREATE TEMPORARY TABLES, REPLICATION SLAVE, REPLICATION CLIENT"
                : "ALL";
        script(
                "",
                "SET sql_log_bin = 0; CREATE USER admin IDENTIFIED BY '%1$s', %2$s IDENTIFIED BY '%1$s'; GRANT ALL ON *.* TO admin WITH GRANT OPTION; GRANT %3$s ON *.* TO %2$s"
                        .formatted(PASSWORD, USER, grants));
    }

    private List<String> settings() {
        if (flavor == Flavor.POSTGRES) {
            return List.of("--timezone=Asia/Tokyo", "--shared_buffers=256MB", "--max_wal_size=4GB");
        }
        return Commands.of(
                "--server-id=" + port(),
                "--max-allowed-packet=512M",
                "--innodb-buffer-pool-size=256M",
                "--innodb-flush-log-at-trx-commit=2",
                "--sync-binlog=0",
                "--skip-name-resolve",
                "--character-set-server=utf8mb4",
                "--local-infile=1",
                "--loose-mysqlx=OFF",
                "--loose-gtid-mode=ON",
                "--loose-enforce-gtid-consistency=ON",
                "--secure-file-priv=" + host.home(),
                role == Role.SOURCE
                        ? List.of(
                                "--log-bin=binlog",
                                "--binlog-format=ROW",
                                "--log-slave-updates",
                                "--default-time-zone=+05:30",
                                "--performance-schema=ON")
                        : List.of("--skip-log-bin", "--sql-mode=", "--default-time-zone=-08:00"));
    }

    /** Kills the server if it is running, and starts it on the same port and data. Options given here stay. */
    public void restart(String... moreOptions) {
        if (!host.ended()) {
            host.kill();
        }
        options = Commands.of(options, List.of(moreOptions));
        host.start(Commands.of(settings(), options));
        Wait.until(flavor + " answers", () -> {
            if (host.ended()) {
                throw new AssertionError(flavor + " did not start:\n" + host.log());
            }
            return flavor == Flavor.POSTGRES
                    ? value("SELECT 1").equals("1")
                    : script("", "SELECT 1").contains("1");
        });
    }

    public void kill() {
        host.kill();
    }

    public Flavor flavor() {
        return flavor;
    }

    public String addressForServers() {
        return host.address();
    }

    public int port() {
        return host.port();
    }

    /** Returns the path under which the server can read the file. */
    public String place(String name, byte[] content) {
        return host.place(name, content);
    }

    /** For Literatim. A database is named only for a source. */
    public String url(String database) {
        return url(port(), database);
    }

    public String url(int port, String database) {
        String account = USER + ":" + URLEncoder.encode(PASSWORD, UTF_8) + "@127.0.0.1:" + port + "/";
        return flavor == Flavor.POSTGRES ? "postgresql://" + account + "postgres" : "mysql://" + account + database;
    }

    /** A session of the administrator's. */
    public Sql connect() {
        return flavor == Flavor.POSTGRES
                ? postgres("postgres")
                : new Sql(
                        "jdbc:mariadb://127.0.0.1:" + port()
                                + "/?allowPublicKeyRetrieval=true&allowMultiQueries=true&tinyInt1isBit=false&yearIsDateType=false",
                        "admin",
                        PASSWORD);
    }

    public void execute(String... statements) {
        try (Sql session = connect()) {
            Arrays.stream(statements).forEach(session::execute);
        }
    }

    /** Sets global variables, given as {@code name=value}, while some work runs. */
    public void with(List<String> settings, Runnable work) {
        List<String> undo = new ArrayList<>();
        try {
            for (String setting : settings) {
                String name = setting.split("=", 2)[0];
                String former = value("SELECT @@global." + name);
                undo.add("SET GLOBAL " + name + " = " + (former.matches("\\d+") ? former : "'" + former + "'"));
                execute("SET GLOBAL " + setting);
            }
            work.run();
        } finally {
            undo.forEach(this::execute);
        }
    }

    /** In another of PostgreSQL's databases. */
    public void executeIn(String database, String... statements) {
        try (Sql session = postgres(database)) {
            Arrays.stream(statements).forEach(session::execute);
        }
    }

    private Sql postgres(String database) {
        return new Sql("jdbc:postgresql://127.0.0.1:" + port() + "/" + database, "postgres", PASSWORD);
    }

    public List<List<String>> rows(String query) {
        try (Sql session = connect()) {
            return session.rows(query);
        }
    }

    public String value(String query) {
        return rows(query).get(0).get(0);
    }

    /** Runs a script through the server's own {@code mysql} client, in one session, with its comments. */
    public String script(String database, String sql) {
        return host.client(
                Commands.of(
                        "--default-character-set=utf8mb4",
                        "--max-allowed-packet=1G",
                        "--local-infile=1",
                        "--comments",
                        "--batch",
                        "--skip-column-names",
                        database.isEmpty() ? List.of() : List.of(database)),
                sql.getBytes(UTF_8));
    }

    @Override
    public void close() {
        host.close();
        Runtime.getRuntime().removeShutdownHook(cleanUp);
    }

    @Override
    public String toString() {
        return flavor.toString();
    }

    /** Starts the server without the options that it was given, and with these. */
    public void restartWith(String... onlyOptions) {
        options = List.of();
        restart(onlyOptions);
    }

    /** Makes it a replica. */
    public void follow(Server primary) {
        boolean modern = flavor != Flavor.MARIADB && flavor != Flavor.MYSQL57;
        String account = "%1$s_HOST = '%2$s', %1$s_PORT = %3$d, %1$s_USER = 'admin', %1$s_PASSWORD = '%4$s'"
                .formatted(modern ? "SOURCE" : "MASTER", primary.addressForServers(), primary.port(), PASSWORD);
        execute(
                modern
                        ? "CHANGE REPLICATION SOURCE TO SOURCE_AUTO_POSITION = 1, GET_SOURCE_PUBLIC_KEY = 1, " + account
                        : "CHANGE MASTER TO "
                                + (flavor == Flavor.MARIADB
                                        ? "MASTER_USE_GTID = slave_pos, "
                                        : "MASTER_AUTO_POSITION = 1, ")
                                + account,
                "START " + replica());
    }

    /** The word for one in this server's statements. */
    public String replica() {
        return flavor == Flavor.MYSQL57 ? "SLAVE" : "REPLICA";
    }
}
