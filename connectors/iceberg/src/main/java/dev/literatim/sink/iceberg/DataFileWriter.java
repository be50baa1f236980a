package dev.literatim.sink.iceberg;

import dev.literatim.bytes.Cursor;
import dev.literatim.schema.Refusal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.SortOrderComparators;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows into a table's Parquet files, which are no part of it until they are committed. One file is open at a
 * time. So for partitions or a sort order, the rows are gathered up to a limit and sorted first.
 */
final class DataFileWriter implements AutoCloseable {
    static final long FILE_BYTES = 128 << 20;

    /** Rows that repeat take next to no bytes, and a {@link KeyIndex} holds only so many. */
    private static final int FILE_ROWS = 10_000_000;

    static final long MOST_GATHERED_BYTES =
            Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 16);
    private static final long LARGEST_ROW = Runtime.getRuntime().maxMemory() / 16;
    private static final int OBJECT_BYTES = 48;
    private static final String FULL = "-full.parquet";

    private record Gathered(PartitionKey partition, StructLike row, byte[] cells) {
        long heapBytes() {
            return 2L * cells.length + (long) OBJECT_BYTES * (row.size() + 4);
        }
    }

    private final Table table;
    private final PartitionSpec spec;
    private final SortOrder order;
    private final Supplier<String> names;
    private final List<Type> types;
    private final GenericRecord empty;
    private final PartitionKey anyPartition;
    private final List<Gathered> gathered = new ArrayList<>();
    private final List<DataFile> files = new ArrayList<>();
    private @Nullable ParquetFile open;
    private PartitionKey openPartition;
    private int openRows;
    private long gatheredBytes;

    /** The rows are of the spec's schema. */
    DataFileWriter(Table table, PartitionSpec spec, SortOrder order, Supplier<String> names) {
        this.table = table;
        this.spec = spec;
        this.order = order;
        this.names = names;
        types = spec.schema().columns().stream().map(Types.NestedField::type).toList();
        empty = GenericRecord.create(spec.schema());
        anyPartition = new PartitionKey(spec, spec.schema());
        openPartition = anyPartition;
    }

    /** Whether it has about as many rows as can be sorted at once, so that merging such files would make no fewer. */
    static boolean isFull(DataFile file) {
        return file.location().endsWith(FULL);
    }

    /** Takes a row in the form of {@link ColumnCodec}. */
    void write(Cursor cells) {
        int bytes = cells.remaining();
        if (bytes > LARGEST_ROW) {
            throw new Refusal(
                    "A row of %s has %,d bytes, and Parquet can be written for rows of up to a sixteenth of the heap.%nGive the job more, %s."
                            .formatted(table.name(), bytes, Refusal.MORE_HEAP));
        }
        if (spec.fields().isEmpty() && order.isUnsorted()) {
            append(anyPartition, cells, false);
            return;
        }
        byte[] whole = cells.copy().rest();
        StructLike row = empty.copy();
        for (int i = 0; i < types.size(); i++) {
            row.set(i, cells.u8() == 0 ? null : ColumnCodec.read(types.get(i), cells));
        }

        PartitionKey partition = anyPartition.copy();
        partition.partition(row);
        requireInRange(partition, row);
        Gathered next = new Gathered(partition, row, whole);
        gathered.add(next);
        gatheredBytes += next.heapBytes();
        if (gatheredBytes > MOST_GATHERED_BYTES) {
            writeGathered();
        }
    }

    /** Truncation rounds down, which takes a type's least numbers out of its range. */
    private void requireInRange(PartitionKey partition, StructLike row) {
        for (int i = 0; i < spec.fields().size(); i++) {
            PartitionField field = spec.fields().get(i);
            if (partition.get(i, Object.class) instanceof Number value
                    && field.transform().toString().startsWith("truncate")) {
                Number own = (Number)
                        spec.schema().accessorForField(field.sourceId()).get(row);
                if (spec.schema().findType(field.sourceId()) instanceof Types.DecimalType decimal
                        ? ((BigDecimal) value).precision() > decimal.precision()
                        : value.longValue() > own.longValue()) {
                    throw new Refusal(
                            "The partition %s of %s cannot hold what %s is truncated to.%nChange --partition for that table."
                                    .formatted(field.name(), table.name(), own));
                }
            }
        }
    }

    /** Without a sort order the last file stays open, for more rows of its partition. */
    private void writeGathered() {
        Comparator<StructLike> partitions = Comparators.forType(spec.partitionType());
        Comparator<Gathered> byPartition = Comparator.comparing(Gathered::partition, partitions);
        gathered.sort(
                order.isUnsorted()
                        ? byPartition
                        : byPartition.thenComparing(
                                Gathered::row, SortOrderComparators.forSchema(spec.schema(), order)));
        for (int from = 0, to = 0; from < gathered.size(); from = to) {
            PartitionKey partition = gathered.get(from).partition;
            long bytes = 0;
            while (to < gathered.size() && partitions.compare(partition, gathered.get(to).partition) == 0) {
                bytes += gathered.get(to++).heapBytes();
            }
            if (open != null && partitions.compare(partition, openPartition) != 0) {
                end();
            }
            for (Gathered row : gathered.subList(from, to)) {
                append(partition, new Cursor(row.cells), order.isSorted() && bytes > MOST_GATHERED_BYTES / 2);
            }
        }
        if (order.isSorted()) {
            end();
        }
        gathered.clear();
        gatheredBytes = 0;
    }

    /** A partition has no folder of its own, so no value is ever in a path. */
    private void append(PartitionKey partition, Cursor cells, boolean full) {
        try {
            if (open == null) {
                open = new ParquetFile(
                        table.io()
                                .newOutputFile(table.locationProvider()
                                        .newDataLocation(names.get() + (full ? FULL : ".parquet"))),
                        spec.schema());
                openPartition = partition;
                openRows = 0;
            }
            open.write(cells);
            if (++openRows == FILE_ROWS || open.bytes() >= FILE_BYTES) {
                end();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void end() {
        ParquetFile ending = open;
        open = null;
        if (ending == null) {
            return;
        }
        try {
            ParquetFile.Written written = ending.finish(MetricsConfig.from(table.properties(), spec.schema(), order));
            DataFiles.Builder file = DataFiles.builder(spec)
                    .withPath(written.location())
                    .withFormat(FileFormat.PARQUET)
                    .withFileSizeInBytes(written.bytes())
                    .withMetrics(written.metrics())
                    .withSplitOffsets(written.splitOffsets());
            files.add((spec.fields().isEmpty() ? file : file.withPartition(openPartition)).build());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    List<DataFile> finish() {
        writeGathered();
        end();
        return files;
    }

    /** The stored form of the {@link Part} that adds its files. */
    byte[] finishAsPart(NavigableMap<RowKey, Integer> removals) {
        return new Part(removals, finish()).toBytes(spec);
    }

    /** The same for a history. */
    byte[] finishAsVersions(Map<RowKey, Long> endings) {
        return new Part(new TreeMap<>(), endings, finish()).toBytes(spec);
    }

    /** Without {@link #finish}, it leaves orphans. */
    @Override
    public void close() {
        end();
    }
}
