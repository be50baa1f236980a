package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Packages;
import dev.literatim.testbed.Server;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A Django project moves from MySQL into the tables that its own migrations make in PostgreSQL. */
@Tag(Matrix.FULL)
class DjangoIT {
    private static String manage(Server server, String database, String... command) {
        boolean postgres = server.flavor() == Flavor.POSTGRES;
        String settings = Job.JSON
                .createObjectNode()
                .put("ENGINE", "django.db.backends." + (postgres ? "postgresql" : "mysql"))
                .put("HOST", "127.0.0.1")
                .put("PORT", server.port())
                .put("NAME", database)
                .put("USER", postgres ? Server.USER : "admin")
                .put("PASSWORD", Server.PASSWORD)
                .set(
                        "OPTIONS",
                        postgres
                                ? Job.JSON.createObjectNode()
                                : Job.JSON.createObjectNode().put("charset", "utf8mb4"))
                .toString();
        return Commands.run(Commands.of(
                "/usr/bin/python3",
                "-B",
                Servers.PROJECT.resolve("job/src/test/resources/applications/shop.py"),
                settings,
                List.of(command)));
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL84", "MARIADB"})
    void aUserLogsInReadsTheOldOrdersAndPlacesANewOne(Flavor source) {
        for (String module : List.of("django", "MySQLdb", "psycopg2")) {
            Servers.require(
                    Packages.file(
                            "/usr/lib/python3/dist-packages/" + module,
                            "python3-django python3-mysqldb python3-psycopg2"),
                    "Install Debian's python3-django, python3-mysqldb and python3-psycopg2.");
        }
        try (Rig rig = Rig.of(source, Flavor.POSTGRES)) {
            rig.inTarget("CREATE DATABASE @DB@ OWNER copier");
            rig.targetUrl = rig.targetUrl.replaceFirst("postgres$", rig.database);
            manage(rig.source, rig.database, "install");
            manage(rig.source, rig.database, "write", "1");
            manage(rig.target, rig.database, "install");

            assertThat(rig.command("check").expect(0)).contains("pass --rename DB=public");
            assertThat(rig.command("check", "--rename", "@DB@=public").expect(1))
                    .contains("column wait", "interval from microseconds", "--overwrite");
            String[] options = {
                "--rename", "@DB@=public", "--overwrite", "--type", "@DB@.shop_order.wait=interval from microseconds"
            };
            rig.command("check", List.of(options)).expect(0);
            Job job = rig.start(options);
            manage(rig.source, rig.database, "write", "100");
            job.awaitSaying("set aside");
            manage(rig.source, rig.database, "write", "200");
            assertThat(rig.command("cutover", "--writes-stopped", List.of(options))
                            .expect(0))
                    .contains("is ready")
                    .doesNotContain("could not be made");

            assertThat(manage(rig.target, rig.database, "read"))
                    .contains("2001:db8::1", "Zo\\u00eb200")
                    .isEqualTo(manage(rig.source, rig.database, "read"));
            assertThat(manage(rig.target, rig.database, "log-in", "Zoë100")).isEqualTo("True\n");
            assertThat(manage(rig.target, rig.database, "add")).isEqualTo("True\n");
        }
    }
}
