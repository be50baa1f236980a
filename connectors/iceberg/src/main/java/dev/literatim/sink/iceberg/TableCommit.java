package dev.literatim.sink.iceberg;

import java.util.List;

/**
 * One commit to one table. It has all that is needed to make it, so that any job can.
 *
 * @param shape as the commit leaves the table
 * @param former what the table must be like beforehand, for a {@link Kind#CHANGE}
 * @param parts the locations of its {@link Part}s, in order
 * @param position the source's, of which the table then holds every transaction
 */
record TableCommit(Kind kind, TableShape shape, TableShape former, List<String> parts, String position) {
    enum Kind {
        /** Makes the table the pipeline's, and creates it if there is none. It leaves any rows. */
        CLAIM,
        CHANGE,
        /** The parts take the place of all the rows. */
        REPLACE,
        /**
         * Expires every earlier snapshot, by way of an empty one: a snapshot's manifests still have the bounds of the
         * files that it removed.
         */
        FORGET,
        DROP
    }

    static TableCommit of(Kind kind, TableShape shape, List<String> parts, String position) {
        return new TableCommit(kind, shape, shape, parts, position);
    }
}
