package dev.literatim.sink.iceberg;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.LongStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.internal.column.columnindex.BinaryTruncator;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/**
 * Turns one column's cells into Parquet's pages, with no object for a value. They are in the plain encoding, which
 * every reader takes, and compression finds the values that repeat.
 */
final class ColumnPages {
    static final int LONGEST_BOUND = 64;

    private static final VarHandle LENGTH = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    private final PrimitiveType type;
    private final boolean decimal;
    private final Bytes values = new Bytes();

    /** A bit for each row that has a value. */
    private final BitSet present = new BitSet();

    private int rows;
    private long least;
    private long greatest;
    private Statistics<?> statistics;

    ColumnPages(PrimitiveType type) {
        this.type = type;
        decimal = type.getLogicalTypeAnnotation() instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
        statistics = Statistics.createStats(type);
    }

    /** Takes a cell in the form of {@link ColumnCodec}. */
    void add(Cursor cells) {
        int row = rows++;
        if (cells.u8() == 0) {
            return;
        }
        present.set(row);
        switch (type.getPrimitiveTypeName()) {
            case INT32 -> addNumber(cells, Integer.BYTES);
            case INT64 -> addNumber(cells, Long.BYTES);
            case FLOAT -> {
                float value = (float) Double.longBitsToDouble(ColumnCodec.number(cells));
                statistics.updateStats(value);
                values.putFixed(Float.floatToIntBits(value), Float.BYTES);
            }
            case DOUBLE -> {
                long bits = ColumnCodec.number(cells);
                statistics.updateStats(Double.longBitsToDouble(bits));
                values.putFixed(bits, Double.BYTES);
            }
            case FIXED_LEN_BYTE_ARRAY -> addWideDecimal(cells);
            default -> addBytes(cells);
        }
    }

    private void addNumber(Cursor cells, int width) {
        long value = decimal ? unscaled(cells) : ColumnCodec.number(cells);
        least = values.size() == 0 ? value : Math.min(least, value);
        greatest = values.size() == 0 ? value : Math.max(greatest, value);
        values.putFixed(value, width);
    }

    private static long unscaled(Cursor cells) {
        int length = (int) cells.packed();
        int start = cells.take(length);
        long value = cells.array()[start];
        for (int i = start + 1; i < start + length; i++) {
            value = (value << Byte.SIZE) | (cells.array()[i] & 0xFF);
        }
        return value;
    }

    /** The cell may have more or fewer bytes that only repeat its sign. */
    private void addWideDecimal(Cursor cells) {
        int length = (int) cells.packed();
        int start = cells.take(length);
        byte[] value = new byte[type.getTypeLength()];
        int kept = Math.min(length, value.length);
        Arrays.fill(value, (byte) (cells.array()[start] >> (Byte.SIZE - 1)));
        System.arraycopy(cells.array(), start + length - kept, value, value.length - kept, kept);
        statistics.updateStats(Binary.fromConstantByteArray(value));
        values.put(value);
    }

    /** The bounds are the places of values in the page. */
    private void addBytes(Cursor cells) {
        int length = (int) cells.packed();
        int at = values.size();
        values.putFixed(length, Integer.BYTES).put(cells.array(), cells.take(length), length);
        if (at == 0) {
            least = 0;
            greatest = 0;
        } else if (compare(at, (int) greatest) > 0) {
            greatest = at;
        } else if (compare(at, (int) least) < 0) {
            least = at;
        }
    }

    private int compare(int one, int other) {
        byte[] page = values.array();
        return Arrays.compareUnsigned(page, one + Integer.BYTES, end(one), page, other + Integer.BYTES, end(other));
    }

    private int end(int value) {
        return value + Integer.BYTES + (int) LENGTH.get(values.array(), value);
    }

    private Binary binaryAt(long value) {
        return Binary.fromConstantByteArray(
                Arrays.copyOfRange(values.array(), (int) value + Integer.BYTES, end((int) value)));
    }

    /** Ends the page. */
    void write(PageWriter pages) throws IOException {
        if (rows == 0) {
            return;
        }
        if (values.size() > 0) {
            LongStream.of(least, greatest).forEach(this::bound);
        }
        statistics.incrementNumNulls(rows - present.cardinality());
        if (hasEndlessBound()) {
            // Empty statistics leave the row group's column without any.
            statistics = Statistics.getBuilderForReading(type).build();
        }
        pages.writePage(
                BytesInput.concat(
                        BytesInput.from(definitionLevels()), BytesInput.from(values.array(), 0, values.size())),
                rows,
                rows,
                statistics,
                Encoding.RLE,
                Encoding.RLE,
                Encoding.PLAIN);
        statistics = Statistics.createStats(type);
        values.clear();
        present.clear();
        rows = 0;
    }

    /**
     * No shorter value is above a run of the highest byte, and the library would keep each page's whole on the heap.
     */
    private boolean hasEndlessBound() {
        return statistics.hasNonNullValue()
                && statistics.genericGetMax() instanceof Binary bound
                && BinaryTruncator.getTruncator(type)
                                .truncateMax(bound, LONGEST_BOUND)
                                .length()
                        > LONGEST_BOUND;
    }

    private void bound(long bound) {
        switch (type.getPrimitiveTypeName()) {
            case INT32 -> statistics.updateStats((int) bound);
            case INT64 -> statistics.updateStats(bound);
            case BINARY -> statistics.updateStats(binaryAt(bound));
            default -> {
                // The others have been counted one by one.
            }
        }
    }

    /** Their length, and then one run: of repeated ones, or of packed bits. A required column has none. */
    private byte[] definitionLevels() throws IOException {
        if (type.isRepetition(Type.Repetition.REQUIRED)) {
            return new byte[0];
        }
        ByteArrayOutputStream run = new ByteArrayOutputStream();
        if (present.cardinality() == rows) {
            BytesUtils.writeUnsignedVarInt(rows << 1, run);
            run.write(1);
        } else {
            int groups = (rows + Byte.SIZE - 1) / Byte.SIZE;
            BytesUtils.writeUnsignedVarInt((groups << 1) | 1, run);
            run.writeBytes(Arrays.copyOf(present.toByteArray(), groups));
        }
        return new Bytes().putSized(run.toByteArray()).toArray();
    }
}
