package dev.literatim.schema;

import org.jspecify.annotations.Nullable;

/** What the source server knows about its character sets. Names are spelled as in {@link Collation}. */
public interface CharacterSets {
    /** Throws a {@link Refusal} for a character set that the server does not list. */
    Collation defaultCollation(String charset);

    /** The most bytes that one character takes. */
    int maxBytes(String charset);

    /** The text that the server reads in these bytes, or null if they are not valid; {@code binary} reads as UTF-8. */
    @Nullable
    String decode(String charset, byte[] bytes);

    /** The bytes that the server would store for this text, or null if there are none or they are not certain. */
    byte @Nullable [] encode(String charset, String text);
}
