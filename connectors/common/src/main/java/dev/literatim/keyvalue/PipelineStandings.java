package dev.literatim.keyvalue;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.TableState;
import dev.literatim.schema.TableName;
import dev.literatim.union.Joining;
import dev.literatim.union.UnionTable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Where one pipeline's tables stand, for a table that joins their union. A change that has been recorded is taken
 * before any request, so a request counts already. Otherwise no refusal could be mended by a new copy.
 *
 * @param untaken the operations that are recorded and still to be taken, in the source's names
 * @param catalog it has their change
 */
record PipelineStandings(List<SchemaOperation> untaken, Catalog catalog, Supplier<Set<TableName>> requested) {
    static PipelineStandings of(KeyValueStore store) {
        CommitRecord head = CommitRecord.of(store);
        Set<TableName> requested = head.requested(store);
        return new PipelineStandings(
                head.unfinished() == null ? List.of() : head.unfinished().operations(),
                head.catalog(store),
                () -> requested);
    }

    Joining.Standing of(UnionTable.Member member, Class<? extends SchemaOperation> joinsAt) {
        Optional<TableState> state = catalog.withId(member.table());
        if (untaken.stream()
                        .anyMatch(later ->
                                joinsAt.isInstance(later) && later.subjects().contains(member.source()))
                || requested.get().contains(member.source())) {
            return Joining.Standing.STALE;
        }
        return joinsAt == SchemaOperation.BeginCopy.class
                        && state.filter(TableState::inStep).isPresent()
                ? Joining.Standing.IN_STEP
                : Joining.Standing.of(state);
    }
}
