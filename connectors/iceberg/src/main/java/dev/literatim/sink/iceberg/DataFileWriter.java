package dev.literatim.sink.iceberg;

import dev.literatim.bytes.Cursor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.parquet.InternalWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Writes rows into a table's Parquet files, which are no part of it until they are committed. */
final class DataFileWriter implements AutoCloseable {
    /** A row group is held in memory until it is full. */
    private static final String ROW_GROUP_BYTES = String.valueOf(32 << 20);

    static final long FILE_BYTES = 128 << 20;

    private final Table table;
    private final Schema schema;
    private final Supplier<String> names;
    private final List<Type> types;
    private final GenericRecord row;
    private final List<DataFile> files = new ArrayList<>();
    private @Nullable DataWriter<StructLike> open;
    private long rows;

    DataFileWriter(Table table, Schema schema, Supplier<String> names) {
        this.table = table;
        this.schema = schema;
        this.names = names;
        types = schema.columns().stream().map(Types.NestedField::type).toList();
        row = GenericRecord.create(schema);
    }

    /** Takes a row in the form of {@link ColumnCodec}. */
    void write(Cursor cells) {
        for (int i = 0; i < types.size(); i++) {
            row.set(i, cells.u8() == 0 ? null : ColumnCodec.read(types.get(i), cells));
        }
        write(row);
    }

    void write(StructLike values) {
        if (open == null) {
            open = begin();
        }
        open.write(values);
        if (++rows % 256 == 0 && open.length() >= FILE_BYTES) {
            end();
        }
    }

    private DataWriter<StructLike> begin() {
        try {
            return Parquet.writeData(table.io()
                            .newOutputFile(table.locationProvider().newDataLocation(names.get() + ".parquet")))
                    .schema(schema)
                    .withSpec(PartitionSpec.unpartitioned())
                    .set(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, ROW_GROUP_BYTES)
                    .set(TableProperties.PARQUET_ROW_GROUP_CHECK_MIN_RECORD_COUNT, "1")
                    .setAll(table.properties())
                    .createWriterFunc(InternalWriter::createWriter)
                    .overwrite()
                    .build();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void end() {
        DataWriter<StructLike> ending = open;
        open = null;
        try {
            if (ending != null) {
                ending.close();
                files.add(ending.toDataFile());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    List<DataFile> finish() {
        end();
        return files;
    }

    /** Without {@link #finish}, it leaves orphans. */
    @Override
    public void close() {
        end();
    }
}
