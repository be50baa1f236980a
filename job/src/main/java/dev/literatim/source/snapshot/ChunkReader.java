package dev.literatim.source.snapshot;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.TableState;
import dev.literatim.change.Header;
import dev.literatim.change.Layout;
import dev.literatim.config.SourceSettings;
import dev.literatim.follow.Survey;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.source.server.Definitions;
import dev.literatim.source.server.RowLimit;
import dev.literatim.source.server.SourceCharacterSets;
import dev.literatim.source.server.SourceChecks;
import dev.literatim.source.server.SourceConnection;
import dev.literatim.source.server.SourceError;
import dev.literatim.source.server.SourcePositions;
import dev.literatim.source.server.SourceSql;
import dev.literatim.source.signal.Outbox;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads chunks on one connection, and sends them on in pieces that are capped in bytes. */
public final class ChunkReader implements AutoCloseable {
    private static final int PIECE = 1 << 20;
    private static final int TRIES_WITHOUT_LOCK = 200;
    private static final Set<String> WITH_SNAPSHOTS = Set.of("innodb", "rocksdb");
    /** An unknown column, and a table that was rebuilt after the snapshot began. */
    private static final Set<Integer> ALTERED = Set.of(1054, 1412);

    private final SourceSettings settings;
    private final SourceCharacterSets charsets;
    private final Outbox outbox;
    private final LongUnaryOperator keyOfTable;
    private final SourceConnection source;
    private final Definitions definitions;
    private final Bytes rows = new Bytes(PIECE + PIECE / 8);

    /** All of this reader's pieces go to one decoder, which keeps them in order. */
    public ChunkReader(
            SourceSettings settings, SourceCharacterSets charsets, Outbox outbox, LongUnaryOperator keyOfTable) {
        this.settings = settings;
        this.charsets = charsets;
        this.outbox = outbox;
        this.keyOfTable = keyOfTable;
        source = SourceConnection.open(settings.server());
        definitions = new Definitions(settings, charsets, SourceChecks.foldsNames(source));
    }

    /** Returns false if a table is no longer the one that the task describes. */
    public boolean read(ChunkTask task) {
        TableState reading = task.tables().get(0);
        try {
            String exactAt = task.exact() ? openExactly(task.tables()) : null;
            if (exactAt == null) {
                source.execute("START TRANSACTION");
            }
            for (int i = 0; i < task.tables().size(); i++) {
                reading = task.tables().get(i);
                if (!unchanged(reading.table())) {
                    return false;
                }
                new Pieces(
                                task.epoch(),
                                reading,
                                task.exact() ? Chunk.planned(reading.copy(), i, null, null) : task.chunk())
                        .read(exactAt);
            }
            return true;
        } catch (SourceError e) {
            if (meansAltered(e)) {
                return false;
            }
            throw e.denied() ? Definitions.unreadable(settings.server(), reading.name(), e) : e;
        }
    }

    static boolean meansAltered(SourceError error) {
        return error.noSuchTable() || ALTERED.contains(error.code());
    }

    /** Ends the snapshot and lets go of the tables. */
    public void release() {
        source.execute("COMMIT");
        source.execute("UNLOCK TABLES");
    }

    private String openExactly(List<TableState> tables) {
        if (!tables.stream()
                .allMatch(table -> WITH_SNAPSHOTS.contains(table.table().engine()))) {
            lock(source, tables);
            return SourcePositions.atLeastVisible(source);
        }
        for (int tries = 0; tries < TRIES_WITHOUT_LOCK; tries++) {
            Optional<String> position = SourcePositions.tryExactSnapshot(source);
            if (position.isPresent()) {
                return position.get();
            }
        }
        // While no one can write to these tables, every position of the moment is exact for them.
        try (SourceConnection side = SourceConnection.open(settings.server())) {
            lock(side, tables);
            SourcePositions.openSnapshot(source);
            return SourcePositions.atLeastVisible(side);
        }
    }

    private void lock(SourceConnection connection, List<TableState> tables) {
        try {
            // The source's own writers queue behind a lock that is waiting.
            connection.execute("SET lock_wait_timeout = 3");
            connection.execute("LOCK TABLES "
                    + tables.stream()
                            .map(table -> SourceSql.name(table.name()) + " READ")
                            .collect(joining(", ")));
            connection.execute("SET lock_wait_timeout = DEFAULT");
        } catch (SourceError e) {
            TableName first = tables.get(0).name();
            throw !e.denied()
                    ? e
                    : new Refusal(
                            "%s must be copied at an exact position, and the source offers none without a lock on it.%nRun there: GRANT LOCK TABLES ON %s.* TO %s;"
                                    .formatted(
                                            first,
                                            SourceSql.name(first.database()),
                                            SourceSql.name(settings.server().user())),
                            e);
        }
    }

    // The first read takes a lock on the definition, which lasts as long as the transaction.
    private boolean unchanged(Table expected) {
        source.execute("SELECT 1 FROM " + SourceSql.name(expected.name()) + " LIMIT 0");
        return definitions.read(source, expected.name()) instanceof Survey.Found found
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

    /** The reading of one chunk. */
    private final class Pieces {
        private final long epoch;
        private final TableState state;
        private final Table table;
        private final Header.Announcement schema;
        private Chunk chunk;
        private long count;
        private boolean first = true;

        Pieces(long epoch, TableState state, Chunk chunk) {
            this.epoch = epoch;
            this.state = state;
            this.table = state.table();
            this.chunk = chunk;
            schema = charsets.announce(new Layout(outbox.newVersion(), table, List.of(), false, source.version()));
        }

        void read(@Nullable String exactAt) {
            String select = exactAt != null
                    ? Selects.all(table)
                    : Selects.range(table, chunk.reached() == null ? chunk.after() : chunk.reached(), chunk.upTo());
            source.stream(select, rows.clear(), start -> {
                count++;
                RowLimit.requireRow(rows.size() - start, table.name()::toString);
                if (rows.size() >= PIECE) {
                    send(chunk.advanced(count, exactAt != null ? null : keyOfRowAt(start)));
                }
            });
            send(chunk.finished(count, exactAt));
        }

        private List<String> keyOfRowAt(int start) {
            Cursor row = new Cursor(rows.array(), start, rows.size() - start);
            List<@Nullable Cursor> cells = SourceConnection.split(row);
            return Selects.key(Arrays.stream(table.positionsOf(table.keyColumns()))
                    .mapToObj(i -> requireNonNull(cells.get(i)).rest()));
        }

        private void send(Chunk advanced) {
            chunk = advanced;
            outbox.send(
                    new Header.Piece(
                            keyOfTable.applyAsLong(state.id()),
                            epoch,
                            schema.layout().version(),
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
