package dev.literatim.table;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ObjIntConsumer;

/** Sorts the changes that a {@link ScanFormat} has spelled into a {@link Packet} for each scan and bucket. */
final class Packer {
    private static final int MOST_BYTES = 2 << 20;

    private final ChangeTimes times;
    private final ObjIntConsumer<byte[]> out;
    private final boolean[] timed;
    private final boolean[] ordered;

    /** For each scan that is ordered, the address of the one packet that it may have open. */
    private final int[] latest;

    private final Map<Integer, Bytes> open = new LinkedHashMap<>();
    private long held;

    /** The output takes a packet and its scan's number. */
    Packer(List<Scan> scans, ChangeTimes times, ObjIntConsumer<byte[]> out) {
        this.times = times;
        this.out = out;
        timed = new boolean[scans.size()];
        ordered = new boolean[scans.size()];
        latest = new int[scans.size()];
        for (int i = 0; i < scans.size(); i++) {
            timed[i] = scans.get(i).hasOrigins();
            ordered[i] = scans.get(i).isOrdered();
            latest[i] = i * ScanEncoder.BUCKETS;
        }
    }

    void add(Cursor changes) {
        while (changes.hasMore()) {
            int scan = (int) changes.fixed(2);
            Bytes packet = packet(scan, (int) changes.fixed(2));
            Cursor change = changes.sized();
            held += change.remaining();
            if (timed[scan]) {
                times.of(scan, ScanChange.read(change)).write(packet);
            } else {
                packet.put(change);
            }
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
        int address = scan * ScanEncoder.BUCKETS + bucket;
        if (ordered[scan] && latest[scan] != address) {
            Optional.ofNullable(open.remove(latest[scan])).ifPresent(packet -> out.accept(packet.toArray(), scan));
            latest[scan] = address;
        }
        return open.computeIfAbsent(address, unused -> Packet.begin(bucket));
    }

    void flush() {
        open.forEach((address, packet) -> out.accept(packet.toArray(), address / ScanEncoder.BUCKETS));
        open.clear();
        held = 0;
    }
}
