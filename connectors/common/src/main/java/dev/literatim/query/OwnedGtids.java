package dev.literatim.query;

import dev.literatim.schema.RetriableException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/** MySQL counts a transaction in gtid_executed only after it has become visible, and calls it owned until then. */
public final class OwnedGtids {
    private static final int MOST_POLLS = 5_000;

    private OwnedGtids() {}

    /** Waits until gtid_executed has every transaction that an earlier read can have seen. */
    public static void awaitCounted(Queries source) {
        Set<String> committing = of(source);
        for (int polls = 0; !committing.isEmpty(); polls++) {
            if (polls == MOST_POLLS) {
                throw new RetriableException(
                        "A session on the source has held the GTID "
                                + committing.iterator().next() + " for a long time without committing.",
                        null);
            }
            LockSupport.parkNanos(Duration.ofMillis(Math.min(polls, 10)).toNanos());
            committing.retainAll(of(source));
        }
    }

    public static Set<String> of(Queries source) {
        Set<String> owned = new HashSet<>();
        for (String server : source.value("SELECT @@global.gtid_owned").split(",", -1)) {
            String[] parts = server.strip().split(":", -1);
            Arrays.stream(parts)
                    .skip(1)
                    .filter(part -> part.contains("#"))
                    .forEach(part -> owned.add(parts[0] + ":" + part));
        }
        return owned;
    }
}
