package dev.literatim.sink.iceberg;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.literatim.bytes.Bytes;
import dev.literatim.schema.Refusal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows of one data file by their keys. A data file never changes, so neither does this, and a file that
 * another engine has written gets one like any other. It is a chained hash table in a temporary file, at 24 bytes a row
 * and none of them on the heap.
 */
final class KeyIndex {
    private static final int ENTRY_BYTES = RowKey.BYTES + Integer.BYTES;
    private static final int MOST_ROWS = Integer.MAX_VALUE / (ENTRY_BYTES + Integer.BYTES);

    private final int rows;

    /**
     * For each row its key, and the row before it in its chain. Then the last row of each chain. Rows count from 1
     * here.
     */
    private final ByteBuffer table;

    private RowKey least = new RowKey(-1, -1);
    private RowKey greatest = new RowKey(0, 0);

    /** @param end if given, only the rows in which it is NULL are indexed */
    KeyIndex(LiveFile file, Schema identity, Types.@Nullable NestedField end) {
        if (file.file().recordCount() > MOST_ROWS) {
            throw new Refusal(
                    "The file %s has more than %,d rows, which are too many to index.%nRewrite the table into smaller files."
                            .formatted(file.file().location(), MOST_ROWS));
        }
        rows = (int) file.file().recordCount();
        table = offHeap(rows * (ENTRY_BYTES + Integer.BYTES));
        Bytes cells = new Bytes();
        int width = identity.columns().size();
        file.readAll(
                new Schema(Stream.concat(identity.columns().stream(), Stream.ofNullable(end))
                        .toList()),
                (row, position) -> {
                    if (end == null || row.get(width, Object.class) == null) {
                        add(RowKey.of(ColumnCodec.write(row, width, cells.clear())), (int) position);
                    }
                });
    }

    /** The zeros are written first, so that a full disk is an error here and no crash later. */
    private static ByteBuffer offHeap(int bytes) {
        try (FileChannel file =
                FileChannel.open(Files.createTempFile("literatim-keys", ""), READ, WRITE, DELETE_ON_CLOSE)) {
            for (ByteBuffer zeros = ByteBuffer.allocate(Math.min(bytes, 1 << 20));
                    file.position() < bytes;
                    zeros.clear()) {
                file.write(zeros);
            }
            return file.map(FileChannel.MapMode.READ_WRITE, 0, bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * The collector would unmap it only some day, and a process may have only so many mappings. It must not be used
     * afterwards.
     */
    void release() {
        try {
            Class<?> unsafe = Class.forName("sun.misc.Unsafe");
            Field instance = unsafe.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            unsafe.getMethod("invokeCleaner", ByteBuffer.class).invoke(instance.get(null), table);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("This Java cannot unmap a file", e);
        }
    }

    private int chainOf(RowKey key) {
        return rows * ENTRY_BYTES + Integer.BYTES * Integer.remainderUnsigned(key.hashCode(), rows);
    }

    private void add(RowKey key, int position) {
        int entry = position * ENTRY_BYTES;
        int chain = chainOf(key);
        table.putLong(entry, key.high())
                .putLong(entry + Long.BYTES, key.low())
                .putInt(entry + RowKey.BYTES, table.getInt(chain))
                .putInt(chain, position + 1);
        least = key.compareTo(least) < 0 ? key : least;
        greatest = key.compareTo(greatest) > 0 ? key : greatest;
    }

    /**
     * Deletes the file's rows that have these keys, and takes them off the counts. A key whose count is used up is
     * removed.
     */
    void delete(NavigableMap<RowKey, Integer> wanted, LongPredicate delete) {
        if (least.compareTo(greatest) > 0) {
            return;
        }
        for (Iterator<Map.Entry<RowKey, Integer>> keys =
                        wanted.subMap(least, true, greatest, true).entrySet().iterator();
                keys.hasNext(); ) {
            Map.Entry<RowKey, Integer> next = keys.next();
            RowKey key = next.getKey();
            int left = next.getValue();
            for (int row = table.getInt(chainOf(key));
                    row != 0 && left > 0;
                    row = table.getInt(row * ENTRY_BYTES - Integer.BYTES)) {
                int entry = (row - 1) * ENTRY_BYTES;
                if (table.getLong(entry) == key.high()
                        && table.getLong(entry + Long.BYTES) == key.low()
                        && delete.test(row - 1L)) {
                    left--;
                }
            }
            if (left == 0) {
                keys.remove();
            } else {
                next.setValue(left);
            }
        }
    }
}
