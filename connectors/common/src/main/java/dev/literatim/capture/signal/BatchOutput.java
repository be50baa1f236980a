package dev.literatim.capture.signal;

import dev.literatim.bytes.Bytes;
import dev.literatim.change.BatchHeader;
import java.util.List;

/** Where a reader's threads put their batches. */
public interface BatchOutput {
    /**
     * Clears the buffer, which gives back its permit, and only then waits while the job is busy. The schemas are those
     * that the rows need.
     */
    void send(BatchHeader header, Bytes rows, List<BatchHeader.SchemaVersion> schemas);

    /** A schema version's number, unique within this attempt of the job. */
    long newVersion();

    RowMeter meter();

    /** Unwinds a thread that has nothing more to send, because the job is ending. */
    final class Ended extends RuntimeException {
        private static final long serialVersionUID = 1;
    }
}
