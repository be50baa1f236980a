package dev.literatim.change;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;

/**
 * Consecutive encoded changes to one table. A copy's spool is a run of these, so unlike the rest of this package their
 * form is stored, and belongs to the state's format version.
 *
 * @param copy the copy whose spool takes them, or 0
 */
public record Segment(long table, long copy, String gtid, Cursor changes) {
    /** Writes all but the changes. Returns the mark for {@link Bytes#closeSized}. */
    public static int open(long table, long copy, String gtid, Bytes out) {
        return out.putFixed(table, 8)
                .putFixed(copy, 8)
                .put(gtid.length())
                .putUtf8(gtid)
                .openSized();
    }

    public static Segment read(Cursor in) {
        return new Segment(in.fixed(8), in.fixed(8), in.utf8(in.u8()), in.sized());
    }

    public void write(Bytes out) {
        int mark = open(table, copy, gtid, out);
        out.put(changes.array(), changes.position(), changes.remaining()).closeSized(mark);
    }

    public Segment holding(Bytes other) {
        return over(new Cursor(other.array(), 0, other.size()));
    }

    public Segment over(Cursor other) {
        return new Segment(table, copy, gtid, other);
    }
}
