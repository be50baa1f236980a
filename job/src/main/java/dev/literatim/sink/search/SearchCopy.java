package dev.literatim.sink.search;

import static java.util.Objects.requireNonNull;

import dev.literatim.catalog.TableState;
import dev.literatim.delivery.Snapshots;
import dev.literatim.documents.DocumentFormat;
import dev.literatim.position.Position;
import dev.literatim.schema.TableName;
import dev.literatim.sink.stored.CommitRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The indexes, for a comparison. A snapshot is only a head, until {@link #read} shows that the documents stood there
 * too.
 */
public final class SearchCopy implements Snapshots, AutoCloseable {
    /** The source is read between the opening of a search and its second page. */
    private static final Duration LONGEST_SCAN = Duration.ofHours(12);

    private final ControlIndex control;
    private final List<Scroll> open = new ArrayList<>();
    private long version;
    private @Nullable CommitRecord head;

    SearchCopy(ControlIndex control) {
        this.control = control;
    }

    @Override
    public Optional<Position> openSnapshot() {
        releaseSnapshot();
        version = control.read(CommitRecord.KEY).version();
        head = CommitRecord.of(control);
        return Optional.ofNullable(head.unfinished() == null ? head.progress() : null)
                .map(progress -> Position.parse(progress.position()));
    }

    @Override
    public List<TableState> states(Collection<Long> ids) {
        return requireNonNull(head).catalog(control).tables().stream()
                .filter(table -> ids.contains(table.id()))
                .toList();
    }

    /** Opens so many passes over what users find under a table's name, or none if they find nothing. */
    public List<Scroll> open(TableName table, int passes) {
        String alias = DocumentFormat.alias(table);
        if (!control.indexes().behind(alias).isEmpty()) {
            control.reads().refresh(alias);
            IntStream.range(0, passes).forEach(pass -> open.add(control.reads().open(alias, Scroll.ALL, LONGEST_SCAN)));
        }
        return List.copyOf(open);
    }

    /** As {@link #open}, but empty if the job has written since the snapshot. */
    public Optional<List<Scroll>> read(TableName table, int passes) {
        return Optional.of(open(table, passes))
                .filter(opened -> control.read(WriteMarkers.WRITING).version() < version
                        && control.read(CommitRecord.KEY).version() == version);
    }

    @Override
    public void releaseSnapshot() {
        open.forEach(Scroll::close);
        open.clear();
    }

    @Override
    public void close() {
        try (control) {
            releaseSnapshot();
        }
    }
}
