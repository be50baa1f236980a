package dev.literatim;

import dev.literatim.testbed.Commands;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;

/**
 * Makes server.pem and key.pem for localhost, and the PEM files of two authorities: ca signed it, and other did not.
 */
public final class Certificates {
    private Certificates() {}

    public static Path in(Path keys) throws IOException, GeneralSecurityException {
        for (String authority : List.of("ca", "other")) {
            keytool(
                    keys,
                    "-genkeypair",
                    "-alias",
                    authority,
                    "-dname",
                    "CN=" + authority,
                    "-keyalg",
                    "RSA",
                    "-ext",
                    "bc:c");
            keytool(keys, "-exportcert", "-rfc", "-alias", authority, "-file", keys.resolve(authority + ".pem"));
        }
        keytool(
                keys,
                "-genkeypair",
                "-alias",
                "server",
                "-dname",
                "CN=localhost",
                "-keyalg",
                "RSA",
                "-signer",
                "ca",
                "-ext",
                "san=dns:localhost");
        keytool(keys, "-exportcert", "-rfc", "-alias", "server", "-file", keys.resolve("server.pem"));
        byte[] key = KeyStore.getInstance(keys.resolve("store").toFile(), "changeit".toCharArray())
                .getKey("server", "changeit".toCharArray())
                .getEncoded();
        Files.writeString(
                keys.resolve("key.pem"),
                "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
                        .formatted(
                                "PRIVATE KEY",
                                Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(key)));
        return keys;
    }

    private static void keytool(Path keys, Object... arguments) {
        Commands.run(Commands.of(
                Commands.JAVA.resolveSibling("keytool"),
                "-J-XX:TieredStopAtLevel=1",
                List.of(arguments),
                "-keystore",
                keys.resolve("store"),
                "-storepass",
                "changeit"));
    }
}
