package dev.literatim.source.mysql;

import dev.literatim.bytes.Cursor;
import dev.literatim.capture.ChunkSource;
import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.TableSize;
import dev.literatim.capture.signal.BatchOutput;
import dev.literatim.config.Endpoint;
import dev.literatim.position.Position;
import dev.literatim.query.Selects;
import dev.literatim.query.SourceCharacterSets;
import dev.literatim.schema.Generator;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.source.mysql.server.Definitions;
import dev.literatim.source.mysql.server.SourceConnection;
import dev.literatim.source.mysql.server.SourceError;
import dev.literatim.source.mysql.server.SourcePositions;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Chunks of a MySQL or MariaDB server's tables. The readers share what is known about its character sets. */
record ServerChunks(SourceCharacterSets charsets) implements ChunkSource {
    @Override
    public Planner openPlanner(SourceSettings settings) {
        SourceConnection source = SourceConnection.open(settings.server());
        return new ServerPlanner(
                settings.server(),
                source,
                UnloggedSource.cause(settings, source).isPresent());
    }

    @Override
    public Reader openReader(SourceSettings settings, BatchOutput output, LongUnaryOperator keyOfTable, int readers) {
        return new ServerChunkReader(settings, charsets, output, keyOfTable, readers);
    }

    @Override
    public void readSnapshot(SourceSettings settings, Consumer<Cursor> rows) {
        try (SourceConnection source = SourceConnection.open(settings.server())) {
            new WholeSnapshot(settings, source, charsets).read(rows);
        }
    }

    @Override
    public Generator generator(SourceSettings settings) {
        return new ServerGenerator(settings.server());
    }

    private record ServerPlanner(Endpoint server, SourceConnection source, boolean unlogged) implements Planner {
        @Override
        public Position atMostVisible() {
            return unlogged ? Position.NONE : SourcePositions.atMostVisible(source);
        }

        @Override
        public Position atLeastVisible() {
            return unlogged ? Position.NONE : SourcePositions.atLeastVisible(source);
        }

        @Override
        public long currentMillis() {
            return Long.parseLong(source.value("SELECT UNIX_TIMESTAMP()")) * 1000;
        }

        @Override
        public TableSize size(TableName table) {
            return source.size(table);
        }

        @Override
        public Optional<List<String>> keyAhead(Table table, @Nullable List<String> after, long rows) {
            try {
                return source.cells(Selects.keyAhead(table, after, rows)).stream()
                        .findFirst()
                        .map(key -> Selects.key(key.stream()));
            } catch (SourceError e) {
                if (e.meansAltered()) {
                    throw new TableChanged(e);
                }
                throw e.denied() ? Definitions.unreadable(server, table.name(), e) : e;
            }
        }

        @Override
        public void close() {
            source.close();
        }
    }
}
