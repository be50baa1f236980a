package dev.literatim.sink.iceberg;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.schema.ShapedColumns;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;

/**
 * Ends one source table's rows in a table that has others too. Each file that has any is written again without them, so
 * no value that a mask has come to hide stays behind.
 */
final class ShareRewrite {
    private static final int KEYS_AT_ONCE = 100_000;

    private final TableShape shape;
    private final TableCommit.Ending ending;
    private final Schema schema;
    private final int shard;
    private final int deletedAt;

    /** Takes away the keys that the new rows have. */
    private final Consumer<NavigableMap<RowKey, Integer>> strikingCopied;

    private final Bytes cells = new Bytes();

    ShareRewrite(TableShape shape, TableCommit.Ending ending, Consumer<NavigableMap<RowKey, Integer>> strikingCopied) {
        this.shape = shape;
        this.ending = ending;
        this.strikingCopied = strikingCopied;
        schema = shape.schema();
        shard = shape.placeOf(ShapedColumns.SHARD_NAME);
        deletedAt = shape.placeOf(ShapedColumns.DELETED_AT.name());
    }

    void run(List<LiveFile> files, DataFileWriter rewritten, RowDelta delta) {
        for (LiveFile file : files) {
            BitSet own = rowsOfShard(file);
            if (own.isEmpty()) {
                continue;
            }
            BitSet kept =
                    ending.keptAs() != null ? own : ending.deletedAt() != null ? notCopied(file, own) : new BitSet();
            if (!kept.isEmpty() || own.cardinality() < file.file().recordCount()) {
                file.readAll(schema, (row, position) -> {
                    if (file.isLive(position) && (!own.get((int) position) || kept.get((int) position))) {
                        rewritten.write(spell(row, own.get((int) position)));
                    }
                });
            }
            delta.removeRows(file.file());
            file.ownDeletes().forEach(delta::removeDeletes);
        }
    }

    private BitSet rowsOfShard(LiveFile file) {
        BitSet own = new BitSet();
        if (ending.shard().isEmpty()) {
            own.set(0, Math.toIntExact(file.file().recordCount()));
        } else {
            file.readAll(
                    new Schema(schema.columns().get(shard)),
                    (row, position) ->
                            own.set((int) position, ending.shard().equals(String.valueOf(row.get(0, Object.class)))));
        }
        return own;
    }

    private BitSet notCopied(LiveFile file, BitSet own) {
        BitSet missing = new BitSet();
        Map<RowKey, Integer> positions = new HashMap<>();
        Runnable lookUp = () -> {
            NavigableMap<RowKey, Integer> wanted = new TreeMap<>();
            positions.keySet().forEach(key -> wanted.put(key, 1));
            strikingCopied.accept(wanted);
            wanted.keySet().forEach(key -> missing.set(requireNonNull(positions.get(key))));
            positions.clear();
        };
        file.readAll(shape.identity(), (row, position) -> {
            if (own.get((int) position) && file.isLive(position)) {
                positions.put(RowKey.of(ColumnCodec.write(row, shape.key().size(), cells.clear())), (int) position);
            }
            if (positions.size() == KEYS_AT_ONCE) {
                lookUp.run();
            }
        });
        lookUp.run();
        return missing;
    }

    private Cursor spell(StructLike row, boolean own) {
        cells.clear();
        for (int i = 0; i < schema.columns().size(); i++) {
            Object value = row.get(i, Object.class);
            if (own && i == shard && ending.keptAs() != null) {
                value = ending.keptAs();
            } else if (own && i == deletedAt && value == null) {
                value = ending.deletedAt();
            }
            ColumnCodec.write(value, cells);
        }
        return new Cursor(cells.array(), 0, cells.size());
    }
}
