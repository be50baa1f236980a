package dev.literatim.schema;

import java.util.List;

/**
 * A foreign key that the table's engine enforces.
 *
 * @param columns the ids of the referring columns
 * @param parentColumns names, because the parent may be outside the pipeline or not exist yet
 */
public record ForeignKey(
        String name,
        List<Integer> columns,
        TableName parent,
        List<String> parentColumns,
        Action onDelete,
        Action onUpdate) {
    public ForeignKey {
        columns = List.copyOf(columns);
        parentColumns = List.copyOf(parentColumns);
    }

    /** NO ACTION and SET DEFAULT count as RESTRICT: InnoDB changes no row for them. */
    public enum Action {
        RESTRICT,
        CASCADE,
        SET_NULL
    }

    public boolean cascades() {
        return onDelete != Action.RESTRICT || onUpdate != Action.RESTRICT;
    }

    public ForeignKey referringTo(TableName table, List<String> names) {
        return new ForeignKey(name, columns, table, names, onDelete, onUpdate);
    }

    public ForeignKey named(String other) {
        return new ForeignKey(other, columns, parent, parentColumns, onDelete, onUpdate);
    }
}
