package dev.literatim.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Base64;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Passwords in the form that PostgreSQL stores for SCRAM-SHA-256 (RFC 5802). */
final class Scram {
    private static final String SALT = "literatim";

    private Scram() {}

    /**
     * With one iteration. The usual 4,096 are a tenth of the tests' work, and only PostgreSQL 16 can be told to use
     * fewer.
     */
    static String quickSecret(String password) {
        try {
            byte[] salted = hmac(password.getBytes(UTF_8), SALT + "\0\0\0\1");
            Base64.Encoder base64 = Base64.getEncoder();
            return "SCRAM-SHA-256$1:%s$%s:%s"
                    .formatted(
                            base64.encodeToString(SALT.getBytes(UTF_8)),
                            base64.encodeToString(
                                    MessageDigest.getInstance("SHA-256").digest(hmac(salted, "Client Key"))),
                            base64.encodeToString(hmac(salted, "Server Key")));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static byte[] hmac(byte[] key, String text) throws GeneralSecurityException {
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(key, "HmacSHA256"));
        return mac.doFinal(text.getBytes(UTF_8));
    }
}
