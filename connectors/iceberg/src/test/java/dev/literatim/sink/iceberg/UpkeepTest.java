package dev.literatim.sink.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.keyvalue.LeaseRecord;
import dev.literatim.schema.TableName;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rows that take far less room on the disk than on the heap. */
class UpkeepTest {
    private static final TableName NAME = new TableName("d", "t");
    private static final Schema SCHEMA = new Schema(
            Types.NestedField.optional(1, "n", Types.IntegerType.get()),
            Types.NestedField.optional(2, "bytes", Types.BinaryType.get()));

    /** A hundred such rows are as much as is gathered. */
    private static final int LARGE = (int) (DataFileWriter.MOST_GATHERED_BYTES / 200);

    @TempDir
    Path folder;

    private ControlStore control;

    @BeforeEach
    void claim() {
        control = new ControlStore(new LakeAddress(folder.toString(), Map.of()), "p");
        control.claim(new LeaseRecord(0, "", null), new LeaseRecord(1, "", null));
    }

    @AfterEach
    void close() {
        control.close();
    }

    private void addNineFiles(int rows, int rowBytes) {
        Table table = control.lake().load(NAME);
        AppendFiles append = table.newAppend();
        byte[] row = ColumnCodec.write(
                        GenericRecord.create(SCHEMA).copy("n", 1, "bytes", ByteBuffer.allocate(rowBytes)),
                        2,
                        new Bytes())
                .toArray();
        for (int file = 0; file < 9; file++) {
            try (DataFileWriter files =
                    new DataFileWriter(table, table.spec(), table.sortOrder(), () -> control.newFileName(1))) {
                for (int i = 0; i < rows; i++) {
                    files.write(new Cursor(row));
                }
                files.finish().forEach(append::appendFile);
            }
        }
        append.commit();
    }

    private List<DataFile> afterUpkeep() {
        new Upkeep(control, 1).after(NAME);
        return LiveFile.of(control.lake().load(NAME)).stream()
                .map(LiveFile::file)
                .toList();
    }

    @Test
    void aPartitionBecomesOneFile() {
        control.lake()
                .create(NAME, PartitionSpec.builderFor(SCHEMA).identity("n").build(), Map.of());
        addNineFiles(12, LARGE);

        assertThat(afterUpkeep()).map(DataFile::recordCount).containsExactly(108L);
    }

    @Test
    void aSortedFileThatCannotGrowIsNotWrittenAgain() {
        control.lake()
                .create(NAME, PartitionSpec.builderFor(SCHEMA).build(), Map.of())
                .replaceSortOrder()
                .asc("n")
                .commit();
        addNineFiles(12, LARGE);
        List<DataFile> merged = afterUpkeep();
        assertThat(merged).map(DataFile::recordCount).containsExactlyInAnyOrder(100L, 8L);

        addNineFiles(20, 1);
        List<DataFile> later = afterUpkeep();
        assertThat(later).map(DataFile::recordCount).containsExactlyInAnyOrder(100L, 188L);
        assertThat(later)
                .map(DataFile::location)
                .containsAnyElementsOf(merged.stream().map(DataFile::location).toList());
    }

    @Test
    void aFileEndsBeforeItHasTooManyRowsToIndex() {
        Table table =
                control.lake().create(NAME, PartitionSpec.builderFor(SCHEMA).build(), Map.of());
        byte[] nulls = new byte[2];
        try (DataFileWriter files =
                new DataFileWriter(table, table.spec(), table.sortOrder(), () -> control.newFileName(1))) {
            for (int i = 0; i <= 10_000_000; i++) {
                files.write(new Cursor(nulls));
            }
            assertThat(files.finish()).map(DataFile::recordCount).containsExactly(10_000_000L, 1L);
        }
    }
}
