package dev.literatim.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.schema.TableName;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.types.RowKind;

/**
 * One row that a scan gains or loses. Its bytes are in users' savepoints: the kind's ordinal, then three parts with
 * their lengths.
 *
 * @param origin the time in milliseconds and then the position, if the scan {@link Scan#hasOrigins}
 * @param identity which of the source's rows it is, if the scan {@link Scan#isVersioned}
 * @param row the database and table if the scan has several, and then the fields
 */
record ScanChange(Kind kind, Cursor origin, Cursor identity, Cursor row) {
    enum Kind {
        READ(RowKind.INSERT, "read"),
        INSERT(RowKind.INSERT, "insert"),
        UPDATE_BEFORE(RowKind.UPDATE_BEFORE, "update-before"),
        UPDATE_AFTER(RowKind.UPDATE_AFTER, "update"),
        DELETE(RowKind.DELETE, "delete"),
        /** These two are an update of a row's key. Flink leaves out an UPDATE_BEFORE where it takes the key to stay. */
        MOVED_OUT(RowKind.DELETE, "update-before"),
        MOVED_IN(RowKind.INSERT, "update"),
        /** All the rows that begin with this one's bytes are gone. */
        EMPTIED(RowKind.DELETE, "delete");

        private static final List<Kind> ALL = List.of(values());

        final RowKind rowKind;
        final String operation;

        Kind(RowKind rowKind, String operation) {
            this.rowKind = rowKind;
            this.operation = operation;
        }

        boolean adds() {
            return rowKind == RowKind.INSERT || rowKind == RowKind.UPDATE_AFTER;
        }
    }

    static ScanChange read(Cursor in) {
        return new ScanChange(
                Kind.ALL.get(in.u8()), in.slice(in.packed()), in.slice(in.packed()), in.slice(in.packed()));
    }

    static ScanChange emptied(Scan scan, TableName table, long epochMillis) {
        return new ScanChange(
                Kind.EMPTIED, origin(scan, "", epochMillis), new Cursor(new byte[0]), new Cursor(nameOf(scan, table)));
    }

    static Cursor origin(Scan scan, String position, long epochMillis) {
        return new Cursor(
                scan.hasOrigins()
                        ? new Bytes()
                                .putFixed(epochMillis, Long.BYTES)
                                .putUtf8(position)
                                .toArray()
                        : new byte[0]);
    }

    /** What the scan's rows of this table begin with. */
    static byte[] nameOf(Scan scan, TableName table) {
        Bytes out = new Bytes();
        if (scan.tables().only() == null) {
            Stream.of(table.database(), table.table())
                    .map(name -> name.getBytes(UTF_8))
                    .forEach(name -> out.putPacked(name.length).put(name));
        }
        return out.toArray();
    }

    @SuppressWarnings("EnumOrdinal") // A new kind goes at the end.
    Bytes write(Bytes out) {
        return part(row, part(identity, part(origin, out.put(kind.ordinal()))));
    }

    private static Bytes part(Cursor part, Bytes out) {
        return out.putPacked(part.remaining()).put(part.array(), part.position(), part.remaining());
    }

    /** For a scan that {@link Scan#hasOrigins}. */
    long epochMillis() {
        return origin.copy().fixed(Long.BYTES);
    }

    ScanChange at(long epochMillis) {
        Cursor position = origin.copy();
        return position.fixed(Long.BYTES) == epochMillis
                ? this
                : new ScanChange(
                        kind,
                        new Cursor(new Bytes()
                                .putFixed(epochMillis, Long.BYTES)
                                .put(position)
                                .toArray()),
                        identity,
                        row);
    }

    /** For one of the kind {@link Kind#EMPTIED}. */
    boolean covers(Cursor other) {
        int length = row.remaining();
        return other.remaining() >= length
                && Arrays.equals(
                        row.array(),
                        row.position(),
                        row.position() + length,
                        other.array(),
                        other.position(),
                        other.position() + length);
    }
}
