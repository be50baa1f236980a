package dev.literatim.resolve;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.RowShape;
import dev.literatim.catalog.RowState;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Fill;
import dev.literatim.schema.KeyEquality;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A table's row state, in the columns of one version of the table. */
final class StoredTable {
    /** A row as it is stored. In a table without a key it may stand for several. */
    record Found(byte[] key, StoredRows.Entry entry, RowValues values) {
        int count() {
            return entry.count();
        }
    }

    private final RowState state;
    private final RowShape shape;
    private final Table table;
    private final StoredRows rows;
    private final KeyEquality equality;
    private final Cascaded cascaded;

    /** The type in which each column's cells are stored. */
    private final List<ColumnType> types;

    private final RowValues initialSlots;
    private final int[] key;
    private final List<int[]> indexes;
    private final MessageDigest sha256;

    StoredTable(RowState state, Table table, RowStore store, KeyEquality equality, Cascaded cascaded) {
        this.cascaded = cascaded;
        this.state = state;
        this.table = table;
        this.equality = equality;
        shape = state.shape();
        rows = new StoredRows(store, state.id());
        types = IntStream.range(0, table.columns().size())
                .mapToObj(i -> masks(i)
                        ? ColumnType.of(DataType.VARBINARY, 0, 0)
                        : table.columns().get(i).type())
                .toList();
        key = positions(shape.key());
        indexes = shape.indexes().stream().map(this::positions).toList();
        initialSlots = new RowValues(shape.slots().size());
        for (int slot = 0; slot < initialSlots.width(); slot++) {
            Fill initial = shape.slots().get(slot).initial();
            if (initial instanceof Fill.Constant constant) {
                initialSlots.set(slot, constant.cell());
            } else if (initial instanceof Fill.Null) {
                initialSlots.setNull(slot);
            }
        }
        try {
            sha256 = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java has SHA-256", e);
        }
    }

    private int[] positions(List<Integer> slots) {
        return slots.stream().mapToInt(shape.columns()::indexOf).toArray();
    }

    RowState state() {
        return state;
    }

    boolean keyless() {
        return key.length == 0;
    }

    boolean keeps(int column) {
        return shape.keeps(column);
    }

    boolean masks(int column) {
        return keeps(column)
                && !shape.slots().get(shape.columns().get(column)).mask().isEmpty();
    }

    /** The columns by whose values rows are found. */
    IntStream indexed() {
        return indexes.stream().flatMapToInt(IntStream::of).filter(column -> column >= 0);
    }

    boolean knowsAll(RowValues row) {
        for (int column = 0; column < row.width(); column++) {
            if (keeps(column) && !row.knows(column)) {
                return false;
            }
        }
        return true;
    }

    @Nullable
    Found find(RowValues row, boolean mayBeStale) {
        byte[] rowKey = keyOf(row);
        Found found = find(rowKey);
        return found == null && mayBeStale && keyless() ? cascaded.follow(this, rowKey) : found;
    }

    @Nullable
    Found find(byte[] rowKey) {
        StoredRows.Entry entry = rows.get(rowKey);
        if (entry == null) {
            return null;
        }
        RowValues slots = initialSlots.copy().read(entry.cells().copy());
        RowValues values = new RowValues(types.size());
        for (int column = 0; column < types.size(); column++) {
            if (keeps(column)) {
                values.take(column, slots, shape.columns().get(column));
            } else if (shape.whole()) {
                // The target leaves it out, and a row without it is whole.
                values.setNull(column);
            }
        }
        return new Found(rowKey, entry, values);
    }

    /** Returns false if it has replaced a row with the same key. */
    boolean add(RowValues row, int count) {
        byte[] rowKey = keyOf(row);
        StoredRows.Entry former = rows.get(rowKey);
        rows.replace(rowKey, former, entry(row, keyless() && former != null ? former.count() + count : count, null));
        return former == null || keyless();
    }

    /** Changes so many of the equal rows. The result is null for a delete. Returns false as {@link #add} does. */
    boolean change(Found found, int count, @Nullable RowValues result) {
        if (result != null && !keyless() && Arrays.equals(keyOf(result), found.key())) {
            rows.replace(found.key(), found.entry(), entry(result, 1, found));
            return true;
        }
        if (result != null && keyless()) {
            cascaded.move(state.table(), found.key(), keyOf(result));
        }
        StoredRows.Entry entry = found.entry();
        rows.replace(
                found.key(),
                entry,
                count == entry.count()
                        ? null
                        : new StoredRows.Entry(entry.count() - count, entry.buckets(), entry.cells()));
        return result == null || add(result, count);
    }

    private StoredRows.Entry entry(RowValues row, int count, @Nullable Found former) {
        List<byte[]> buckets = new ArrayList<>(indexes.size());
        for (int index = 0; index < indexes.size(); index++) {
            int[] columns = indexes.get(index);
            buckets.add(
                    former != null && same(columns, row, former.values())
                            ? former.entry().buckets().get(index)
                            : bucket(columns, row));
        }
        RowValues slots = new RowValues(initialSlots.width());
        for (int column = 0; column < row.width(); column++) {
            if (keeps(column)) {
                slots.take(shape.columns().get(column), row, column);
            }
        }
        Bytes cells = slots.write(new Bytes());
        return new StoredRows.Entry(count, buckets, new Cursor(cells.array(), 0, cells.size()));
    }

    private static boolean same(int[] columns, RowValues row, RowValues other) {
        for (int column : columns) {
            if (column >= 0 && row.differs(column, other, column)) {
                return false;
            }
        }
        return true;
    }

    /** An index over a column that has since been dropped or rewritten takes no more rows. */
    private byte[] bucket(int[] columns, RowValues row) {
        Bytes bucket = new Bytes(32);
        for (int column : columns) {
            if (column < 0 || !row.holdsValue(column)) {
                return new byte[0];
            }
            byte[] part = equality.bucket(types.get(column), row.value(column));
            bucket.putPacked(part.length).put(part);
        }
        return bucket.toArray();
    }

    private byte[] keyOf(RowValues row) {
        Bytes out = new Bytes(32);
        for (int column : key) {
            byte[] part = KeyEquality.identity(types.get(column), row.value(column));
            out.putPacked(part.length).put(part);
        }
        return keyless() ? digest(row) : out.toArray();
    }

    /** A slot's initial value counts for nothing, so that a new column leaves each row's digest as it is. */
    private byte[] digest(RowValues row) {
        for (int slot = 0; slot < initialSlots.width(); slot++) {
            int column = shape.columns().indexOf(slot);
            if (column >= 0 && !identical(types.get(column), row, column, slot)) {
                byte[] value =
                        row.holdsValue(column) ? KeyEquality.identity(types.get(column), row.value(column)) : null;
                sha256.update(ByteBuffer.allocate(2 * Integer.BYTES)
                        .putInt(slot)
                        .putInt(value == null ? -1 : value.length)
                        .array());
                sha256.update(value == null ? new byte[0] : value);
            }
        }
        return sha256.digest();
    }

    private boolean identical(ColumnType type, RowValues row, int column, int slot) {
        return (row.holdsValue(column) && initialSlots.holdsValue(slot))
                ? Arrays.equals(
                        KeyEquality.identity(type, row.value(column)),
                        KeyEquality.identity(type, initialSlots.value(slot)))
                : !row.differs(column, initialSlots, slot);
    }

    /** Gives the keys of the rows that may have these values in a foreign key's columns. */
    void candidates(int[] columns, RowValues sought, Consumer<byte[]> keys) {
        rows.keysIn(shape.indexes().indexOf(shape.slotsOf(columns)), bucket(columns, sought), keys);
    }

    boolean refersTo(int[] columns, RowValues row, RowValues sought) {
        for (int column : columns) {
            if (!row.holdsValue(column)
                    || !equality.equal(types.get(column), row.value(column), sought.value(column))) {
                return false;
            }
        }
        return true;
    }

    Refusal drifted(String how, String gtid) {
        return new Refusal(
                        "The source has %s in %s (at %s).%nThe table was probably changed with sql_log_bin off. Run: literatim recopy %2$s"
                                .formatted(how, table.name(), gtid))
                .about(table.name());
    }
}
