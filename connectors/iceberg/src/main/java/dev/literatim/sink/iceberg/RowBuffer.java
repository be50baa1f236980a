package dev.literatim.sink.iceberg;

import dev.literatim.bytes.Cursor;
import java.util.function.UnaryOperator;

/** Changes to one Iceberg table that have yet to become a {@link Part}. */
interface RowBuffer {
    /** What a map and its objects take for a key. */
    int ENTRY_BYTES = 128;

    long bytes();

    /**
     * Takes one entry of an {@link IcebergFormat}'s.
     *
     * @param time of its transaction, for a history
     */
    void take(Cursor changes, UnaryOperator<Cursor> widening, long time);

    /** Returns the stored form of the part. */
    byte[] write(DataFileWriter files);
}
