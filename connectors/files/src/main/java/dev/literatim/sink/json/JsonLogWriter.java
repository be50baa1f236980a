package dev.literatim.sink.json;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.change.Segment;
import dev.literatim.engine.SchemaChange;
import dev.literatim.engine.SchemaOperationHandler;
import dev.literatim.engine.SpoolReplay;
import dev.literatim.engine.SpoolStore;
import dev.literatim.engine.TargetWriter;
import dev.literatim.events.EventFormat;
import dev.literatim.mapping.MappedCatalog;
import dev.literatim.position.Position;
import dev.literatim.schema.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Appends the log's events to an unfinished file, which each commit publishes. A finished copy's chunks take their
 * place in the same sequence of files, followed by the changes that were spooled meanwhile.
 */
final class JsonLogWriter implements TargetWriter {
    private final StateFolder records;
    private final long epoch;
    private final Catalog catalog;
    private final MappedCatalog mapped;
    private final JsonSpools spools;
    private final EventFormat format;
    private final List<String> finished = new ArrayList<>();
    private final Lines lines;
    private long files;

    JsonLogWriter(StateFolder records, long epoch, MappedCatalog mapped, EventFormat format) {
        this.mapped = mapped;
        this.format = format;
        this.records = records;
        this.epoch = epoch;
        CommitFile head = records.locked(records::head);
        PipelineState state =
                records.locked(() -> Optional.ofNullable(records.state(head))).orElse(null);
        catalog = Catalog.of(state);
        spools = new JsonSpools(records, epoch, head.spools());
        lines = Lines.of(records);
        nextFile();
    }

    private void nextFile() {
        lines.begin(".log-" + epoch + "-" + ++files + ".part");
    }

    @Override
    public void apply(List<Segment> segments) {
        segments.forEach(segment -> lines.appendRows(segment.changes()));
        lines.flush();
    }

    @Override
    public SpoolStore spools() {
        return spools;
    }

    private void endFile() {
        Optional.ofNullable(lines.finish()).ifPresent(finished::add);
        nextFile();
    }

    private void append(EventFormat.Notice notice) {
        lines.append(new Cursor(new Bytes().put(notice.event()).put('\n').toArray()));
    }

    @Override
    public void commit(Progress progress) {
        records.change(epoch, head -> publish(head, progress, head.catalog()));
    }

    @Override
    public void commit(Progress progress, SchemaChange change) {
        records.change(epoch, head -> {
            SchemaChange seen = change.mappedBy(mapped);
            for (int i = 0; i < seen.edits().operations().size(); i++) {
                SchemaOperation operation = seen.edits().operations().get(i);
                String shard = mapped.mapping().naming().shardOf(seen.inSource(i));
                seen.take(operation, new Notices(shard, progress.sourceMillis()));
                format.definitions(operation, shard, seen.edits()::definition, progress.sourceMillis())
                        .forEach(this::append);
            }
            catalog.apply(change.edits());
            records.write(StateFolder.catalog(head.catalog() + 1), catalog.stateAt(progress.at(Position.EMPTY)));
            publish(head, progress, head.catalog() + 1);
            Files.deleteIfExists(records.file(StateFolder.catalog(head.catalog())));
            spools.deleteEnded();
        });
    }

    private void publish(CommitFile head, Progress progress, long catalogNumber) throws IOException {
        endFile();
        records.commit(new CommitFile(
                head.version(),
                epoch,
                head.owner(),
                progress,
                catalogNumber,
                spools.commit(),
                head.lastFile() + finished.size(),
                List.copyOf(finished)));
        finished.clear();
    }

    /** Standard output shows copied rows as they are read, and a folder only once their copy is finished. */
    private final class Notices implements SchemaOperationHandler.OfEvents {
        private final String shard;
        private final long sourceMillis;

        Notices(String shard, long sourceMillis) {
            this.shard = shard;
            this.sourceMillis = sourceMillis;
        }

        @Override
        public void emptied(TableName table) {
            append(
                    shard.isEmpty()
                            ? format.truncation(table, sourceMillis)
                            : format.truncation(table, shard, sourceMillis));
        }

        @Override
        public void beginCopy(SchemaOperation.BeginCopy operation) {
            if (records.toStandardOutput()) {
                SchemaOperation.replacedBy(operation.tables()).forEach(this::emptied);
            }
        }

        @Override
        public void finishCopy(SchemaOperation.FinishCopy operation, SpoolReplay replay) {
            if (!records.toStandardOutput()) {
                SchemaOperation.replacedBy(operation.tables()).forEach(this::emptied);
            }
            endFile();
            records.io(() -> records.chunks(operation.copy())).stream()
                    .map(StateFolder.DoneChunk::file)
                    .filter(Objects::nonNull)
                    .forEach(finished::add);
            replay.inRuns(JsonLogWriter.this::apply);
        }
    }

    /** Each commit makes a file, so a folder waits for more. */
    @Override
    public Duration linger() {
        return records.toStandardOutput() ? Duration.ofMillis(20) : Duration.ofSeconds(1);
    }

    @Override
    public void close() {
        lines.close();
    }
}
