package dev.literatim.source.mysql.binlog;

import dev.literatim.bytes.Cursor;
import dev.literatim.bytes.Damaged;

/** One event. Its body has no checksum, and is valid only until the next event is read. */
record Event(int code, int flags, long seconds, long serverId, Cursor body) {
    static final int HEADER = 19;
    static final int LENGTH_AT = 9;
    static final int END_AT = 13;

    static Event read(Cursor whole) {
        int size = whole.remaining();
        long seconds = whole.fixed(4);
        int code = whole.u8();
        long serverId = whole.fixed(4);
        long stated = whole.fixed(4);
        whole.take(4);
        int flags = (int) whole.fixed(2);
        if (stated != size) {
            throw new Damaged("an event of " + size + " bytes that claims " + stated);
        }
        return new Event(code, flags, seconds, serverId, whole);
    }

    EventType type() {
        return EventType.of(code);
    }

    /** The server's promise that a reader which does not know the event loses nothing by passing over it. */
    boolean ignorable() {
        return (flags & 0x80) != 0;
    }

    boolean usedTemporaryTable() {
        return (flags & 0x04) != 0;
    }

    Event withoutLast(int bytes) {
        return new Event(code, flags, seconds, serverId, body.slice(body.remaining() - bytes));
    }
}
