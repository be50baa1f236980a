package dev.literatim.sink.iceberg;

import com.github.luben.zstd.Zstd;
import dev.literatim.bytes.Cursor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;

/**
 * One Parquet file that is being written, in Zstandard. Parquet's library frames the {@link ColumnPages} and writes the
 * footer.
 */
final class ParquetFile {
    /** A row group is held in memory, compressed, until it is full. */
    private static final int ROW_GROUP_BYTES = 32 << 20;

    /** Of all the columns together, whose pages end at the same rows. */
    private static final int PAGE_BYTES = 2 << 20;

    private static final int PAGE_ROWS = 20_000;

    private final OutputFile file;
    private final Schema schema;
    private final MessageType stored;
    private final ParquetFileWriter writer;
    private final ColumnPages[] columns;
    private ColumnChunkPageWriteStore group;
    private long groupRows;
    private int pageRows;
    private long pageBytes;

    /** What a table's manifest says of the file. */
    record Written(String location, long bytes, Metrics metrics, List<Long> splitOffsets) {}

    ParquetFile(OutputFile file, Schema schema) throws IOException {
        this.file = file;
        this.schema = schema;
        stored = ParquetSchemaUtil.convert(schema, "table");
        columns = stored.getColumns().stream()
                .map(column -> new ColumnPages(column.getPrimitiveType()))
                .toArray(ColumnPages[]::new);
        group = newGroup();
        writer = new ParquetFileWriter(
                new ParquetOutput(file),
                stored,
                ParquetFileWriter.Mode.OVERWRITE,
                ROW_GROUP_BYTES,
                0,
                ColumnPages.LONGEST_BOUND,
                ColumnPages.LONGEST_BOUND,
                true);
        writer.start();
    }

    private ColumnChunkPageWriteStore newGroup() {
        return new ColumnChunkPageWriteStore(
                new Zstandard(), stored, HeapByteBufferAllocator.getInstance(), ColumnPages.LONGEST_BOUND, true);
    }

    /** Takes a row in the form of {@link ColumnCodec}. */
    void write(Cursor cells) throws IOException {
        pageBytes += cells.remaining();
        for (ColumnPages column : columns) {
            column.add(cells);
        }
        groupRows++;
        if (++pageRows == PAGE_ROWS || pageBytes >= PAGE_BYTES) {
            endPages();
            if (groupBytes() >= ROW_GROUP_BYTES) {
                endGroup();
            }
        }
    }

    private void endPages() throws IOException {
        for (int i = 0; i < columns.length; i++) {
            columns[i].write(group.getPageWriter(stored.getColumns().get(i)));
        }
        pageRows = 0;
        pageBytes = 0;
    }

    private long groupBytes() {
        return stored.getColumns().stream()
                .mapToLong(column -> group.getPageWriter(column).getMemSize())
                .sum();
    }

    private void endGroup() throws IOException {
        if (groupRows > 0) {
            writer.startBlock(groupRows);
            group.flushToFileWriter(writer);
            writer.endBlock();
            group = newGroup();
            groupRows = 0;
        }
    }

    /** Of the row groups that are full. */
    long bytes() throws IOException {
        return writer.getPos();
    }

    Written finish(MetricsConfig wanted) throws IOException {
        endPages();
        endGroup();
        writer.end(Map.of("iceberg.schema", SchemaParser.toJson(schema)));
        ParquetMetadata footer = writer.getFooter();
        return new Written(
                file.location(),
                writer.getPos(),
                ParquetUtil.footerMetrics(footer, Stream.empty(), wanted),
                ParquetUtil.getSplitOffsets(footer));
    }

    /** Parquet's own codecs would read Hadoop's configuration. */
    private static final class Zstandard implements CompressionCodecFactory.BytesInputCompressor {
        @Override
        public BytesInput compress(BytesInput page) throws IOException {
            ByteArrayOutputStream whole = new ByteArrayOutputStream(Math.toIntExact(page.size()));
            page.writeAllTo(whole);
            return BytesInput.from(Zstd.compress(whole.toByteArray(), 1));
        }

        @Override
        public CompressionCodecName getCodecName() {
            return CompressionCodecName.ZSTD;
        }

        @Override
        public void release() {}
    }
}
