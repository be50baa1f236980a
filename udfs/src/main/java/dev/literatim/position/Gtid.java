package dev.literatim.position;

/** One transaction's identity. Its text is the server's own. */
public sealed interface Gtid {
    /** The origin is the server's UUID, followed by {@code :tag} for a tagged transaction. */
    record MySql(String origin, long number) implements Gtid {
        @Override
        public String toString() {
            return origin + ":" + number;
        }
    }

    record MariaDb(long domain, long server, long sequence) implements Gtid {
        @Override
        public String toString() {
            return domain + "-" + server + "-" + Long.toUnsignedString(sequence);
        }
    }

    /** A transaction of a log that is followed without GTIDs, known by where it starts. */
    record Anonymous(BinlogOffset start) implements Gtid {
        @Override
        public String toString() {
            return start.toString();
        }
    }

    static Gtid parse(String text) {
        if (BinlogOffset.isOne(text)) {
            return new Anonymous(BinlogOffset.parse(text));
        }
        int colon = text.lastIndexOf(':');
        if (colon >= 0) {
            return new MySql(text.substring(0, colon), Long.parseLong(text.substring(colon + 1)));
        }
        String[] parts = text.split("-", -1);
        return new MariaDb(Long.parseLong(parts[0]), Long.parseLong(parts[1]), Long.parseUnsignedLong(parts[2]));
    }
}
