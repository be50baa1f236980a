package dev.literatim.sink.sql;

import dev.literatim.schema.Column;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Reads one family of servers' catalog, and judges its types. It belongs to one session. */
public interface Inspector {
    /** How much a column's equality matters. */
    enum Role {
        VALUE,
        /** Rows are found by it, so no two of the source's values may be equal in the target. */
        KEY,
        /** A column of a table without a key. */
        WHOLE_ROW;

        public static Role of(Table table, Column column) {

            List<Column> key = table.keyColumns();
            return key.isEmpty() ? WHOLE_ROW : key.contains(column) ? KEY : VALUE;
        }
    }

    /** A name as the catalog has it, so that two names of one table are equal. */
    TableName canonical(TableName name);

    /** Takes a column's quoted name. Two names of one column give the same. */
    String canonicalColumn(String quoted);

    /** Those of the tables that exist, by the names given. It asks for all at once. */
    Map<TableName, TargetTable> read(Collection<TableName> names);

    /** The type that the job would give a column, as SQL. */
    String ownType(Table table, Column column);

    boolean nullable(Column column);

    /** Whether the target's column holds each of the source's values exactly, and compares them well enough. */
    boolean holds(Table table, Column column, Role role, TargetTable.Field field);

    /** What to do about a column that does not hold the source's values. */
    default String remedy(Table table, Column column, TargetTable.Field field) {
        return "Give it the type " + ownType(table, column) + ".";
    }

    /** The code of the routines that have these names, which are in lower case. Empty for one that cannot be read. */
    List<Optional<String>> routines(Set<String> names);

    /** The code that runs when tables or views of these names are written to. Empty for any that cannot be read. */
    List<Optional<String>> reactions(Set<String> names);

    /** Is told before the first write to a table since the last {@link #harm}. */
    default void beforeWriting(TableName table) {}

    /** What the writes have done that the catalog does not show. It is asked before {@link #read}. */
    default List<SchemaMismatch> harm() {
        return List.of();
    }

    /** Whether the table may have triggers that {@link #read} does not give. */
    default boolean hidesTriggers(TableName table) {
        return false;
    }

    /** The rows outside the pipeline that have lost their parents in these tables, unnoticed by the target. */
    default List<SchemaMismatch> orphans(Collection<TableName> changed, Predicate<TableName> inPipeline) {
        return List.of();
    }

    /** What it would do to empty or drop these tables, where the target would not refuse that itself. */
    default List<SchemaMismatch> harmOfEmptying(Collection<TableName> tables, Predicate<TableName> inPipeline) {
        return List.of();
    }

    /** Is told once tables have changed their names. */
    default void renamed() {}

    /** As {@link #harmOfEmptying}, for giving a table the rows of another. */
    default List<SchemaMismatch> harmOfReplacing(
            TableName table, PhysicalTable fresh, Predicate<TableName> inPipeline) {
        return List.of();
    }
}
