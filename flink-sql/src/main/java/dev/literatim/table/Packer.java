package dev.literatim.table;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import java.util.HashMap;
import java.util.Map;
import java.util.function.ObjIntConsumer;

/** Sorts the changes that a {@link ScanFormat} has spelled into a {@link Packet} for each scan and bucket. */
final class Packer {
    private static final int MOST_BYTES = 2 << 20;

    private final ObjIntConsumer<byte[]> out;
    private final Map<Integer, Bytes> open = new HashMap<>();
    private long held;
    private long earliest = Long.MIN_VALUE;

    /** The output takes a packet and its scan's number. */
    Packer(ObjIntConsumer<byte[]> out) {
        this.out = out;
    }

    long earliest() {
        return earliest;
    }

    void notBefore(long epochMillis) {
        earliest = Math.max(earliest, epochMillis);
    }

    void add(Cursor changes) {
        while (changes.hasMore()) {
            Bytes packet = packet((int) changes.fixed(2), (int) changes.fixed(2));
            Cursor change = changes.sized();
            held += change.remaining();
            packet.put(change);
            if (held >= MOST_BYTES) {
                flush();
            }
        }
    }

    void addToEveryBucket(int scan, ScanChange change) {
        for (int bucket = 0; bucket < ScanEncoder.BUCKETS; bucket++) {
            change.write(packet(scan, bucket));
        }
    }

    private Bytes packet(int scan, int bucket) {
        return open.computeIfAbsent(scan * ScanEncoder.BUCKETS + bucket, unused -> Packet.begin(bucket, earliest));
    }

    void flush() {
        open.forEach((address, packet) -> out.accept(packet.toArray(), address / ScanEncoder.BUCKETS));
        open.clear();
        held = 0;
    }
}
