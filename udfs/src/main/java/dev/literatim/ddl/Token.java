package dev.literatim.ddl;

/**
 * One piece of a statement.
 *
 * @param bytes a name or a string without its quotes and escapes, or the value of a hex or bit literal
 * @param keyword an unquoted word in upper case, a number or a symbol; empty for anything else
 */
record Token(Kind kind, byte[] bytes, String keyword, int start, int end) {
    enum Kind {
        WORD,
        QUOTED_NAME,
        STRING,
        NUMBER,
        BINARY_STRING,
        SYMBOL,
        END
    }

    boolean isName() {
        return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
    }
}
