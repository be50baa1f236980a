package dev.literatim.sink.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.TableState;
import dev.literatim.mapping.Shaping;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Column;
import dev.literatim.schema.Index;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.union.Contribution;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each history in line with its table's place in the catalog. While the table is live, each of its rows has one
 * open version. When it stops being live they all end, and when it is live again they begin anew from the target's own
 * rows. Unless the source has emptied the table, the time between is recorded as a gap.
 */
final class HistoryOperations {
    private static final Column GAP_FROM = ShapedColumns.moment(1, "gap_from", false);
    private static final Column GAP_TO = ShapedColumns.moment(2, "gap_to", true);

    private final Control control;
    private final ChangeClock clock;

    /** The source's names of the tables that have open versions, by their ids. */
    private final Map<Long, TableName> open = new HashMap<>();

    HistoryOperations(Control control, ChangeClock clock, @Nullable PipelineState state) {
        this.control = control;
        this.clock = clock;
        Stream.ofNullable(state)
                .flatMap(known -> known.tables().stream())
                .filter(HistoryOperations::hasOpenVersions)
                .forEach(table -> open.put(table.id(), table.name()));
    }

    boolean none() {
        return open.isEmpty();
    }

    private static boolean hasOpenVersions(TableState table) {
        return table.phase() == TableState.Phase.LIVE && Shaping.hadHistory(table.choices());
    }

    /** Takes a change that has not been mapped, once its operations have been taken. It may be taken again. */
    void take(CatalogChange change, Unions unions) {
        Map<TableName, List<SchemaOperation>> operations =
                change.operations().stream().collect(Collectors.groupingBy(SchemaOperation::subject));
        Function<TableName, List<SchemaOperation>> on = name -> operations.getOrDefault(name, List.of());
        Set<TableName> kept = change.changed().stream()
                .filter(table -> table.phase() == TableState.Phase.KEPT)
                .map(TableState::name)
                .collect(Collectors.toSet());
        for (long id : change.removed()) {
            TableName name = open.get(id);
            if (name != null) {
                end(
                        name,
                        unions,
                        !kept.contains(name)
                                && on.apply(name).stream().noneMatch(SchemaOperation.Drop.class::isInstance));
            }
        }
        List<TableState> beginning = new ArrayList<>();
        for (TableState table : change.changed()) {
            TableName was = open.get(table.id());
            boolean goesOn = table.name().equals(was) && hasOpenVersions(table);
            if (goesOn && alter(table, on.apply(table.name()), unions)) {
                continue;
            }
            if (was != null) {
                end(was, unions, table.name().equals(was) && !goesOn);
            }
            if (hasOpenVersions(table)) {
                beginning.add(table);
            }
        }
        beginning.forEach(table -> begin(
                table, unions, on.apply(table.name()).stream().anyMatch(SchemaOperation.FinishCopy.class::isInstance)));
    }

    /** Once a change has been taken for good. */
    void taken(CatalogChange change) {
        change.removed().forEach(open::remove);
        change.changed()
                .forEach(table ->
                        open.compute(table.id(), (id, former) -> hasOpenVersions(table) ? table.name() : null));
    }

    /** Returns false if the open versions cannot go on through these operations. */
    private boolean alter(TableState table, List<SchemaOperation> operations, Unions unions) {
        if (operations.isEmpty()) {
            return true;
        }
        ShareSql sql = ShareSql.of(control, table.name());
        UnionEditor editor = unions.of(Shaping.historyOf(sql.table()));
        if (operations.size() > 1
                || !(operations.get(0) instanceof SchemaOperation.Alter alter)
                || !editor.members().containsKey(sql.shard())) {
            return false;
        }
        SchemaOperation.Alter mapped = (SchemaOperation.Alter) control.mapped().of(alter);
        // Other shards keep the column under its name, and this one might add it again with other values.
        if (!sql.shard().isEmpty()
                && mapped.before().columns().stream()
                        .anyMatch(
                                column -> mapped.after().findColumn(column.id()).isEmpty())) {
            return false;
        }
        editor.join(unions.contribution(alter.after()).toHistory(), Contribution.versionsOf(mapped.before()));
        List<String> fills = sql.fills(mapped);
        if (!fills.isEmpty()) {
            editor.changeRows("UPDATE " + sql.quote(editor.name()) + " SET " + String.join(", ", fills) + " WHERE "
                    + sql.open(ShapedColumns.VALID_TO));
        }
        return true;
    }

    private void end(TableName source, Unions unions, boolean gap) {
        ShareSql sql = ShareSql.of(control, source);
        UnionEditor editor = unions.of(Shaping.historyOf(sql.table()));
        if (editor.members().containsKey(sql.shard())) {
            editor.changeRows(sql.ending(editor.name(), ShapedColumns.VALID_TO, clock.now()));
            if (gap) {
                editor.changeRows(openingGap(sql, clock.now()));
            }
        }
    }

    private void begin(TableState table, Unions unions, boolean copied) {
        ShareSql sql = ShareSql.of(control, table.name());
        UnionEditor editor = unions.of(Shaping.historyOf(sql.table()));
        if (editor.hasForeignRows()) {
            throw new Refusal(
                    "The target's table %s has rows that this pipeline did not write, and is needed for the history of %s.%nRename or drop it."
                            .formatted(editor.name(), table.name()));
        }
        boolean fresh = editor.members().isEmpty();
        boolean first = !editor.members().containsKey(sql.shard());
        Contribution rows = unions.contribution(table.table());
        Contribution versions = rows.toHistory();
        editor.join(versions, null);
        long time = copied ? clock.afterCopy(table.id()) : clock.now();
        String history = sql.quote(editor.name());
        String from = sql.quote(ShapedColumns.VALID_FROM);
        String now = sql.time(ShapedColumns.VALID_FROM, time);
        String columns = control.session()
                .dialect()
                .columnList(versions.table().columns().stream()
                        .filter(rows.table().columns()::contains)
                        .toList());
        String gaps = gaps(sql);
        List<String> statements = new ArrayList<>();
        if (first) {
            statements.add("DELETE FROM " + gaps + " WHERE " + sql.all());
        }
        if (copied) {
            // The table was not known since its last version ended, or the last gap did.
            String since = "GREATEST(COALESCE((SELECT MAX(%s) FROM %s WHERE %s), %s), COALESCE(MAX(%s), %4$s))"
                    .formatted(
                            sql.quote(ShapedColumns.VALID_TO),
                            history,
                            sql.all(),
                            sql.time(GAP_FROM, ChangeClock.BEGINNING),
                            sql.quote(GAP_TO));
            statements.add(insertingGap(sql) + since + " FROM " + gaps + " WHERE " + sql.all()
                    + " HAVING COUNT(*) = COUNT(" + sql.quote(GAP_TO) + ")");
        }
        statements.add(sql.ending(Shaping.gapsOf(sql.table()), GAP_TO, time));
        // Another pipeline of this name may have left versions open.
        statements.add("DELETE FROM " + history + " WHERE " + sql.all() + " AND " + from + " = " + now);
        statements.add(sql.ending(editor.name(), ShapedColumns.VALID_TO, time));
        statements.add("INSERT INTO %s (%s, %s) SELECT %2$s, %s FROM %s WHERE %s"
                .formatted(history, columns, from, now, sql.quote(sql.table()), sql.live(rows.table())));
        editor.changeRows(statements.toArray(String[]::new));
        if (fresh) {
            Replacement replacement = control.tables().replacement();
            replacement.guardOf(sql.table()).ifPresent(guard -> replacement.restrict(editor.name(), guard));
        }
    }

    private String[] openingGap(ShareSql sql, long time) {
        return new String[] {
            "DELETE FROM " + gaps(sql) + " WHERE " + sql.open(GAP_TO), insertingGap(sql) + sql.time(GAP_FROM, time)
        };
    }

    /** All of the statement but the gap's beginning. */
    private String insertingGap(ShareSql sql) {
        Column shard = ShapedColumns.shard(sql.shard());
        return "INSERT INTO " + sql.quote(Shaping.gapsOf(sql.table()))
                + (sql.shard().isEmpty()
                        ? " (" + sql.quote(GAP_FROM) + ") SELECT "
                        : " (" + sql.quote(shard) + ", " + sql.quote(GAP_FROM) + ") SELECT "
                                + sql.literal(shard, sql.shard().getBytes(UTF_8)) + ", ");
    }

    /** Makes the table if there is none, and returns its quoted name. */
    private String gaps(ShareSql sql) {
        TableName name = Shaping.gapsOf(sql.table());
        if (!control.tables().exists(name)) {
            Index key = new Index(
                    "PRIMARY", Index.Kind.PRIMARY, List.of(new Index.Part(GAP_FROM.id(), 0, false)), false, false);
            Table table =
                    new Table(name, List.of(GAP_FROM, GAP_TO), List.of(key), List.of(), Collation.BINARY, "", null);
            PhysicalTable place = new PhysicalTable(
                    name,
                    sql.shard().isEmpty()
                            ? table
                            : ShapedColumns.inKey(
                                    table,
                                    ShapedColumns.shard(sql.shard()),
                                    (own, shard) -> Stream.concat(shard, own)));
            control.tables().create(place);
            control.tables().index(place, TargetTables.Stage.LOADED);
        }
        return sql.quote(name);
    }
}
