package dev.literatim.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.dockerjava.api.model.ExposedPort;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.UUID;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.Container;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.images.builder.Transferable;

/** A server in its makers' image. The container only sleeps, so that the server can be killed and started within it. */
final class ContainerHost implements Host {
    private static final String HOME = "/tmp/literatim";

    private final Flavor flavor;
    private final int port = Host.freePort();
    private final GenericContainer<?> container;
    private final String user;

    ContainerHost(Flavor flavor) {
        this.flavor = flavor;
        user = flavor == Flavor.POSTGRES ? "postgres" : "mysql";
        container = new GenericContainer<>(flavor.release.image());
        container.setPortBindings(List.of("127.0.0.1:" + port + ":" + port));
        container.withCreateContainerCmdModifier(create -> create.withEntrypoint("sleep")
                .withCmd("infinity")
                .withExposedPorts(ExposedPort.tcp(port))
                .withUser(user)
                .getHostConfig()
                .withInit(true));
        container.start();
        shell("mkdir " + HOME);
        shell(
                switch (flavor) {
                    case POSTGRES ->
                        "initdb -D " + HOME
                                + "/data -U postgres -E UTF8 --no-locale --lc-ctype=C.UTF-8 --no-sync --auth=scram-sha-256 --pwfile="
                                + place("password", Server.PASSWORD.getBytes(UTF_8))
                                + " && echo 'host all all all scram-sha-256' >> " + HOME + "/data/pg_hba.conf";
                    case MARIADB ->
                        "mariadb-install-db --no-defaults --datadir=" + HOME
                                + "/data --skip-test-db --auth-root-authentication-method=normal";
                    default -> "mysqld --no-defaults --datadir=" + HOME + "/data --initialize-insecure";
                });
    }

    static boolean engineAnswers() {
        return DockerClientFactory.instance().isDockerAvailable();
    }

    private String shell(String script, Object... arguments) {
        try {
            Container.ExecResult result =
                    container.execInContainer(Commands.of("sh", "-c", script, "sh", Commands.of(arguments))
                            .toArray(String[]::new));
            if (result.getExitCode() != 0) {
                throw new IllegalStateException(result.getStdout() + result.getStderr());
            }
            return result.getStdout();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    @Override
    public int port() {
        return port;
    }

    @Override
    public String home() {
        return HOME;
    }

    @Override
    public String place(String name, byte[] content) {
        // Docker copies as root, so the server's user makes a copy of its own.
        container.copyFileToContainer(Transferable.of(content), "/tmp/arriving-" + name);
        shell("umask 077; cp \"$1\" \"$2\"", "/tmp/arriving-" + name, HOME + "/" + name);
        return HOME + "/" + name;
    }

    @Override
    public void start(List<String> options) {
        List<String> command = flavor == Flavor.POSTGRES
                ? Commands.of("postgres", "-D", HOME + "/data", "-p", port, "-k", HOME, "-h", "*")
                : Commands.of(
                        flavor == Flavor.MARIADB ? "mariadbd" : "mysqld",
                        "--no-defaults",
                        "--datadir=" + HOME + "/data",
                        "--socket=" + HOME + "/socket",
                        "--port=" + port);
        shell("nohup \"$@\" >> " + HOME + "/log 2>&1 & echo $! > " + HOME + "/pid", command, options);
    }

    @Override
    public boolean ended() {
        return shell("kill -0 $(cat " + HOME + "/pid) 2> /dev/null || echo ended")
                .contains("ended");
    }

    @Override
    public void kill() {
        shell(
                "pid=$(cat " + HOME + "/pid); kill -$1 $pid; while kill -0 $pid; do sleep 0.1; done",
                flavor == Flavor.POSTGRES ? "QUIT" : "KILL");
    }

    @Override
    public String client(List<String> options, byte[] script) {
        String file = place(UUID.randomUUID() + ".sql", script);
        return shell(
                "\"$@\" < " + file,
                flavor == Flavor.MARIADB ? "mariadb" : "mysql",
                "--no-defaults",
                "-uroot",
                "--socket=" + HOME + "/socket",
                options);
    }

    @Override
    public String log() {
        return shell("tail -n 30 " + HOME + "/log");
    }

    @Override
    public void close() {
        container.stop();
    }

    @Override
    public String address() {
        return shell("hostname -i").strip();
    }
}
