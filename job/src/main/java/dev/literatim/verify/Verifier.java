package dev.literatim.verify;

import static java.util.Objects.requireNonNull;

import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.TableState;
import dev.literatim.compare.SourceSession;
import dev.literatim.compare.TargetReader;
import dev.literatim.compare.TargetRejection;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.StateStore;
import dev.literatim.connector.Target;
import dev.literatim.encode.Format;
import dev.literatim.filter.RowFilters;
import dev.literatim.follow.Policy;
import dev.literatim.follow.RowStateForecast;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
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
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compares a pipeline's tables with their copies, several parts at once, and mends them on request. */
public final class Verifier implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Verifier.class);
    private static final int ROUNDS_BY_ROW = 2;

    private final Supplier<SourceSession> sources;
    private final Supplier<TargetReader> readers;
    private final Format format;
    private final Policy policy;
    private final Limits limits;
    private final StateStore stateStore;
    private final Aligner aligner;
    private final JobDriver driver;
    private final LongAdder compared = new LongAdder();
    private volatile long estimated;

    /** How many parts are compared at once, how many differences are named in one table, and how large a part is. */
    public record Limits(int parallelism, int differences, long rowsInAPart) {
        public Limits(int parallelism, int differences) {
            this(parallelism, differences, Part.ROWS);
        }
    }

    /** How far the work has come. The total is the source's estimate. */
    public record Meter(long rows, long total, boolean waiting) {}

    /** @param target one that has a reader */
    public Verifier(SourceSettings settings, Target target, JobDriver driver, Limits limits) {
        sources = () -> settings.source().openSession(settings);
        this.limits = limits;
        readers = target.reader().orElseThrow();
        format = RowFilters.beneath(settings.policy().format());
        policy = settings.policy();
        stateStore = target.openState();
        this.driver = driver;
        aligner = new Aligner(settings.source(), stateStore, driver);
    }

    /** May be called from any thread. */
    public Meter meter() {
        return new Meter(compared.sum(), estimated, aligner.waiting());
    }

    /** Compares those of the source's tables that are wanted. The verdicts are in the order of their names. */
    public List<Verdict> compare(Predicate<TableName> wanted) {
        Map<TableName, Verdict> verdicts =
                new TreeMap<>(Comparator.comparing(TableName::database).thenComparing(TableName::table));
        List<TableState> live;
        List<Part> parts;
        try (SourceSession source = sources.get()) {
            // A table that is made or dropped meanwhile is in only one of the two lists.
            Set<TableName> unknown = new HashSet<>(source.tables());
            List<TableState> tables = aligner.settle(source).tables();
            unknown.retainAll(new HashSet<>(source.tables()));
            tables.stream()
                    .filter(table -> table.phase() != TableState.Phase.KEPT)
                    .map(TableState::name)
                    .forEach(unknown::remove);
            unknown.stream()
                    .filter(wanted)
                    .forEach(name -> verdicts.put(
                            name,
                            Verdict.ofTable(name, "the source has this table, though its binlog does not say so")));
            live = tables.stream()
                    .filter(table -> table.phase() == TableState.Phase.LIVE
                            && policy.filter().includes(table.name()))
                    .toList();
            parts = plan(
                    source,
                    live.stream().filter(table -> wanted.test(table.name())).toList());
        }
        compared.reset();
        estimated = parts.stream().mapToLong(Part::estimatedRows).sum();
        inParallel(parts, live)
                .forEach(verdict ->
                        verdicts.merge(verdict.table(), verdict, (one, other) -> one.and(other, limits.differences())));
        ControlRecord.SetAside.in(stateStore.inbox()).tables().stream()
                .filter(entry -> wanted.test(entry.table()))
                .forEach(entry -> verdicts.put(entry.table(), Verdict.ofTable(entry.table(), entry.words())));
        return List.copyOf(verdicts.values());
    }

    private List<Part> plan(SourceSession source, List<TableState> tables) {
        try (TargetReader target = readers.get()) {
            return source.snapshots().isPresent() && target.transactional()
                    ? Part.plan(source, format, tables, limits.rowsInAPart())
                    : tables.stream()
                            .map(table -> Part.whole(table, source.estimatedRows(table.name())))
                            .toList();
        }
    }

    private List<Verdict> inParallel(List<Part> parts, List<TableState> live) {
        Queue<Part> open = new ConcurrentLinkedQueue<>(parts);
        Queue<Verdict> verdicts = new ConcurrentLinkedQueue<>();
        Runnable worker = () -> {
            try (SourceSession source = sources.get();
                    TargetReader target = readers.get()) {
                PartComparison comparison =
                        new PartComparison(aligner, source, target, live, limits.differences(), compared::increment);
                for (Part part = open.poll(); part != null; part = open.poll()) {
                    driver.rest(compared.sum());
                    verdicts.addAll(comparison.compare(part));
                }
            } finally {
                open.clear();
            }
        };
        join(CompletableFuture.allOf(Stream.generate(
                        () -> CompletableFuture.runAsync(worker, work -> new Thread(work, "Literatim verify").start()))
                .limit(Math.min(limits.parallelism(), parts.size()))
                .toArray(CompletableFuture<?>[]::new)));
        return List.copyOf(verdicts);
    }

    static void join(CompletableFuture<?> work) {
        try {
            work.join();
        } catch (CompletionException e) {
            throw Refusal.unlessPassing(requireNonNull(e.getCause()));
        }
    }

    /**
     * Mends these tables, by row where that can be done and otherwise by a new copy. Returns the verdicts afterwards.
     */
    public List<Verdict> repair(List<Verdict> verdicts) {
        Map<TableName, Verdict> latest = new LinkedHashMap<>();
        Set<TableName> recopied = new HashSet<>();
        List<Verdict> spoiled = verdicts;
        for (int round = 0; !spoiled.isEmpty(); round++) {
            PipelineState state = requireNonNull(stateStore.state());
            Catalog catalog = Catalog.of(state);
            for (Verdict verdict : spoiled) {
                TableState table = catalog.find(verdict.table());
                if (round == ROUNDS_BY_ROW
                        || table == null
                        || !mendable(table, verdict)
                        // Its row state may be as wrong as the target, and only a new copy reads that again.
                        || RowStateForecast.mayKeep(state, table, policy)
                        || !mendRows(table, verdict)) {
                    stateStore.inbox().requestCopy(verdict.table());
                    recopied.add(verdict.table());
                }
            }
            List<Verdict> again = compare(spoiled.stream().map(Verdict::table).collect(Collectors.toSet())::contains);
            again.forEach(verdict -> latest.put(verdict.table(), verdict));
            spoiled = again.stream()
                    .filter(verdict -> !verdict.equal() && !recopied.contains(verdict.table()))
                    .toList();
        }
        return List.copyOf(latest.values());
    }

    /** Whether every wrong row is known, and can be found by a key and replaced without losing a kept column. */
    private static boolean mendable(TableState table, Verdict verdict) {
        return table.definition() != null
                && !verdict.more()
                && !table.table().keyColumns().isEmpty()
                && table.kept().isEmpty()
                && verdict.differences().stream().noneMatch(difference -> difference.kind() == Difference.Kind.TABLE);
    }

    private boolean mendRows(TableState table, Verdict verdict) {
        try (SourceSession source = sources.get();
                TargetReader target = readers.get()) {
            Optional<TargetReader.RowRepair> repair =
                    source.snapshots().flatMap(unused -> target.rowRepair(table.table()));
            return repair.isPresent()
                    && aligner.exactly(source, target, List.of(table.id()), moment -> {
                        if (moment.table(table.id())
                                .filter(now -> PartComparison.sameDefinition(now, table.table()))
                                .isEmpty()) {
                            return Optional.of(false);
                        }
                        boolean mended = repair.get()
                                .replace(
                                        moment.position(),
                                        verdict.locators(Verdict.Spoiled::inTarget),
                                        rows -> moment.source()
                                                .encode(
                                                        table.table(),
                                                        verdict.locators(Verdict.Spoiled::inSource),
                                                        rows));
                        return mended ? Optional.of(true) : Optional.empty();
                    });
        } catch (TargetRejection e) {
            LOG.info("The rows of {} cannot be mended one by one: {}", table.name(), e.answer());
            return false;
        }
    }

    @Override
    public void close() {
        stateStore.close();
    }
}
