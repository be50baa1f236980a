package dev.literatim.union;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.literatim.catalog.ColumnLineage;
import dev.literatim.catalog.KeptName;
import dev.literatim.catalog.TableState;
import dev.literatim.mapping.Disclosures;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.Index;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fits a table's definition into a {@link UnionTable}. Columns are matched by name, or by id through an ALTER. A type
 * only ever widens. Where two types have nothing that holds both, the old column is retired under another name, unless
 * rows that are in step still need it.
 */
public final class Joining {

    /** What a target says of its tables and of the other members. */
    public interface Context extends Standings {
        /** Whether a column of the first type takes every value that is spelled for the second, unchanged. */
        boolean holds(Table table, Column wide, Column narrow);

        /** The same for two names that the target takes for one. */
        String canonical(String column);

        /** The same target, for a table whose members stand otherwise. */
        default Context with(Standings standings) {
            Context target = this;
            return new Context() {
                @Override
                public boolean holds(Table table, Column wide, Column narrow) {
                    return target.holds(table, wide, narrow);
                }

                @Override
                public String canonical(String column) {
                    return target.canonical(column);
                }

                @Override
                public Standing standing(String shard, UnionTable.Member member) {
                    return standings.standing(shard, member);
                }
            };
        }
    }

    /** Says how each of the other members stands. */
    public interface Standings {
        Standing standing(String shard, UnionTable.Member member);
    }

    public enum Standing {
        IN_STEP,
        /** A new copy is about to replace its rows. */
        STALE,
        /** Its rows stay as they are. */
        LEFT;

        /** Of a member with this entry in its catalog, if it has one. */
        public static Standing of(Optional<TableState> state) {
            return state.map(table -> table.phase() == TableState.Phase.PENDING || table.shadow()
                            ? STALE
                            : table.inStep() ? IN_STEP : LEFT)
                    .orElse(LEFT);
        }
    }

    private final UnionTable union;
    private final Contribution joining;
    private final @Nullable Table before;
    private final Context context;
    private final TableName name;
    private final Map<String, UnionTable.Member> others;
    private final Map<Integer, Column> columns = new LinkedHashMap<>();
    private final Map<Integer, UnionTable.Origin> origins;

    /** The union's id for each of the joining table's. */
    private final Map<Integer, Integer> ids = new HashMap<>();

    private int lastId;

    private Joining(TableName name, UnionTable union, Contribution joining, @Nullable Table before, Context context) {
        this.name = name;
        this.union = union;
        this.joining = joining;
        this.before = before;
        this.context = context;
        others = new TreeMap<>(union.members());
        others.remove(joining.shard());
        union.table().columns().forEach(column -> columns.put(column.id(), column));
        origins = new HashMap<>(union.origins());
        lastId = columns.keySet().stream()
                .filter(id -> id < ShapedColumns.FIRST_ID)
                .max(Comparator.naturalOrder())
                .orElse(0);
    }

    /**
     * Gives the union with the table as a member.
     *
     * @param before the table's mapped definition before an ALTER that has kept its values; null if its rows are new
     * @return empty if it has another key, and the union holds no row that would be missed. The table must then be made
     *     anew
     */
    public static Optional<UnionTable> join(
            TableName name, UnionTable union, Contribution joining, @Nullable Table before, Context context) {
        return new Joining(name, union, joining, before, context).join();
    }

    private Optional<UnionTable> join() {
        if (before != null && joining.shard().equals(UnionTable.WHOLE)) {
            followAlter(before);
        } else if (before != null) {
            followWidening(before);
        }
        joining.table().columns().stream()
                .filter(column -> !ids.containsKey(column.id()))
                .forEach(this::place);
        if (!sameKey()) {
            requireReplaceable();
            return Optional.empty();
        }
        Map<String, UnionTable.Member> members = new HashMap<>(others);
        members.replaceAll(this::withoutWithheld);
        UnionTable.Member joined = joining.member()
                .using(joining.table().columns().stream()
                        .map(column -> idOf(column.id()))
                        .toList())
                .formerly(Stream.ofNullable(
                                joining.keepsOldRows() ? union.members().get(joining.shard()) : null)
                        .flatMap(was -> Stream.concat(was.former().stream(), was.columns().stream())));
        joined.former().forEach(id -> requireRemovable(id, members));
        members.put(joining.shard(), joined.inheriting(untraced(joined)));
        Table table = union.table().withColumns(List.copyOf(columns.values())).withIndexes(indexes());
        return Optional.of(new UnionTable(table, origins, members)
                .pruned(origin -> !joining.keepsOldRows() || joining.withholds(origin)));
    }

    /** A shard that is gone will never be copied again, and must not hold on to values that are now hidden. */
    private UnionTable.Member withoutWithheld(String shard, UnionTable.Member member) {
        List<Integer> shown = member.columns().stream()
                .filter(id -> !joining.withholds(requireNonNull(origins.get(id))))
                .toList();
        return shown.size() < member.columns().size() && context.standing(shard, member) == Standing.LEFT
                ? member.using(shown)
                : member;
    }

    /** Any hidden column may once have been one of these, so they must be hidden too, or revealed for good. */
    private List<Integer> untraced(UnionTable.Member joined) {
        UnionTable.Member was = union.members().get(joining.shard());
        Disclosures disclosures = new Disclosures(joining.mapping());
        List<Integer> untraced = new ArrayList<>();
        for (int id : joined.former()) {
            UnionTable.Origin origin = requireNonNull(origins.get(id));
            if (was != null
                    && !origin.column().isEmpty()
                    && (!was.pipeline().equals(joined.pipeline())
                            || was.untraced().contains(id))) {
                List<ColumnLineage.Link> links = joining.hidden().stream()
                        .map(column -> new ColumnLineage.Link(
                                new ColumnLineage.Name(joined.source(), column),
                                new ColumnLineage.Name(joined.source(), origin.column()),
                                origin.shown()))
                        .toList();
                disclosures.requireHiddenEarlier(links);
                if (links.stream().noneMatch(disclosures::showsHidden)) {
                    untraced.add(id);
                }
            }
        }
        return untraced;
    }

    /** A column that the old rows must lose goes with the last shard to hide it, which must not be long in coming. */
    private void requireRemovable(int id, Map<String, UnionTable.Member> members) {
        UnionTable.Origin origin = requireNonNull(origins.get(id));
        members.forEach((shard, member) -> {
            if (joining.withholds(origin)
                    && member.columns().contains(id)
                    && (member.pipeline().equals(joining.member().pipeline())
                            ? !origin.showsMoreThan(joining.mapping(), member.source())
                            : context.standing(shard, member) == Standing.IN_STEP)) {
                throw UnionTable.stillShown(name, joining.member(), origin, shard);
            }
        });
    }

    private int idOf(int own) {
        return requireNonNull(ids.get(own));
    }

    /**
     * The only member's columns take their earlier values along to a new name, or to a type that the ALTER has widened.
     */
    private void followAlter(Table former) {
        List<Integer> was =
                requireNonNull(union.members().get(UnionTable.WHOLE)).columns();
        Map<Column, Column> carried = new LinkedHashMap<>();
        for (int i = 0; i < was.size(); i++) {
            Column old = former.columns().get(i);
            Column held = requireNonNull(columns.get(was.get(i)));
            joining.table()
                    .findColumn(old.id())
                    .ifPresent(
                            now -> carried.put(now, held.type().equals(old.type()) ? held.withType(now.type()) : held));
        }
        Set<Integer> staying = carried.values().stream().map(Column::id).collect(Collectors.toSet());
        for (Column now : joining.table().columns()) {
            named(now.name()).filter(rival -> !staying.contains(rival.id())).ifPresent(this::retire);
        }
        carried.forEach((now, held) -> columns.put(held.id(), held.withName(now.name())));
    }

    /** A column that no other shard has takes any type that has kept its values on the source. */
    private void followWidening(Table former) {
        for (Column old : former.columns()) {
            named(old.name())
                    .filter(held -> held.type().equals(old.type())
                            && others.values().stream()
                                    .noneMatch(member -> member.columns().contains(held.id())))
                    .ifPresent(held -> joining.table()
                            .findColumn(old.id())
                            .ifPresent(now -> columns.put(held.id(), held.withType(now.type()))));
        }
    }

    private Optional<Column> named(String column) {
        String wanted = context.canonical(column);
        return columns.values().stream()
                .filter(held -> context.canonical(held.name()).equals(wanted))
                .findFirst();
    }

    private void place(Column column) {
        UnionTable.Origin origin = requireNonNull(joining.origins().get(column.id()));
        Column held = named(column.name()).orElse(null);
        Column fitted =
                held != null && requireNonNull(origins.get(held.id())).choices().equals(origin.choices())
                        ? fitted(held, column)
                        : null;
        if (fitted == null) {
            if (held != null) {
                requireRetirable(held, column);
                if (before != null && before.findColumn(column.id()).isPresent()) {
                    throw new Refusal(
                            "The column %s of %s is %s, which cannot become %s in place.%nRun: literatim recopy %s"
                                    .formatted(
                                            held.name(),
                                            name,
                                            held.type().declared(),
                                            column.type().declared(),
                                            joining.member().source()));
                }
                retire(held);
            }
            boolean free = column.id() >= ShapedColumns.FIRST_ID && !columns.containsKey(column.id());
            fitted = column.withId(free ? column.id() : ++lastId).asNullable();
        }
        columns.put(fitted.id(), fitted);
        origins.put(fitted.id(), origin);
        ids.put(column.id(), fitted.id());
    }

    /** Null if neither type holds the other. */
    private @Nullable Column fitted(Column held, Column column) {
        Table table = joining.table();
        if (held.type().equals(column.type())) {
            return held;
        }
        if (held.type().family() != column.type().family()) {
            return null;
        }
        Column same = held.withName(column.name());
        boolean widens = context.holds(table, column, same);
        if (!(widens && others.isEmpty()) && context.holds(table, same, column)) {
            return held;
        }
        return widens ? held.withType(column.type()) : null;
    }

    private void requireRetirable(Column held, Column column) {
        others.forEach((shard, member) -> {
            if (member.columns().contains(held.id()) && context.standing(shard, member) == Standing.IN_STEP) {
                boolean types = !held.type().equals(column.type());
                throw conflict(
                        types
                                ? "has the column %s as %s, and the shard '%s' as %s. Neither holds the other's values"
                                        .formatted(
                                                column.name(),
                                                column.type().declared(),
                                                shard,
                                                held.type().declared())
                                : "has the column %s under another --type or --mask than the shard '%s' has"
                                        .formatted(column.name(), shard));
            }
        });
    }

    private Refusal conflict(String what) {
        return new Refusal(
                "The shard '%s' cannot be merged into %s: it %s.%nMake the shards agree, and then have them all copied again with: literatim recopy %2$s (in each pipeline that feeds it) "
                        .formatted(joining.shard(), name, what));
    }

    private void retire(Column column) {
        int number = 1;
        while (isTaken(KeptName.of(column.name(), number))) {
            number++;
        }
        columns.put(column.id(), column.withName(KeptName.of(column.name(), number)));
    }

    private boolean isTaken(String column) {
        return named(column).isPresent() || joining.table().findColumn(column).isPresent();
    }

    private boolean sameKey() {
        return joining.table().keyColumns().stream()
                .map(column -> idOf(column.id()))
                .toList()
                .equals(union.table().keyColumns().stream().map(Column::id).toList());
    }

    private void requireReplaceable() {
        if (joining.keepsOldRows()) {
            throw new Refusal(
                    "%s has the key %s, and the rows that %s keeps have the key %s.%nMove those rows out of the way, by renaming that table in the target or by saving and dropping it. Then run: literatim recopy %1$s"
                            .formatted(joining.member().source(), keyOf(joining.table()), name, keyOf(union.table())));
        }
        others.forEach((shard, member) -> {
            if (context.standing(shard, member) != Standing.STALE) {
                throw conflict("has the key %s, and the shard '%s' has %s"
                        .formatted(keyOf(joining.table()), shard, keyOf(union.table())));
            }
        });
    }

    private static String keyOf(Table table) {
        return table.keyColumns().stream()
                .filter(column -> !ShapedColumns.isAdded(column))
                .map(column -> column.name() + " " + column.type().declared())
                .collect(joining(", ", "(", ")"));
    }

    /** Beside other members, an index stays for as long as its columns keep their types. */
    private List<Index> indexes() {
        Table held = union.table();
        Optional<Index> key = held.rowKey();
        List<Index> indexes = new ArrayList<>(key.stream().toList());
        held.indexes().stream()
                .filter(index -> !others.isEmpty() && !key.equals(Optional.of(index)) && index.ordinary())
                .filter(index ->
                        held.columnsOf(index).stream().allMatch(column -> column.equals(columns.get(column.id()))))
                .forEach(indexes::add);
        Table own = joining.table();
        for (Index index : own.indexes()) {
            if (index.ordinary()
                    && !own.rowKey().equals(Optional.of(index))
                    && own.columnsOf(index).stream().allMatch(this::indexable)) {
                List<Index.Part> parts = index.parts().stream()
                        .map(part -> new Index.Part(idOf(part.column()), part.prefix(), part.descending()))
                        .toList();
                if (indexes.stream().noneMatch(other -> other.parts().equals(parts) && other.kind() == index.kind())) {
                    indexes.add(new Index(freeName(index.name(), indexes), index.kind(), parts, false, false));
                }
            }
        }
        return indexes;
    }

    /** A longer string than the source's may be too long for its index. */
    private boolean indexable(Column column) {
        ColumnType held = requireNonNull(columns.get(idOf(column.id()))).type();
        return !held.holdsString()
                || (held.base() == column.type().base()
                        && held.length() == column.type().length());
    }

    private static String freeName(String wanted, List<Index> indexes) {
        return Stream.concat(Stream.of(wanted), IntStream.iterate(1, n -> n + 1).mapToObj(n -> "literatim_" + n))
                .filter(free -> indexes.stream().noneMatch(index -> index.name().equalsIgnoreCase(free)))
                .findFirst()
                .orElseThrow();
    }
}
