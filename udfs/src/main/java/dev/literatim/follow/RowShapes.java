package dev.literatim.follow;

import dev.literatim.catalog.Cascade;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.RowShape;
import dev.literatim.catalog.TableState;
import dev.literatim.ddl.Altered;
import dev.literatim.mapping.Mask;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Fill;
import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.Table;
import dev.literatim.text.Transcoder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Works out what a table's row state must keep, and what an ALTER leaves of it. */
record RowShapes(Catalog catalog, Policy policy) {
    /** The shape after an ALTER. If some of its new slots are unknown, they must be read from the source. */
    record Carried(RowShape shape, boolean unknownSlots) {}

    RowShape of(TableState state) {
        Table table = state.table();
        boolean whole = whole(state);
        List<RowShape.Slot> slots = new ArrayList<>();
        List<Integer> columns = new ArrayList<>();
        Set<Column> keys = keyColumns(state);
        for (Column column : table.columns()) {
            boolean kept = keys.contains(column)
                    || (whole
                            && (!policy.mapping().leavesOut(table.name(), column.name())
                                    || isTestedHidden(state, column)));
            columns.add(kept ? slots.size() : RowShape.NOT_KEPT);
            if (kept) {
                slots.add(slot(state, column, new Fill.Null()));
            }
        }
        RowShape bare = new RowShape(whole, columns, slots, List.of(), List.of());
        return new RowShape(whole, columns, slots, key(bare, table), indexes(bare, table));
    }

    /**
     * A target that takes part of a row still needs all of one that has no key, that gets another, or whose values are
     * computed anew.
     */
    private boolean whole(TableState state) {
        Table table = state.table();
        return !state.outside()
                && (!policy.format().followsCascades()
                        || policy.format().needsWholeRows(state.name())
                        || table.keyColumns().isEmpty()
                        || Cascade.into(state).stream()
                                .anyMatch(cascade -> cascade.movesRows(table)
                                        || !cascade.recomputed(table).isEmpty()));
    }

    /** Those of its own key, of the foreign keys that cascade into it, and those that others refer to. */
    private Set<Column> keyColumns(TableState state) {
        Table table = state.table();
        Set<Column> columns = new HashSet<>(table.keyColumns());
        table.foreignKeys().stream()
                .filter(ForeignKey::cascades)
                .map(table::columnsOf)
                .forEach(columns::addAll);
        Cascade.from(catalog, table.name()).forEach(cascade -> columns.addAll(cascade.parentColumns(table)));
        return columns;
    }

    private RowShape.Slot slot(TableState state, Column column, Fill initial) {
        String mask = state.outside()
                ? ""
                : policy.mapping()
                        .mask(state.name(), column.name())
                        .map(Mask::toString)
                        .orElse("");
        return new RowShape.Slot(
                initial,
                isTestedHidden(state, column)
                        ? mask + " where " + policy.rowFilters().meaning(state.table())
                        : mask,
                column.type().base() == DataType.JSON && policy.format().keepsJsonTypes());
    }

    /**
     * Whether the column's slot holds the outcomes of a row filter's tests, which its hidden value cannot give later.
     */
    private boolean isTestedHidden(TableState state, Column column) {
        return !state.outside()
                && policy.mapping().hides(state.name(), column.name())
                && policy.rowFilters().reads(state.table(), column);
    }

    private static List<Integer> key(RowShape shape, Table table) {
        return shape.slotsOf(table.positionsOf(table.keyColumns()));
    }

    private static List<List<Integer>> indexes(RowShape shape, Table table) {
        return table.foreignKeys().stream()
                .filter(ForeignKey::cascades)
                .map(key -> shape.slotsOf(table.positionsOf(table.columnsOf(key))))
                .distinct()
                .toList();
    }

    /** Whether rows of this shape have all that the table needs now, and nothing that the user has hidden since. */
    boolean serves(RowShape shape, TableState state) {
        RowShape needed = of(state);
        Table table = state.table();
        for (int i = 0; i < table.columns().size(); i++) {
            Column column = table.columns().get(i);
            if (shape.keeps(i)) {
                RowShape.Slot slot = shape.slots().get(shape.columns().get(i));
                if (!slot.equals(slot(state, column, slot.initial()))
                        || (!needed.keeps(i) && policy.mapping().hides(table.name(), column.name()))) {
                    return false;
                }
            } else if (needed.keeps(i)) {
                return false;
            }
        }
        return (shape.whole() || !needed.whole())
                && shape.key().equals(key(shape, table))
                && shape.indexes().containsAll(indexes(shape, table));
    }

    /** Whether two definitions have the same columns in the same places. Their ids may differ. */
    static boolean alike(Table one, Table other) {
        Function<Table, List<Object>> columns = table -> table.columns().stream()
                .<Object>map(column -> List.of(column.name(), column.type()))
                .toList();
        return columns.apply(one).equals(columns.apply(other));
    }

    /** The table is as the ALTER leaves it. Empty if the stored rows are of no further use. */
    Optional<Carried> carry(RowShape shape, Table before, Altered altered, TableState state) {
        List<RowShape.Slot> slots = new ArrayList<>(shape.slots());
        List<Integer> columns = new ArrayList<>();
        Set<Column> keys = keyColumns(state);
        boolean unknown = false;
        for (Column column : altered.table().columns()) {
            int former = before.findColumn(column.id())
                    .map(before.columns()::indexOf)
                    .orElse(-1);
            boolean same = former >= 0
                    && !altered.rewritten().contains(column.id())
                    && spelledAlike(
                            before.columns().get(former).type(),
                            column.type(),
                            keys.contains(column)
                                    || shape.indexes().stream()
                                            .anyMatch(index -> index.contains(
                                                    shape.columns().get(former))));
            if (same) {
                columns.add(shape.columns().get(former));
            } else if (shape.whole() && !policy.mapping().leavesOut(state.name(), column.name())) {
                boolean known = former < 0
                        && !altered.rewritten().contains(column.id())
                        && !policy.mapping().hides(state.name(), column.name());
                if (!known && keys.contains(column)) {
                    return Optional.empty();
                }
                unknown |= !known;
                columns.add(slots.size());
                slots.add(slot(state, column, known ? column.fill() : new Fill.Computed()));
            } else {
                columns.add(RowShape.NOT_KEPT);
            }
        }
        // Without a key a row is found by all its values, so none may go or be unknown.
        boolean findable = !shape.key().isEmpty()
                || (!unknown
                        && shape.columns().stream()
                                .allMatch(slot -> slot == RowShape.NOT_KEPT || columns.contains(slot)));
        return altered.keepsRows() && findable
                ? Optional.of(
                        new Carried(new RowShape(shape.whole(), columns, slots, shape.key(), shape.indexes()), unknown))
                : Optional.empty();
    }

    /**
     * For two types, of which the second holds every value of the first. One that is or was in a key must also compare
     * as before.
     */
    private static boolean spelledAlike(ColumnType from, ColumnType to, boolean inKey) {
        return switch (to.family()) {
            case TEXT ->
                inKey
                        ? Objects.equals(from.collation(), to.collation())
                        : from.charset().equals(to.charset())
                                || (Transcoder.isUtf8(from.charset()) && Transcoder.isUtf8(to.charset()));
            case ENUM, SET -> Collections.indexOfSubList(to.members(), from.members()) == 0;
            case BIT -> (from.length() + 7) / 8 == (to.length() + 7) / 8;
            default -> from.scale() == to.scale();
        };
    }
}
