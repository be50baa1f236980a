package dev.literatim.source.mysql;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.capture.ChunkSource;
import dev.literatim.capture.ChunkTask;
import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.Throttle;
import dev.literatim.capture.signal.BatchOutput;
import dev.literatim.capture.signal.RowMeter;
import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.TableState;
import dev.literatim.change.BatchHeader;
import dev.literatim.change.Layout;
import dev.literatim.position.Position;
import dev.literatim.query.Selects;
import dev.literatim.query.SourceCharacterSets;
import dev.literatim.schema.Column;
import dev.literatim.schema.Table;
import dev.literatim.source.mysql.binlog.ExactSnapshots;
import dev.literatim.source.mysql.server.Definitions;
import dev.literatim.source.mysql.server.RowLimit;
import dev.literatim.source.mysql.server.SourceChecks;
import dev.literatim.source.mysql.server.SourceConnection;
import dev.literatim.source.mysql.server.SourceError;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Reads chunks on one connection, and sends them on in pieces that are capped in bytes. */
final class ServerChunkReader implements ChunkSource.Reader {
    /** Each piece costs a commit, and several of each reader's are in memory at once. */
    private static final int ALL_PIECES = 5 << 20;

    private static final int SMALLEST_PIECE = 1 << 20;

    private final SourceSettings settings;
    private final SourceCharacterSets charsets;
    private final BatchOutput output;
    private final LongUnaryOperator keyOfTable;
    private final SourceConnection source;
    private final Definitions definitions;
    private final Throttle throttle;
    private final int pieceBytes;
    private final Bytes rows;
    private final boolean unlogged;

    /** All of this reader's pieces go to one decoder, which keeps them in order. */
    ServerChunkReader(
            SourceSettings settings,
            SourceCharacterSets charsets,
            BatchOutput output,
            LongUnaryOperator keyOfTable,
            int readers) {
        throttle = new Throttle((double) settings.startup().rowsPerSecond() / readers);
        pieceBytes = Math.max(SMALLEST_PIECE, ALL_PIECES / Math.max(2, readers));
        rows = new Bytes(pieceBytes + pieceBytes / 8);
        this.settings = settings;
        this.charsets = charsets;
        this.output = output;
        this.keyOfTable = keyOfTable;
        source = SourceConnection.open(settings.server());
        unlogged = UnloggedSource.cause(settings, source).isPresent();
        definitions = new Definitions(settings, charsets, SourceChecks.foldsNames(source));
    }

    /** Returns false if a table is no longer the one that the task describes. */
    @Override
    public boolean read(ChunkTask task) {
        try {
            return new Pieces(task).read();
        } catch (SourceError e) {
            if (e.meansAltered()) {
                return false;
            }
            throw e.denied()
                    ? Definitions.unreadable(settings.server(), task.table().name(), e)
                    : e;
        }
    }

    /** Ends the snapshot and lets go of the tables. */
    @Override
    public void release() {
        ExactSnapshots.release(source);
    }

    /**
     * What a chunk's queries see. A lock on a table's definition is held only around a query where that is possible,
     * since a waiting ALTER stalls the application.
     */
    private enum View {
        /** Rows of uncertain age. */
        LATEST,
        /** One snapshot at an exact position, whose locks a savepoint frees. */
        ONE_SNAPSHOT,
        /** Such a snapshot for each query. */
        EACH_SNAPSHOT
    }

    /** The reading of one chunk. */
    private final class Pieces {
        private final long epoch;
        private final TableState state;
        private final Table table;
        private final BatchHeader.SchemaVersion schema;
        private final boolean ranged;
        private final View view;

        /** A throttled copy reads so many rows at a time, and waits between them without a lock. 0 for all. */
        private final long page;

        private Chunk chunk;
        private long count;
        private boolean first = true;
        private @Nullable Position readAt;

        /** The key after which the next query begins. */
        private @Nullable List<String> after;

        private long inPage;

        Pieces(ChunkTask task) {
            epoch = task.epoch();
            state = task.table();
            table = state.table();
            chunk = task.chunk();
            schema = charsets.announce(new Layout(output.newVersion(), table, List.of(), false, source.version()));
            ranged = settings.policy().ranges(state);
            view = !ranged && !state.exact()
                    ? View.LATEST
                    : ExactSnapshots.letsGoBySavepoint(source, List.of(table)) ? View.ONE_SNAPSHOT : View.EACH_SNAPSHOT;
            page = table.pagesByKey() && !(state.exact() && view == View.EACH_SNAPSHOT) ? throttle.burst() : 0;
        }

        /** Returns false if the table has changed. */
        boolean read() {
            Function<Column, String> cells =
                    Selects.neededCells(table, settings.policy().format(), source.version());
            Optional<String> filter = Selects.filter(table, settings.policy().rowFilters(), charsets::transcoder);
            after = chunk.reached() == null ? chunk.after() : chunk.reached();
            rows.clear();
            do {
                takeHold();
                if (!definitions.unchanged(source, table)) {
                    return false;
                }
                String select = state.exact() && page == 0
                        ? Selects.all(table, cells, filter)
                        : Selects.range(table, cells, filter, after, chunk.upTo());
                inPage = 0;
                source.stream(page == 0 ? select : select + " LIMIT " + page, rows, this::take);
                if (page > 0) {
                    letGo();
                    throttle.rows(inPage);
                }
            } while (page > 0 && inPage == page);

            noteRange(chunk.upTo());
            send(chunk.finished(count, state.exact() ? readAt : null));
            return true;
        }

        private void takeHold() {
            if (view == View.LATEST) {
                source.execute("START TRANSACTION");
                return;
            }
            if (readAt == null || view == View.EACH_SNAPSHOT) {
                noteRange(after);
                readAt = unlogged
                        ? UnloggedSource.openSnapshot(settings, source, List.of(table))
                        : ExactSnapshots.open(settings, source, List.of(table));
            }
            if (view == View.ONE_SNAPSHOT) {
                source.execute("SAVEPOINT reading");
            }
        }

        private void letGo() {
            if (view == View.ONE_SNAPSHOT) {
                source.execute("ROLLBACK TO SAVEPOINT reading");
            } else {
                release();
            }
        }

        private void noteRange(@Nullable List<String> upTo) {
            if (ranged && readAt != null) {
                chunk = chunk.read(upTo, readAt);
            }
        }

        private void take(int start) {
            count++;
            RowLimit.requireRow(rows.size() - start, table.name());
            if (page == 0) {
                throttle.row();
            } else if (++inPage == page) {
                after = keyOfRowAt(start);
            }
            if (rows.size() >= pieceBytes) {
                List<String> key = state.exact() ? null : keyOfRowAt(start);
                noteRange(key);
                send(chunk.advanced(count, key));
            }
        }

        private List<String> keyOfRowAt(int start) {
            return SourceConnection.keyOf(table, new Cursor(rows.array(), start, rows.size() - start));
        }

        private void send(Chunk advanced) {
            chunk = advanced;
            output.meter().counter(table.name(), RowMeter.Operation.COPY).inc(count);
            output.send(
                    new BatchHeader.SnapshotBatch(
                            keyOfTable.applyAsLong(state.id()),
                            epoch,
                            schema.layout().version(),
                            count,
                            state,
                            chunk,
                            first),
                    rows,
                    List.of(schema));
            first = false;
            count = 0;
        }
    }

    /** May be called from any thread. */
    @Override
    public void close() {
        source.close();
    }
}
