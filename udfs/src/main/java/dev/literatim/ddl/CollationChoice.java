package dev.literatim.ddl;

import dev.literatim.schema.Collation;
import org.jspecify.annotations.Nullable;

/** What a statement says about the character set and collation of a column, a table or a database. */
final class CollationChoice {
    private static final String INHERITED = "default";

    private @Nullable String charset;
    private @Nullable String collation;

    /** Takes a CHARACTER SET or COLLATE clause, if one comes next. */
    boolean accept(Tokens in) {
        if (in.accept("CHARACTER SET", "CHAR SET", "CHARSET")) {
            in.accept("=");
            setCharset(in.setting());
            return true;
        }
        if (in.accept("COLLATE")) {
            in.accept("=");
            collation = in.setting();
            return true;
        }
        return false;
    }

    void setCharset(String name) {
        charset = name.equals("utf8") ? "utf8mb3" : name;
    }

    /** The BINARY attribute. */
    void compareBytes() {
        collation = "bin";
    }

    boolean stated() {
        return charset != null || collation != null;
    }

    /** Whether CHARACTER SET DEFAULT asks for the choice of the level above. */
    boolean resets() {
        return INHERITED.equals(charset);
    }

    /** Whether the collation fits several character sets, and none is named. */
    boolean needsCharset() {
        return charset == null && collation != null && (contextual(collation) || collation.equals(INHERITED));
    }

    private static boolean contextual(String name) {
        return name.equals("bin") || name.startsWith("uca1400_");
    }

    Collation resolve(Collation inherited, Rules rules) {
        Collation usual = charset == null || resets() ? inherited : rules.defaultCollation(charset);
        if (collation == null) {
            return usual;
        }
        if (collation.equals(INHERITED)) {
            return rules.defaultCollation(usual.charset());
        }
        if (contextual(collation)) {
            return usual.equals(Collation.BINARY) ? usual : Collation.named(usual.charset() + "_" + collation);
        }
        Collation named = Collation.named(collation);
        return new Collation(rules.defaultCollation(named.charset()).charset(), named.name());
    }
}
