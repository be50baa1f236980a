package dev.literatim.union;

import static java.util.Objects.requireNonNull;

import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.TableState;
import dev.literatim.mapping.Mapping;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.TableName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.stream.Collectors;

/**
 * The rows that a table has left in a {@link UnionTable}: it has been dropped or renamed, or its history has ended. The
 * same goes for the values of a column that it has dropped. No new copy will reach them, so the columns that the user
 * has come to hide must be taken from them apart. The functions give the mapped catalog's entries after a change.
 */
public final class LeftRows {
    private final String pipeline;
    private final Mapping mapping;
    private boolean seen;

    public LeftRows(String pipeline, Mapping mapping) {
        this.pipeline = pipeline;
        this.mapping = mapping;
    }

    /** Whether the unions must be looked at during a change: it is the run's first, or a table leaves its name. */
    public boolean dueAt(CatalogChange change) {
        return mapping.hidesAnything()
                && (!seen
                        || !change.removed().isEmpty()
                        || change.operations().stream().anyMatch(SchemaOperation.Rename.class::isInstance));
    }

    /** Once a change has been taken for good. */
    public void taken() {
        seen = true;
    }

    public boolean showsHidden(UnionTable union, LongFunction<Optional<TableState>> entries) {
        return union.members().values().stream()
                .anyMatch(member -> !hidden(union, member, entries).isEmpty());
    }

    private boolean hasLeft(UnionTable union, UnionTable.Member member, LongFunction<Optional<TableState>> entries) {
        return (ShapedColumns.holdsVersions(union.table()) && !mapping.shaping().hasHistory(member.source()))
                || entries.apply(member.table())
                        .filter(entry -> entry.phase() != TableState.Phase.KEPT
                                && entry.name().equals(mapping.naming().table(member.source())))
                        .isEmpty();
    }

    /** The ids of those that no member has any longer, and the member's own if it has left. */
    private Set<Integer> hidden(
            UnionTable union, UnionTable.Member member, LongFunction<Optional<TableState>> entries) {
        if (!member.pipeline().equals(pipeline)) {
            return Set.of();
        }
        boolean left = hasLeft(union, member, entries);
        return union.origins().entrySet().stream()
                .filter(column -> column.getValue().showsMoreThan(mapping, member.source()))
                .map(Map.Entry::getKey)
                .filter(id -> (left && member.columns().contains(id))
                        || member.former().contains(id)
                        || union.members().values().stream()
                                .noneMatch(other -> other.columns().contains(id)))
                .collect(Collectors.toSet());
    }

    /** The union without those columns. One that a live shard hides too goes with that shard's new copy. */
    public UnionTable withheld(TableName name, UnionTable union, LongFunction<Optional<TableState>> entries) {
        Map<String, UnionTable.Member> members = new HashMap<>(union.members());
        Set<UnionTable.Origin> going = new HashSet<>();
        union.members().forEach((shard, member) -> {
            Set<Integer> hidden = hidden(union, member, entries);
            if (!hidden.isEmpty()) {
                hidden.forEach(id -> going.add(removable(name, union, member, id)));
                members.put(
                        shard,
                        member.using(member.columns().stream()
                                .filter(id -> !hidden.contains(id))
                                .toList()));
            }
        });
        return new UnionTable(union.table(), union.origins(), members).pruned(going::contains);
    }

    private UnionTable.Origin removable(TableName name, UnionTable union, UnionTable.Member member, int id) {
        UnionTable.Origin origin = requireNonNull(union.origins().get(id));

        if (union.table().keyColumns().contains(union.table().column(id))) {
            throw new Refusal(
                            "The target's %s keeps rows of %s, whose column %s the options now hide, and which identifies those rows.%nDrop %1$s in the target, or write the rule so that it does not name %2$s."
                                    .formatted(name, member.source(), origin.column()))
                    .aboutPipeline();
        }
        union.members().forEach((shard, other) -> {
            if (other.columns().contains(id)
                    && !(other.pipeline().equals(pipeline) && origin.showsMoreThan(mapping, other.source()))) {
                throw UnionTable.stillShown(name, member, origin, shard);
            }
        });
        return origin;
    }
}
