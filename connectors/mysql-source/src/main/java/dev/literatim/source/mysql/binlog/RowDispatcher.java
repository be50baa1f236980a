package dev.literatim.source.mysql.binlog;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Cursor;
import dev.literatim.capture.log.LogBatcher;
import dev.literatim.capture.log.LogContext;
import dev.literatim.capture.signal.BatchOutput;
import dev.literatim.capture.signal.RowMeter;
import dev.literatim.catalog.TableState;
import dev.literatim.change.BatchHeader;
import dev.literatim.change.Layout;
import dev.literatim.change.LoggedRows;
import dev.literatim.decode.Presence;
import dev.literatim.decode.RowReader;
import dev.literatim.follow.CatalogEditor;
import dev.literatim.follow.RowRouter;
import dev.literatim.follow.TableLifecycle;
import dev.literatim.query.SourceCharacterSets;
import dev.literatim.schema.Engine;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ServerVersion;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.flink.metrics.Counter;

/** Checks each table map against the catalog, and passes its rows to the log batch with their route. */
final class RowDispatcher {
    private static final int MOST_REMEMBERED = 20_000;

    private final CatalogEditor editor;
    private final TableLifecycle lifecycle;
    private final RowRouter router;
    private final Consumer<Set<Long>> cascading;
    private final SourceCharacterSets charsets;
    private final BatchOutput output;
    private final LogBatcher batcher;
    private final ServerVersion server;
    private final Map<TableMap, Checked> checked = new HashMap<>();
    private final Presence.Recent presences = new Presence.Recent();
    private long revision;

    /** The tables from which one transaction's cascades may have deleted rows so far, and its GTID. */
    private final Set<Long> thinned = new HashSet<>();

    private String thinnedBy = "";

    /** A table map that fits a table's entry, with the routes that have been worked out for it. */
    private record Checked(
            TableState table,
            BatchHeader.SchemaVersion schema,
            RowReader reader,
            Map<RowRouter.Shape, Routed> routes) {}

    private record Routed(RowRouter.Decision decision, Counter counter) {}

    /** The last is told the ids of the tables into which rows may cascade. */
    RowDispatcher(
            LogContext context, SourceCharacterSets charsets, ServerVersion server, Consumer<Set<Long>> cascading) {
        this.cascading = cascading;
        this.charsets = charsets;
        this.server = server;
        editor = context.editor();
        lifecycle = context.lifecycle();
        output = context.output();
        batcher = context.batcher();
        router = new RowRouter(editor, lifecycle, context.settings().policy().format(), server);
    }

    void add(TableMap map, boolean cascadesUnlogged, LoggedRows rows) {
        if (revision != editor.revision() || checked.size() > MOST_REMEMBERED) {
            revision = editor.revision();
            checked.clear();
        }
        if (!thinned.isEmpty() && !rows.gtid().equals(thinnedBy)) {
            thinned.clear();
        }
        Cursor body = rows.body();
        RowRouter.Shape shape = new RowRouter.Shape(
                rows.kind(),
                presences.read(rows.kind(), new Cursor(body.array(), body.position(), body.remaining())),
                cascadesUnlogged,
                mayBeGone(map, rows));
        Checked known = checked.get(map);
        if (known == null) {
            TableState table = lifecycle.find(map.name());
            if (table == null) {
                lifecycle.readAfresh(map.name(), "it has rows, and was not known");
                table = requireNonNull(lifecycle.find(map.name()));
            }
            if (table.phase() == TableState.Phase.PENDING || table.phase() == TableState.Phase.SEQUENCE) {
                router.passOver(table, shape);
                return;
            }
            if (Engine.of(table.table().engine()) == Engine.BLACKHOLE) {
                return;
            }
            known = check(map, table, rows.gtid());
            checked.put(map, known);
        }
        Routed routed = known.routes().get(shape);
        if (routed == null) {
            routed = route(known, shape, rows);
        }
        RowRouter.Decision decision = routed.decision();
        if (!decision.thinned().isEmpty()) {
            thinned.addAll(decision.thinned());
            thinnedBy = rows.gtid();
        }
        if (!decision.reached().isEmpty()) {
            cascading.accept(decision.reached());
        }
        if (decision.route() != null) {
            int changes = known.reader().count(rows);
            routed.counter().inc(changes);
            batcher.add(decision.route(), known.schema(), rows, changes);
        }
    }

    /**
     * A statement that deletes from a parent and its child logs the child's rows, even where the cascade came first.
     */
    private boolean mayBeGone(TableMap map, LoggedRows rows) {
        TableState table =
                thinned.isEmpty() || rows.kind() != LoggedRows.Kind.DELETE ? null : lifecycle.find(map.name());
        return table != null && thinned.contains(table.id());
    }

    private Routed route(Checked known, RowRouter.Shape shape, LoggedRows rows) {
        RowRouter.Decision decision = router.route(
                known.table().id(),
                known.schema().layout(),
                shape,
                columns -> changesAny(known.reader(), rows, columns));
        RowMeter.Operation operation = RowMeter.Operation.of(rows.kind());
        Routed routed =
                new Routed(decision, output.meter().counter(known.table().name(), operation));
        if (decision.reusable()) {
            known.routes().put(shape, routed);
        }
        return routed;
    }

    private Checked check(TableMap map, TableState table, String gtid) {
        TableMap.Columns columns = map.columns();
        new TableMapCheck(table.table(), columns, charsets).difference().ifPresent(difference -> {
            throw new Refusal(
                    "The rows of %s do not fit its known definition: %s (at %s).%nThe table was probably altered with sql_log_bin off. Run: literatim recopy %s"
                            .formatted(table.name(), difference, gtid, table.name()));
        });
        boolean inPlace =
                table.phase() == TableState.Phase.LIVE && !table.kept().isEmpty();
        Layout layout = new Layout(output.newVersion(), table.table(), columns.list(), inPlace, server);
        return new Checked(table, charsets.announce(layout), new RowReader(layout), new HashMap<>());
    }

    private static boolean changesAny(RowReader reader, LoggedRows rows, int[] columns) {
        AtomicBoolean changed = new AtomicBoolean();
        reader.readLogged(rows, (before, after) -> {
            if (before != null && (after == null || after.changed(columns))) {
                changed.set(true);
            }
        });
        return changed.get();
    }
}
