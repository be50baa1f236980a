package dev.literatim.sink.sql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.Cascade;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.TableState;
import dev.literatim.change.TemporarySpool;
import dev.literatim.encode.Fields;
import dev.literatim.schema.Column;
import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows foreign keys in the target's own tables, level by level, where that finds the same rows as the source did. It
 * spares those tables a row state.
 */
final class Cascades {
    private static final int AT_ONCE = 1000;
    private static final int PAGE_BYTES = 64 << 10;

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
                            + place.table().name())
                    .aboutTarget(place.table().name());
        }
        List<List<Fields.Field>> referable = parents.stream()
                .filter(values -> values.stream().noneMatch(Fields.Field::isNull))
                .toList();
        if (referable.isEmpty()) {
            return;
        }
        List<Column> columns = place.table().columnsOf(cascade.reference().key());
        Map<Column, Fields.Field> assigned = assigned(cascade, columns, referable.get(0), became);
        String condition = rows.among(place, columns, referable);
        List<Cascade> next = cascade.next(catalog).stream()
                .filter(onward -> follows(cascade, onward))
                .toList();
        Refusal.withinTarget(List.of(place.table().name()), () -> {
            if (next.isEmpty()) {
                change(cascade, place, assigned, condition);
            } else {
                changeAndGoOn(cascade, place, assigned, condition, next, depth);
            }
        });
    }

    /** The follower has a table copied again if a cascade reaches it in any other case. */
    private boolean follows(Cascade cascade, Cascade onward) {
        TableState parent = catalog.get(cascade.child());
        TableState child = catalog.get(onward.child());
        return child.inStep() && child.copy() == parent.copy() && onward.plain(child.table());
    }

    /** An update passes on only the columns that changed, so a child keeps its own spelling of the others. */
    private static Map<Column, Fields.Field> assigned(
            Cascade cascade, List<Column> columns, List<Fields.Field> were, @Nullable List<Fields.Field> became) {
        Map<Column, Fields.Field> assigned = new LinkedHashMap<>();
        for (int i = 0; i < columns.size(); i++) {
            if (cascade.action() == ForeignKey.Action.SET_NULL) {
                assigned.put(columns.get(i), Fields.Field.of(null));
            } else if (became != null && became.get(i).differsFrom(were.get(i))) {
                assigned.put(columns.get(i), became.get(i));
            }
        }
        return assigned;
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

    /** The values that other tables refer to are read first, and wait on disk if there are many. */
    private void changeAndGoOn(
            Cascade cascade,
            PhysicalTable place,
            Map<Column, Fields.Field> assigned,
            String condition,
            List<Cascade> next,
            int depth) {
        Table table = place.table();
        List<Column> wanted = next.stream()
                .flatMap(one -> one.parentColumns(table).stream())
                .distinct()
                .toList();
        try (TemporarySpool earlier = new TemporarySpool()) {
            Bytes page = new Bytes();
            if (!wanted.isEmpty()) {
                rows.lookUp(place, wanted.stream().map(rows::field).toList(), condition, cells -> {
                    Stream.of(cells)
                            .forEach(
                                    cell -> page.put(cell == null ? 0 : 1).putSized(cell == null ? new byte[0] : cell));
                    if (page.size() >= PAGE_BYTES) {
                        earlier.add(new Cursor(page.array(), 0, page.size()));
                        page.clear();
                    }
                });
            }
            change(cascade, place, assigned, condition);
            Consumer<Cursor> goOn = in -> {
                List<Map<Column, Fields.Field>> changed = rowsIn(in, wanted);
                next.forEach(onward -> goOn(onward, onward.parentColumns(table), changed, assigned, depth + 1));
            };
            earlier.replay(goOn);
            goOn.accept(new Cursor(page.array(), 0, page.size()));
        }
    }

    private static List<Map<Column, Fields.Field>> rowsIn(Cursor page, List<Column> columns) {
        List<Map<Column, Fields.Field>> found = new ArrayList<>();
        while (page.hasMore()) {
            Map<Column, Fields.Field> row = new HashMap<>();
            for (Column column : columns) {
                boolean isNull = page.u8() == 0;
                byte[] value = page.sized().rest();
                row.put(column, Fields.Field.of(isNull ? null : value));
            }
            found.add(row);
        }
        return found;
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
