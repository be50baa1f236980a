package dev.literatim.source.mysql.binlog;

import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.Bookmark;
import dev.literatim.position.BinlogOffset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** Takes each transaction's fingerprint from its first events, whatever tables it is for. */
final class Fingerprinter {
    private static final int MOST_BYTES = 256;
    private static final int TABLE_ID_AND_FLAGS = 8;
    private static final byte[] BEGIN = "BEGIN".getBytes(StandardCharsets.US_ASCII);

    private final CRC32 crc = new CRC32();
    private @Nullable GtidEvent opening;
    private long at;
    private long seconds;
    private boolean taken;

    void open(GtidEvent event, long start) {
        opening = event;
        at = start <= BinlogOffset.LAST_START ? start : 0;
        taken = false;
    }

    /** Leaves the event's body unread. What differs between a server and its replica is left out. */
    void see(Event event) {
        if (taken || opening == null) {
            return;
        }
        Cursor body = new Cursor(
                event.body().array(), event.body().position(), event.body().remaining());
        switch (event.type()) {
            case ROWS, PARTIAL_UPDATE -> body.take(TABLE_ID_AND_FLAGS);
            case QUERY, COMPRESSED_QUERY, LOAD_QUERY -> {
                QueryEvent.skipToText(body);
                if (Arrays.equals(
                        body.array(), body.position(), body.position() + body.remaining(), BEGIN, 0, BEGIN.length)) {
                    return;
                }
            }
            case XID, XA_PREPARE, INCIDENT -> body.take(body.remaining());
            default -> {
                return;
            }
        }
        crc.reset();
        crc.update(body.array(), body.position(), Math.min(body.remaining(), MOST_BYTES));
        seconds = event.seconds();
        taken = true;
    }

    /** The fingerprint of the latest transaction; null until its first change has been seen. */
    Bookmark.@Nullable Fingerprint current() {
        return opening == null || !taken
                ? null
                : new Bookmark.Fingerprint(
                        opening.gtid().toString(), Math.max(0, at), opening.commitMicros(), seconds, crc.getValue());
    }
}
