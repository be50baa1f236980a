package dev.literatim.sink.json;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.TableState;
import dev.literatim.change.Segment;
import dev.literatim.delivery.LogWriter;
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
import org.jspecify.annotations.Nullable;

/**
 * Appends the log's events to an unfinished file, which each commit publishes. A finished copy's chunks take their
 * place in the same sequence of files, followed by the changes that were spooled meanwhile.
 */
final class JsonLogWriter implements LogWriter {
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
        spools = new JsonSpools(records, head.spools());
        lines = Lines.of(records);
        nextFile();
    }

    private void nextFile() {
        lines.begin(".log-" + epoch + "-" + ++files + ".part");
    }

    @Override
    public void write(Cursor segments) {
        while (segments.hasMore()) {
            Segment segment = Segment.read(segments);
            if (segment.copy() == 0) {
                lines.append(segment.changes());
            } else {
                spools.add(segment);
            }
        }
        if (spools.hasUnwritten()) {
            records.change(epoch, head -> spools.flush());
        }
        lines.flush();
    }

    private void endFile() {
        Optional.ofNullable(lines.finish()).ifPresent(finished::add);
        nextFile();
    }

    private void truncation(TableName table, Progress progress) {
        append(format.truncation(table, progress.sourceMillis()));
    }

    private void append(EventFormat.Notice notice) {
        lines.append(new Cursor(new Bytes().put(notice.event()).put('\n').toArray()));
    }

    @Override
    public void commit(Progress progress, @Nullable CatalogChange change) {
        records.change(epoch, head -> {
            if (change != null) {
                CatalogChange seen = mapped.of(change);
                for (SchemaOperation operation : seen.operations()) {
                    take(operation, progress);
                    format.definitions(operation, seen::definition, progress.sourceMillis())
                            .forEach(this::append);
                }
                catalog.apply(change);
                records.write(StateFolder.catalog(head.catalog() + 1), catalog.stateAt(progress.at("")));
            }
            endFile();
            CommitFile next = new CommitFile(
                    head.version(),
                    epoch,
                    head.owner(),
                    progress,
                    head.catalog() + (change == null ? 0 : 1),
                    spools.commit(),
                    head.lastFile() + finished.size(),
                    List.copyOf(finished));
            records.commit(next);
            finished.clear();
            if (change != null) {
                Files.deleteIfExists(records.file(StateFolder.catalog(head.catalog())));
                spools.deleteEnded();
            }
        });
    }

    private void take(SchemaOperation operation, Progress progress) throws IOException {
        if (operation instanceof SchemaOperation.BeginCopy begin) {
            spools.begin(begin.copy());
            if (records.toStandardOutput()) {
                forgetEarlierRows(begin.tables(), progress);
            }
        } else if (operation instanceof SchemaOperation.AbandonCopy abandon) {
            spools.end(abandon.copy());
        } else if (operation instanceof SchemaOperation.FinishCopy finish) {
            finish(finish, progress);
        } else {
            operation.emptied().forEach(table -> truncation(table, progress));
        }
    }

    private void forgetEarlierRows(List<TableState> tables, Progress progress) {
        tables.stream().filter(TableState::shadow).forEach(table -> truncation(table.name(), progress));
    }

    private void finish(SchemaOperation.FinishCopy operation, Progress progress) throws IOException {
        if (!records.toStandardOutput()) {
            forgetEarlierRows(operation.tables(), progress);
        }
        endFile();
        records.chunks(operation.copy()).stream()
                .map(StateFolder.DoneChunk::file)
                .filter(Objects::nonNull)
                .forEach(finished::add);
        Position snapshot = operation.snapshot();
        spools.replay(operation.copy(), segments -> {
            while (segments.hasMore()) {
                Segment segment = Segment.read(segments);
                if (!segment.heldBy(snapshot)) {
                    lines.append(segment.changes());
                }
            }
            lines.flush();
        });
        spools.end(operation.copy());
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
