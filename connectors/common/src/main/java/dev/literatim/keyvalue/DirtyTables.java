package dev.literatim.keyvalue;

import java.util.Set;

/**
 * The ids of tables that have had changes since the last commit which cannot be applied twice. A takeover has them
 * copied again.
 */
public record DirtyTables(Set<Long> tables) {
    public static final String KEY = "unsure";

    public static DirtyTables of(KeyValueStore store) {
        return store.get(KEY, DirtyTables.class).orElse(new DirtyTables(Set.of()));
    }
}
