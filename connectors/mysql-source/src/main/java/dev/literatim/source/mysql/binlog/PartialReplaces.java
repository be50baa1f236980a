package dev.literatim.source.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Cursor;
import dev.literatim.decode.Presence;
import dev.literatim.schema.TableName;
import java.nio.charset.StandardCharsets;
import java.util.BitSet;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * MariaDB may log a REPLACE as an update. In a partial row image that leaves out the columns which went back to their
 * defaults, just as if they had not changed. This says how far a statement's text accounts for such updates, and
 * {@link PossibleReplaces} looks into the rest.
 *
 * <p>That text can be as long as the rows, so it is asked for only once a partial update has been seen. Where triggers
 * or functions run several statements, the log has only the text of the one that wrote first.
 */
final class PartialReplaces {
    private static final Pattern NO_REPLACE = Pattern.compile(
            "(?is)(?:\\s++|/\\*(?!M?!).*?\\*/|(?:--|#)[^\\n]*+)*+(?:UPDATE\\b|DELETE\\b|INSERT\\b.*?\\bDUPLICATE\\b)");

    private static final int HEAD_LENGTH = 8 << 10;
    private static final int HAS_TRIGGERS = 1 << 14;

    /** The current transaction must be read again, with its statements. */
    static final class TextNeeded extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    /** Which of an event's rows may be those of a REPLACE. */
    enum Doubt {
        NONE,
        /** All but the first, if a stored function has gone on to replace what the described statement writes. */
        FUNCTION_AFTER_FIRST_ROW,
        /** All of them, for the same reason. */
        FUNCTION,
        /** All of them: the text is missing, a REPLACE's, or another statement's. */
        UNEXPLAINED
    }

    /** A table, and the columns that a statement gives values to. */
    private record Written(long tableId, BitSet columns) {}

    private final Presence.Recent presences = new Presence.Recent();
    private boolean textRequested;

    /** The beginning of the current statement's text, in lower case, if that is no REPLACE. */
    private @Nullable String head;

    /** The ids of the current statement's tables that have triggers. */
    private final Set<Long> triggering = new HashSet<>();

    /** What the statement whose text was logged writes, once its first rows have come. */
    private @Nullable Written described;

    /** The table that the text has been found to name, so that it is searched once for all of a statement's events. */
    private @Nullable TableName named;

    private PartialReplaces(boolean textRequested) {
        this.textRequested = textRequested;
    }

    static PartialReplaces watching() {
        return new PartialReplaces(false);
    }

    /** For a reader that does not follow the rows. */
    static PartialReplaces ignored() {
        return new PartialReplaces(true);
    }

    boolean needsText() {
        return textRequested;
    }

    void statement(Cursor text) {
        String all = new String(text.array(), text.position(), text.remaining(), StandardCharsets.ISO_8859_1);
        head = NO_REPLACE.matcher(all).lookingAt()
                ? all.substring(0, Math.min(all.length(), HEAD_LENGTH)).toLowerCase(Locale.ROOT)
                : null;
        described = null;
        named = null;
    }

    /** Takes a TABLE_MAP event's id and flags. */
    void mapped(long tableId, long flags) {
        if (head != null && (flags & HAS_TRIGGERS) != 0) {
            triggering.add(tableId);
        }
    }

    /**
     * To be told of each rows event, whatever its table. Only one of MariaDB's whose rows are followed needs a name.
     */
    Doubt passed(RowsEvent rows, @Nullable TableName table) {
        boolean judged = table != null && rows.kind().updates();
        Doubt doubt = Doubt.NONE;
        if (judged || (head != null && described == null)) {
            Presence presence = presences.read(rows.kind(), rows.body().copy());
            Written written = new Written(rows.tableId(), presence.second());
            if (judged && presence.second().cardinality() < presence.width()) {
                doubt = doubt(written, requireNonNull(table));
            }
            described = described == null ? written : described;
        }
        if (rows.endsStatement()) {
            head = null;
            triggering.clear();
        }
        return doubt;
    }

    private Doubt doubt(Written written, TableName table) {
        if (!textRequested) {
            textRequested = true;
            throw new TextNeeded();
        } else if (!names(table) || triggering.stream().anyMatch(id -> id != written.tableId())) {
            return Doubt.UNEXPLAINED;
        } else if (described == null) {
            return Doubt.FUNCTION_AFTER_FIRST_ROW;
        }
        return described.equals(written) ? Doubt.FUNCTION : Doubt.UNEXPLAINED;
    }

    /** A table without transactions is logged apart, under the text of a statement that may have written to another. */
    private boolean names(TableName table) {
        if (head != null && !table.equals(named)) {
            String name = new String(table.table().getBytes(UTF_8), StandardCharsets.ISO_8859_1);
            named = hasWord(head, name.toLowerCase(Locale.ROOT)) ? table : null;
        }
        return head != null && named != null;
    }

    static boolean hasWord(String text, String word) {
        for (int at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
            if (!inWord(text, at - 1) && !inWord(text, at + word.length())) {
                return true;
            }
        }
        return false;
    }

    private static boolean inWord(String text, int at) {
        char c = at < 0 || at == text.length() ? ' ' : text.charAt(at);
        return c == '_' || c == '$' || (c < 0x80 && Character.isLetterOrDigit(c));
    }
}
