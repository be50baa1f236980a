package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Passwords that change while the job runs. */
class PasswordsIT {
    /** An account of the test's own, whose password the job finds in a file. */
    private record Account(Server server, String user, Path file) {
        static Account on(Server server, Rig rig, String side) {
            Account account = new Account(server, rig.database + side, rig.folder.resolve(side + " password"));
            server.execute(
                    "CREATE USER " + account.user,
                    server.flavor() == Flavor.POSTGRES
                            ? "GRANT CREATE ON DATABASE postgres TO " + account.user
                            : "GRANT ALL ON *.* TO " + account.user);
            account.change("s3cr-first");
            account.publish("s3cr-first");
            return account;
        }

        void change(String password) {
            server.execute("ALTER USER " + user
                    + (server.flavor() == Flavor.POSTGRES ? " PASSWORD '" : " IDENTIFIED BY '") + password + "'");
        }

        void publish(String password) {
            Commands.run(Commands.of("mv", Commands.write(Path.of(file + ".new"), password + "\n"), file));
        }

        /** A session outlasts a change of its password. */
        void endSessions() {
            if (server.flavor() == Flavor.POSTGRES) {
                server.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = '" + user + "'");
            } else {
                server.execute("KILL USER " + user);
            }
        }

        String url(String shared) {
            return shared.replaceFirst("//.*@", "//" + user + "@");
        }

        String option(String side, String kind) {
            return "--%s-password-%s=%s".formatted(side, kind, kind.equals("file") ? file : "cat '" + file + "'");
        }
    }

    @ParameterizedTest
    @CsvSource({"POSTGRES, command, file", "MARIADB, file, command"})
    @OnlyInFull("MARIADB")
    void theJobOutlastsARotation(Flavor to, String sourceKind, String targetKind) {
        try (Rig rig = Rig.of(Flavor.MARIADB, to)) {
            rig.fill(1);
            Account source = Account.on(rig.source, rig, "source");
            Account target = Account.on(rig.target, rig, "target");

            rig.sourceUrl = source.url(rig.sourceUrl);
            rig.targetUrl = target.url(rig.targetUrl);
            Job job = rig.start(
                    "--control-schema=@DB@_control",
                    source.option("source", sourceKind),
                    target.option("target", targetKind));
            job.awaitEqual(rig);

            for (Account account : List.of(source, target)) {
                account.change("s3cr-second");
                account.endSessions();
                rig.sql("INSERT INTO t SELECT MAX(id) + 1, 'meanwhile' FROM t");
                job.await(
                        "a login has been refused",
                        () -> job.said().matches("(?s).*(denied|failed) for user ." + account.user() + ".*"));
                account.publish("s3cr-second");

                job.awaitEqual(rig);
            }

            assertThat(job.stop().said()).doesNotContain("s3cr");
            assertThat(rig.copy("SELECT * FROM @DB@_control.literatim_notes"))
                    .isNotEmpty()
                    .noneMatch(note -> note.contains("s3cr"));
        }
    }

    @Test
    void aCommandThatFailsAtTheStartIsARefusal() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.targetUrl = rig.targetUrl.replaceFirst(":s3cr.*@", "@");

            assertThat(rig.refusal("--target-password-command", "sh -c 'echo s3cr; echo s3cr >&2; exit 7'"))
                    .contains("--target-password-command ended with status 7");
        }
    }
}
