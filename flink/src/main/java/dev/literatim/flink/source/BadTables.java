package dev.literatim.flink.source;

import static java.util.stream.Collectors.joining;

import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.TableFilter;
import dev.literatim.compare.SourceSession;
import dev.literatim.connector.CommandInbox;
import dev.literatim.connector.ControlRecord.SetAside;
import dev.literatim.connector.StateStore;
import dev.literatim.connector.Target;
import dev.literatim.connector.TargetFailureReporter;
import dev.literatim.follow.OnBadTable;
import dev.literatim.schema.FailureReporter;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.TableName;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers a task's refusal as {@code --on-bad-table} says. To set a table aside it only records that in the target, and
 * has the job restart. The next attempt begins at the committed position without the table, so no transaction is ever
 * applied in part to the others. The record decides nothing else: if it is lost, the table is copied again, or refused
 * again.
 */
public record BadTables(SourceSettings settings, Target target) implements FailureReporter {
    private static final Logger LOG = LoggerFactory.getLogger(BadTables.class);
    /** Several tasks may be refused at once, and each reads the record before it writes it. */
    private static final Object RECORD = new Object();

    @Override
    public void saw(Refusal refusal) {
        new TargetFailureReporter(target).saw(refusal);
    }

    @Override
    public RuntimeException answer(Refusal refusal) {
        if (settings.policy().onBadTable() == OnBadTable.SET_ASIDE
                && !refusal.blame().isEmpty()) {
            try {
                List<TableName> tables = setAside(refusal);
                if (!tables.isEmpty()) {
                    // With the refusal for its cause, Flink would not restart the job.
                    return new RetriableException(
                            "The job starts over without "
                                    + tables.stream().map(TableName::toString).collect(joining(", ")) + ".",
                            null);
                }
            } catch (RetriableException outage) {
                return new RetriableException(String.valueOf(outage.getMessage()), null);
            } catch (Refusal another) {
                LOG.debug("The table cannot be set aside", another);
            }
        }
        return FailureReporter.super.answer(refusal);
    }

    /** Returns the tables that the next attempt is the first to leave out. With none, it would be refused again. */
    private List<TableName> setAside(Refusal refusal) {
        synchronized (RECORD) {
            try (StateStore stateStore = target.openState()) {
                stateStore.lease().requireOpen();
                SetAside before = SetAside.in(stateStore.inbox());
                SetAside after = new SetAsidePlan(
                                before,
                                stateStore.state(),
                                settings.policy().filter(),
                                target.mapping().naming(),
                                target::holdersOf,
                                this::sourceTables)
                        .after(refusal, System.currentTimeMillis());
                if (!after.equals(before)) {
                    after.leaveIn(stateStore.inbox());
                    after.tables().stream()
                            .filter(entry -> !before.tables().contains(entry))
                            .forEach(entry -> LOG.error("{}", entry.words()));
                }
                return after.tables().stream()
                        .filter(entry -> !entry.inForce())
                        .map(SetAside.Entry::table)
                        .toList();
            }
        }
    }

    private List<TableName> sourceTables() {
        try (SourceSession source = settings.source().openSession(settings)) {
            return source.tables();
        }
    }

    @Override
    public void finished() {
        try (StateStore stateStore = target.openState()) {
            SetAside.in(stateStore.inbox())
                    .requireNone("The other tables have caught up, but the target is not whole.");
        }
    }

    /** Comes before a takeover, which may be refused too. Returns the tables that the attempt leaves out. */
    static SetAside putInForce(CommandInbox inbox) {
        SetAside recorded = SetAside.in(inbox);
        SetAside inForce = new SetAside(recorded.tables().stream()
                .map(entry ->
                        new SetAside.Entry(entry.table(), entry.atMillis(), entry.reason(), entry.follows(), true))
                .toList());
        if (!inForce.equals(recorded)) {
            inForce.leaveIn(inbox);
        }
        return inForce;
    }

    /** Follows a takeover. A table that the user has since left out is no longer missing from the pipeline. */
    static SetAside forgetExcluded(SetAside inForce, TableFilter filter, CommandInbox inbox) {
        SetAside included = new SetAside(inForce.tables().stream()
                .filter(entry ->
                        filter.includes(entry.table()) && (entry.follows() == null || filter.includes(entry.follows())))
                .toList());
        if (!included.equals(inForce)) {
            included.leaveIn(inbox);
        }
        return included;
    }
}
