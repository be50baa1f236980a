package dev.literatim.ddl;

import dev.literatim.schema.CharacterSets;
import dev.literatim.schema.Collation;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ServerVersion;
import java.util.Locale;

/**
 * What a session's settings mean for reading its statements.
 *
 * @param shown the text is the server's own SHOW CREATE TABLE
 */
record Rules(Session session, boolean shown) {
    enum Mode {
        REAL_AS_FLOAT(0),
        ANSI_QUOTES(2),
        ORACLE(9),
        MAXDB(12),
        NO_BACKSLASH_ESCAPES(20),
        STRICT_TRANS_TABLES(21),
        STRICT_ALL_TABLES(22),
        PAD_CHAR_TO_FULL_LENGTH(31),
        /** MariaDB's. The same bit is another mode in MySQL. */
        EMPTY_STRING_IS_NULL(32);

        private final int bit;

        Mode(int bit) {
            this.bit = bit;
        }
    }

    boolean has(Mode mode) {
        return (session.sqlMode() & (1L << mode.bit)) != 0;
    }

    ServerVersion server() {
        return session.server();
    }

    boolean mariaDb() {
        return session.server().mariaDb();
    }

    CharacterSets charsets() {
        return session.charsets();
    }

    int maxBytes(ColumnType type) {
        return charsets().maxBytes(type.charset());
    }

    String fold(String name) {
        return session.foldsNames() ? name.toLowerCase(Locale.ROOT) : name;
    }

    Collation defaultCollation(String charset) {
        Collation chosen = session.utf8mb4Collation();
        try {
            return charset.equals("utf8mb4") && chosen != null
                    ? chosen
                    : charsets().defaultCollation(charset);
        } catch (Refusal unlisted) {
            throw new DdlException("the character set " + charset + " is not known");
        }
    }
}
