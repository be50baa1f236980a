package dev.literatim.verify;

import static java.util.Objects.requireNonNull;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.TableState;
import dev.literatim.config.SourceSettings;
import dev.literatim.delivery.StateStore;
import dev.literatim.delivery.Target;
import dev.literatim.position.Position;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.sink.search.SearchCopy;
import dev.literatim.sink.search.SearchTarget;
import dev.literatim.sink.sql.PhysicalTable;
import dev.literatim.sink.sql.SqlCopy;
import dev.literatim.sink.sql.SqlTarget;
import dev.literatim.source.vitess.Keyspace;
import dev.literatim.source.vitess.Vgtid;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Compares a Vitess keyspace with its copy, a table at a time. It mends a table by a new copy. */
public final class KeyspaceVerifier implements Comparer {
    private static final Duration POLL = Duration.ofMillis(200);
    private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(10);

    private final Target target;
    private final JobDriver driver;
    private final Limits limits;
    private final StateStore stateStore;
    private final Keyspace keyspace;
    private final LongAdder compared = new LongAdder();
    private volatile boolean waiting;

    public KeyspaceVerifier(SourceSettings settings, Target target, JobDriver driver, Limits limits) {
        this.target = target;
        this.driver = driver;
        this.limits = limits;
        stateStore = target.openState();
        keyspace = new Keyspace(settings);
    }

    @Override
    public Meter meter() {
        return new Meter(compared.sum(), 0, waiting);
    }

    @Override
    public List<Verdict> compare(Predicate<TableName> wanted) {
        List<TableName> names = keyspace.tables();
        Catalog catalog = Catalog.of(settle());
        compared.reset();
        return names.stream()
                .filter(wanted)
                .map(name -> Optional.ofNullable(catalog.find(name))
                        .map(table -> comparison(table.table())
                                .verdict(this::settle, limits.differences(), compared::increment))
                        .orElseGet(() ->
                                Verdict.ofTable(name, "the source has this table, though its stream does not say so")))
                .toList();
    }

    /** Waits until the target has all that the source has now, with every table copied. */
    private PipelineState settle() {
        long askedAt = System.nanoTime();
        for (Position goal = keyspace.logged(); ; LockSupport.parkNanos(POLL.toNanos())) {
            PipelineState state = stateStore.progress() == null ? null : stateStore.state();
            waiting = state == null || !settled(state, goal);
            if (!waiting) {
                return requireNonNull(state);
            }
            driver.keepGoing();
            if (System.nanoTime() - askedAt > BETWEEN_LOOKS.toNanos()) {
                // A reshard or a failover may have put the goal out of reach.
                askedAt = System.nanoTime();
                Position present = keyspace.logged();
                goal = present.contains(goal) ? goal : present;
            }
        }
    }

    private boolean settled(PipelineState state, Position goal) {
        String position = state.progress().position();
        return Position.parse(position).contains(goal)
                && Vgtid.parse(position).copying().isEmpty()
                && state.scope().filter() != null
                && state.tables().stream().allMatch(table -> table.phase() == TableState.Phase.LIVE)
                && stateStore
                        .inbox()
                        .requestsAfter(state.progress().lastRequest())
                        .isEmpty();
    }

    private LooseComparison comparison(Table table) {
        return target instanceof SearchTarget search ? withIndex(search, table) : withTable((SqlTarget) target, table);
    }

    private LooseComparison withTable(SqlTarget sql, Table table) {
        Table mapped = sql.mapping().table(table);
        List<Reading> readings = Reading.of(sql, table, mapped);
        List<String> expressions = readings.stream()
                .map(reading -> reading.look() == Reading.Look.TEXT
                        ? "CAST(" + reading.source().expression() + " AS BINARY)"
                        : reading.source().expression())
                .toList();
        return new LooseComparison(
                table.name(),
                mapped.columns().stream()
                        .map(column -> table.column(column.id()).name())
                        .toList(),
                readings.stream().map(Reading::look).toList(),
                mapped.positionsOf(mapped.keyColumns()),
                rows -> {
                    TableScan.Rows spelled = TableScan.spelled(readings, Reading::source, rows);
                    keyspace.scan(table, expressions, cells -> spelled.accept(cells.toArray(byte[][]::new)));
                },
                rows -> {
                    try (SqlCopy copy = sql.openCopy()) {
                        if (!copy.columnsOf(mapped.name()).isEmpty()) {
                            copy.rows()
                                    .scan(
                                            new PhysicalTable(mapped.name(), mapped),
                                            readings.stream()
                                                    .map(reading ->
                                                            reading.target().expression())
                                                    .toList(),
                                            "TRUE",
                                            TableScan.spelled(readings, Reading::target, rows));
                        }
                    }
                });
    }

    private LooseComparison withIndex(SearchTarget search, Table table) {
        Table mapped = search.mapping().table(table);
        DocumentView view = DocumentView.own(search, table, keyspace.charsets());
        List<String> expressions = view.names().stream()
                .map(name -> Keyspace.cell(
                        table.column(mapped.findColumn(name).orElseThrow().id())))
                .toList();
        return new LooseComparison(
                table.name(),
                view.names(),
                Collections.nCopies(view.names().size(), Reading.Look.NUMBER),
                IntStream.range(0, view.key()).toArray(),
                rows -> keyspace.scan(table, expressions, cells -> view.fromCells(cells, rows)),
                rows -> {
                    try (SearchCopy copy = search.openCopy()) {
                        copy.open(mapped.name(), 1)
                                .forEach(pass -> pass.pages(
                                        page -> page.values().forEach(document -> view.fromDocument(document, rows))));
                    }
                });
    }

    @Override
    public List<Verdict> repair(List<Verdict> verdicts) {
        return byNewCopy(stateStore, verdicts);
    }

    @Override
    public void close() {
        try (stateStore) {
            keyspace.close();
        }
    }
}
