package dev.literatim.cli;

import dev.literatim.flink.source.ReplicationLag;
import org.jspecify.annotations.Nullable;

/** Tells from a job's lag when it has got past whatever last stopped it. */
final class Recovery {
    private boolean awaited = true;
    /** The last look since the start or the outage. */
    private @Nullable ReplicationLag before;

    void outage() {
        awaited = true;
        before = null;
    }

    /**
     * True once for the start, and once for each outage. One look alone says nothing, as the job may be about to fail
     * again.
     */
    boolean completesWith(ReplicationLag now) {
        boolean complete = awaited
                && before != null
                && (now.behind() < before.behind()
                        || now.copiedRows() > before.copiedRows()
                        || (now.behind() == 0 && now.copying() == 0));
        awaited &= !complete;
        before = now;
        return complete;
    }
}
