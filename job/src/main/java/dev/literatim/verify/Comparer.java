package dev.literatim.verify;

import dev.literatim.delivery.StateStore;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Compares a pipeline's tables with one kind of target, and mends them on request. */
public interface Comparer extends AutoCloseable {
    /** How many parts are compared at once, and how many differences are named in one table. */
    record Limits(int parallelism, int differences) {}

    /** How far the work has come. The total is the source's estimate. */
    record Meter(long rows, long total, boolean waiting) {}

    /** May be called from any thread. */
    Meter meter();

    /** Compares those of the source's tables that are wanted. The verdicts are in the order of their names. */
    List<Verdict> compare(Predicate<TableName> wanted);

    /** Mends these tables, and returns the verdicts on them afterwards. */
    List<Verdict> repair(List<Verdict> verdicts);

    /** A repair for targets whose rows cannot be mended one by one. */
    default List<Verdict> byNewCopy(StateStore stateStore, List<Verdict> verdicts) {
        verdicts.forEach(verdict -> stateStore.inbox().requestCopy(verdict.table()));
        return compare(verdicts.stream().map(Verdict::table).collect(Collectors.toSet())::contains);
    }

    @Override
    void close();
}
