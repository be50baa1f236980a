package dev.literatim.keyvalue;

import org.jspecify.annotations.Nullable;

/**
 * Who has the pipeline. Only a takeover writes it.
 *
 * @param standIn true if another command runs the job in its owner's absence, and otherwise null
 */
public record LeaseRecord(
        long epoch, String owner, @Nullable Boolean standIn) {
    public static final String KEY = "claim";

    public static LeaseRecord of(KeyValueStore store) {
        return store.get(KEY, LeaseRecord.class).orElse(new LeaseRecord(0, "", null));
    }

    public boolean byStandIn() {
        return standIn != null;
    }
}
