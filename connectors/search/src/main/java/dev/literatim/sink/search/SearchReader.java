package dev.literatim.sink.search;

import static java.util.Objects.requireNonNull;

import dev.literatim.catalog.Progress;
import dev.literatim.catalog.TableState;
import dev.literatim.compare.KeyRange;
import dev.literatim.compare.Rows;
import dev.literatim.compare.SourceCells;
import dev.literatim.compare.TableCopy;
import dev.literatim.compare.TargetReader;
import dev.literatim.compare.View;
import dev.literatim.documents.DocumentFormat;
import dev.literatim.documents.Relation;
import dev.literatim.keyvalue.CommitRecord;
import dev.literatim.mapping.Share;
import dev.literatim.position.Position;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the indexes for verify. A snapshot is only the last commit record, until {@link #pin} shows that the documents
 * stood there too.
 */
final class SearchReader implements TargetReader {
    /** The second pass waits for as long as the first takes. */
    private static final Duration LONGEST_SCAN = Duration.ofHours(12);

    /** One to find where the two sides differ, and one to say how. */
    private static final int PASSES = 2;

    private final SearchTarget target;
    private final ControlIndex control;

    /** The passes over the table, and after them those over any history. */
    private final Map<TableName, List<Scroll>> open = new LinkedHashMap<>();

    private long version;
    private @Nullable CommitRecord head;

    SearchReader(SearchTarget target) {
        this.target = target;
        control = target.openControl();
    }

    @Override
    public Optional<Position> openSnapshot() {
        releaseSnapshot();
        version = control.read(CommitRecord.KEY).version();
        head = CommitRecord.of(control);
        return Optional.ofNullable(head.unfinished() == null ? head.progress() : null)
                .map(Progress::position);
    }

    @Override
    public List<TableState> states(Collection<Long> ids) {
        return requireNonNull(head).catalog(control).tables().stream()
                .filter(table -> ids.contains(table.id()))
                .toList();
    }

    @Override
    public boolean transactional() {
        return false;
    }

    @Override
    public boolean pin(TableName table) {
        Share share = target.mapping().naming().share(table);
        open(share.table(), Scroll.of(share));
        if (target.mapping().shaping().hasHistory(table)) {
            open(share.history().table(), Scroll.openVersionsOf(share));
        }
        return control.read(WriteMarkers.WRITING).version() < version
                && control.read(CommitRecord.KEY).version() == version;
    }

    private void open(TableName name, Map<String, Object> request) {
        String alias = DocumentFormat.alias(name);
        List<Scroll> passes = open.computeIfAbsent(name, unused -> new ArrayList<>());
        if (!control.indexes().behind(alias).isEmpty()) {
            control.reads().refresh(alias);
            IntStream.range(0, PASSES)
                    .forEach(pass -> passes.add(control.reads().open(alias, request, LONGEST_SCAN)));
        }
    }

    @Override
    public boolean joins(TableName table, TableName other) {
        return relations(table, other).findAny().isPresent();
    }

    private Stream<Relation> relations(TableName host, TableName related) {
        return target.documents().relations().stream()
                .filter(relation -> relation.host().equals(mapped(host))
                        && relation.related().equals(mapped(related)));
    }

    private TableName mapped(TableName table) {
        return target.mapping().naming().table(table);
    }

    @Override
    public Optional<String> obstacle(Table table) {
        return open.entrySet().stream()
                .filter(passes -> passes.getValue().isEmpty())
                .map(passes -> "the search cluster has no index " + DocumentFormat.alias(passes.getKey()))
                .findFirst();
    }

    @Override
    public TableCopy copyOf(Table table, List<Table> others, SourceCells source) {
        List<DocumentView> views = new ArrayList<>(List.of(DocumentView.own(target, table, source)));
        others.forEach(other -> relations(table.name(), other.name())
                .forEach(relation -> views.add(DocumentView.related(target, table, relation, other, source))));
        return new Documents(
                views,
                target.mapping().shaping().softDeletes(table.name()),
                open.values().stream()
                        .map(passes -> List.copyOf(passes).iterator())
                        .toList());
    }

    private record Documents(List<DocumentView> parts, boolean keepsDeleted, List<Iterator<Scroll>> passes)
            implements TableCopy {
        @Override
        public List<View> views() {
            return Stream.concat(
                            parts.stream().map(DocumentView::view),
                            Stream.of(parts.get(0).view().inHistory()).limit(passes.size() - 1L))
                    .toList();
        }

        @Override
        public void scan(KeyRange range, boolean located, List<Rows> views) {
            passes.get(0)
                    .next()
                    .pages(page -> page.values().stream()
                            .filter(document -> !keepsDeleted || SharedDocuments.isLive(document))
                            .forEach(document -> IntStream.range(0, parts.size())
                                    .forEach(i -> parts.get(i).fromDocument(document, views.get(i)))));
            if (passes.size() > 1) {
                passes.get(1)
                        .next()
                        .pages(page -> page.values()
                                .forEach(version -> parts.get(0).fromDocument(version, views.get(parts.size()))));
            }
        }
    }

    @Override
    public void releaseSnapshot() {
        open.values().forEach(passes -> passes.forEach(Scroll::close));
        open.clear();
    }

    @Override
    public void close() {
        try (control) {
            releaseSnapshot();
        }
    }
}
