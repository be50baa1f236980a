package dev.literatim.sink.mysql;

import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.Inspector;
import dev.literatim.sink.sql.SqlSession;
import dev.literatim.sink.sql.TargetTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What the user has given to a table's columns. CHANGE replaces a column's whole definition, so all that is to stay
 * must be said again. Names are quoted.
 */
final class PresentColumns {
    /** The catalog does not spell the others exactly, or they have no wider type. */
    private static final Set<DataType.Family> CHOSEN = Set.of(
            DataType.Family.INTEGER,
            DataType.Family.DECIMAL,
            DataType.Family.TEXT,
            DataType.Family.BYTES,
            DataType.Family.BIT,
            DataType.Family.TIME,
            DataType.Family.DATETIME,
            DataType.Family.TIMESTAMP);

    private final SqlSession session;
    private final MySqlTypes types;
    private final Map<String, String> attributes;
    private final List<TargetTable.Field> fields;

    private final UnaryOperator<String> renamed;

    /** @param renamed gives each column's name after the change */
    PresentColumns(
            SqlSession session,
            MySqlTypes types,
            TableName table,
            ShowCreateTable shown,
            UnaryOperator<String> renamed) {
        this.renamed = renamed;
        this.session = session;
        this.types = types;
        attributes = shown.columns();
        fields = session.inspector()
                .read(List.of(table))
                .getOrDefault(table, new TargetTable())
                .columns();
    }

    /**
     * The definition for a column of this table that was called {@code former}.
     *
     * @param made the column from which the job would have made the present one, if that is known
     */
    String definition(Table table, Column column, String former, @Nullable Column made) {
        Column chosen = chosen(table, column, former, made);
        return types.definition(chosen, chosen.nullable())
                + ShowCreateTable.withScale(
                        ShowCreateTable.withNames(attributes(former), renamed),
                        chosen.type().scale());
    }

    /** Whether the user has chosen a type or a collation that is to stay. */
    boolean keepsType(Table table, Column column, String former, @Nullable Column made) {
        return !types.type(chosen(table, column, former, made).type()).equals(types.type(column.type()));
    }

    private String attributes(String column) {
        return attributes.entrySet().stream()
                .filter(entry -> entry.getKey().equalsIgnoreCase(column))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse("");
    }

    private Column chosen(Table table, Column column, String former, @Nullable Column made) {
        if (made == null || column.type().zerofill() || made.type().zerofill()) {
            return column;
        }
        return fields.stream()
                .filter(field -> session.dialect().quote(field.name()).equalsIgnoreCase(former))
                .filter(field -> session.inspector().holds(table, column, Inspector.Role.of(table, column), field))
                .findFirst()
                .flatMap(field -> usersType(field, made.type()))
                .map(column::withType)
                .orElse(column);
    }

    private Optional<ColumnType> usersType(TargetTable.Field field, ColumnType made) {
        return MySqlTypeFit.parse(field.type(), field.collation())
                .filter(type ->
                        CHOSEN.contains(made.family()) && !types.type(type).equals(types.type(made)));
    }
}
