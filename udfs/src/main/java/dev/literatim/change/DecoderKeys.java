package dev.literatim.change;

import org.apache.flink.runtime.state.KeyGroupRangeAssignment;

/** Makes keys from a table's id and a stripe, so that one hot table can use every decoder. */
public record DecoderKeys(int decoders) {
    /** Fixed, so that a job can resume at another parallelism. */
    public static final int MAX_PARALLELISM = 720;

    /** The key of this table that Flink sends to the given decoder, counting round. */
    public long key(long table, long decoder) {
        long key = table << 24;
        while (KeyGroupRangeAssignment.assignKeyToParallelOperator(key, MAX_PARALLELISM, decoders)
                != decoder % decoders) {
            key++;
        }
        return key;
    }
}
