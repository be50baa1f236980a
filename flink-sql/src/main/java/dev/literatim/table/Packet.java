package dev.literatim.table;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;

/**
 * Some changes of one scan and one bucket, in order.
 *
 * @param earliest the least time that a row may have if the scan has watermarks
 */
record Packet(int bucket, long earliest, Cursor changes) {
    static Bytes begin(int bucket, long earliest) {
        return new Bytes().putFixed(bucket, 2).putFixed(earliest, Long.BYTES);
    }

    static Packet read(byte[] bytes) {
        Cursor in = new Cursor(bytes);
        return new Packet((int) in.fixed(2), in.fixed(Long.BYTES), in);
    }
}
