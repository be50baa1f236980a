package dev.literatim.sink.sql;

import dev.literatim.apply.Slice;
import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.Catalog;
import dev.literatim.encode.Fields;
import dev.literatim.encode.Operation;
import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.Index;
import dev.literatim.schema.Table;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Chooses the worker for each change, so that two workers never need the same row, unique value or lock. A table's rows
 * are spread by key where that is sure, and otherwise the whole table keeps to one worker.
 */
final class WorkerPartitioner {
    /** In place of a worker. */
    static final int BY_KEY = -1;

    private final Catalog catalog;
    private final Dialect dialect;
    private final int workers;
    private final Set<Long> keptWhole;

    WorkerPartitioner(Catalog catalog, Dialect dialect, int workers, Set<Long> keptWhole) {
        this.catalog = catalog;
        this.dialect = dialect;
        this.workers = workers;
        this.keptWhole = keptWhole;
    }

    int workerOfTable(long id) {
        if (cascades(id)) {
            return 0;
        }
        // Ids go up in twos, since each table's copy takes one.
        return hasRowsApart(id) ? BY_KEY : (int) (id / 2 % workers);
    }

    /** Whether a cascade can begin or end in the table. */
    boolean cascades(long id) {
        Table table = catalog.get(id).table();
        return table.foreignKeys().stream().anyMatch(ForeignKey::cascades)
                || catalog.referencesTo(table.name()).stream()
                        .anyMatch(reference -> reference.key().cascades());
    }

    /** Whether changes to rows whose keys are spelled differently never get in each other's way, cascades aside. */
    boolean hasRowsApart(long id) {
        Table table = catalog.get(id).table();
        return table.indexes().stream()
                        .filter(Index::unique)
                        .map(Index::kind)
                        .toList()
                        .equals(List.of(Index.Kind.PRIMARY))
                && table.rowKey().orElseThrow().parts().stream().allMatch(part -> part.prefix() == 0)
                && table.keyColumns().stream().allMatch(column -> dialect.comparesAsSpelled(column.type()))
                && !keptWhole.contains(id)
                && !dialect.mayOutgrowIndexes(table);
    }

    /**
     * Stored positions rest on this, so it must never change. Neighbouring numbers share a worker, and with that the
     * target's pages.
     */
    static int workerOfKey(Cursor key, int workers) {
        int end = key.position() + key.remaining();
        int hash = 0;
        for (int i = key.position(); i < (key.remaining() > 3 ? end - 3 : end); i++) {
            hash = 31 * hash + key.array()[i];
        }
        return Math.floorMod(hash, workers);
    }

    /** Whether an update that names only some columns gives its row another key, which may belong to another worker. */
    boolean movesRow(long id, Change change) {
        if (change.operation() != Operation.PATCH) {
            return false;
        }
        Table table = catalog.get(id).table();
        int[] positions = table.positionsOf(table.keyColumns());
        List<Fields.Field> key = Slice.of(change.key()).fields();
        List<Fields.Field> line = Slice.of(change.line()).fields();
        return IntStream.range(0, positions.length)
                .anyMatch(i -> line.get(positions[i]).differsFrom(key.get(i)));
    }

    /** One of a segment's changes, and all its bytes. */
    record Change(Operation operation, Cursor key, Cursor line, Cursor whole) {
        static Change read(Cursor in) {
            int start = in.position();
            return new Change(
                    Operation.of(in.u8()),
                    in.sized(),
                    in.sized(),
                    new Cursor(in.array(), start, in.position() - start));
        }
    }
}
