package dev.literatim.source.mysql;

import static java.util.Objects.requireNonNull;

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
import dev.literatim.follow.SchemaLookup;
import dev.literatim.position.Position;
import dev.literatim.query.Selects;
import dev.literatim.query.SourceCharacterSets;
import dev.literatim.query.SourceSql;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.Table;
import dev.literatim.source.mysql.server.Definitions;
import dev.literatim.source.mysql.server.ExactSnapshots;
import dev.literatim.source.mysql.server.RowLimit;
import dev.literatim.source.mysql.server.SourceChecks;
import dev.literatim.source.mysql.server.SourceConnection;
import dev.literatim.source.mysql.server.SourceError;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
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
        definitions = new Definitions(settings, charsets, SourceChecks.foldsNames(source));
    }

    /** Returns false if a table is no longer the one that the task describes. */
    @Override
    public boolean read(ChunkTask task) {
        TableState reading = task.tables().get(0);
        try {
            List<Table> tables = task.tables().stream().map(TableState::table).toList();
            Position exactAt = task.exact() ? ExactSnapshots.open(settings.server(), source, tables) : null;
            View view = exactAt == null
                    ? View.LATEST
                    : source.version().mariaDb() || tables.stream().anyMatch(ExactSnapshots::needsLock)
                            ? View.LOCKED
                            : View.SNAPSHOT;
            for (int i = 0; i < tables.size(); i++) {
                reading = task.tables().get(i);
                if (!new Pieces(
                                task.epoch(),
                                reading,
                                task.exact() ? Chunk.planned(reading.copy(), i, null, null) : task.chunk())
                        .read(view, exactAt)) {
                    return false;
                }
            }
            return true;
        } catch (SourceError e) {
            if (e.meansAltered()) {
                return false;
            }
            throw e.denied() ? Definitions.unreadable(settings.server(), reading.name(), e) : e;
        }
    }

    /** Ends the snapshot and lets go of the tables. */
    @Override
    public void release() {
        ExactSnapshots.release(source);
    }

    // The first read takes a lock on the definition, which lasts until the view lets go.
    private boolean unchanged(Table expected) {
        source.execute("SELECT 1 FROM " + SourceSql.name(expected.name()) + " LIMIT 0");
        return definitions.read(source, expected.name()) instanceof SchemaLookup.Found found
                && shape(found.table()).equals(shape(expected));
    }

    private static List<Object> shape(Table table) {
        Stream<Object> columns = table.columns().stream().map(column -> {
            ColumnType type = column.type();
            // A label's four-byte characters, and its bytes that are not text, are shown as question marks.
            List<String> labels = type.members().stream()
                    .map(label -> type.charset().equals("binary")
                            ? ""
                            : label.replaceAll("[^\\x{0}-\\x{FFFF}]", "?").replaceAll("\\?+", "?"))
                    .toList();
            return List.of(column.name(), type.withMembers(labels));
        });
        return Stream.concat(columns, table.keyColumns().stream().map(Column::name))
                .toList();
    }

    /**
     * What a query sees. A lock on a table's definition is held only around the query, since a waiting ALTER stalls the
     * application.
     */
    private enum View {
        LATEST("START TRANSACTION", "COMMIT"),
        /** Going back to a savepoint frees the locks, and keeps the snapshot. */
        SNAPSHOT("SAVEPOINT reading", "ROLLBACK TO SAVEPOINT reading"),
        /**
         * An engine without snapshots stays locked to the end. So does MariaDB, where a savepoint frees nothing while
         * the binlog is on, and is itself logged.
         */
        LOCKED("DO 0", "DO 0");

        final String takeHold;
        final String letGo;

        View(String takeHold, String letGo) {
            this.takeHold = takeHold;
            this.letGo = letGo;
        }
    }

    /** The reading of one chunk. */
    private final class Pieces {
        private final long epoch;
        private final TableState state;
        private final Table table;
        private final BatchHeader.SchemaVersion schema;
        private Chunk chunk;
        private long count;
        private boolean first = true;

        /** The key after which the next query begins. */
        private @Nullable List<String> after;

        private long inPage;

        Pieces(long epoch, TableState state, Chunk chunk) {
            this.epoch = epoch;
            this.state = state;
            this.table = state.table();
            this.chunk = chunk;
            schema = charsets.announce(new Layout(output.newVersion(), table, List.of(), false, source.version()));
        }

        /**
         * Returns false if the table has changed. A throttled copy reads in pages, and waits between them without a
         * lock.
         */
        boolean read(View view, @Nullable Position exactAt) {
            Function<Column, String> cells =
                    Selects.cellsFor(table, settings.policy().format(), source.version());
            long page = view != View.LOCKED && table.pagesByKey() ? throttle.burst() : 0;
            after = chunk.reached() == null ? chunk.after() : chunk.reached();
            rows.clear();
            do {
                source.execute(view.takeHold);
                if (!unchanged(table)) {
                    return false;
                }
                String select = view != View.LATEST && page == 0
                        ? Selects.all(table, cells)
                        : Selects.range(table, cells, after, chunk.upTo());
                inPage = 0;
                source.stream(page == 0 ? select : select + " LIMIT " + page, rows, start -> take(start, view, page));
                source.execute(view.letGo);
                if (page > 0) {
                    throttle.rows(inPage);
                }
            } while (page > 0 && inPage == page);
            send(chunk.finished(count, exactAt));
            return true;
        }

        private void take(int start, View view, long page) {
            count++;
            RowLimit.requireRow(rows.size() - start, table.name()::toString);
            if (page == 0) {
                throttle.row();
            } else if (++inPage == page) {
                after = keyOfRowAt(start);
            }
            if (rows.size() >= pieceBytes) {
                send(chunk.advanced(count, view == View.LATEST ? keyOfRowAt(start) : null));
            }
        }

        private List<String> keyOfRowAt(int start) {
            Cursor row = new Cursor(rows.array(), start, rows.size() - start);
            List<@Nullable Cursor> cells = SourceConnection.split(row);
            return Selects.key(Arrays.stream(table.positionsOf(table.keyColumns()))
                    .mapToObj(i -> requireNonNull(cells.get(i)).rest()));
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
