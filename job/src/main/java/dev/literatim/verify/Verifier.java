package dev.literatim.verify;

import static java.util.Objects.requireNonNull;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.TableState;
import dev.literatim.config.SourceSettings;
import dev.literatim.delivery.StateStore;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.SqlCopy;
import dev.literatim.sink.sql.SqlSession;
import dev.literatim.sink.sql.SqlTarget;
import dev.literatim.source.server.Definitions;
import dev.literatim.source.server.SourceCharacterSets;
import dev.literatim.source.server.SourceChecks;
import dev.literatim.source.server.SourceConnection;
import dev.literatim.source.server.SourceError;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compares a pipeline's tables, several parts at once, and mends them on request. */
public final class Verifier implements Comparer {
    private static final Logger LOG = LoggerFactory.getLogger(Verifier.class);
    private static final int ROUNDS_BY_ROW = 2;

    private final SourceSettings settings;
    private final SqlTarget target;
    private final Limits limits;
    private final StateStore stateStore;
    private final Aligner aligner;
    private final LongAdder compared = new LongAdder();
    private volatile long estimated;

    public Verifier(SourceSettings settings, SqlTarget target, JobDriver driver, Limits limits) {
        this.settings = settings;
        this.target = target;
        this.limits = limits;
        stateStore = target.openState();
        aligner = new Aligner(settings, stateStore, driver);
    }

    @Override
    public Meter meter() {
        return new Meter(compared.sum(), estimated, aligner.waiting());
    }

    @Override
    public List<Verdict> compare(Predicate<TableName> wanted) {
        Map<TableName, Verdict> verdicts =
                new TreeMap<>(Comparator.comparing(TableName::database).thenComparing(TableName::table));
        List<Part> parts;
        try (SourceConnection source = SourceConnection.open(settings.server())) {
            // A table that is made or dropped meanwhile is in only one of the two lists.
            Set<TableName> unknown = list(source);
            List<TableState> tables = aligner.settle(source).tables();
            unknown.retainAll(list(source));
            tables.stream()
                    .filter(table -> table.phase() != TableState.Phase.KEPT)
                    .map(TableState::name)
                    .forEach(unknown::remove);
            unknown.stream()
                    .filter(wanted)
                    .forEach(name -> verdicts.put(
                            name,
                            Verdict.ofTable(name, "the source has this table, though its binlog does not say so")));
            parts = Part.plan(
                    source,
                    target,
                    tables.stream()
                            .filter(table -> table.phase() == TableState.Phase.LIVE && wanted.test(table.name()))
                            .toList());
        }
        compared.reset();
        estimated = parts.stream().mapToLong(Part::estimatedRows).sum();
        inParallel(parts)
                .forEach(verdict ->
                        verdicts.merge(verdict.table(), verdict, (one, other) -> one.and(other, limits.differences())));
        return List.copyOf(verdicts.values());
    }

    private Set<TableName> list(SourceConnection source) {
        return new HashSet<>(Definitions.list(source, settings.policy().filter(), SourceChecks.foldsNames(source)));
    }

    private List<Verdict> inParallel(List<Part> parts) {
        Queue<Part> open = new ConcurrentLinkedQueue<>(parts);
        Queue<Verdict> verdicts = new ConcurrentLinkedQueue<>();
        CompletableFuture<?>[] workers = IntStream.range(0, Math.min(limits.parallelism(), parts.size()))
                .mapToObj(n -> CompletableFuture.runAsync(
                        () -> {
                            try (SourceConnection source = SourceConnection.open(settings.server());
                                    SqlCopy copy = target.openCopy()) {
                                for (Part part = open.poll(); part != null; part = open.poll()) {
                                    verdicts.addAll(compare(source, copy, part));
                                }
                            } finally {
                                open.clear();
                            }
                        },
                        work -> new Thread(work, "Literatim verify").start()))
                .toArray(CompletableFuture<?>[]::new);
        try {
            CompletableFuture.allOf(workers).join();
        } catch (CompletionException e) {
            throw Refusal.unlessPassing(requireNonNull(e.getCause()));
        }
        return List.copyOf(verdicts);
    }

    // Snapshots do not hide DDL, so a table that seems to differ is compared again, by itself and with DDL shut out.
    private List<Verdict> compare(SourceConnection source, SqlCopy copy, Part part) {
        List<Verdict> verdicts = new ArrayList<>();
        List<Long> doubtful = new ArrayList<>();
        for (List<Long> left = new ArrayList<>(part.tables()); !left.isEmpty(); ) {
            AlignedSnapshots<SqlCopy> moment = aligner.align(source, copy, left);
            try (moment) {
                left.retainAll(moment.tables().stream().map(TableState::id).toList());
                for (TableState table : moment.tables()) {
                    left.remove(table.id());
                    doubtful.add(table.id());
                    TableComparison comparison = new TableComparison(target, moment, table.table(), part);
                    Verdict verdict = comparison.obstacle().isEmpty() ? comparison.tally(compared::increment) : null;
                    if (verdict != null && verdict.equal()) {
                        doubtful.remove(table.id());
                        verdicts.add(verdict);
                    }
                }
            } catch (SourceError | SqlSession.Rejected | RetriableException e) {
                // DDL can also deadlock with a reader of several tables. A lost connection fails again at once.
                LOG.debug("A table will be compared again, and the others at a new moment", e);
            }
        }
        doubtful.forEach(table -> explain(source, copy, part.only(table)).ifPresent(verdicts::add));
        return verdicts;
    }

    private Optional<Verdict> explain(SourceConnection source, SqlCopy copy, Part part) {
        try (AlignedSnapshots<SqlCopy> moment = aligner.exactly(source, copy, part.tables(), this::pinned)) {
            return moment.tables().stream().findFirst().map(table -> {
                TableComparison comparison = new TableComparison(target, moment, table.table(), part);
                try {
                    return comparison
                            .obstacle()
                            .map(note -> Verdict.ofTable(table.name(), note))
                            .orElseGet(() -> comparison.explain(limits.differences()));
                } catch (SqlSession.Rejected e) {
                    return Verdict.ofTable(table.name(), "the target will not give its rows: " + e.answer());
                }
            });
        }
    }

    private Optional<AlignedSnapshots<SqlCopy>> pinned(AlignedSnapshots<SqlCopy> moment) {
        for (TableState table : moment.tables()) {
            TableName name = target.mapping().naming().table(table.name());
            if (!moment.copy().columnsOf(name).isEmpty()) {
                moment.copy().tables().hasRows(name);
            }
        }
        return Optional.of(moment);
    }

    /** By row where that can be done, and otherwise by a new copy. */
    @Override
    public List<Verdict> repair(List<Verdict> verdicts) {
        Map<TableName, Verdict> latest = new LinkedHashMap<>();
        List<Verdict> spoiled = verdicts;
        for (int round = 0; round <= ROUNDS_BY_ROW && !spoiled.isEmpty(); round++) {
            Catalog catalog = Catalog.of(stateStore.state());
            for (Verdict verdict : spoiled) {
                TableState table = catalog.find(verdict.table());
                if (round == ROUNDS_BY_ROW
                        || table == null
                        || table.definition() == null
                        || !RowRepair.suffices(table, verdict)
                        || !mendRows(table, verdict)) {
                    stateStore.inbox().requestCopy(verdict.table());
                }
            }
            List<Verdict> again = compare(spoiled.stream().map(Verdict::table).collect(Collectors.toSet())::contains);
            again.forEach(verdict -> latest.put(verdict.table(), verdict));
            spoiled = again.stream().filter(verdict -> !verdict.equal()).toList();
        }
        return List.copyOf(latest.values());
    }

    private boolean mendRows(TableState table, Verdict verdict) {
        SourceCharacterSets charsets = new SourceCharacterSets(settings.server());
        try (SourceConnection source = SourceConnection.open(settings.server());
                SqlCopy copy = target.openCopy()) {
            if (copy.hasExtraColumns(target.mapping().table(table.table()))) {
                return false;
            }
            return aligner.exactly(source, copy, List.of(table.id()), moment -> {
                if (moment.tables().isEmpty()
                        || !moment.tables()
                                .get(0)
                                .table()
                                .keyColumns()
                                .equals(table.table().keyColumns())) {
                    return Optional.of(false);
                }
                return Optional.of(true)
                        .filter(done -> new RowRepair(
                                        target,
                                        charsets,
                                        moment,
                                        moment.tables().get(0).table())
                                .mend(verdict.spoiled()));
            });
        } catch (SqlSession.Rejected e) {
            LOG.info("The rows of {} cannot be mended one by one: {}", table.name(), e.answer());
            return false;
        }
    }

    @Override
    public void close() {
        stateStore.close();
    }
}
