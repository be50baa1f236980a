package dev.literatim.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A server that runs as a child process, with its data in a temporary folder. */
final class ProcessHost implements Host {

    private final Flavor flavor;
    private final Installation programs;
    private final int port = Host.freePort();
    private final Path home;
    private @Nullable Process process;

    ProcessHost(Flavor flavor) {
        this.flavor = flavor;
        programs = Installation.of(flavor)
                .orElseThrow(() -> new IllegalStateException(flavor.obstacle().orElseThrow()));
        home = Path.of(Commands.run(Commands.of(
                        flavor == Flavor.POSTGRES ? Commands.UNPRIVILEGED : List.of(),
                        "mktemp",
                        "-d",
                        "/tmp/literatim-XXXXXXXX"))
                .strip());
        Commands.run(
                switch (flavor) {
                    case POSTGRES ->
                        Commands.of(
                                Commands.UNPRIVILEGED,
                                programs.program("initdb"),
                                "-D",
                                home + "/data",
                                "-U",
                                "postgres",
                                "-E",
                                "UTF8",
                                "--no-locale",
                                "--lc-ctype=C.UTF-8",
                                "--no-sync",
                                "--auth=scram-sha-256",
                                "--pwfile=" + place("password", Server.PASSWORD.getBytes(UTF_8)));
                    case MARIADB ->
                        Commands.of(
                                programs.program("mariadb-install-db"),
                                dataOptions(),
                                "--skip-test-db",
                                "--auth-root-authentication-method=normal");
                    default -> Commands.of("cp", "-r", emptyMySql(), home + "/data");
                });
    }

    /**
     * A data folder as MySQL initializes it, which takes it twenty times as long as a copy. Each copy draws its own
     * UUID.
     */
    private Path emptyMySql() {
        Path mysqld = programs.program("mysqld");
        Path folder = mysqld.resolveSibling("../empty-data").normalize();
        return Packages.alone(() -> {
            if (!Files.exists(folder)) {
                Commands.run(Commands.of(mysqld, dataOptions(), "--initialize-insecure"));
                Commands.run(Commands.of(
                        "sh",
                        "-ec",
                        "rm -rf \"$1/auto.cnf\" \"$2.new\"; mv \"$1\" \"$2.new\"; mv \"$2.new\" \"$2\"",
                        "sh",
                        home + "/data",
                        folder));
            }
            return folder;
        });
    }

    private List<String> dataOptions() {
        return Commands.of(
                "--no-defaults",
                "--datadir=" + home + "/data",
                // A server that starts deletes the temporary tables in this folder, whichever server they belong to.
                "--tmpdir=" + home,
                Commands.AS_ROOT ? List.of("--user=root") : List.of());
    }

    @Override
    public int port() {
        return port;
    }

    @Override
    public String home() {
        return home.toString();
    }

    @Override
    public String place(String name, byte[] content) {
        Path file = home.resolve(name);
        try {
            Files.write(file, content);
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
            return Files.setOwner(file, Files.getOwner(home)).toString();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void start(List<String> options) {
        List<String> command = flavor == Flavor.POSTGRES
                ? Commands.of(
                        Commands.UNPRIVILEGED,
                        programs.program("postgres"),
                        "-D",
                        home + "/data",
                        "-p",
                        port,
                        "-k",
                        home,
                        "-h",
                        "127.0.0.1",
                        options)
                : Commands.of(
                        programs.program(flavor == Flavor.MARIADB ? "mariadbd" : "mysqld"),
                        dataOptions(),
                        "--socket=" + home + "/socket",
                        "--port=" + port,
                        "--bind-address=127.0.0.1",
                        options);
        try {
            process = new ProcessBuilder(command)
                    .directory(home.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(
                            ProcessBuilder.Redirect.appendTo(home.resolve("log").toFile()))
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public boolean ended() {
        return process == null || !process.isAlive();
    }

    @Override
    public void kill() {
        if (process != null && process.isAlive()) {
            // For PostgreSQL this signal is the abrupt end that takes its backends along.
            Commands.run(Commands.of(
                    "sh",
                    "-c",
                    "kill -" + (flavor == Flavor.POSTGRES ? "QUIT " : "KILL ") + process.pid() + " || true"));
            process.onExit().join();
        }
    }

    @Override
    public String client(List<String> options, byte[] script) {
        return Commands.run(
                Commands.of(
                        programs.program(flavor == Flavor.MARIADB ? "mariadb" : "mysql"),
                        "--no-defaults",
                        "-uroot",
                        flavor == Flavor.MARIADB ? List.of("--skip-ssl") : List.of(),
                        "--socket=" + home + "/socket",
                        options),
                script);
    }

    @Override
    public String log() {
        return Commands.run(Commands.of("tail", "-n", 30, home.resolve("log")));
    }

    @Override
    public void close() {
        kill();
        Commands.deleteTree(home);
    }

    @Override
    public String address() {
        return "127.0.0.1";
    }
}
