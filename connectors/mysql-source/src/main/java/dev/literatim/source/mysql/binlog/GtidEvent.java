package dev.literatim.source.mysql.binlog;

import com.github.shyiko.mysql.binlog.event.MySqlGtid;
import com.github.shyiko.mysql.binlog.event.deserialization.GtidTaggedEventDataDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import dev.literatim.bytes.Cursor;
import dev.literatim.bytes.Damaged;
import dev.literatim.position.BinlogOffset;
import dev.literatim.position.Gtid;
import java.io.IOException;
import java.util.UUID;

/**
 * The event that opens a transaction.
 *
 * @param begins it also stands for BEGIN; otherwise the transaction is one statement, unless that is BEGIN
 * @param withoutEffect it is the start or the rollback of one of MariaDB's two-phase ALTERs
 * @param commitMicros when the server where it began committed it; 0 if the event does not say
 */
record GtidEvent(Gtid gtid, boolean begins, boolean withoutEffect, long commitMicros) {
    private static final int STANDALONE = 1;
    private static final int HAS_COMMIT_ID = 2;
    private static final int HAS_XID = 64 | 128;
    private static final int ALTER_STARTS_OR_FAILS = 2 | 8;
    private static final int LOGICAL_CLOCK = 17;
    private static final int MICROS = 7;
    private static final long ORIGINAL_FOLLOWS = 1L << 55;

    /** Caches the text of the last server UUID, which consecutive transactions usually share. */
    static final class Origins {
        private UUID last = new UUID(0, 0);
        private String spelled = last.toString();

        String spell(UUID origin) {
            if (!origin.equals(last)) {
                last = origin;
                spelled = origin.toString();
            }
            return spelled;
        }
    }

    static GtidEvent read(Event event, Origins origins) {
        Cursor body = event.body();
        return switch (event.type()) {
            case MARIADB_GTID -> mariaDb(body, event.serverId());
            case TAGGED_GTID -> tagged(body);
            default -> {
                body.u8();
                UUID origin = new UUID(Long.reverseBytes(body.fixed(8)), Long.reverseBytes(body.fixed(8)));
                yield new GtidEvent(
                        new Gtid.MySql(origins.spell(origin), body.fixed(8)), false, false, commitMicros(body));
            }
        };
    }

    /** For a log that is followed by offset, where a transaction goes by that even if it has a GTID. */
    GtidEvent startingAt(BinlogOffset start) {
        return new GtidEvent(new Gtid.Anonymous(start), begins, withoutEffect, commitMicros);
    }

    private static long commitMicros(Cursor rest) {
        if (rest.remaining() < LOGICAL_CLOCK + MICROS) {
            return 0;
        }
        rest.take(LOGICAL_CLOCK);
        long immediate = rest.fixed(MICROS);
        return (immediate & ORIGINAL_FOLLOWS) == 0 ? immediate : rest.fixed(MICROS);
    }

    private static GtidEvent tagged(Cursor body) {
        try {
            MySqlGtid gtid = new GtidTaggedEventDataDeserializer()
                    .deserialize(new ByteArrayInputStream(body.rest()))
                    .getMySqlGtid();
            return new GtidEvent(
                    new Gtid.MySql(
                            gtid.getServerId() + (gtid.getTag() == null ? "" : ":" + gtid.getTag()),
                            gtid.getTransactionId()),
                    false,
                    false,
                    0);
        } catch (IOException | IllegalArgumentException | IndexOutOfBoundsException e) {
            throw new Damaged("a tagged GTID that cannot be read (" + e.getMessage() + ")");
        }
    }

    private static GtidEvent mariaDb(Cursor body, long serverId) {
        long sequence = body.fixed(8);
        long domain = body.fixed(4);
        int flags = body.u8();
        if ((flags & HAS_COMMIT_ID) != 0) {
            body.take(8);
        }
        if ((flags & HAS_XID) != 0) {
            body.take(4);
            body.take((long) body.u8() + body.u8());
        }
        int extra = body.hasMore() ? body.u8() : 0;
        return new GtidEvent(
                new Gtid.MariaDb(domain, serverId, sequence),
                (flags & STANDALONE) == 0,
                (extra & ALTER_STARTS_OR_FAILS) != 0,
                0);
    }
}
