package dev.literatim.flink.sequence;

import dev.literatim.bytes.Cursor;
import dev.literatim.schema.TableName;

/** Takes a {@link Sequencer}'s changes, in order. */
public interface ChangeOutput {
    /** Some changes in the subscription's format. The bytes are valid only during the call. */
    void changes(Cursor encoded);

    /**
     * The table's rows are gone, or are about to be read again.
     *
     * @param cause reads on from the table's name
     */
    void emptied(TableName table, long epochMillis, String cause);
}
