package dev.literatim.filter;

import java.io.Serializable;
import java.util.List;

/**
 * A column's name or a literal.
 *
 * @param text without quotes, escapes and prefixes
 * @param at how many characters of the condition come before it
 */
record Term(Kind kind, String text, int at) implements Serializable {
    enum Kind {
        NAME,
        NULL,
        NUMBER,
        /** A number with an exponent, which is a DOUBLE. */
        APPROXIMATE,
        STRING,
        HEX,
        /** The zero that a column is compared with where it stands for a truth value. */
        FALSITY,
        DATE,
        TIME,
        TIMESTAMP
    }

    boolean is(Kind... some) {
        return List.of(some).contains(kind);
    }

    Misfit misfit(String what, String remedy) {
        return new Misfit(at, what, remedy);
    }
}
