package dev.literatim.change;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import java.util.List;

/**
 * One rows event, as a log batch holds it before decoding.
 *
 * @param route its position among the log batch's routes
 * @param body the event from its column count on, or rows as a text result set has them if the layout is not the
 *     binlog's
 */
public record LoggedRows(int route, Kind kind, String gtid, long epochMillis, Cursor body) {
    public enum Kind {
        INSERT,
        UPDATE,
        DELETE,
        /** An update whose JSON columns may hold edits in place of documents. */
        PARTIAL_UPDATE,
        /** Rows of a copy that travel with the log, and that the target may have already. */
        COPY;

        public boolean updates() {
            return this == UPDATE || this == PARTIAL_UPDATE;
        }
    }

    private static final List<Kind> KINDS = List.of(Kind.values());

    @SuppressWarnings("EnumOrdinal") // never stored
    public void write(Bytes out) {
        out.putFixed(route, 4)
                .put(kind.ordinal())
                .put(gtid.length())
                .putUtf8(gtid)
                .putFixed(epochMillis, 8);
        out.putFixed(body.remaining(), 4).put(body.array(), body.position(), body.remaining());
    }

    public static LoggedRows read(Cursor in) {
        return new LoggedRows((int) in.fixed(4), KINDS.get(in.u8()), in.utf8(in.u8()), in.fixed(8), in.sized());
    }
}
