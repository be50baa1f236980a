package dev.literatim.encode;

import dev.literatim.bytes.Damaged;
import java.util.List;

/**
 * The changes that a SQL target's writer takes. Each is its code, then a sized key, then a sized line of
 * {@link Fields}. A table without a key has the whole row for its key. Spooled changes are stored in this form.
 */
public enum Operation {
    INSERT('i'),
    /** Replaces a row that keeps its key. */
    UPDATE('u'),
    /** Such an update that leaves most of a large row as it is. Its line is that of an {@link Amendment}. */
    AMEND('a'),
    DELETE('d'),
    /** A delete of a row that a cascade may already have removed, as in {@code DELETE parent, child}. */
    DELETE_IF_PRESENT('x'),
    /** A delete that is half of an update which changes the key, or has none. The other half is the next insert. */
    SUPERSEDE('s'),
    /** An update whose line has absent or edited fields. */
    PATCH('p'),
    /** The key is the foreign key's number and then the parent's values. */
    PARENT_DELETED('D'),
    /** As above, and the line has the parent's new values. */
    PARENT_UPDATED('U'),
    /** Opens a segment of a table that has a history. The key is its transaction's time, in milliseconds. */
    COMMITTED_AT('t');

    private static final List<Operation> ALL = List.of(values());

    private final char code;

    Operation(char code) {
        this.code = code;
    }

    public char code() {
        return code;
    }

    public static Operation of(int code) {
        for (Operation operation : ALL) {
            if (operation.code == code) {
                return operation;
            }
        }
        throw new Damaged("the unknown operation " + code);
    }
}
