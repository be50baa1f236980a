package dev.literatim.sink.sql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.literatim.catalog.Cascade;
import dev.literatim.catalog.Catalog;
import dev.literatim.encode.Fields;
import dev.literatim.schema.Column;
import dev.literatim.schema.DataType;
import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Does to child tables what the source's foreign keys did without logging it, level by level. */
final class Cascades {
    private static final int AT_ONCE = 1000;

    /** InnoDB gives up at 15 levels, so more means that the target's rows are not the source's. */
    private static final int DEEPEST = 32;

    private final Control control;
    private final SqlSession session;
    private final Dialect dialect;
    private final TargetRows rows;
    private final Catalog catalog;
    private final List<Waiting> waiting = new ArrayList<>();
    private final Set<Long> reached = new HashSet<>();

    /** The parents' values, and for an update the values that they became. */
    private record Waiting(
            Cascade cascade,
            List<List<Fields.Field>> parents,
            @Nullable List<Fields.Field> became) {}

    Cascades(Control control, TargetRows rows, Catalog catalog) {
        this.control = control;
        this.session = control.session();
        this.dialect = session.dialect();
        this.rows = rows;
        this.catalog = catalog;
    }

    void add(long child, int number, List<Fields.Field> parent, @Nullable List<Fields.Field> became) {
        Cascade cascade = new Cascade(
                new Catalog.Reference(
                        child, number, catalog.get(child).table().foreignKeys().get(number)),
                became == null);
        // Deletes through different keys commute, so they join any earlier one since the last update.
        for (int i = waiting.size() - 1;
                became == null
                        && i >= 0
                        && waiting.get(i).cascade().deletesRows() == cascade.deletesRows()
                        && waiting.get(i).became() == null;
                i--) {
            if (waiting.get(i).cascade().equals(cascade)
                    && waiting.get(i).parents().size() < AT_ONCE) {
                waiting.get(i).parents().add(parent);
                return;
            }
        }
        waiting.add(new Waiting(cascade, new ArrayList<>(List.of(parent)), became));
        cascade.closure(catalog).forEach(one -> reached.add(one.reference().child()));
    }

    /** Whether a waiting cascade can change this table. */
    boolean reach(long table) {
        return !reached.isEmpty() && reached.contains(table);
    }

    void flush() {
        waiting.forEach(one -> apply(one.cascade(), one.parents(), one.became(), 1));
        waiting.clear();
        reached.clear();
    }

    private void apply(
            Cascade cascade, List<List<Fields.Field>> parents, @Nullable List<Fields.Field> became, int depth) {
        PhysicalTable place = control.place(catalog.get(cascade.reference().child()));
        if (depth > DEEPEST) {
            throw new Refusal("A cascade in the target's " + place.table().name()
                    + " goes deeper than the source allows. Run: literatim recopy "
                    + place.table().name());
        }
        List<List<Fields.Field>> referable = parents.stream()
                .filter(values -> values.stream().noneMatch(Fields.Field::isNull))
                .toList();
        if (referable.isEmpty()) {
            return;
        }
        List<Column> columns = place.table().columnsOf(cascade.reference().key());
        Map<Column, Fields.Field> assigned = assigned(cascade, columns, referable.get(0), became);
        String condition = rows.referringTo(place, columns, referable);
        List<Cascade> next = cascade.next(catalog);
        if (next.isEmpty()) {
            change(cascade, place, assigned, condition);
        } else {
            changeAndGoOn(cascade, place, assigned, condition, next, depth);
        }
    }

    /** An update passes on only the columns that changed, so a child keeps its own spelling of the others. */
    private static Map<Column, Fields.Field> assigned(
            Cascade cascade, List<Column> columns, List<Fields.Field> were, @Nullable List<Fields.Field> became) {
        Map<Column, Fields.Field> assigned = new LinkedHashMap<>();
        for (int i = 0; i < columns.size(); i++) {
            if (cascade.action() == ForeignKey.Action.SET_NULL) {
                assigned.put(columns.get(i), Fields.Field.of(null));
            } else if (became != null && became.get(i).differsFrom(were.get(i))) {
                assigned.put(columns.get(i), heldBy(columns.get(i), became.get(i)));
            }
        }
        return assigned;
    }

    /** A CHAR drops the spaces that end a VARCHAR parent's value. */
    private static Fields.Field heldBy(Column column, Fields.Field value) {
        int length = value.value().length;
        while (column.type().base() == DataType.CHAR && length > 0 && value.value()[length - 1] == ' ') {
            length--;
        }
        return new Fields.Field(value.mark(), Arrays.copyOf(value.value(), length));
    }

    private void change(Cascade cascade, PhysicalTable place, Map<Column, Fields.Field> assigned, String condition) {
        String purpose = "follow a foreign key into " + place.name();
        if (cascade.deletesRows()) {
            control.guard().deleting(place);
            session.execute(purpose, "DELETE FROM " + dialect.quote(place.name()) + " WHERE " + condition);
        } else if (!assigned.isEmpty()) {
            control.guard().updating(place);
            String assignments = Stream.concat(
                            assigned.entrySet().stream()
                                    .map(one -> dialect.quote(one.getKey()) + " = "
                                            + rows.literal(place, one.getKey(), one.getValue())),
                            dialect.keepingOthers(place.table(), assigned.keySet()).stream())
                    .collect(joining(", "));
            session.execute(
                    purpose, "UPDATE " + dialect.quote(place.name()) + " SET " + assignments + " WHERE " + condition);
        }
    }

    // Deleted rows stop matching, so they can be taken a page at a time. Updated ones may go on matching.
    private void changeAndGoOn(
            Cascade cascade,
            PhysicalTable place,
            Map<Column, Fields.Field> assigned,
            String condition,
            List<Cascade> next,
            int depth) {
        Table table = place.table();
        List<Column> pageKey = cascade.deletesRows() ? table.keyColumns() : List.of();
        List<Column> wanted = Stream.concat(
                        pageKey.stream(), next.stream().flatMap(one -> one.parentColumns(table).stream()))
                .distinct()
                .toList();
        if (wanted.isEmpty()) {
            change(cascade, place, assigned, condition);
            return;
        }
        String select = "SELECT DISTINCT " + wanted.stream().map(rows::field).collect(joining(", ")) + " FROM "
                + dialect.quote(place.name()) + " WHERE " + condition + (pageKey.isEmpty() ? "" : " LIMIT " + AT_ONCE);
        List<Map<Column, Fields.Field>> page;
        do {
            page = session.query(select, row -> {
                Map<Column, Fields.Field> values = new HashMap<>();
                for (int i = 0; i < wanted.size(); i++) {
                    values.put(wanted.get(i), Fields.Field.of(row.getBytes(i + 1)));
                }
                return values;
            });
            if (!page.isEmpty()) {
                change(
                        cascade,
                        place,
                        assigned,
                        pageKey.isEmpty() ? condition : rows.among(place, pageKey, valuesOf(page, pageKey)));
                for (Cascade onward : next) {
                    goOn(onward, onward.parentColumns(table), page, assigned, depth + 1);
                }
            }
        } while (!pageKey.isEmpty() && page.size() == AT_ONCE);
    }

    private void goOn(
            Cascade onward,
            List<Column> referred,
            List<Map<Column, Fields.Field>> changed,
            Map<Column, Fields.Field> assigned,
            int depth) {
        List<List<Fields.Field>> parents = referred.isEmpty() ? List.of() : valuesOf(changed, referred);
        if (onward.parentDeleted()) {
            for (int i = 0; i < parents.size(); i += AT_ONCE) {
                apply(onward, parents.subList(i, Math.min(parents.size(), i + AT_ONCE)), null, depth);
            }
        } else if (referred.stream().anyMatch(assigned::containsKey)) {
            for (List<Fields.Field> were : parents) {
                apply(
                        onward,
                        List.of(were),
                        IntStream.range(0, were.size())
                                .mapToObj(i -> assigned.getOrDefault(referred.get(i), were.get(i)))
                                .toList(),
                        depth);
            }
        }
    }

    private static List<List<Fields.Field>> valuesOf(List<Map<Column, Fields.Field>> found, List<Column> columns) {
        return found.stream()
                .map(row -> columns.stream()
                        .map(column -> requireNonNull(row.get(column)))
                        .toList())
                .toList();
    }
}
