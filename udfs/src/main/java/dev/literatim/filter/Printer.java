package dev.literatim.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.schema.Collation;
import dev.literatim.schema.Collator;
import dev.literatim.schema.Column;
import dev.literatim.text.Transcoder;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;

/**
 * Spells the two things in a criterion that come from the user's text. Neither can end the name or the literal that it
 * stands in.
 *
 * @param strings gives a string's bytes in a collation's character set
 */
record Printer(Function<Column, String> names, Function<Collation, Function<Term, byte[]>> strings) {
    /** Tells apart criteria that may pass different rows. Names do not count, and no code page is needed. */
    static final Printer MEANING = new Printer(
            column -> "#" + column.id(), collation -> string -> string.text().getBytes(UTF_8));

    static Printer forSource(Function<Column, String> names, Function<String, Transcoder> transcoders) {
        return new Printer(names, collation -> string -> encoded(string, collation, transcoders));
    }

    static byte[] encoded(Term string, Collation collation, Function<String, Transcoder> transcoders) {
        byte[] bytes = transcoders.apply(collation.charset()).encode(string.text());
        if (bytes == null) {
            throw string.misfit(
                    "the string has a character for which the column's character set, " + collation.charset()
                            + ", has no one code",
                    "Leave that character out.");
        }
        return bytes;
    }

    String name(Column column) {
        return names.apply(column);
    }

    String text(Term string, Collation collation) {
        return "_" + collation.charset() + " " + hex(strings.apply(collation).apply(string)) + " COLLATE "
                + collation.name();
    }

    static String hex(byte[] bytes) {
        return "X'" + HexFormat.of().formatHex(bytes) + "'";
    }

    static String comparison(Operator operator, List<String> literals) {
        return literals.size() == 1
                ? operator.sql() + " " + literals.get(0)
                : "IN (" + String.join(", ", literals) + ")";
    }

    static String like(String pattern) {
        return "LIKE " + pattern + " ESCAPE '" + Collator.LIKE_ESCAPE + "'";
    }
}
