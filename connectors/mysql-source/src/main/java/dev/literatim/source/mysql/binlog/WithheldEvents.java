package dev.literatim.source.mysql.binlog;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.position.BinlogOffset;
import dev.literatim.schema.ServerVersion;
import dev.literatim.source.mysql.server.BinlogFiles;
import dev.literatim.source.mysql.server.SourceConnection;
import dev.literatim.source.mysql.server.SourceError;
import java.util.Optional;
import java.util.zip.CRC32;

/**
 * Once {@code gtid_mode} is ON, MySQL ends a dump at each event that opens a transaction without a GTID, and under OFF
 * at each that has one. A reader by offset needs only where that event lies. So it gets a blank one, and a new dump
 * starts just after it.
 */
final class WithheldEvents {
    private static final int TYPE_AT = 4;
    private static final int ANONYMOUS_GTID = 34;
    private static final int CHECKSUM = 4;

    private final EventReader rotations;
    private long next;

    WithheldEvents(ServerVersion server) {
        rotations = new EventReader(server);
    }

    /** Follows the dump's place. */
    void passed(byte[] packet, int start, int size) {
        EventType type = EventType.of(packet[start + TYPE_AT] & 0xFF);
        long end = Cursor.littleEndian(packet, start + Event.END_AT, 4);
        if (type == EventType.ROTATE) {
            rotations.accept(new Cursor(packet, start, size), event -> {});
            next = Cursor.littleEndian(packet, start + Event.HEADER, 8);
        } else if (type != EventType.HEARTBEAT && end != 0) {
            next = end;
        }
    }

    /** The end of the event at which the dump has stopped, if it is such a one. */
    Optional<BinlogOffset> endOfWithheld(SourceConnection source) {
        String withheld =
                switch (source.variables("gtid_mode").getOrDefault("gtid_mode", "")) {
                    case "ON" -> "Anonymous_Gtid";
                    case "OFF" -> "Gtid";
                    default -> "";
                };
        try {
            return next == 0
                    ? Optional.empty()
                    : BinlogFiles.endOfEvent(source, new BinlogOffset(rotations.file(), next), withheld);
        } catch (SourceError e) {
            // No event starts there, and the dump's own error says more.
            return Optional.empty();
        }
    }

    /** Appends the event that stands in for it. It has no time. */
    void blank(BinlogOffset end, Bytes out) {
        int start = out.size();
        int size = (int) (end.offset() - next);
        out.putFixed(0, 4)
                .put(ANONYMOUS_GTID)
                .putFixed(0, 4)
                .putFixed(size, 4)
                .putFixed(end.offset(), 4)
                .put(new byte[size - Event.END_AT - 4 - CHECKSUM]);
        CRC32 crc = new CRC32();
        crc.update(out.array(), start, size - CHECKSUM);
        out.putFixed(crc.getValue(), CHECKSUM);
    }
}
