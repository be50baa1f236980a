package dev.literatim.follow;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.GhostNames;
import dev.literatim.catalog.RowState;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.TableState;
import dev.literatim.ddl.Altered;
import dev.literatim.ddl.DdlException;
import dev.literatim.ddl.Statement;
import dev.literatim.encode.Format;
import dev.literatim.encode.Unfit;
import dev.literatim.filter.RowFilters;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Column;
import dev.literatim.schema.Fill;
import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.text.Transcoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides whether the target can follow an ALTER in place. */
final class Alterations {
    private final CatalogEditor editor;
    private final TableLifecycle lifecycle;
    private final Policy policy;
    private final Function<String, Transcoder> transcoders;

    Alterations(
            CatalogEditor editor, TableLifecycle lifecycle, Policy policy, Function<String, Transcoder> transcoders) {
        this.editor = editor;
        this.lifecycle = lifecycle;
        this.policy = policy;
        this.transcoders = transcoders;
    }

    void apply(TableState table, Statement.AlterTable statement) {
        Table before = table.table();
        Collation database =
                editor.catalog().scope().databases().get(table.name().database());
        if (table.outside() && !table.tracked()) {
            return;
        }
        Altered altered;
        try {
            altered = statement.change().apply(before, database == null ? before.collation() : database);
        } catch (DdlException e) {
            lifecycle.readAfresh(table.name(), "an ALTER does not fit its known definition (" + e.getMessage() + ")");
            return;
        }
        Table after = altered.table();
        if (altered.unloggedChange() == null && after.equals(before)) {
            return;
        }
        if (table.outside()) {
            lifecycle.outside().define(table, after);
        } else {
            applyToTarget(table, altered, database != null);
        }
        followRenamedColumns(before, after);
        lifecycle.rowStates().altered(table.id(), before, altered);
        if (database == null && !table.outside()) {
            lifecycle.put(editor.catalog().get(table.id()).tracking(false));
            lifecycle.rowStates().lose(table.id());
        }
    }

    private void applyToTarget(TableState table, Altered altered, boolean knowsDatabase) {
        Table before = table.table();
        Table after = altered.table();
        policy.mapping().requireStillHidden(before, after);
        List<Column> dropped = before.columns().stream()
                .filter(column -> after.findColumn(column.id()).isEmpty())
                .toList();
        boolean guest = lifecycle.ghosts().isGuest(table);
        if (!dropped.isEmpty() && table.owned() && policy.onDrop() == OnDrop.STOP && !guest) {
            throw TableLifecycle.stopped(
                    "dropped the column " + table.name() + "." + dropped.get(0).name());
        }
        if (!dropped.isEmpty()
                && table.owned()
                && policy.onDrop() == OnDrop.KEEP
                && !guest
                && (policy.format().losesDroppedColumns() || policy.mapping().sharesTable(table.name()))) {
            throw new Refusal(
                    "The source has dropped the column %s.%s, and this target cannot keep it as --on-drop keep asks. It holds everything up to that statement.%nSave the column's values, and run again with --on-drop follow."
                            .formatted(table.name(), dropped.get(0).name()));
        }
        List<Column> kept = kept(
                table,
                policy.onDrop() == OnDrop.KEEP && !guest && policy.format().holdsTables() ? dropped : List.of(),
                after);
        Map<Integer, byte[]> fills = new HashMap<>();
        String obstacle = table.phase() != TableState.Phase.LIVE
                ? "it was altered during its copy"
                : !knowsDatabase
                        ? "it was altered before its database's defaults were known"
                        : altered.unloggedChange() == null || rewritesOnlyUnread(table, altered)
                                ? prepare(before, after, fills)
                                : altered.unloggedChange();
        if (obstacle == null) {
            editor.add(new SchemaOperation.Alter(before, after, table.kept(), kept, fills));
            lifecycle.put(table.live(after, policy.format().choicesFor(after), withIdsOfTheirOwn(kept)));
        } else if (knowsDatabase
                && altered.keepsRows()
                && kept.isEmpty()
                && isEmptyGhost(table)
                && policy.rowFilters().fit(after)) {
            lifecycle.replace(table.with(table.name(), after));
        } else {
            lifecycle.put(
                    lifecycle.restart(table, after, table.exact(), obstacle).keeping(withIdsOfTheirOwn(kept)));
        }
    }

    /**
     * Whether all the values that the source has worked out itself are in columns that nothing here reads or stores.
     */
    private boolean rewritesOnlyUnread(TableState table, Altered altered) {
        RowState rows = lifecycle.rowStates().of(table.id());
        return altered.keepsRows()
                && !altered.rewritten().isEmpty()
                && (rows == null || !rows.storesRows())
                && altered.rewritten().stream()
                        .map(altered.table()::column)
                        .noneMatch(policy.format().reads(altered.table()));
    }

    /** An online schema change alters its ghost before it fills it, and without rows there is nothing to copy. */
    private boolean isEmptyGhost(TableState table) {
        return table.phase() == TableState.Phase.LIVE
                && GhostNames.awaitsCutOver(table.name())
                && lifecycle.rowStates().isEmpty(table.id());
    }

    /** Encodes the values of added columns. Returns what keeps the target from following, if anything does. */
    private @Nullable String prepare(Table before, Table after, Map<Integer, byte[]> fills) {
        Format format = policy.format();
        Format spelling = RowFilters.beneath(format);
        for (Column column : after.columns()) {
            Optional<Column> former = before.findColumn(column.id());
            if (former.isPresent()) {
                if (!spelling.choicesFor(before.withColumns(List.of(former.get())))
                        .equals(spelling.choicesFor(after.withColumns(List.of(column))))) {
                    return "another --type or --mask now applies to " + column.name();
                }
            } else if (column.fill() instanceof Fill.Constant constant) {
                try {
                    fills.put(
                            column.id(),
                            format.cellEncoder(after.name(), column, transcoders)
                                    .encode(constant.cell()));
                } catch (Unfit unfit) {
                    // A new copy succeeds if the table is empty, and otherwise refuses with the row's key.
                    return "the new column " + column.name() + " is filled with " + unfit.getMessage();
                }
            }
        }
        return format.obstacle(before, after);
    }

    private List<Column> kept(TableState table, List<Column> dropped, Table after) {
        return Stream.concat(table.kept().stream(), dropped.stream())
                .map(column -> keptAs(
                        column.id(),
                        after.findColumn(column.name()).isPresent() ? editor.keptName(column.name()) : column.name(),
                        column))
                .toList();
    }

    // The source may give a dropped column's id to a new one.
    private static List<Column> withIdsOfTheirOwn(List<Column> kept) {
        return IntStream.range(0, kept.size())
                .mapToObj(i -> keptAs(Integer.MIN_VALUE + i, kept.get(i).name(), kept.get(i)))
                .toList();
    }

    private static Column keptAs(int id, String name, Column column) {
        return new Column(id, name, column.type(), true, new Fill.Null(), null, null, false, false);
    }

    private void followRenamedColumns(Table before, Table after) {
        Catalog catalog = editor.catalog();
        if (before.columns().stream()
                .allMatch(column -> after.findColumn(column.id())
                        .map(now -> now.name().equals(column.name()))
                        .orElse(true))) {
            return;
        }
        for (Catalog.Reference reference : catalog.referencesTo(before.name())) {
            TableState child = catalog.get(reference.child());
            if (!child.name().equals(before.name())) {
                List<String> names = reference.key().parentColumns().stream()
                        .map(name -> before.findColumn(name)
                                .flatMap(column -> after.findColumn(column.id()))
                                .map(Column::name)
                                .orElse(name))
                        .toList();
                List<ForeignKey> keys = new ArrayList<>(child.table().foreignKeys());
                keys.set(reference.number(), reference.key().referringTo(before.name(), names));
                lifecycle.put(child.with(child.name(), child.table().withForeignKeys(keys)));
            }
        }
    }
}
