package dev.literatim.check;

import dev.literatim.capture.CutoverSource;
import dev.literatim.capture.Source;
import dev.literatim.capture.SourceCheck;
import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.TableState;
import dev.literatim.compare.SourceSession;
import dev.literatim.connector.ApplicationDatabase;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.Finding;
import dev.literatim.connector.Formula;
import dev.literatim.connector.StateStore;
import dev.literatim.connector.Target;
import dev.literatim.connector.TargetCheck;
import dev.literatim.ddl.TableClauses;
import dev.literatim.filter.RowFilter;
import dev.literatim.filter.RowFilters;
import dev.literatim.follow.HiddenColumns;
import dev.literatim.schema.Column;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The whole check of one pipeline. Either server may be out of reach, and the other is still looked at. */
public final class Review {
    private final SourceSettings settings;
    private Target target;
    private final Source source;
    private final List<Finding> findings = new ArrayList<>();
    private final List<Table> tables = new ArrayList<>();
    private final LongAdder read = new LongAdder();

    private final Map<TableName, Long> largestRows = new HashMap<>();
    private volatile long estimated;
    private boolean sourceReached;
    private @Nullable String sourceIdentity;
    private @Nullable PipelineState state;
    private Optional<ControlRecord.Unlogged> unlogged = Optional.empty();

    public Review(SourceSettings settings, Target target) {
        this.settings = settings;
        this.target = target;
        source = settings.source();
    }

    /** Looks at all but the rows. */
    public void definitions() {
        onSource(check -> {
            sourceIdentity = check.serverIdentity().orElse(null);
            tables.addAll(check.review(target::openState, findings));
            sourceReached = true;
        });
        Finding.collecting(findings, this::target);
        hiddenColumns();
        findings.addAll(new ShapeReview(target.mapping(), tables).findings());
        if (sourceReached) {
            Finding.collecting(findings, this::rowFilters);
            target.database()
                    .ifPresent(database -> source.cutover()
                            .ifPresent(opener -> Finding.collecting(findings, () -> {
                                try (CutoverSource leaving = opener.open(settings)) {
                                    findings.addAll(leaving.leftovers(tables));
                                    untranslated(leaving, database);
                                }
                            })));
            onSource(check -> {
                if (state != null) {
                    source.requireOwn(state.progress());
                }
                check.reviewHistory(state, unlogged, findings);
            });
        }
    }

    private void untranslated(CutoverSource leaving, ApplicationDatabase database) {
        List<String> names = new ArrayList<>();
        for (Table table : tables) {
            Table mapped = target.mapping().table(table);
            if (database.isApplications(mapped.name())) {
                continue;
            }
            TableClauses clauses = leaving.clauses(table.name());
            BiConsumer<TableClauses.Clause, @Nullable Column> review = (clause, column) -> {
                if (!database.translates(new Formula(clause, table, mapped, target.mapping()), column)) {
                    names.add(table.name() + "." + clause.name());
                }
            };
            clauses.generated()
                    .forEach((name, clause) -> table.findColumn(name)
                            .flatMap(column -> mapped.findColumn(column.id()))
                            .ifPresent(column -> review.accept(clause, column)));
            clauses.checks().forEach(clause -> review.accept(clause, null));
        }
        Finding.listing(
                        Finding.Level.MANUAL,
                        "Generated columns and CHECK constraints whose expressions have no translation",
                        names.stream(),
                        "Write their counterparts in the target after the cut-over.")
                .ifPresent(findings::add);
    }

    /** The source's tables as they are now, beside what the pipeline has hidden. */
    private void hiddenColumns() {
        Catalog catalog = Catalog.of(state);
        HiddenColumns hiddenColumns = new HiddenColumns(catalog, target.mapping());
        catalog.tables().stream()
                .filter(table -> settings.policy().filter().includes(table.name()))
                .forEach(table -> Finding.collecting(findings, () -> hiddenColumns.requireRulesKept(table)));
        Finding.collecting(findings, hiddenColumns::requireHiddenInOldRows);
        tables.forEach(table -> Finding.collecting(findings, () -> hiddenColumns.requireSafe(table)));
    }

    /** Says which tables are filtered. */
    private void rowFilters() {
        RowFilters filters = settings.policy().rowFilters();
        List<Table> filtered =
                tables.stream().filter(table -> filters.filters(table.name())).toList();
        if (filtered.isEmpty()) {
            return;
        }
        Map<RowFilter, List<String>> fitting = new LinkedHashMap<>();
        try (SourceSession session = source.openSession(settings)) {
            for (Table table : filtered) {
                Finding.collecting(findings, () -> {
                    filters.requireFit(table, session::transcoder);
                    filters.of(table.name())
                            .forEach(rule -> fitting.computeIfAbsent(rule, unused -> new ArrayList<>())
                                    .add(table.name().toString()));
                });
            }
        }
        fitting.forEach((rule, names) -> Finding.listing(
                        Finding.Level.NOTE,
                        "Only the rows where " + rule.text() + " are copied from",
                        names.stream(),
                        null)
                .ifPresent(findings::add));
    }

    private void target() {
        try (StateStore stateStore = target.openState()) {
            if (stateStore
                    .serverIdentity()
                    .filter(identity -> identity.equals(sourceIdentity))
                    .isPresent()) {
                findings.add(Finding.problem(Target.SAME_SERVER));
            }
            Finding.collecting(findings, stateStore.lease()::requireOpen);
            state = stateStore.state();
            unlogged = state == null ? Optional.empty() : stateStore.inbox().note(ControlRecord.Unlogged.class);
        }
        Set<TableName> owned = Stream.ofNullable(state)
                .flatMap(known -> known.tables().stream())
                .filter(TableState::owned)
                .map(table -> target.mapping().naming().table(table.name()))
                .collect(Collectors.toSet());
        target = target.surveyedFor(mapped());
        target.check(new TargetCheck(
                mapped(),
                new ShapeReview(target.mapping(), tables).histories(),
                owned,
                settings.policy().withFormat(target.format()),
                findings,
                largestRows));
    }

    /** Reads every row, on so many connections. */
    public void values(int parallelism) {
        if (tables.isEmpty()) {
            return;
        }
        Finding.collecting(findings, () -> {
            try (SourceSession session = source.openSession(settings)) {
                estimated = tables.stream()
                        .mapToLong(table -> session.estimatedRows(table.name()))
                        .sum();
            }
        });
        ExecutorService readers = Executors.newFixedThreadPool(parallelism);
        try {
            Queue<Table> open = new ConcurrentLinkedQueue<>(tables);
            Stream.generate(() -> CompletableFuture.supplyAsync(() -> values(open), readers))
                    .limit(parallelism)
                    .toList()
                    .forEach(reader -> findings.addAll(reader.join()));
        } finally {
            readers.shutdown();
        }
    }

    // A refusal can leave a connection in the middle of a result, so the next table gets a new one.
    private List<Finding> values(Queue<Table> open) {
        List<Finding> found = new ArrayList<>();
        for (Table next = open.poll(); next != null; next = open.poll()) {
            Table first = next;
            Finding.collecting(found, () -> {
                try (SourceSession session = source.openSession(settings)) {
                    for (Table table = first; table != null; table = open.poll()) {
                        found.addAll(new ValueReview(session, target.format())
                                .of(table, largestRow(table), read::increment));
                    }
                }
            });
        }
        return found;
    }

    /** The statements that would create the control tables and the target's tables. */
    public List<String> script(ApplicationDatabase database) {
        return database.script(mapped(), findings);
    }

    private long largestRow(Table table) {
        return largestRows.getOrDefault(target.mapping().naming().table(table.name()), Long.MAX_VALUE);
    }

    private List<Table> mapped() {
        return tables.stream().map(target.mapping()::table).toList();
    }

    private void onSource(Consumer<SourceCheck> work) {
        Finding.collecting(findings, () -> {
            try (SourceCheck check = source.openCheck(settings)) {
                work.accept(check);
            }
        });
    }

    /** The gravest first. */
    public List<Finding> findings() {
        return findings.stream()
                .distinct()
                .sorted(Comparator.comparing(Finding::level))
                .toList();
    }

    public int tables() {
        return tables.size();
    }

    /** These two may be called from any thread. */
    public long rowsRead() {
        return read.sum();
    }

    public long rowsEstimated() {
        return estimated;
    }
}
