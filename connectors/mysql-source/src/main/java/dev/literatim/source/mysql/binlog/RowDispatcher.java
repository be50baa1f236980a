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
import dev.literatim.change.Route;
import dev.literatim.decode.Presence;
import dev.literatim.decode.RowReader;
import dev.literatim.follow.Cascading;
import dev.literatim.follow.CatalogEditor;
import dev.literatim.follow.RowRouter;
import dev.literatim.follow.TableLifecycle;
import dev.literatim.query.SourceCharacterSets;
import dev.literatim.schema.Engine;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ServerVersion;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.metrics.Counter;
import org.jspecify.annotations.Nullable;

/** Checks each table map against the catalog, and passes its rows to the log batch with their route. */
final class RowDispatcher {
    private static final int MOST_REMEMBERED = 20_000;

    private final CatalogEditor editor;
    private final TableLifecycle lifecycle;
    private final RowRouter router;
    private final Consumer<Set<Long>> reaching;
    private final PossibleReplaces replaces;
    private final SourceCharacterSets charsets;
    private final BatchOutput output;
    private final LogBatcher batcher;
    private final ServerVersion server;
    private final Map<TableMap, Checked> checked = new HashMap<>();
    private final Map<Long, BatchHeader.SchemaVersion> resolvedSchemas = new HashMap<>();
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

    private record Routed(
            RowRouter.Decision decision,
            List<BatchHeader.SchemaVersion> schemas,
            @Nullable Counter counter) {}

    /** The last is told the ids of the tables into which rows may cascade. */
    RowDispatcher(
            LogContext context,
            SourceCharacterSets charsets,
            ServerVersion server,
            PossibleReplaces replaces,
            Consumer<Set<Long>> reaching) {
        this.replaces = replaces;
        this.reaching = reaching;
        this.charsets = charsets;
        this.server = server;
        editor = context.editor();
        lifecycle = context.lifecycle();
        output = context.output();
        batcher = context.batcher();
        router = new RowRouter(
                editor,
                lifecycle,
                context.settings().policy(),
                server,
                table -> resolvedSchema(table).layout().version());
    }

    void add(TableMap map, Cascading cascading, PartialReplaces.Doubt doubt, LoggedRows rows) {
        Presence presence = presences.read(rows.kind(), rows.body().copy());
        if (doubt != PartialReplaces.Doubt.NONE) {
            maybeReplace(map, presence, doubt, rows);
        }
        forgetIfOutdated();
        if (!thinned.isEmpty() && !rows.gtid().equals(thinnedBy)) {
            thinned.clear();
        }

        RowRouter.Shape shape = new RowRouter.Shape(rows.kind(), presence, cascading, mayBeGone(map, rows));
        Checked known = checked(map, shape, rows.gtid());
        if (known == null) {
            return;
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
            reaching.accept(decision.reached());
        }
        if (decision.route() != null) {
            int changes = decision.route().role() == Route.Role.UNSENT
                    ? 0
                    : known.reader().count(rows);
            if (routed.counter() != null) {
                routed.counter().inc(changes);
            }
            batcher.add(decision.route(), routed.schemas(), rows, changes);
        }
    }

    /** Has the table read again if these updates may lack values that have changed. */
    private void maybeReplace(TableMap map, Presence presence, PartialReplaces.Doubt doubt, LoggedRows rows) {
        forgetIfOutdated();
        Checked known = checked(map, new RowRouter.Shape(rows.kind(), presence, Cascading.NONE, false), rows.gtid());
        if (known != null && replaces.among(known.table().table(), known.reader(), presence, doubt, rows)) {
            String remedy = replaces.remedy(doubt);
            lifecycle.spoiledBy(
                    known.table().id(),
                    "MariaDB logs a REPLACE without the columns that it sets to their defaults, and the updates to this table may be such.\nTo prevent that, "
                            + remedy + ".");
            lifecycle.loseRows(
                    known.table(),
                    "a REPLACE may have been logged without all its columns. To prevent that, " + remedy);
        }
    }

    private @Nullable Checked checked(TableMap map, RowRouter.Shape shape, String gtid) {
        Checked known = checked.get(map);
        return known != null ? known : checked.computeIfAbsent(map, unused -> check(map, shape, gtid));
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
                known.schema().layout().version(),
                shape,
                columns -> changesAny(known.reader(), rows, columns));
        RowMeter.Operation operation = RowMeter.Operation.of(rows.kind());
        Routed routed = new Routed(
                decision,
                schemas(known.schema(), decision.route()),
                known.table().outside()
                        ? null
                        : output.meter().counter(known.table().name(), operation));
        if (decision.reusable()) {
            known.routes().put(shape, routed);
        }
        return routed;
    }

    private void forgetIfOutdated() {
        if (revision != editor.revision() || checked.size() > MOST_REMEMBERED) {
            revision = editor.revision();
            checked.clear();
            resolvedSchemas.clear();
        }
    }

    /** Takes rows that were read from the source for a table's row state. */
    Consumer<Cursor> backfill(TableState table) {
        forgetIfOutdated();
        BatchHeader.SchemaVersion schema =
                charsets.announce(new Layout(output.newVersion(), table.table(), List.of(), false, server));
        Route route = router.backfill(table.id(), schema.layout().version());
        List<BatchHeader.SchemaVersion> schemas = schemas(schema, route);
        return rows -> batcher.add(route, schemas, new LoggedRows(0, LoggedRows.Kind.COPY, "", 0, rows), 0);
    }

    private List<BatchHeader.SchemaVersion> schemas(BatchHeader.SchemaVersion own, @Nullable Route route) {
        return Stream.concat(
                        Stream.of(own),
                        Stream.ofNullable(route)
                                .flatMap(one -> one.steps().stream())
                                .map(step -> requireNonNull(
                                        resolvedSchemas.get(step.output().table()))))
                .toList();
    }

    private BatchHeader.SchemaVersion resolvedSchema(TableState table) {
        return resolvedSchemas.computeIfAbsent(
                table.id(),
                unused -> charsets.announce(new Layout(
                        output.newVersion(), table.table(), List.of(), updatesInPlace(table), server, true)));
    }

    private static boolean updatesInPlace(TableState table) {
        return table.phase() == TableState.Phase.LIVE && !table.kept().isEmpty();
    }

    /** Null if the rows are passed over. */
    private @Nullable Checked check(TableMap map, RowRouter.Shape shape, String gtid) {
        if (lifecycle.findAnywhere(map.name()) == null) {
            lifecycle.readAfresh(map.name(), "it has rows, and was not known");
        }
        TableState table = lifecycle.findAnywhere(map.name());
        if (table == null || (table.readable() && Engine.of(table.table().engine()) == Engine.BLACKHOLE)) {
            return null;
        }
        if (!table.readable()) {
            if (table.tracked()) {
                lifecycle.readAfresh(map.name(), "it has rows, and was thought to be gone");
            }
            router.passOver(table, shape);
            return null;
        }
        TableMap.Columns columns = map.columns();
        Optional<String> difference = new TableMapCheck(table.table(), columns, charsets).difference();
        if (difference.isPresent() && table.inStep()) {
            throw new Refusal(
                            "The rows of %s do not fit its known definition: %s (at %s).%nThe table was probably altered with sql_log_bin off. Run: literatim recopy %s"
                                    .formatted(table.name(), difference.get(), gtid, table.name()))
                    .about(table.name());
        } else if (difference.isPresent()) {
            lifecycle.readAfresh(map.name(), "its rows do not fit its known definition");
            return check(map, shape, gtid);
        }
        Layout layout = new Layout(output.newVersion(), table.table(), columns.list(), updatesInPlace(table), server);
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
