package dev.literatim.sink.iceberg;

import dev.literatim.schema.TableName;
import dev.literatim.union.UnionTable;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One commit to one table. It has all that is needed to make it, so that any job can.
 *
 * @param shape as the commit leaves the table
 * @param former what the table must be like beforehand, for a {@link Kind#CHANGE}
 * @param parts the locations of its {@link Part}s, in order
 * @param position the source's, of which the table then holds every transaction
 * @param union for a {@link Kind#UNLOCK}, unless the table is left without shards
 */
record TableCommit(
        Kind kind,
        TableShape shape,
        TableShape former,
        List<String> parts,
        String position,
        @Nullable Ending ending,
        @Nullable Renewal renewal,
        @Nullable Gap gap,
        @Nullable UnionTable union) {
    TableCommit(Kind kind, TableShape shape, TableShape former, List<String> parts, String position) {
        this(kind, shape, former, parts, position, null, null, null, null);
    }

    /**
     * Ends a shard's open versions in a history.
     *
     * @param rows if new ones begin, the table that has their values, as that shard writes it
     */
    record Renewal(String shard, long time, @Nullable TableShape rows) {}

    /** A row for a history's table of gaps. It takes the place of one with the same beginning. */
    record Gap(String shard, long from, @Nullable Long to) {}

    /**
     * What becomes of the rows that one source table has had so far.
     *
     * @param deletedAt if they are kept, the time in microseconds for those that are live and that the parts lack
     * @param keptAs if they are kept as they are, their shard's new name
     * @param mends a table that has drifted is right again once its copies have ended, of which this is one
     */
    record Ending(
            String shard,
            @Nullable Long deletedAt,
            @Nullable String keptAs,
            boolean mends) {}

    enum Kind {
        /** Makes the table the pipeline's, and creates it if there is none. It leaves any rows. */
        CLAIM,
        /** Makes the pipeline one of those that feed a merged table. */
        ENTER,
        /**
         * Ends the commits to a merged table under its {@linkplain TableLocks lock}, and records what it has become.
         */
        UNLOCK,
        CHANGE,
        /** Changes only the schema and the layout, and also those of a table that has drifted. */
        EVOLVE,
        /** The parts take the place of one source table's rows, and the others stay. */
        REPLACE_SHARE,
        /** Writes every file again, without the fields that the schema has lost. */
        REWRITE,
        /** The parts take the place of all the rows. */
        REPLACE,
        /**
         * Expires every earlier snapshot, by way of an empty one: a snapshot's manifests still have the bounds of the
         * files that it removed.
         */
        FORGET,
        DROP
    }

    /** No version is taken from a table that has drifted. Its new copy begins them. */
    TableCommit unless(Predicate<TableName> drifted) {
        return renewal != null
                        && renewal.rows() != null
                        && drifted.test(renewal.rows().name())
                ? new TableCommit(
                        kind,
                        shape,
                        former,
                        parts,
                        position,
                        ending,
                        new Renewal(renewal.shard(), renewal.time(), null),
                        gap,
                        union)
                : this;
    }

    static TableCommit of(Kind kind, TableShape shape, List<String> parts, String position) {
        return new TableCommit(kind, shape, shape, parts, position);
    }
}
