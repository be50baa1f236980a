package dev.literatim.sink.sql;

import dev.literatim.catalog.SchemaOperation;
import dev.literatim.schema.TableName;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One family of servers' way to give a table new rows and columns, and keep what the user has added to it. What cannot
 * be kept is refused while the old table is whole.
 */
public interface Replacement {
    /**
     * One table's replacement by another.
     *
     * @param name the table in service
     * @param fresh the table that has the new rows, and is gone afterwards
     * @param aside the name under which the old rows stay, if they do (in a rehearsal, any name)
     */
    record Swap(
            TableName name,
            Lineage lineage,
            PhysicalTable fresh,
            @Nullable TableName aside) {}

    /**
     * Recorded work that is more than one statement, and finds out for itself how far it has come.
     *
     * @param otherSchema one in which the job may make tables
     */
    record Task(Swap swap, boolean rehearsal, String otherSchema) {}

    /** Who might read a table, and whether policies chose the rows. */
    record Guard(boolean rowSecurity, List<String> readers) {}

    /** Something that will or may stop a new copy. */
    record Obstacle(String cause, String remedy) {}

    /** Readies a shadow that has just been made, and tries the swap out before the copy's time is spent. */
    void prepare(Swap swap, String controlSchema);

    /** Refuses a shadow that may have lost rows. */
    default void requireWhole(TableName shadow, TableName source) {}

    /** Removes whatever was made for a shadow, apart from the table itself. */
    default void discard(TableName shadow) {}

    /** Readers see the old rows or the new. */
    void swapIn(Swap swap, String controlSchema);

    /** Makes another table with the same rows, which no more people may read. */
    void copyAside(TableName name, TableName aside);

    /** Describes the objects and columns that the user has added to a table. */
    List<String> userObjects(TableName name, Lineage lineage);

    /** Has an ALTER made in place, with the user's objects out of its way. */
    void alter(SchemaOperation.Alter change, Runnable take);

    default void rename(SchemaOperation.Rename rename, Runnable take) {
        take.run();
    }

    /** Empty if a new table of this name would show nobody more than this one does. */
    default Optional<Guard> guardOf(TableName name) {
        return Optional.empty();
    }

    /** Closes a table to those whom the guard kept out. Returns whether it was open to any. */
    default boolean restrict(TableName name, Guard guard) {
        return false;
    }

    /** Closes the spool to those who may not read all of these tables' rows. */
    default void hideSpool(String controlSchema, String pipeline, Collection<TableName> tables) {}

    /** What can be known without a change to look at. It changes and locks nothing. */
    List<Obstacle> review(Collection<TableName> tables, String controlSchema);
}
