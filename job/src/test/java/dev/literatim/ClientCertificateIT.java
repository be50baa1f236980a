package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.config.Endpoint;
import dev.literatim.config.Password;
import dev.literatim.config.Tls;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Packages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import javax.net.ssl.X509KeyManager;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads the files that OpenSSL writes. */
class ClientCertificateIT {
    @TempDir
    Path folder;

    private void openssl(String arguments) {
        Commands.run(Commands.of(
                Servers.require(Packages.program("openssl", "openssl"), "Install OpenSSL."),
                Stream.of(arguments.split(" "))
                        .map(word -> word.endsWith(".pem") ? folder.resolve(word) : word)
                        .toList()));
    }

    private void make(String kind) {
        openssl("req -x509 -nodes -subj /CN=me -keyout key.pem -out cert.pem -newkey " + kind);
    }

    private X509KeyManager read(String query) {
        Tls tls = Endpoint.parse(
                        "--source", "mysql://me@localhost?" + query.replace("=", "=" + folder + "/"), 0, Password.NONE)
                .tls();
        return (X509KeyManager) tls.keys("--source")[0];
    }

    @ParameterizedTest
    @ValueSource(strings = {"rsa:2048", "ec -pkeyopt ec_paramgen_curve:P-256", "ec -pkeyopt ec_paramgen_curve:P-521"})
    void takesAKeyInEitherFormAndBesideItsCertificate(String kind) throws IOException {
        make(kind);
        openssl("pkey -traditional -in key.pem -out bare.pem");
        Files.writeString(
                folder.resolve("both.pem"),
                Commands.read(folder.resolve("bare.pem")) + Commands.read(folder.resolve("cert.pem")));

        for (String query :
                List.of("ssl-cert=cert.pem&ssl-key=key.pem", "sslcert=cert.pem&sslkey=bare.pem", "ssl-cert=both.pem")) {
            assertThat(read(query).getClientAliases(kind.split("[: ]", 2)[0].toUpperCase(Locale.ROOT), null))
                    .as(query)
                    .hasSize(1);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "ssl-cert=missing.pem, NoSuchFile",
        "ssl-cert=key.pem, key.pem holds no certificate",
        "ssl-cert=cert.pem, cert.pem holds no key",
        "ssl-cert=cert.pem&ssl-key=locked.pem, an encrypted one",
        "ssl-cert=cert.pem&ssl-key=other.pem, does not belong",
        "ssl-cert=cert.pem&ssl-key=edwards.pem, does not belong",
        "ssl-key=key.pem, ssl-key without ssl-cert"
    })
    void saysWhatIsWrong(String query, String words) {
        make("ec -pkeyopt ec_paramgen_curve:P-256");
        openssl("pkey -in key.pem -out locked.pem -aes128 -passout pass:phrase");
        openssl("genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out other.pem");
        openssl("genpkey -algorithm ed25519 -out edwards.pem");

        assertThatThrownBy(() -> read(query)).hasMessageContainingAll("--source", words);
    }
}
