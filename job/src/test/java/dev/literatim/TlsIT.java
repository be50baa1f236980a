package dev.literatim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiFunction;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TlsIT {
    @TempDir
    static Path keys;

    @BeforeAll
    static void makeCertificates() throws Exception {
        Certificates.in(keys);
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
        }
    }

    @Test
    void preferredDoesWithoutTlsAndRequiredDoesNot() {
        try (Rig rig = Rig.of(Flavor.MARIADB, Flavor.MARIADB)) {
            rig.fill(1);
            rig.sourceUrl += "?ssl-mode=preferred";
            rig.targetUrl += "?ssl-mode=preferred";
            rig.catchUpAndCompare();
            rig.targetUrl = rig.targetUrl.replace("preferred", "required");
            assertThat(rig.refusal()).contains("TLS settings in --target");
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
}
