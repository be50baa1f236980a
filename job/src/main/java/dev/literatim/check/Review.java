package dev.literatim.check;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.TableState;
import dev.literatim.change.Oversize;
import dev.literatim.config.SourceSettings;
import dev.literatim.delivery.ControlRecord;
import dev.literatim.delivery.StateStore;
import dev.literatim.delivery.Target;
import dev.literatim.follow.HiddenColumns;
import dev.literatim.net.ServerIdentity;
import dev.literatim.position.Position;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.sink.kafka.KafkaTarget;
import dev.literatim.sink.search.SearchTarget;
import dev.literatim.sink.sql.PhysicalTable;
import dev.literatim.sink.sql.SqlCopy;
import dev.literatim.sink.sql.SqlTarget;
import dev.literatim.source.binlog.History;
import dev.literatim.source.server.LogSettings;
import dev.literatim.source.server.SourceCharacterSets;
import dev.literatim.source.server.SourceChecks;
import dev.literatim.source.server.SourceConnection;
import dev.literatim.source.server.TableSize;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The whole check of one pipeline. Either server may be out of reach, and the other is still looked at. */
public final class Review {
    private final SourceSettings settings;
    private final Target target;
    private final SourceCharacterSets charsets;
    private final List<Finding> findings = new ArrayList<>();
    private final List<Table> tables = new ArrayList<>();
    private final LongAdder read = new LongAdder();
    private ToLongFunction<Table> largestMessage = table -> Long.MAX_VALUE;
    private volatile long estimated;
    private @Nullable String sourceIdentity;
    private @Nullable PipelineState state;
    private Optional<ControlRecord.Unlogged> unlogged = Optional.empty();

    public Review(SourceSettings settings, Target target) {
        this.settings = settings;
        this.target = target;
        charsets = new SourceCharacterSets(settings.server());
    }

    /** Looks at all but the rows. */
    public void definitions() {
        if (settings.vitess() != null) {
            tables.addAll(new KeyspaceReview(settings, findings).tables());
            Finding.collecting(findings, this::target);
            hiddenColumns();
            if (state != null && settings.onPurge() == SourceSettings.OnPurge.STOP) {
                new KeyspaceReview(settings, findings).history(state);
            }
            return;
        }
        onSource(source -> {
            sourceIdentity = source.value(ServerIdentity.QUERY);
            SourceReview review = new SourceReview(settings, source, findings);
            Finding.collecting(findings, () -> review.log(target::openState));
            tables.addAll(review.tables(charsets));
            if (target instanceof SqlTarget sql) {
                findings.addAll(Leftovers.of(source, sql, tables));
            }
        });
        Finding.collecting(findings, this::target);
        hiddenColumns();
        String from =
                state == null ? settings.startup().from() : state.progress().position();
        if (from != null && sourceIdentity != null) {
            onSource(source -> {
                SourceChecks.mistypedExclusions(source, settings.policy().filter(), state)
                        .forEach(problem -> findings.add(Finding.problem(problem)));
                if (LogSettings.problems(source, settings).isEmpty()) {
                    new History(settings, source)
                            .forecast(
                                    Position.parse(from),
                                    state == null ? null : state.progress().bookmark(),
                                    unlogged)
                            .ifPresent(reason -> findings.add(new Finding(
                                    Finding.Level.WARNING,
                                    "Every table will be copied again, since " + reason + ".",
                                    null)));
                }
            });
        }
    }

    /** The source's tables as they are now, beside what the pipeline has hidden. */
    private void hiddenColumns() {
        Catalog catalog = Catalog.of(state);
        HiddenColumns hiddenColumns = new HiddenColumns(catalog, target.mapping());
        catalog.tables().stream()
                .filter(table -> settings.policy().filter().includes(table.name()))
                .forEach(table -> Finding.collecting(findings, () -> hiddenColumns.requireRulesKept(table)));
        tables.forEach(table -> Finding.collecting(findings, () -> hiddenColumns.requireSafe(table)));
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
        if (target instanceof KafkaTarget kafka) {
            largestMessage = KafkaReview.review(kafka, mapped(), findings);
        }
        if (target instanceof SearchTarget search) {
            SearchReview.review(search, mapped(), findings);
        }
        if (target instanceof SqlTarget sql) {
            Set<TableName> owned = Stream.ofNullable(state)
                    .flatMap(known -> known.tables().stream())
                    .filter(TableState::owned)
                    .map(table -> sql.mapping().naming().table(table.name()))
                    .collect(Collectors.toSet());
            try (SqlCopy copy = sql.openCopy()) {
                TargetReview review = new TargetReview(sql, copy, findings);
                review.review(mapped(), owned);
                review.reviewOwned(mapped(), settings.policy());
            }
        }
    }

    /** Reads every row, on so many connections. */
    public void values(int parallelism) {
        if (tables.isEmpty()) {
            return;
        }
        if (settings.vitess() != null) {
            new KeyspaceReview(settings, findings).values(tables, largestMessage, read::increment);
            return;
        }
        onSource(source -> estimated = tables.stream()
                .mapToLong(table -> TableSize.of(source, table.name()).rows())
                .sum());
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
                try (SourceConnection source = SourceConnection.open(settings.server())) {
                    for (Table table = first; table != null; table = open.poll()) {
                        found.addAll(ValueReview.onServer(source, target.format(), charsets)
                                .of(table, largestMessage.applyAsLong(table), read::increment));
                    }
                } finally {
                    Oversize.endTurn();
                }
            });
        }
        return found;
    }

    /** The statements that make all that the target still lacks of the control tables, and every table. */
    public List<String> script(SqlTarget sql) {
        try (SqlCopy copy = sql.openCopy()) {
            List<String> statements = new ArrayList<>(copy.missingControlTables());
            List<Table> mapped = mapped();
            mapped.stream()
                    .map(table -> table.name().database())
                    .distinct()
                    .map(copy.tables()::createSchema)
                    .forEach(statements::add);
            mapped.forEach(table -> Finding.collecting(
                    findings, () -> statements.addAll(copy.tables().script(new PhysicalTable(table.name(), table)))));
            return statements;
        }
    }

    private List<Table> mapped() {
        return tables.stream().map(target.mapping()::table).toList();
    }

    private void onSource(Consumer<SourceConnection> check) {
        Finding.collecting(findings, () -> {
            try (SourceConnection source = SourceConnection.open(settings.server())) {
                check.accept(source);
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
