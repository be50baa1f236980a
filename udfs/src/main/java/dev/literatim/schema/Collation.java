package dev.literatim.schema;

import java.util.Locale;

/**
 * A character set with one of its collations. Both are in lower case, and {@code utf8} is always spelled
 * {@code utf8mb3}.
 */
public record Collation(String charset, String name) {
    public static final Collation BINARY = new Collation("binary", "binary");

    /** From a full collation name as any server spells it, such as {@code utf8_general_ci}. */
    public static Collation named(String spelled) {
        String name = spelled.toLowerCase(Locale.ROOT).replaceFirst("^utf8_", "utf8mb3_");
        int end = name.indexOf('_');
        return new Collation(end < 0 ? name : name.substring(0, end), name);
    }

    /** Whether spaces at the end of a value make no difference to a comparison. */
    public boolean padsSpaces() {
        return !name.contains("_0900_") && !name.contains("_nopad") && !equals(BINARY);
    }

    public boolean ignoresCase() {
        return name.endsWith("_ci");
    }
}
