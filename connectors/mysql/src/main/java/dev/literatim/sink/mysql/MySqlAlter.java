package dev.literatim.sink.mysql;

import static java.util.stream.Collectors.joining;

import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.encode.Fields;
import dev.literatim.schema.Column;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.ColumnPlan;
import dev.literatim.sink.sql.Dialect;
import dev.literatim.sink.sql.SqlSession;
import dev.literatim.sink.sql.TargetTables.Deferred;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one ALTER TABLE that takes a table from one definition to the next, and the statements that complete it. */
final class MySqlAlter {
    private static final Logger LOG = LoggerFactory.getLogger(MySqlAlter.class);

    private final Dialect dialect;
    private final MySqlTypes types;
    private final MySqlValues values;
    private final SchemaOperation.Alter change;
    private final List<String> clauses = new ArrayList<>();
    private final List<Deferred> afterwards = new ArrayList<>();
    private final ShowCreateTable shown;
    private final PresentColumns present;
    private final ColumnUsers users;

    MySqlAlter(SqlSession session, MySqlTypes types, SchemaOperation.Alter change) {
        this.types = types;
        this.change = change;
        dialect = session.dialect();
        values = new MySqlValues(session);
        TableName table = change.before().name();
        shown = ShowCreateTable.of(session, table);
        present = new PresentColumns(session, types, table, shown, this::renamed);
        users = new ColumnUsers(session, table);
        List<MySqlIndex> before = MySqlIndex.of(dialect, change.before());
        List<MySqlIndex> after = MySqlIndex.of(dialect, change.after());
        without(before, after)
                .map(index -> dialect.quote(index.source().name()))
                .filter(shown.indexes()::containsKey)
                .forEach(name -> clauses.add("DROP INDEX " + name));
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
    List<Deferred> afterwards() {
        return afterwards;
    }

    private void columns() {
        Table before = change.targetBefore();
        Table after = change.targetAfter();
        List<String> dropped = before.columns().stream()
                .filter(column -> after.findColumn(column.id()).isEmpty())
                .map(dialect::quote)
                .toList();
        dropped.forEach(column -> drop(column, dropped));
        boolean reordered = !shared(before, after).equals(shared(after, before));
        String place = " FIRST";
        for (Column column : after.columns()) {
            Optional<Column> former = before.findColumn(column.id());
            String definition = types.definition(column, column.nullable());
            if (former.isEmpty()) {
                add(column, place);
            } else if (reordered
                    || !types.definition(former.get(), former.get().nullable()).equals(definition)) {
                String name = dialect.quote(former.get());
                users.requireRenamable(name, dialect.quote(column));
                clauses.add("CHANGE " + name + " " + present.definition(after, column, name, former.get())
                        + (reordered ? place : ""));
            }
            place = " AFTER " + dialect.quote(column);
        }
    }

    /** The server would narrow an index of the user's to its other columns, and drop one that has none. */
    private void drop(String column, List<String> dropped) {
        List<String> ours = MySqlIndex.of(dialect, change.before()).stream()
                .map(index -> dialect.quote(index.source().name()))
                .toList();
        List<String> harmed = new ArrayList<>(users.of(column));
        for (String index : shown.indexes().keySet()) {
            List<String> columns = shown.columnsOf(index);
            if (!among(ours, index) && among(columns, column)) {
                if (columns.stream().allMatch(one -> among(dropped, one))) {
                    LOG.warn(
                            "The index {} goes with the column {} of {}.",
                            index,
                            column,
                            change.before().name());
                } else {
                    harmed.add("the index " + index);
                }
            }
        }
        if (!harmed.isEmpty()) {
            throw ColumnPlan.droppedInPlace(change.before().name(), column, String.join(", ", harmed));
        }
        clauses.add("DROP COLUMN " + column);
    }

    private String renamed(String former) {
        return change.targetBefore().columns().stream()
                .filter(column -> dialect.quote(column).equalsIgnoreCase(former))
                .flatMap(column -> change.targetAfter().findColumn(column.id()).stream())
                .map(dialect::quote)
                .findFirst()
                .orElse(former);
    }

    private static boolean among(List<String> names, String name) {
        return names.stream().anyMatch(name::equalsIgnoreCase);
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
            afterwards.add(Deferred.update(
                    change.after().name(),
                    "UPDATE " + table + " SET "
                            + Stream.concat(
                                            Stream.of(dialect.quote(column) + " = "
                                                    + values.literal(column.type(), field)),
                                            dialect.keepingOthers(change.targetAfter(), List.of(column)).stream())
                                    .collect(joining(", "))));
            if (!column.nullable() && column.type().base().largeObject()) {
                afterwards.add(new Deferred(
                        "ALTER TABLE " + table + " MODIFY " + types.definition(column, false), null, null));
            }
        } else {
            clauses.add("ADD COLUMN " + types.definition(column, column.nullable()) + " DEFAULT "
                    + values.literal(column.type(), field) + place);
            afterwards.add(new Deferred(
                    "ALTER TABLE " + table + " ALTER COLUMN " + dialect.quote(column) + " DROP DEFAULT", null, null));
        }
    }
}
