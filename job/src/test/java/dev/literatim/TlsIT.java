package dev.literatim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Packages;
import dev.literatim.testbed.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TlsIT {
    /** A name that does not count as loopback. */
    private static final String AFAR = "db.test";

    @TempDir
    static Path keys;

    @BeforeAll
    static void makeCertificates() throws Exception {
        Certificates.in(keys);
    }

    /** Checks the pipeline in a JVM in which {@link #AFAR} leads to the rig's servers. Returns the findings. */
    private static String checkFromAfar(Rig rig, String sourceQuery, String targetQuery, int status)
            throws IOException {
        Path hosts = Files.writeString(rig.folder.resolve("hosts"), "127.0.0.1 localhost " + AFAR + "\n");
        Path said = rig.folder.resolve("said");
        ProcessBuilder check = new ProcessBuilder(
                        System.getProperty("literatim.launcher"),
                        "check",
                        "--skip-values",
                        "--source",
                        rig.source.url(rig.database).replace("127.0.0.1", AFAR) + "?" + sourceQuery,
                        "--target",
                        rig.target.url("").replace("127.0.0.1", AFAR) + "?" + targetQuery,
                        "--name",
                        rig.database)
                .redirectErrorStream(true)
                .redirectOutput(said.toFile());
        check.environment().put("JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Djdk.net.hosts.file=" + hosts);
        return new Job(check.start(), said, said).end().expect(status);
    }

    private static Server secured(Flavor flavor, Server.Role role) throws IOException {
        Server server = Servers.own(flavor, role);
        String certificate = server.place("server.pem", Files.readAllBytes(keys.resolve("server.pem")));
        String key = server.place("key.pem", Files.readAllBytes(keys.resolve("key.pem")));
        if (flavor == Flavor.POSTGRES) {
            String rules = server.place(
                    "rules.conf",
                    "host all postgres all scram-sha-256\nhostssl all all all scram-sha-256\n".getBytes(UTF_8));
            server.restart(
                    "--ssl=on", "--ssl_cert_file=" + certificate, "--ssl_key_file=" + key, "--hba_file=" + rules);
        } else {
            server.restart("--ssl-cert=" + certificate, "--ssl-key=" + key);
            server.execute("ALTER USER " + Server.USER + " REQUIRE SSL");
        }
        return server;
    }

    @ParameterizedTest
    @CsvSource({"MYSQL84, POSTGRES", "MARIADB, MYSQL84"})
    @OnlyInFull("MARIADB")
    void eachModeChecksWhatItPromises(Flavor from, Flavor to) throws IOException {
        try (Server source = secured(from, Server.Role.SOURCE);
                Server target = secured(to, Server.Role.TARGET);
                Rig rig = new Rig(source, target)) {
            BiFunction<Server, String, String> url = (server, query) -> (server.url(rig.database) + "?" + query)
                    .replace("127.0.0.1", query.endsWith("#") ? "localhost" : "127.0.0.1")
                    .replace("#", "")
                    .replace("KEYS", keys.toString());
            rig.sql("CREATE TABLE log (n INT)");
            for (String good : List.of(
                    "ssl-mode=preferred",
                    "ssl-mode=required",
                    "ssl-mode=verify-ca&ssl-ca=KEYS/ca.pem",
                    "ssl-mode=verify-identity&ssl-ca=KEYS/ca.pem#")) {
                rig.sourceUrl = url.apply(source, good);
                rig.targetUrl = url.apply(target, good);
                rig.sql("INSERT INTO log VALUES (1)");
                rig.catchUpAndCompare();
            }
            for (String bad : List.of(
                    "ssl-mode=disabled",
                    "ssl-mode=verify-ca",
                    "ssl-mode=verify-ca&ssl-ca=KEYS/other.pem",
                    "ssl-mode=verify-identity&ssl-ca=KEYS/ca.pem",
                    "ssl-ca=KEYS/missing.pem")) {
                rig.sourceUrl = url.apply(source, "ssl-mode=required");
                rig.targetUrl = url.apply(target, bad);
                assertThat(rig.refusal()).as(bad).contains("TLS", "--target");
                rig.sourceUrl = url.apply(source, bad);
                assertThat(rig.refusal()).as(bad).contains("ssl-", "--source");
            }

            assertThat(checkFromAfar(rig, "", "", 1))
                    .contains("signed by CN=ca", "--source with ?ssl-ca=FILE", "--target with ?ssl-ca=FILE");
            String authority = "ssl-ca=" + keys.resolve("ca.pem");
            assertThat(checkFromAfar(rig, authority, authority, 1))
                    .contains(
                            "is for localhost, and not for the host name " + AFAR,
                            "--source with ?ssl-mode=verify-ca&" + authority,
                            "--target with ?ssl-mode=verify-ca&" + authority);
        }
    }

    private static Server askingForCertificates(Flavor flavor, Server.Role role) throws IOException {
        Server server = secured(flavor, role);
        String authority = server.place("ca.pem", Files.readAllBytes(keys.resolve("ca.pem")));
        if (flavor == Flavor.POSTGRES) {
            server.place(
                    "rules.conf", "host all postgres all scram-sha-256\nhostssl all all all cert\n".getBytes(UTF_8));
            server.restart("--ssl_ca_file=" + authority);
        } else {
            server.restart("--ssl-ca=" + authority);
            server.execute("ALTER USER " + Server.USER + " REQUIRE SUBJECT '/CN=" + Server.USER + "'");
        }
        return server;
    }

    @ParameterizedTest
    @CsvSource({"MYSQL84, POSTGRES", "MARIADB, MYSQL84", "MYSQL80, MARIADB"})
    @Tag(Matrix.FULL)
    void bothEndsGetTheClientCertificate(Flavor from, Flavor to) throws Exception {
        String trusted = Certificates.forClient(keys, "client-" + from, "ca");
        String stranger = Certificates.forClient(keys, "stranger-" + from, "other");
        try (Server source = askingForCertificates(from, Server.Role.SOURCE);
                Server target = askingForCertificates(to, Server.Role.TARGET);
                Rig rig = new Rig(source, target)) {
            rig.sql("CREATE TABLE log (n INT)");
            for (String good : List.of(trusted, trusted + "&ssl-ca=" + keys.resolve("ca.pem"))) {
                rig.sourceUrl = source.url(rig.database) + "?" + good;
                rig.targetUrl = target.url("") + "?" + good;
                rig.sql("INSERT INTO log VALUES (1)");
                rig.catchUpAndCompare();
            }
            Map.of(
                            "ssl-mode=required",
                            "add ssl-cert=FILE",
                            stranger,
                            "trusts the authority of",
                            "ssl-cert=missing.pem",
                            "cannot be used")
                    .forEach((bad, words) -> {
                        rig.sourceUrl = source.url(rig.database) + "?" + trusted;
                        rig.targetUrl = target.url("") + "?" + bad;
                        assertThat(rig.refusal()).contains(words, "--target");
                        rig.sourceUrl = source.url(rig.database) + "?" + bad;
                        assertThat(rig.refusal()).contains(words, "--source");
                    });
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void postgresGetsAPasswordInClearOnlyOverVerifiedTls() throws IOException {
        try (Server target = secured(Flavor.POSTGRES, Server.Role.TARGET);
                Rig rig = new Rig(Servers.source(Flavor.MYSQL84), target)) {
            rig.fill(1);
            target.place("rules.conf", "host all all all password\n".getBytes(UTF_8));
            target.restart();
            String url = rig.targetUrl;
            for (String unverified : List.of("", "?ssl-mode=required")) {
                rig.targetUrl = url + unverified;
                assertThat(rig.refusal()).contains("in clear", "--target with ?ssl-mode=verify-identity");
            }
            rig.targetUrl = url + "?ssl-ca=" + keys.resolve("ca.pem");
            rig.catchUpAndCompare();
        }
    }

    @Test
    void preferredDoesWithoutTlsAndRequiredDoesNot() {
        assumeMariaDbLacksTls();
        try (Rig rig = Rig.of(Flavor.MARIADB, Flavor.MARIADB)) {
            rig.fill(1);
            rig.sourceUrl += "?ssl-mode=preferred";
            rig.targetUrl += "?ssl-mode=preferred";
            rig.catchUpAndCompare();
            rig.targetUrl = rig.targetUrl.replace("preferred", "required");
            assertThat(rig.refusal()).contains("does not offer TLS", "--target with ?ssl-mode=disabled");
            rig.sourceUrl = rig.sourceUrl.replace("preferred", "required");
            assertThat(rig.refusal()).contains("does not offer TLS");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"disabled", "required"})
    void cachingSha2PasswordWorksWithAnEmptyCache(String mode) {
        try (Rig rig = Rig.into(Flavor.MYSQL84)) {
            rig.fill(1);
            for (Server server : List.of(rig.source, rig.target)) {
                assertThat(server.value("SELECT plugin FROM mysql.user WHERE user = 'copier'"))
                        .isEqualTo("caching_sha2_password");
                server.execute("FLUSH PRIVILEGES");
            }
            rig.sourceUrl += "?ssl-mode=" + mode;
            rig.targetUrl += "?ssl-mode=" + mode;
            rig.catchUpAndCompare();
        }
    }

    @ParameterizedTest
    @CsvSource({"POSTGRES", "MARIADB"})
    @OnlyInFull("MARIADB")
    void awayFromLoopbackPlainTextMustBeAskedFor(Flavor to) throws IOException {
        assumeMariaDbLacksTls();
        try (Rig rig = Rig.of(Flavor.MARIADB, to)) {
            rig.fill(1);
            assertThat(checkFromAfar(rig, "", "", 1))
                    .contains(
                            "does not offer TLS",
                            "--source with ?ssl-mode=disabled",
                            "--target with ?ssl-mode=disabled");
            checkFromAfar(rig, "ssl-mode=disabled", "ssl-mode=preferred", 0);
        }
    }

    @Test
    void theAuthorityThatMySqlGeneratesIsEnough() throws IOException {
        try (Rig rig = Rig.into(Flavor.MYSQL84)) {
            rig.fill(1);
            assertThat(checkFromAfar(rig, "", "", 1))
                    .contains("Auto_Generated_CA", "--source with ?ssl-ca=FILE", "--target with ?ssl-ca=FILE");
            List<String> queries = new ArrayList<>();
            for (Server server : List.of(rig.source, rig.target)) {
                server.execute("FLUSH PRIVILEGES");
                Path authority = Path.of(server.value("SELECT @@datadir"), "ca.pem");
                assumeTrue(Files.isReadable(authority), "The server's files are in a container.");
                queries.add("ssl-ca=" + authority);
            }
            checkFromAfar(rig, queries.get(0), queries.get(1), 0);
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void fallingBackToPlainTextDoesNotExposeThePassword() throws IOException {
        try (Server source = Servers.own(Flavor.MYSQL84, Server.Role.SOURCE, "--tls-version=");
                Server target = Servers.own(Flavor.MYSQL84, Server.Role.TARGET);
                Rig rig = new Rig(source, target)) {
            rig.fill(1);
            source.execute("FLUSH PRIVILEGES");
            target.restart("--tls-version=");
            assertThat(checkFromAfar(rig, "ssl-mode=preferred", "ssl-mode=preferred", 1))
                    .contains(
                            "under a key that nothing checks",
                            "--source with ?ssl-mode=disabled",
                            "--target with ?ssl-mode=disabled");
            checkFromAfar(rig, "ssl-mode=disabled", "ssl-mode=disabled", 0);
        }
    }

    /** MariaDB's tests come with a plug-in that asks for the password as RDS's does for an IAM token. */
    @Test
    @Tag(Matrix.FULL)
    void aPasswordGoesInClearOnlyOverVerifiedTls() throws IOException {
        Servers.require(
                Packages.file("/usr/lib/mysql/plugin/auth_test_plugin.so", "mariadb-test"),
                "Install Debian's mariadb-test.");
        try (Server source = secured(Flavor.MARIADB, Server.Role.SOURCE);
                Server target = secured(Flavor.MARIADB, Server.Role.TARGET);
                Rig rig = new Rig(source, target)) {
            rig.fill(1);
            String token = "s3cr&X-Amz-Signature=" + "f".repeat(900);
            for (Server server : List.of(source, target)) {
                assumeTrue(
                        Files.exists(Path.of(server.value("SELECT @@plugin_dir"), "auth_test_plugin.so")),
                        "This server is not the machine's own.");
                server.restart("--plugin-maturity=unknown");
                server.execute(
                        "INSTALL PLUGIN cleartext_plugin_server SONAME 'auth_test_plugin.so'",
                        "CREATE USER iam IDENTIFIED WITH cleartext_plugin_server AS '" + token + "'",
                        "GRANT ALL ON *.* TO iam");
            }
            BiFunction<Server, String, String> url =
                    (server, query) -> server.url(rig.database).replaceFirst("//.*@", "//iam@") + "?" + query;
            Path file = Files.writeString(rig.folder.resolve("token"), token);
            String[] files = {"--source-password-file=" + file, "--target-password-file=" + file};

            for (String unverified : List.of("ssl-mode=disabled", "ssl-mode=preferred", "ssl-mode=required")) {
                rig.sourceUrl = url.apply(source, "ssl-ca=" + keys.resolve("ca.pem"));
                rig.targetUrl = url.apply(target, unverified);
                assertThat(rig.refusal(files)).contains("in clear", "--target with ?ssl-mode=verify-identity");
                rig.sourceUrl = url.apply(source, unverified);
                assertThat(rig.refusal(files)).contains("in clear", "--source with ?ssl-mode=verify-identity");
            }
            rig.sourceUrl = url.apply(source, "ssl-ca=" + keys.resolve("ca.pem"));
            rig.targetUrl = url.apply(target, "ssl-ca=" + keys.resolve("ca.pem"));
            rig.catchUpAndCompare(
                    "--source-password-command=echo '" + token + "'", "--target-password-command=echo '" + token + "'");
        }
    }

    private static void assumeMariaDbLacksTls() {
        assumeFalse(Flavor.areNewer(), "MariaDB 11.8 makes a certificate for itself.");
    }
}
