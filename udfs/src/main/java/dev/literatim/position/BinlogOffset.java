package dev.literatim.position;

/** A place in one server's binlog files, which is written {@code file:offset}. It means nothing on another server. */
public record BinlogOffset(String file, long offset) implements Comparable<BinlogOffset> {
    /** Where a file's first event starts. */
    public static final long FIRST_EVENT = 4;

    /** Where a dump can start at the furthest, since its command has 32 bits for the offset. */
    public static final long LAST_START = 0xFFFF_FFFFL;

    /** The names of files that a position or an event can hold without quoting. */
    public static final String FILE = "[\\w.-]{1,200}\\.\\d{6,10}";

    public static BinlogOffset startOf(String file) {
        return new BinlogOffset(file, FIRST_EVENT);
    }

    /** Whether a position or a transaction is written in this form. No GTID has a dot. */
    public static boolean isOne(String text) {
        return !text.startsWith("{") && text.indexOf('.') >= 0;
    }

    public static BinlogOffset parse(String text) {
        int colon = text.lastIndexOf(':');
        return new BinlogOffset(text.substring(0, colon), Long.parseLong(text.substring(colon + 1)));
    }

    /** Files are numbered in order, until the log is reset. */
    public long number() {
        return Long.parseLong(file.substring(file.lastIndexOf('.') + 1));
    }

    public boolean isBefore(BinlogOffset other) {
        return compareTo(other) < 0;
    }

    @Override
    public int compareTo(BinlogOffset other) {
        int files = file.equals(other.file) ? 0 : Long.compare(number(), other.number());
        return files != 0 ? files : Long.compare(offset, other.offset);
    }

    public Position toPosition() {
        return Position.of(toString());
    }

    @Override
    public String toString() {
        return file + ":" + offset;
    }
}
