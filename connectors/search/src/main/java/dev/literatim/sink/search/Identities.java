package dev.literatim.sink.search;

import dev.literatim.keyvalue.KeyValueStore;
import java.util.Map;

/**
 * The {@linkplain IndexState#identity identity} that each index had when the pipeline made it, the control index's too.
 * A pipeline of format 1 has none until its next takeover.
 */
record Identities(Map<String, String> byIndex) {
    static final String KEY = "identities";

    /** Stands for an index that is known to be no copy of its table, until another has taken its place. */
    static final String LOST = "lost";

    static Identities of(KeyValueStore store) {
        return store.get(KEY, Identities.class).orElse(new Identities(Map.of()));
    }
}
