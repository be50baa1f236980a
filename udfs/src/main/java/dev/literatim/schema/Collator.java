package dev.literatim.schema;

import dev.literatim.bytes.Cursor;
import java.util.List;

/**
 * Compares values as the source does, by asking it. It connects when it is first used, and again after it is closed.
 */
public interface Collator extends AutoCloseable {

    /** The escape character of a pattern. Not every character set has a backslash. */
    char LIKE_ESCAPE = '!';

    /** Two cells of one type. */
    record Pair(Cursor left, Cursor right) {}

    /**
     * For each text, bytes that are the same for all texts that equal it, with or without spaces at the end. Texts that
     * differ may share them too.
     */
    List<byte[]> weights(Collation collation, List<byte[]> texts);

    /** For each pair of texts, UUIDs or addresses, the sign of their comparison. */
    int[] compare(ColumnType type, List<Pair> pairs);

    /** For each text and pattern, 1 if LIKE matches them and 0 if not. */
    int[] like(Collation collation, List<Pair> pairs);

    /** For each text, 1 if it equals any of the members and 0 if not. */
    int[] among(Collation collation, List<byte[]> texts, List<byte[]> members);

    /** The same, on the same connection, for texts that are given in UTF-8 whatever their character set. */
    Collator fromUtf8();

    @Override
    void close();
}
