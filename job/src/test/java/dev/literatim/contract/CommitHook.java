package dev.literatim.contract;

import dev.literatim.catalog.Progress;
import dev.literatim.catalog.SchemaOperation;
import java.util.List;

/** Stands between the job and each commit of its target, on the writer's thread. */
interface CommitHook {
    /** Makes the commit, or fails in its place. There are no operations in a commit of rows alone. */
    void around(Progress progress, List<SchemaOperation> operations, Commit commit);

    interface Commit {
        /**
         * The step is run around the effects of a schema change, in a target where they can be told from its record.
         */
        void make(Step step);

        default void make() {
            make(Runnable::run);
        }
    }

    interface Step {
        void around(Runnable effects);
    }
}
