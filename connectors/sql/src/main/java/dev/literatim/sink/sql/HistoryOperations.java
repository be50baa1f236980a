package dev.literatim.sink.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.TableState;
import dev.literatim.history.ChangeClock;
import dev.literatim.history.Gaps;
import dev.literatim.history.OpenHistories;
import dev.literatim.mapping.Shaping;
import dev.literatim.mapping.Share;
import dev.literatim.schema.Column;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.TableName;
import dev.literatim.union.Contribution;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Ends and begins the versions of histories, during one change to the catalog. */
record HistoryOperations(Control control, ChangeClock clock, Unions unions) implements OpenHistories.Steps {
    /** What someone has dropped of a history is no longer known, for every shard that it has had. */
    private UnionEditor editorOf(ShareSql sql) {
        UnionEditor editor = unions.of(Shaping.historyOf(sql.table()));
        Set<String> unknown = new TreeSet<>(editor.takeLostShards());
        if (!editor.members().isEmpty() && !control.tables().exists(Shaping.gapsOf(sql.table()))) {
            unknown.addAll(editor.members().keySet());
        }
        for (String shard : unknown) {
            ShareSql own = new ShareSql(sql.session(), sql.table(), shard);
            control.tables()
                    .changeRows(List.of(
                            "DELETE FROM " + gaps(own) + " WHERE " + own.all() + " AND "
                                    + own.quote(ShapedColumns.GAP_TO) + " IS NOT NULL",
                            insertingGap(own) + own.time(ShapedColumns.GAP_FROM, ChangeClock.BEGINNING),
                            own.ending(Shaping.gapsOf(own.table()), ShapedColumns.GAP_TO, clock.now()) + " AND "
                                    + own.quote(ShapedColumns.GAP_FROM) + " = "
                                    + own.time(ShapedColumns.GAP_FROM, ChangeClock.BEGINNING)));
        }
        return editor;
    }

    @Override
    public boolean alter(SchemaOperation.Alter alter) {
        ShareSql sql = ShareSql.of(control, alter.after().name());
        UnionEditor editor = editorOf(sql);
        if (!editor.members().containsKey(sql.shard())) {
            return false;
        }
        SchemaOperation.Alter mapped = (SchemaOperation.Alter) control.mapped().of(alter);
        editor.join(unions.contribution(alter.after()).toHistory(), Contribution.versionsOf(mapped.before()));
        List<String> fills = sql.fills(mapped);
        if (!fills.isEmpty()) {
            editor.changeRows("UPDATE " + sql.quote(editor.name()) + " SET " + String.join(", ", fills) + " WHERE "
                    + sql.open(ShapedColumns.VALID_TO));
        }
        return true;
    }

    @Override
    public void end(TableName source, boolean gap) {
        end(ShareSql.of(control, source), gap);
    }

    void end(ShareSql sql, boolean gap) {
        UnionEditor editor = editorOf(sql);
        if (editor.members().containsKey(sql.shard())) {
            editor.changeRows(sql.ending(editor.name(), ShapedColumns.VALID_TO, clock.now()));
            if (gap) {
                editor.changeRows(openingGap(sql, clock.now()));
            }
        }
    }

    @Override
    public void begin(TableState table, boolean copied) {
        ShareSql sql = ShareSql.of(control, table.name());
        UnionEditor editor = editorOf(sql);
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
        if (copied || first) {
            // The table was not known since its last version ended, or the last gap did.
            String since = "GREATEST(COALESCE((SELECT MAX(%s) FROM %s WHERE %s), %s), COALESCE(MAX(%s), %4$s))"
                    .formatted(
                            sql.quote(ShapedColumns.VALID_TO),
                            history,
                            sql.all(),
                            sql.time(ShapedColumns.GAP_FROM, ChangeClock.BEGINNING),
                            sql.quote(ShapedColumns.GAP_TO));
            statements.add(insertingGap(sql) + since + " FROM " + gaps + " WHERE " + sql.all()
                    + " HAVING COUNT(*) = COUNT(" + sql.quote(ShapedColumns.GAP_TO) + ")");
        }
        statements.add(sql.ending(Shaping.gapsOf(sql.table()), ShapedColumns.GAP_TO, clock.completeFrom()));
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
            "DELETE FROM " + gaps(sql) + " WHERE " + sql.open(ShapedColumns.GAP_TO),
            insertingGap(sql) + sql.time(ShapedColumns.GAP_FROM, time)
        };
    }

    /** All of the statement but the gap's beginning. */
    private String insertingGap(ShareSql sql) {
        Column shard = ShapedColumns.shard(sql.shard());
        return "INSERT INTO " + sql.quote(Shaping.gapsOf(sql.table()))
                + (sql.shard().isEmpty()
                        ? " (" + sql.quote(ShapedColumns.GAP_FROM) + ") SELECT "
                        : " (" + sql.quote(shard) + ", " + sql.quote(ShapedColumns.GAP_FROM) + ") SELECT "
                                + sql.literal(shard, sql.shard().getBytes(UTF_8)) + ", ");
    }

    /** Makes the table if there is none, and returns its quoted name. */
    private String gaps(ShareSql sql) {
        TableName name = Shaping.gapsOf(sql.table());
        if (!control.tables().exists(name)) {
            PhysicalTable place = new PhysicalTable(name, Gaps.table(new Share(sql.table(), sql.shard())));
            control.tables().create(place);
            control.tables().index(place, TargetTables.Stage.LOADED);
        }
        return sql.quote(name);
    }
}
