package dev.literatim.sink.sql;

import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A table as the target's catalog describes it. Its lists are filled while the catalog is read.
 *
 * @param exclusive the other columns by which rows can collide, such as those in a unique index's expression or
 *     condition
 * @param peculiarities what only its family of servers has, such as an engine or partitions
 * @param partitions the tables that hold its rows, if it is partitioned
 */
public record TargetTable(
        List<Field> columns,
        List<Key> uniqueKeys,
        List<String> exclusive,
        List<Link> foreignKeys,
        List<Trigger> triggers,
        List<TableName> partitions,
        List<SchemaMismatch> peculiarities) {
    public TargetTable() {
        this(
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>());
    }

    /**
     * A column.
     *
     * @param collation empty unless it can take different values for equal
     * @param initial the default's expression; empty if there is none
     */
    public record Field(
            String name, String type, String collation, boolean nullable, Filling filling, String initial) {}

    /** Where a column's value comes from if an INSERT has none. */
    public enum Filling {
        DEFAULT,
        COUNTER,
        GENERATED,
        /** The present time, as on every update. */
        STAMP
    }

    public record Key(String name, boolean primary, List<String> columns) {}

    /**
     * A foreign key that the target enforces for the job's session.
     *
     * @param acts it deletes or changes the child's rows
     */
    public record Link(String name, TableName child, TableName parent, boolean acts, boolean deferred) {}

    /**
     * A trigger, or a rule that adds statements, which fires for the job's session.
     *
     * @param title such as "the trigger audit"
     * @param before it runs before each row is written, and so may change or skip that
     * @param body null if the account may not see it, or it is not in a language that can be read
     */
    public record Trigger(
            String title,
            boolean before,
            Set<Event> events,
            @Nullable String body) {}

    public enum Event {
        INSERT,
        UPDATE,
        DELETE,
        TRUNCATE
    }
}
