package dev.literatim;

import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Server;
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
        issue(keys, "server", "localhost", "ca", "key.pem");
        return keys;
    }

    /**
     * Adds NAME.pem and NAME-key.pem for the job's user, signed by one of the authorities. Returns a URL's parameters.
     */
    public static String forClient(Path keys, String name, String authority)
            throws IOException, GeneralSecurityException {
        issue(keys, name, Server.USER, authority, name + "-key.pem");
        return "ssl-cert=%1$s.pem&ssl-key=%1$s-key.pem".formatted(keys.resolve(name));
    }

    private static void issue(Path keys, String name, String subject, String authority, String keyFile)
            throws IOException, GeneralSecurityException {
        keytool(
                keys,
                "-genkeypair",
                "-alias",
                name,
                "-dname",
                "CN=" + subject,
                "-keyalg",
                "RSA",
                "-signer",
                authority,
                "-ext",
                "san=dns:" + subject);
        keytool(keys, "-exportcert", "-rfc", "-alias", name, "-file", keys.resolve(name + ".pem"));
        byte[] key = KeyStore.getInstance(keys.resolve("store").toFile(), "changeit".toCharArray())
                .getKey(name, "changeit".toCharArray())
                .getEncoded();
        Files.writeString(
                keys.resolve(keyFile),
                "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
                        .formatted(
                                "PRIVATE KEY",
                                Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(key)));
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
