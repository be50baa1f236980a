package dev.literatim.follow;

import dev.literatim.catalog.Cascade;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.RowState;
import dev.literatim.catalog.TableState;
import dev.literatim.change.LoggedRows;
import dev.literatim.ddl.GeneratedColumns;
import dev.literatim.decode.Presence;
import dev.literatim.encode.Format;
import dev.literatim.mapping.Mapping;
import dev.literatim.schema.Column;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Fill;
import dev.literatim.schema.Table;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Judges events whose rows lack some columns. A table is read again if its target or its row state cannot do without.
 */
final class PartialImages {
    private final Catalog catalog;
    private final TableLifecycle lifecycle;
    private final RowStates rowStates;
    private final Format format;
    private final Mapping mapping;

    PartialImages(Catalog catalog, TableLifecycle lifecycle, Policy policy) {
        this.catalog = catalog;
        this.lifecycle = lifecycle;
        format = policy.format();
        mapping = policy.mapping();
        rowStates = lifecycle.rowStates();
    }

    /** Returns false if another event of the same shape could end otherwise. */
    boolean admit(long tableId, RowRouter.Shape shape, Predicate<int[]> changes) {
        TableState state = catalog.get(tableId);
        Table table = state.table();
        Presence presence = shape.presence();
        if (presence.full(table.columns().size())) {
            return true;
        }
        if (shape.kind() == LoggedRows.Kind.INSERT) {
            admitInsert(state, presence);
            return true;
        }
        int[] key = table.positionsOf(table.keyColumns());
        boolean whole = presence.firstHas(table.positionsOf(table.columns()));
        if (key.length == 0 ? !whole : !presence.firstHas(key)) {
            rowStates.lose(tableId);
            copyAgain(state, "a change was logged without the columns that identify its row");
            return true;
        }
        boolean reusable = !shape.kind().updates() || admitGenerated(state, presence, changes);
        RowState rows = rowStates.of(tableId);
        if (rows == null || !rows.complete() || !rows.shape().whole()) {
            admitToTarget(catalog.get(tableId), shape, whole);
        }
        if (whole
                || rows == null
                || !rows.storesRows()
                || rows.complete()
                || rows.backfill().atOnce()
                || !shape.kind().updates()) {
            return reusable;
        }
        if (changes.test(key)) {
            rowStates.readAtOnce(tableId);
        }
        return false;
    }

    /**
     * A column that an update leaves out has kept its value, unless it is generated: MariaDB 11.8 leaves those out
     * under any row image. Returns false if that depends on the event's values.
     */
    private boolean admitGenerated(TableState state, Presence presence, Predicate<int[]> changes) {
        Table table = state.table();
        boolean reusable = true;
        for (int i = 0; i < table.columns().size(); i++) {
            Column column = table.columns().get(i);
            if (column.generatedFrom() == null || presence.second().get(i) || !isNeeded(state, i)) {
                continue;
            }
            int[] inputs = IntStream.of(table.positionsOf(GeneratedColumns.allInputsOf(table, column)))
                    .filter(presence.second()::get)
                    .toArray();
            reusable &= inputs.length == 0;
            if (inputs.length > 0 && changes.test(inputs)) {
                loseGenerated(state, column);
                return false;
            }
        }
        return reusable;
    }

    private boolean isNeeded(TableState state, int position) {
        Column column = state.table().columns().get(position);
        RowState rows = rowStates.of(state.id());
        return (!state.outside()
                        && !mapping.leavesOut(state.name(), column.name())
                        && format.reads(state.table()).test(column))
                || (rows != null && rows.storesRows() && rows.shape().keeps(position))
                || Cascade.ofUpdate(catalog, state.name()).stream()
                        .anyMatch(
                                cascade -> cascade.parentColumns(state.table()).contains(column));
    }

    private void loseGenerated(TableState state, Column column) {
        String name = state.name() + "." + column.name();
        String reason = "an update was logged without the new value of the generated column " + name;
        lifecycle.spoiledBy(
                state.id(),
                "Updates are logged without the values of the generated column %s.%nLeave it out with --exclude-columns %1$s, or make it a plain column on the source."
                        .formatted(name));
        rowStates.lose(state.id());
        copyAgain(state, reason);
        // Any other generated column may have changed as well.
        Cascade.ofUpdate(catalog, state.name()).stream()
                .filter(cascade ->
                        cascade.parentColumns(state.table()).stream().anyMatch(one -> one.generatedFrom() != null))
                .forEach(cascade -> lifecycle.missed(cascade, reason));
    }

    private void admitInsert(TableState state, Presence presence) {
        List<Column> columns = state.table().columns();
        RowState rows = rowStates.of(state.id());
        for (int i = presence.first().nextClearBit(0);
                i < columns.size();
                i = presence.first().nextClearBit(i + 1)) {
            if (columns.get(i).fill() instanceof Fill.Computed
                    && (!state.outside() || (rows != null && rows.shape().keeps(i)))) {
                boolean stored =
                        rows != null && rows.storesRows() && rows.shape().keeps(i);
                if (stored || catalog.get(state.id()).inStep()) {
                    lifecycle.spoiledBy(
                            state.id(),
                            "Inserts are logged without their values of "
                                    + columns.get(i).name() + ".\nSet binlog_row_image = FULL on the source.");
                }
                if (stored) {
                    rowStates.lose(state.id());
                }
                copyAgain(
                        state,
                        "an insert was logged without its value of "
                                + columns.get(i).name());
            }
        }
    }

    private void admitToTarget(TableState table, RowRouter.Shape shape, boolean wholeBefore) {
        if (table.outside()) {
            return;
        }
        if (!format.holdsTables() || (!wholeBefore && format.needsWholeRows(table.name()))) {
            if (!wholeBefore) {
                rowStates.demand(table.id(), RowState.Demand.ALWAYS);
                copyAgain(table, "a change was logged without all its columns, and its row is not known");
            }
        } else if (!format.editsJson()
                && shape.kind() == LoggedRows.Kind.PARTIAL_UPDATE
                && writesJson(table.table(), shape.presence())) {
            rowStates.demand(table.id(), RowState.Demand.ALWAYS);
            copyAgain(table, "edits to a JSON value were logged without the value");
        } else if (shape.kind().updates() && table.phase() == TableState.Phase.COPYING && !table.exact()) {
            // A copy in chunks holds rows of uncertain age, over which only whole rows can be replayed.
            lifecycle.copyAgainExactly(table, "an update was logged without all its columns during the copy");
        }
    }

    private void copyAgain(TableState table, String reason) {
        if (catalog.get(table.id()).inStep()) {
            lifecycle.copyAgain(catalog.get(table.id()), reason);
        }
    }

    private static boolean writesJson(Table table, Presence presence) {
        return presence.second().stream()
                .anyMatch(i -> i < table.columns().size()
                        && table.columns().get(i).type().base() == DataType.JSON);
    }
}
