package dev.literatim.sink.sql;

import static java.util.Objects.requireNonNull;

import dev.literatim.schema.TableName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Follows a trigger through the routines that it calls and the tables that it writes to. */
final class TriggerReach {
    private final Inspector inspector;
    private final Supplier<Set<TableName>> pipeline;

    /** The supplier gives the canonical names of the pipeline's tables. */
    TriggerReach(Inspector inspector, Supplier<Set<TableName>> pipeline) {
        this.inspector = inspector;
        this.pipeline = pipeline;
    }

    /** Takes the table's columns that the source lacks, in lower case. */
    Optional<SchemaMismatch> mismatch(TableName table, TargetTable.Trigger trigger, Set<String> extra) {
        return harm(table, trigger, extra)
                .map(harm -> SchemaMismatch.attached(
                        table,
                        "has " + trigger.title() + ", which " + harm,
                        "Drop it until the cut-over.",
                        trigger.events().equals(Set.of(TargetTable.Event.UPDATE))
                                ? SchemaMismatch.Stops.UPDATES
                                : SchemaMismatch.Stops.EVERYTHING));
    }

    /** Whether all that it does is to give values to the columns that the source lacks. */
    boolean onlyFills(TableName table, TargetTable.Trigger trigger, Set<String> extra) {
        return trigger.before()
                && !extra.isEmpty()
                && harm(table, trigger, extra).isEmpty()
                && new TriggerCode(requireNonNull(trigger.body())).fillsOnly(extra);
    }

    /** How the trigger can change what the pipeline's tables hold, to read on after "which". */
    private Optional<String> harm(TableName table, TargetTable.Trigger trigger, Set<String> extra) {
        if (trigger.body() == null) {
            return Optional.of("the job is not able or not allowed to read");
        }
        TriggerCode code = new TriggerCode(trigger.body());
        if (trigger.before() && code.altersRow(trigger.events(), extra)) {
            return Optional.of("can change or skip the rows that the job writes");
        }
        Set<String> routines = new HashSet<>();
        Set<String> tables = new HashSet<>();
        Deque<TriggerCode> open = new ArrayDeque<>(List.of(code));
        for (TriggerCode next = open.poll(); next != null; next = open.poll()) {
            if (next.dynamic()) {
                return Optional.of("builds statements as it runs, and so may write to the pipeline's tables");
            }
            Set<TriggerCode.Named> written = next.written();
            Optional<TableName> own = ownAmong(table, written);
            if (own.isPresent()) {
                return Optional.of("writes to " + own.get() + ", where the source's changes arrive already");
            }
            Set<String> called = unseen(next.called().stream(), routines);
            Set<String> reached = unseen(written.stream().map(TriggerCode.Named::table), tables);
            List<Optional<String>> further = new ArrayList<>(called.isEmpty() ? List.of() : inspector.routines(called));
            boolean hidden = further.isEmpty() && next.procedures().stream().anyMatch(called::contains);
            further.addAll(reached.isEmpty() ? List.of() : inspector.reactions(reached));
            if (hidden || further.stream().anyMatch(Optional::isEmpty)) {
                return Optional.of("leads to a routine that the job cannot read");
            }
            further.stream().flatMap(Optional::stream).map(TriggerCode::new).forEach(open::add);
        }
        return Optional.empty();
    }

    private static Set<String> unseen(Stream<String> names, Set<String> seen) {
        Set<String> fresh = names.filter(name -> !seen.contains(name)).collect(Collectors.toSet());
        seen.addAll(fresh);
        return fresh;
    }

    private Optional<TableName> ownAmong(TableName table, Set<TriggerCode.Named> written) {
        return Stream.concat(Stream.of(inspector.canonical(table)), pipeline.get().stream())
                .filter(own -> written.stream()
                        .anyMatch(named -> own.table().equalsIgnoreCase(named.table())
                                && (named.schema() == null || own.database().equalsIgnoreCase(named.schema()))))
                .findFirst();
    }
}
