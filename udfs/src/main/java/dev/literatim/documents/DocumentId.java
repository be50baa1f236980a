package dev.literatim.documents;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/** Gives each key an id that no other key of its table has. */
public final class DocumentId {
    private static final int LONGEST_BYTES = 512;
    private static final String HASHED = "sha256:";

    private DocumentId() {}

    /** From the JSON spellings of the key's values. */
    public static String of(List<String> key) {
        String id = key.size() == 1 ? Document.text(key.get(0)) : "[" + String.join(",", key) + "]";
        byte[] bytes = id.getBytes(UTF_8);
        if (bytes.length > 0 && bytes.length <= LONGEST_BYTES && !id.startsWith(HASHED)) {
            return id;
        }
        return hashed(bytes);
    }

    /**
     * For a version of a row that has ended at this time. Its open version has the row's own id, which this can never
     * be.
     */
    public static String ofVersion(String id, long epochMicros) {
        return hashed(id.getBytes(UTF_8)) + "@" + epochMicros;
    }

    private static String hashed(byte[] bytes) {
        try {
            return HASHED
                    + HexFormat.of()
                            .formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java has SHA-256", e);
        }
    }
}
