package dev.literatim.verify;

import dev.literatim.catalog.StateJson;
import dev.literatim.catalog.TableState;
import dev.literatim.compare.SourceSession;
import dev.literatim.compare.TargetReader;
import dev.literatim.compare.TargetRejection;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compares parts on one pair of connections, as exactly as the two sides allow.
 *
 * @param live all of the pipeline's tables, as they were when the comparison began
 * @param most how many differences to name in one table
 */
record PartComparison(
        Aligner aligner, SourceSession source, TargetReader target, List<TableState> live, int most, Runnable eachRow) {
    private static final Logger LOG = LoggerFactory.getLogger(PartComparison.class);

    /** There is no verdict on a table that has been dropped meanwhile. */
    List<Verdict> compare(Part part) {
        if (source.snapshots().isEmpty()) {
            return loosely(state(part)).stream().toList();
        }
        return target.transactional()
                ? together(part)
                : alone(part, eachRow).stream().toList();
    }

    private TableState state(Part part) {
        return live.stream()
                .filter(table -> table.id() == part.tables().get(0))
                .findFirst()
                .orElseThrow();
    }

    // Snapshots do not hide DDL, so a table that seems to differ is compared again, by itself and with DDL shut out.
    private List<Verdict> together(Part part) {
        List<Verdict> verdicts = new ArrayList<>();
        List<Long> doubtful = new ArrayList<>();
        for (List<Long> left = new ArrayList<>(part.tables()); !left.isEmpty(); ) {
            AlignedSnapshots moment = aligner.align(source, target, left);
            try (moment) {
                left.retainAll(moment.tables().stream().map(TableState::id).toList());
                for (TableState table : moment.tables()) {
                    left.remove(table.id());
                    doubtful.add(table.id());
                    TableComparison comparison = new TableComparison(moment, source, table.table(), part);
                    Verdict verdict = comparison.obstacle().isEmpty() ? comparison.tally(eachRow) : null;
                    if (verdict != null && verdict.equal()) {
                        doubtful.remove(table.id());
                        verdicts.add(verdict);
                    }
                }
            } catch (Refusal | RetriableException e) {
                // DDL can also deadlock with a reader of several tables. A lasting fault shows again at once.
                LOG.debug("A table will be compared again, and the others at a new moment", e);
            }
        }
        doubtful.forEach(table -> alone(part.only(table), () -> {}).ifPresent(verdicts::add));
        return verdicts;
    }

    private Optional<Verdict> alone(Part part, Runnable counter) {
        TableState wanted = state(part);
        List<Long> ids = live.stream()
                .filter(other -> other.id() == wanted.id() || target.joins(wanted.name(), other.name()))
                .map(TableState::id)
                .toList();
        try (AlignedSnapshots moment = aligner.exactly(
                source,
                target,
                ids,
                at -> Optional.of(at)
                        .filter(unused -> at.table(wanted.id())
                                .map(table -> target.pin(table.name()))
                                .orElse(true)))) {
            return moment.table(wanted.id()).map(table -> {
                TableComparison comparison = new TableComparison(moment, source, table, part);
                try {
                    return comparison
                            .obstacle()
                            .map(note -> Verdict.ofTable(table.name(), note))
                            .orElseGet(() -> comparison.explain(most, counter));
                } catch (TargetRejection e) {
                    return Verdict.ofTable(table.name(), "the target will not give its rows: " + e.answer());
                }
            });
        }
    }

    /** Nothing shuts DDL out here, so what goes wrong counts only if the table's definition has stayed the same. */
    private Optional<Verdict> loosely(TableState table) {
        Verdict verdict = null;
        Refusal failure = null;
        try {
            verdict = new LooseComparison(table.table(), source, target)
                    .verdict(() -> aligner.settle(source), most, eachRow);
            if (verdict.equal()) {
                return Optional.of(verdict);
            }
        } catch (Refusal e) {
            failure = e;
        }
        Optional<TableState> now = aligner.settle(source).tables().stream()
                .filter(later -> later.id() == table.id() || later.name().equals(table.name()))
                .findFirst();
        if (now.isEmpty() || !sameDefinition(now.get().table(), table.table())) {
            return now.flatMap(this::loosely);
        }
        if (failure != null) {
            throw failure;
        }
        return Optional.ofNullable(verdict);
    }

    static boolean sameDefinition(Table one, Table other) {
        return StateJson.writeText(one).equals(StateJson.writeText(other));
    }
}
