package dev.literatim.sink.postgres;

import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.encode.Fields;
import dev.literatim.encode.PostgresType;
import dev.literatim.schema.Column;
import dev.literatim.schema.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The ALTER TABLE clauses that take a table's columns from one definition to the next.
 *
 * @param present the table's columns before the change, by quoted name
 */
record PostgresAlter(PostgresDialect dialect, SchemaOperation.Alter change, Map<String, Reshaping.Attribute> present) {
    static String definition(PostgresDialect dialect, Table table, Column column) {
        return dialect.quote(column) + " " + dialect.type(table, column)
                + (dialect.format().nullable(column) ? "" : " NOT NULL");
    }

    /** The first of the {@link #clauses}, after which the columns that stay have their new names. */
    List<String> dropsAndRenames() {
        List<String> clauses = new ArrayList<>();
        List<String> namings = new ArrayList<>();
        for (Column former : change.targetBefore().columns()) {
            Optional<Column> now = change.targetAfter().findColumn(former.id());
            if (now.isEmpty()) {
                clauses.add("DROP COLUMN " + dialect.quote(former));
            } else if (!now.get().name().equals(former.name())) {
                // Columns may trade names.
                String spare = "_literatim_moving_" + namings.size();
                clauses.add("RENAME COLUMN " + dialect.quote(former) + " TO " + spare);
                namings.add("RENAME COLUMN " + spare + " TO " + dialect.quote(now.get()));
            }
        }
        clauses.addAll(namings);
        return clauses;
    }

    /** The quoted names of the columns that go. */
    List<String> dropped() {
        return change.targetBefore().columns().stream()
                .filter(former -> change.targetAfter().findColumn(former.id()).isEmpty())
                .map(dialect::quote)
                .toList();
    }

    /** The new quoted names of the columns that get another type. */
    List<String> retyped() {
        return change.targetAfter().columns().stream()
                .filter(column -> change.targetBefore()
                        .findColumn(column.id())
                        .filter(former -> retypes(former, column))
                        .isPresent())
                .map(dialect::quote)
                .toList();
    }

    /** A type that the user has chosen stays for as long as it holds the source's values. */
    private boolean retypes(Column former, Column column) {
        String made = dialect.type(change.targetBefore(), former);
        String wanted = dialect.type(change.targetAfter(), column);
        Reshaping.Attribute old = present.get(dialect.quote(former));
        if (wanted.equals(made)) {
            // The job's own type has no size where the user's may, as timestamp(0) has.
            return old != null
                    && !former.type().equals(column.type())
                    && !dialect.format().fits(change.targetAfter().name(), column, old.baseType());
        }
        return old == null
                || PostgresType.parse(made).equals(PostgresType.parse(old.type()))
                || !PostgresType.parse(old.baseType()).holds(wanted, column.type());
    }

    /** Each is a statement of its own. */
    List<String> clauses() {
        List<String> clauses = dropsAndRenames();
        for (Column column : change.targetAfter().columns()) {
            change.targetBefore()
                    .findColumn(column.id())
                    .ifPresentOrElse(former -> modify(former, column, clauses), () -> add(column, clauses));
        }
        return clauses;
    }

    private void modify(Column former, Column column, List<String> clauses) {
        String name = dialect.quote(column);
        String type = dialect.type(change.targetAfter(), column);
        if (retypes(former, column)) {
            // A cast between bit strings would pad on the right.
            String using = type.startsWith("bit(")
                    ? " USING lpad(" + name + "::text, " + column.type().length() + ", '0')::" + type
                    : "";
            Reshaping.Attribute old = present.get(dialect.quote(former));
            clauses.add("ALTER COLUMN " + name + " TYPE " + type + (old == null ? "" : old.collationFor(type)) + using);
        }
        if (dialect.format().nullable(column) != dialect.format().nullable(former)) {
            clauses.add("ALTER COLUMN " + name + (dialect.format().nullable(column) ? " DROP" : " SET") + " NOT NULL");
        }
    }

    private void add(Column column, List<String> clauses) {
        byte[] fill = change.fills().get(column.id());
        clauses.add("ADD COLUMN " + definition(dialect, change.targetAfter(), column)
                + (fill == null
                        ? ""
                        : " DEFAULT "
                                + dialect.literal(
                                        Fields.readLine(new Cursor(fill)).get(0))));
        if (fill != null) {
            clauses.add("ALTER COLUMN " + dialect.quote(column) + " DROP DEFAULT");
        }
    }
}
