package dev.literatim.sink.iceberg;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.StateJson;
import dev.literatim.change.BatchHeader;
import dev.literatim.connector.ChunkWriter;
import dev.literatim.keyvalue.CommitRecord;
import dev.literatim.keyvalue.RecordKeys;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Writes each chunk into files that join their table when its whole copy is finished. A chunk that is cut off starts
 * over.
 */
final class IcebergChunkWriter implements ChunkWriter {
    private static final Duration POLL = Duration.ofMillis(20);

    private final ControlStore control;
    private final long epoch;

    /** By the ids of the chunk's tables. It is empty where the copy has been given up, or the table is gone. */
    private final Map<Long, Optional<DataFileWriter>> writers = new HashMap<>();

    private final Map<Long, UnaryOperator<Cursor>> widenings = new HashMap<>();

    IcebergChunkWriter(ControlStore control, long epoch) {
        this.control = control;
        this.epoch = epoch;
    }

    @Override
    public void write(BatchHeader.SnapshotBatch batch, byte[] rows, int length) {
        control.lake().run(() -> {
            if (batch.first()) {
                closeFiles();
            }
            writers.computeIfAbsent(
                            batch.table().id(), table -> open(batch.chunk().copy(), table))
                    .ifPresent(files -> {
                        UnaryOperator<Cursor> widening =
                                requireNonNull(widenings.get(batch.table().id()));
                        for (Cursor in = new Cursor(rows, 0, length); in.hasMore(); ) {
                            files.write(widening.apply(in.sized()));
                        }
                    });
            if (batch.chunk().done()) {
                record(batch.chunk());
            }
        });
    }

    /** A chunk is handed out once its copy has been decided, which may be before the copy's tables have been made. */
    private Optional<DataFileWriter> open(long copy, long table) {
        while (true) {
            ControlState state = control.state();
            control.requireEpoch(state, epoch);
            Optional<TableShape> shape = state.get(CommitPlan.copyKey(copy, table), TableShape.class);
            if (shape.isPresent() || state.head().map(CommitRecord::unfinished).isEmpty()) {

                shape.ifPresent(found -> widenings.put(table, Widening.to(found)));
                return shape.flatMap(found -> control.lake()
                        .find(found.name())
                        .map(held -> new DataFileWriter(
                                held, found.spec(), found.order(), () -> control.newFileName(epoch))));
            }
            Lake.pause(POLL);
        }
    }

    private void record(Chunk chunk) {
        Map<String, @Nullable String> records = new HashMap<>();
        records.put(RecordKeys.chunks(chunk.copy()) + chunk.number(), StateJson.writeText(chunk));
        writers.forEach((table, files) -> records.put(
                CommitPlan.filesKeys(chunk.copy(), table) + "%09d".formatted(chunk.number()),
                StateJson.writeText(files.map(written -> control.store(epoch, written.finishAsPart(new TreeMap<>())))
                        .orElseGet(control::lostPart))));
        writers.clear();
        widenings.clear();
        control.change(
                epoch, now -> now.head().orElseThrow().spools().containsKey(chunk.copy()) ? now.with(records) : now);
    }

    private void closeFiles() {
        writers.values().forEach(files -> files.ifPresent(DataFileWriter::close));
        writers.clear();
    }

    @Override
    public void close() {
        try (control) {
            control.lake().run(this::closeFiles);
        }
    }
}
