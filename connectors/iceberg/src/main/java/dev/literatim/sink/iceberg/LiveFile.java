package dev.literatim.sink.iceberg;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import java.util.stream.StreamSupport;
import org.apache.avro.util.Utf8;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.data.parquet.InternalReader;
import org.apache.iceberg.deletes.Deletes;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/** One of a table's data files, with the rows of it that have been deleted. */
final class LiveFile {
    private final Table table;
    private final DataFile file;
    private final List<DeleteFile> deletes;
    private @Nullable PositionDeleteIndex deleted;
    private boolean changed;

    LiveFile(Table table, DataFile file, List<DeleteFile> deletes) {
        this.table = table;
        this.file = file;
        this.deletes = deletes;
    }

    static List<FileScanTask> tasks(Table table) {
        return tasks(table, Expressions.alwaysTrue());
    }

    private static List<FileScanTask> tasks(Table table, Expression rows) {
        try (CloseableIterable<FileScanTask> tasks =
                table.newScan().filter(rows).planFiles()) {
            return StreamSupport.stream(tasks.spliterator(), false).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Those of the current snapshot, oldest first. */
    static List<LiveFile> of(Table table) {
        return of(table, Expressions.alwaysTrue());
    }

    /** Those that may have such rows. */
    static List<LiveFile> of(Table table, Expression rows) {
        List<FileScanTask> tasks = tasks(table, rows);
        for (FileScanTask task : tasks) {
            if (task.file().format() != FileFormat.PARQUET
                    || task.deletes().stream().anyMatch(delete -> delete.content() != FileContent.POSITION_DELETES)) {
                throw new Drift.Found(
                        "has been given equality deletes, or files that are not Parquet, by someone else");
            }
        }
        return tasks.stream()
                .sorted(Comparator.comparing(task -> task.file().fileSequenceNumber()))
                .map(task -> new LiveFile(table, task.file(), task.deletes()))
                .toList();
    }

    DataFile file() {
        return file;
    }

    /** The delete files that concern no other data file. */
    List<DeleteFile> ownDeletes() {
        return deletes.stream().filter(ContentFileUtil::isFileScoped).toList();
    }

    /** Without reading the delete files, and so too many if another engine's concern several data files. */
    long liveRows() {
        return file.recordCount()
                - (deleted != null
                        ? deleted.cardinality()
                        : ownDeletes().stream()
                                .mapToLong(DeleteFile::recordCount)
                                .sum());
    }

    private PositionDeleteIndex deleted() {
        if (deleted == null) {
            deleted = Deletes.toPositionIndex(CloseableIterable.empty());
            if (!deletes.isEmpty()) {
                new BaseDeleteLoader(table.io()::newInputFile)
                        .loadPositionDeletes(deletes, file.location())
                        .forEach(deleted::delete);
            }
        }
        return deleted;
    }

    boolean isLive(long position) {
        return !deleted().isDeleted(position);
    }

    /** False if it has been deleted already. */
    boolean delete(long position) {
        if (deleted().isDeleted(position)) {
            return false;
        }
        deleted().delete(position);
        changed = true;
        return true;
    }

    boolean hasNewDeletes() {
        return changed;
    }

    /** Writes all its deleted positions, for a file that takes the place of {@link #ownDeletes}. */
    DeleteFile writeDeletes(String name) {
        try {
            PositionDeleteWriter<Object> writer = Parquet.writeDeletes(table.io()
                            .newOutputFile(table.locationProvider().newDataLocation(name + "-deletes.parquet")))
                    .setAll(table.properties())
                    .metricsConfig(MetricsConfig.forPositionDelete())
                    .withSpec(table.specs().get(file.specId()))
                    .withPartition(file.partition())
                    .overwrite()
                    .buildPositionWriter();
            try (writer) {
                PositionDelete<Object> delete = PositionDelete.create();
                Utf8 location = new Utf8(file.location());
                deleted().forEach(position -> writer.write(delete.set(location, position)));
            }
            return writer.toDeleteFile();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Hands over every row in order, deleted or not. A row is valid only during the call. */
    void readAll(Schema fields, ObjLongConsumer<StructLike> rows) {
        try (CloseableIterable<StructLike> all = Parquet.read(table.io().newInputFile(file))
                .project(fields)
                .createReaderFunc(stored -> InternalReader.create(fields, stored))
                .reuseContainers()
                .build()) {
            long position = 0;
            for (StructLike row : all) {
                rows.accept(row, position++);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void readLive(Schema fields, Consumer<StructLike> rows) {
        readAll(fields, (row, position) -> {
            if (!deleted().isDeleted(position)) {
                rows.accept(row);
            }
        });
    }

    /** Writes its live rows into new files, with these fields. */
    void copyLive(Schema fields, DataFileWriter files) {
        Bytes cells = new Bytes();
        int width = fields.columns().size();
        if (deleted().cardinality() < file.recordCount()) {
            readLive(
                    fields,
                    row -> files.write(new Cursor(
                            ColumnCodec.write(row, width, cells.clear()).array(), 0, cells.size())));
        }
    }
}
