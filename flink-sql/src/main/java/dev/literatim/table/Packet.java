package dev.literatim.table;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;

/** Some changes of one scan and one bucket, in order. */
record Packet(int bucket, Cursor changes) {
    static Bytes begin(int bucket) {
        return new Bytes().putFixed(bucket, 2);
    }

    static Packet read(byte[] bytes) {
        Cursor in = new Cursor(bytes);
        return new Packet((int) in.fixed(2), in);
    }
}
