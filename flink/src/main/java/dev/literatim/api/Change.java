package dev.literatim.api;

import dev.literatim.bytes.Cursor;
import dev.literatim.schema.DataType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInfo;
import org.jspecify.annotations.Nullable;

/** One copied row, or one change. It is immutable, and can be kept in Flink's state. */
@TypeInfo(ChangeType.Factory.class)
public final class Change {
    public enum Kind {
        /** A row of the copy. */
        READ,
        INSERT,
        UPDATE,
        DELETE,
        /** Forget the table's rows: it was emptied or dropped, or its rows are about to be read again. */
        TRUNCATE
    }

    /** As {@link ChangeFormat} wrote it. */
    private final byte[] encoded;

    private final Kind kind;
    private final String database;
    private final String table;
    private final String gtid;
    private final long epochMillis;
    private final @Nullable Values before;
    private final @Nullable Values after;
    private final int marks;

    Change(byte[] encoded) {
        this.encoded = encoded;
        Cursor in = new Cursor(encoded);
        kind = Kind.valueOf(text(in));
        gtid = text(in);
        epochMillis = in.fixed(8);
        database = text(in);
        table = text(in);
        List<Values.Field> fields = new ArrayList<>();
        for (Cursor columns = in.sized(); columns.hasMore(); ) {
            fields.add(
                    new Values.Field(text(columns), DataType.valueOf(text(columns)), columns.u8() == 1, columns.u8()));
        }
        before = in.u8() == 0 ? null : new Values(database + "." + table, fields, in);
        after = in.u8() == 0 ? null : new Values(database + "." + table, fields, in);
        marks = in.hasMore() ? in.u8() : 0;
    }

    private static String text(Cursor in) {
        return in.utf8(in.fixed(2));
    }

    byte[] encoded() {
        return encoded;
    }

    public Kind kind() {
        return kind;
    }

    public String database() {
        return database;
    }

    public String table() {
        return table;
    }

    /** The row before an update or a delete. */
    public @Nullable Values before() {
        return before;
    }

    /** The row after anything but a delete or a truncation. */
    public @Nullable Values after() {
        return after;
    }

    /**
     * The transaction's GTID, or its {@code file:offset} if the source has none. It is null for a row of the copy, and
     * for a truncation.
     */
    public @Nullable String gtid() {
        return gtid.isEmpty() ? null : gtid;
    }

    /** Whether a foreign key made the change, because of an earlier one in its transaction. */
    public boolean cascaded() {
        return (marks & ChangeFormat.CASCADED) != 0;
    }

    /** Whether it is the last change of its transaction. A row of the copy and a truncation belong to none. */
    public boolean last() {
        return (marks & ChangeFormat.LAST) != 0;
    }

    /** When the source logged the change, to the second, or when the row was copied. */
    public Instant time() {
        return Instant.ofEpochMilli(epochMillis);
    }

    @Override
    public String toString() {
        return kind + " " + database + "." + table + (before == null ? "" : " " + before)
                + (after == null ? "" : " -> " + after);
    }
}
