package dev.literatim.catalog;

import dev.literatim.schema.TableName;
import java.util.List;

/**
 * The other names under which the target's deleted rows and histories may have a column's earlier values.
 *
 * @param unread the last columns of such tables as have no definition now, which the next is compared with
 */
public record ColumnLineage(List<Link> links, List<Exposure> unread) {
    public static final ColumnLineage NONE = new ColumnLineage(List.of(), List.of());

    public ColumnLineage {
        links = List.copyOf(links);
        unread = List.copyOf(unread);
    }

    /** A column by its name on the source. */
    public record Name(TableName table, String column) {
        /** The source tells no columns apart by case. */
        public boolean is(Name other) {
            return table.equals(other.table) && column.equalsIgnoreCase(other.column);
        }
    }

    /**
     * The values of one column are, or may be, in old rows as those of another.
     *
     * @param shown how much of them those rows show
     */
    public record Link(Name later, Name earlier, Exposure.Level shown) {}
}
