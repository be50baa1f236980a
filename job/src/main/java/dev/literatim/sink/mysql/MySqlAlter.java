package dev.literatim.sink.mysql;

import static java.util.stream.Collectors.joining;

import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.Step;
import dev.literatim.encode.Fields;
import dev.literatim.schema.Column;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Table;
import dev.literatim.sink.sql.Dialect;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The one ALTER TABLE that takes a table from one definition to the next, and the statements that complete it. */
final class MySqlAlter {
    private final Dialect dialect;
    private final MySqlTypes types;
    private final MySqlValues values;
    private final Step.Alter change;
    private final List<String> clauses = new ArrayList<>();
    private final List<String> afterwards = new ArrayList<>();

    MySqlAlter(Dialect dialect, MySqlTypes types, MySqlValues values, Step.Alter change, Set<String> existingIndexes) {
        this.dialect = dialect;
        this.types = types;
        this.values = values;
        this.change = change;
        List<MySqlIndex> before = MySqlIndex.of(dialect, change.before());
        List<MySqlIndex> after = MySqlIndex.of(dialect, change.after());
        without(before, after)
                .map(index -> index.source().name())
                .filter(existingIndexes::contains)
                .forEach(name -> clauses.add("DROP INDEX " + dialect.quote(name)));
        columns();
        without(after, before).forEach(index -> clauses.add("ADD " + index.clause()));
    }

    private static Stream<MySqlIndex> without(List<MySqlIndex> these, List<MySqlIndex> those) {
        return these.stream()
                .filter(one -> those.stream().noneMatch(other -> other.source().equals(one.source())));
    }

    List<String> clauses() {
        return clauses;
    }

    /** Each can be run twice. */
    List<String> afterwards() {
        return afterwards;
    }

    private void columns() {
        Table before = change.targetBefore();
        Table after = change.targetAfter();
        before.columns().stream()
                .filter(column -> after.findColumn(column.id()).isEmpty())
                .forEach(column -> clauses.add("DROP COLUMN " + dialect.quote(column)));
        boolean reordered = !shared(before, after).equals(shared(after, before));
        String place = " FIRST";
        for (Column column : after.columns()) {
            Optional<Column> former = before.findColumn(column.id());
            String definition = types.definition(column, column.nullable());
            if (former.isEmpty()) {
                add(column, place);
            } else if (reordered
                    || !types.definition(former.get(), former.get().nullable()).equals(definition)) {
                clauses.add("CHANGE " + dialect.quote(former.get()) + " " + definition + (reordered ? place : ""));
            }
            place = " AFTER " + dialect.quote(column);
        }
    }

    private static List<Integer> shared(Table table, Table other) {
        return table.columns().stream()
                .map(Column::id)
                .filter(id -> other.findColumn(id).isPresent())
                .toList();
    }

    private void add(Column column, String place) {
        byte[] fill = change.fills().get(column.id());
        String table = dialect.quote(change.after().name());
        if (fill == null) {
            clauses.add("ADD COLUMN " + types.definition(column, column.nullable()) + place);
            return;
        }
        Fields.Field field = Fields.readLine(new Cursor(fill)).get(0);
        if (column.type().base().largeObject()
                || Set.of(DataType.ENUM, DataType.SET).contains(column.type().base())) {
            // MySQL takes no literal default for a large object, and none by number for ENUM and SET.
            clauses.add("ADD COLUMN "
                    + types.definition(
                            column, column.nullable() || column.type().base().largeObject()) + place);
            afterwards.add("UPDATE " + table + " SET "
                    + Stream.concat(
                                    Stream.of(dialect.quote(column) + " = " + values.literal(column.type(), field)),
                                    dialect.keepingOthers(change.targetAfter(), List.of(column)).stream())
                            .collect(joining(", ")));
            if (!column.nullable() && column.type().base().largeObject()) {
                afterwards.add("ALTER TABLE " + table + " MODIFY " + types.definition(column, false));
            }
        } else {
            clauses.add("ADD COLUMN " + types.definition(column, column.nullable()) + " DEFAULT "
                    + values.literal(column.type(), field) + place);
            afterwards.add("ALTER TABLE " + table + " ALTER COLUMN " + dialect.quote(column) + " DROP DEFAULT");
        }
    }
}
