package dev.literatim.verify;

import dev.literatim.catalog.TableState;
import dev.literatim.config.SourceSettings;
import dev.literatim.delivery.StateStore;
import dev.literatim.documents.DocumentFormat;
import dev.literatim.documents.Relation;
import dev.literatim.mapping.Naming;
import dev.literatim.schema.TableName;
import dev.literatim.sink.search.Scroll;
import dev.literatim.sink.search.SearchCopy;
import dev.literatim.sink.search.SearchTarget;
import dev.literatim.source.server.SourceCharacterSets;
import dev.literatim.source.server.SourceConnection;
import dev.literatim.source.server.TableSize;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;

/** Compares a pipeline's tables with their indexes, one at a time. It mends them by a new copy. */
public final class IndexVerifier implements Comparer {
    private final SourceSettings settings;
    private final SearchTarget target;
    private final Limits limits;
    private final StateStore stateStore;
    private final SearchCopy copy;
    private final Aligner aligner;
    private final SourceCharacterSets charsets;
    private final LongAdder compared = new LongAdder();
    private volatile long estimated;

    public IndexVerifier(SourceSettings settings, SearchTarget target, JobDriver driver, Limits limits) {
        this.settings = settings;
        this.target = target;
        this.limits = limits;
        stateStore = target.openState();
        copy = target.openCopy();
        aligner = new Aligner(settings, stateStore, driver);
        charsets = new SourceCharacterSets(settings.server());
    }

    @Override
    public Meter meter() {
        return new Meter(compared.sum(), estimated, aligner.waiting());
    }

    @Override
    public List<Verdict> compare(Predicate<TableName> wanted) {
        try (SourceConnection source = SourceConnection.open(settings.server())) {
            List<TableState> live = aligner.settle(source).tables().stream()
                    .filter(table -> table.phase() == TableState.Phase.LIVE)
                    .toList();
            List<TableState> tables = live.stream()
                    .filter(table -> wanted.test(table.name()))
                    .sorted(Comparator.comparing(table -> table.name().toString()))
                    .toList();
            compared.reset();
            estimated = tables.stream()
                    .mapToLong(table -> TableSize.of(source, table.name()).rows())
                    .sum();
            return tables.stream()
                    .flatMap(table -> compare(source, table, live).stream())
                    .toList();
        }
    }

    private record Opened(AlignedSnapshots<SearchCopy> moment, List<Scroll> passes) {}

    /** Empty if the table has been dropped meanwhile. */
    private Optional<Verdict> compare(SourceConnection source, TableState table, List<TableState> live) {
        Naming naming = target.mapping().naming();
        TableName name = naming.table(table.name());
        List<Relation> relations = target.documents().relations().stream()
                .filter(relation -> relation.host().equals(name))
                .toList();
        List<Long> ids = live.stream()
                .filter(other -> other.id() == table.id()
                        || relations.stream()
                                .anyMatch(relation -> relation.related().equals(naming.table(other.name()))))
                .map(TableState::id)
                .toList();
        Opened opened = aligner.exactly(
                source, copy, ids, moment -> copy.read(name, 2).map(passes -> new Opened(moment, passes)));
        try (AlignedSnapshots<SearchCopy> moment = opened.moment()) {
            return moment.tables().stream()
                    .filter(now -> now.id() == table.id())
                    .findFirst()
                    .map(now -> {
                        if (opened.passes().isEmpty()) {
                            return Verdict.ofTable(
                                    now.name(), "the search cluster has no index " + DocumentFormat.alias(name));
                        }
                        List<DocumentView> views =
                                new ArrayList<>(List.of(DocumentView.own(target, now.table(), charsets)));
                        relations.forEach(relation -> moment.tables().stream()
                                .filter(other -> naming.table(other.name()).equals(relation.related()))
                                .forEach(other -> views.add(
                                        DocumentView.related(target, now.table(), relation, other.table(), charsets))));
                        return new IndexComparison(source, now.name(), views)
                                .verdict(opened.passes(), limits.differences(), compared::increment);
                    });
        }
    }

    @Override
    public List<Verdict> repair(List<Verdict> verdicts) {
        return byNewCopy(stateStore, verdicts);
    }

    @Override
    public void close() {
        try (copy) {
            stateStore.close();
        }
    }
}
