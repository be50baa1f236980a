package dev.literatim.source.mysql.binlog;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.Throttle;
import dev.literatim.capture.log.ChangeLog;
import dev.literatim.capture.log.LogBatcher;
import dev.literatim.capture.log.LogContext;
import dev.literatim.capture.log.ProgressTracker;
import dev.literatim.catalog.RowState;
import dev.literatim.catalog.TableState;
import dev.literatim.follow.CatalogEditor;
import dev.literatim.follow.RowStates;
import dev.literatim.follow.TableLifecycle;
import dev.literatim.position.Position;
import dev.literatim.query.Selects;
import dev.literatim.schema.Column;
import dev.literatim.schema.Table;
import dev.literatim.source.mysql.server.Definitions;
import dev.literatim.source.mysql.server.LazyConnection;
import dev.literatim.source.mysql.server.RowLimit;
import dev.literatim.source.mysql.server.SourceConnection;
import dev.literatim.source.mysql.server.SourceError;
import dev.literatim.source.mysql.server.SourcePositions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads tables for their row states, in turns with the log and on its thread. Each turn opens a snapshot at an exact
 * position, lets the log come up to that, and then puts pages of rows into the log's batches. So a row state is right
 * at every position, for the rows that it has.
 */
final class Backfill implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Backfill.class);

    /**
     * The log waits for as long as the turn has waited for it, within these bounds, unless a table must be read at
     * once.
     */
    private static final Duration SHORTEST_TURN = Duration.ofMillis(500);

    private static final Duration LONGEST_TURN = Duration.ofSeconds(3);

    private static final int TABLES_IN_A_TURN = 50;
    private static final int PAGE_ROWS = 10_000;
    private static final int PIECE_BYTES = 256 << 10;

    /** DDL that spoils a turn is in the log by the next one. So this many mean that it was never logged. */
    private static final int MOST_MISMATCHES = 3;

    private record Turn(Position at, List<Long> states, long openedNanos) {}

    private final SourceSettings settings;
    private final CatalogEditor editor;
    private final TableLifecycle lifecycle;
    private final RowStates rowStates;
    private final LogBatcher batcher;
    private final ProgressTracker tracker;
    private final RowDispatcher dispatcher;
    private final Definitions definitions;
    private final Throttle throttle;
    private final LazyConnection source;

    /** By the ids of row states. It also has the keys that are hidden, and must not be stored. */
    private final Map<Long, List<String>> reached = new HashMap<>();

    private final Map<TableState, Integer> mismatches = new HashMap<>();
    private List<RowState> due = List.of();
    private boolean provisional;
    private long revision = -1;
    private @Nullable Turn turn;

    Backfill(LogContext context, RowDispatcher dispatcher, Definitions definitions) {
        this.dispatcher = dispatcher;
        this.definitions = definitions;
        settings = context.settings();
        source = new LazyConnection(settings.server());
        editor = context.editor();
        lifecycle = context.lifecycle();
        rowStates = lifecycle.rowStates();
        batcher = context.batcher();
        tracker = context.tracker();
        throttle = new Throttle((double) settings.startup().rowsPerSecond());
    }

    /** To be called after every transaction, so that the log cannot pass a snapshot's position. */
    void advance(ChangeLog log) {
        if (provisional) {
            rowStates.confirm(log::hasRead);
        }
        lifecycle.reconcileDependencies();
        if (revision != editor.revision()) {
            revision = editor.revision();
            due = rowStates.due();
            provisional =
                    rowStates.all().stream().anyMatch(state -> state.backfill().provisionalUntil() != null);
            if (due.isEmpty()) {
                close();
            }
        }
        if (!due.isEmpty() && turn == null && throttle.rested() && log.hasRead(log.end())) {
            turn = begin(log.offset().position());
        }
        if (turn != null && log.hasRead(turn.at())) {
            take(turn);
            turn = null;
            ExactSnapshots.release(source.get());
        }
    }

    /** Null if a query cannot see all that the log has brought yet. */
    private @Nullable Turn begin(Position logged) {
        List<RowState> chosen = new ArrayList<>();
        for (RowState state : due) {
            boolean alone = !chosen.isEmpty()
                    && (ExactSnapshots.needsLock(table(state)) || ExactSnapshots.needsLock(table(chosen.get(0))));
            if (alone || (chosen.size() >= TABLES_IN_A_TURN && !state.backfill().atOnce())) {
                break;
            }
            chosen.add(state);
        }
        List<Table> tables = chosen.stream().map(this::table).toList();
        try {
            Position at = ExactSnapshots.open(settings, source.get(), tables);
            if (at.contains(logged)) {
                return new Turn(at, chosen.stream().map(RowState::id).toList(), System.nanoTime());
            }
        } catch (SourceError e) {
            if (!e.meansAltered()) {
                throw e;
            }
            mismatched(chosen.get(0));
        }
        ExactSnapshots.release(source.get());
        return null;
    }

    private Table table(RowState state) {
        return editor.catalog().get(state.table()).table();
    }

    /** The log may have changed what is due since the snapshot was opened, and no table may overtake another. */
    private void take(Turn taken) {
        long now = System.nanoTime();
        long deadline =
                now + Math.min(LONGEST_TURN.toNanos(), Math.max(SHORTEST_TURN.toNanos(), now - taken.openedNanos()));
        boolean withinCycle = false;
        for (RowState state : due) {
            boolean over = System.nanoTime() > deadline || !throttle.rested();
            if (!taken.states().contains(state.id())
                    || (over && !(withinCycle && state.backfill().atOnce()))
                    || !read(state, deadline)) {
                break;
            }
            withinCycle = state.backfill().atOnce();
        }
        tracker.flush();
    }

    /** Returns whether the table has been read to its end. */
    private boolean read(RowState state, long deadline) {
        TableState table = editor.catalog().get(state.table());
        boolean atOnce = state.backfill().atOnce() || !table.table().pagesByKey();
        boolean hidden = settings.policy().mapping().hidesKeyOf(table.table());
        rowStates.loading(table.id(), state.backfill().after());
        tracker.flush();
        Pages pages = new Pages(
                table,
                state,
                atOnce || state.backfill().after() == null
                        ? null
                        : hidden ? reached.get(state.id()) : state.backfill().after());
        try {
            boolean more = true;
            while (more) {
                if (!pages.next()) {
                    return spoiled(state);
                }
                more = !pages.ended;
                if (more && !atOnce && (System.nanoTime() > deadline || !throttle.rested())) {
                    if (reached.put(state.id(), requireNonNull(pages.after)) == null) {
                        LOG.info("Reading {} for its row state.", table.name());
                    }
                    rowStates.loading(table.id(), hidden ? List.of() : pages.after);
                    return false;
                }
            }
        } catch (SourceError e) {
            if (e.meansAltered()) {
                return spoiled(state);
            }
            throw e.denied() ? Definitions.unreadable(settings.server(), table.name(), e) : e;
        }
        reached.remove(state.id());
        mismatches.remove(table);
        rowStates.loaded(table.id(), SourcePositions.atLeastVisible(source.get()));
        return true;
    }

    /** Pages that were taken before the table changed may be another table's. */
    private boolean spoiled(RowState state) {
        if (!state.hasEveryRow()) {
            rowStates.lose(state.table());
        }
        mismatched(state);
        return false;
    }

    private void mismatched(RowState state) {
        TableState table = editor.catalog().get(state.table());
        if (mismatches.merge(table, 1, Integer::sum) == MOST_MISMATCHES && !isAsKnown(table)) {
            lifecycle.readAfresh(table.name(), "it has been changed outside the binlog");
        }
        mismatches.values().removeIf(count -> count == MOST_MISMATCHES);
    }

    private boolean isAsKnown(TableState table) {
        try {
            return definitions.unchanged(source.get(), table.table());
        } catch (SourceError e) {
            return !e.meansAltered();
        }
    }

    /** One table's part of a turn. */
    private final class Pages {
        private final Table table;
        private final Function<Column, String> cells;
        private final Consumer<Cursor> resolver;
        private final Bytes rows = new Bytes();
        private final long limit;
        private long count;

        @Nullable
        List<String> after;

        boolean ended;

        Pages(TableState state, RowState rowState, @Nullable List<String> after) {
            this.after = after;
            table = state.table();
            Function<Column, String> all = Selects.cellsFor(
                    table, settings.policy().format(), source.get().version());
            cells = column -> rowState.shape().keeps(table.columns().indexOf(column)) ? all.apply(column) : "NULL";
            resolver = dispatcher.backfill(state);
            limit = !table.pagesByKey() ? 0 : throttle.burst() == 0 ? PAGE_ROWS : Math.min(PAGE_ROWS, throttle.burst());
        }

        /** Returns false if the table is not as the catalog has it. */
        boolean next() {
            boolean savepoints = ExactSnapshots.letsGoBySavepoint(source.get(), List.of(table));
            if (savepoints) {
                source.get().execute("SAVEPOINT reading");
            }
            if (!definitions.unchanged(source.get(), table)) {
                return false;
            }
            count = 0;
            source.get().stream(
                    limit == 0
                            ? Selects.all(table, cells)
                            : Selects.range(table, cells, after, null) + " LIMIT " + limit,
                    rows,
                    this::take);
            if (savepoints) {
                source.get().execute("ROLLBACK TO SAVEPOINT reading");
            }
            send();
            throttle.owe(count);
            ended = limit == 0 || count < limit;
            return true;
        }

        private void take(int start) {
            RowLimit.requireRow(rows.size() - start, table.name());
            if (++count == limit) {
                after = SourceConnection.keyOf(table, new Cursor(rows.array(), start, rows.size() - start));
            }
            if (rows.size() >= PIECE_BYTES) {
                send();
            }
        }

        private void send() {
            batcher.own(rows.takePermit());
            resolver.accept(new Cursor(rows.array(), 0, rows.size()));
            rows.clear();
            batcher.endTransaction();
            tracker.flush();
        }
    }

    /** May be called from any thread. */
    void abort() {
        source.abort();
    }

    @Override
    public void close() {
        source.close();
        turn = null;
        reached.clear();
    }
}
