package dev.literatim.flink.sequence;

import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.change.Segment;
import dev.literatim.engine.SchemaChange;
import dev.literatim.engine.SchemaOperationHandler;
import dev.literatim.engine.SpoolReplay;
import dev.literatim.engine.TargetWriter;
import dev.literatim.schema.TableName;
import java.time.Duration;
import java.util.List;

/** Hands changes on to the user's operators as they come. Flink's checkpoints stand in for commits. */
record OutputWriter(ChangeOutput out, @Override StoredSpools spools) implements TargetWriter {
    @Override
    public void apply(List<Segment> segments) {
        segments.forEach(segment -> out.changes(segment.changes()));
    }

    /** Rows of an abandoned copy are dropped. */
    void load(long copy, Cursor rows) {
        if (spools.isOpen(copy)) {
            out.changes(rows);
        }
    }

    @Override
    public void commit(Progress progress) {}

    @Override
    public void commit(Progress progress, SchemaChange change) {
        change.takeAll(new SchemaOperationHandler.OfEvents() {
            @Override
            public void emptied(TableName table) {
                emptied(table, "must be copied again, for the reason that the job's log gives");
            }

            @Override
            public void truncate(SchemaOperation.Truncate operation) {
                emptied(operation.name(), "was truncated");
            }

            @Override
            public void drop(SchemaOperation.Drop operation) {
                emptied(operation.name(), "was dropped or replaced");
            }

            @Override
            public void rename(SchemaOperation.Rename operation) {
                operation.moves().forEach(move -> emptied(move.from(), "was renamed"));
            }

            private void emptied(TableName table, String cause) {
                out.emptied(table, progress.sourceMillis(), cause);
            }

            @Override
            public void finishCopy(SchemaOperation.FinishCopy operation, SpoolReplay replay) {
                replay.inRuns(OutputWriter.this::apply);
            }
        });
    }

    @Override
    public Duration linger() {
        return Duration.ZERO;
    }

    @Override
    public void close() {}
}
