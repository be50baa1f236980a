package dev.literatim.union;

import static java.util.Objects.requireNonNull;

import dev.literatim.catalog.Exposure;
import dev.literatim.catalog.KeptName;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.mapping.Mapping;
import dev.literatim.schema.Column;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a target's table has been made from. It is stored.
 *
 * @param table its columns have ids of their own, since each shard numbers its columns for itself
 * @param members the tables that write to it, by their shards. One that is not merged has the shard {@link #WHOLE}
 */
public record UnionTable(Table table, Map<Integer, Origin> origins, Map<String, Member> members) {
    public static final String WHOLE = "";

    public UnionTable {
        origins = Collections.unmodifiableMap(new TreeMap<>(origins));
        members = Collections.unmodifiableMap(new TreeMap<>(members));
    }

    /**
     * How a column's values were written.
     *
     * @param column its name on the source; empty for an added one
     * @param choices the user's choices of a type and a mask
     */
    public record Origin(String column, Exposure.Level shown, String choices) {
        /** Whether the user now hides more of a table's values in it than was hidden when they were written. */
        boolean showsMoreThan(Mapping mapping, TableName source) {
            return !column.isEmpty() && shown.compareTo(mapping.level(source, column)) > 0;
        }
    }

    /**
     * One source table that writes to it.
     *
     * @param table its id in the pipeline's catalog
     * @param columns the ids that its columns have in the union, in its own order
     * @param former the ids of the other columns that its old rows have
     * @param untraced those of them that another pipeline has left, which alone knew what became of them
     */
    public record Member(
            String pipeline,
            long table,
            TableName source,
            List<Integer> columns,
            List<Integer> former,
            List<Integer> untraced) {
        private static final String REMOVED = " (removed)";

        public boolean hasPipeline() {
            return !pipeline.endsWith(REMOVED);
        }

        public boolean keepsDeleted() {
            return columns.contains(ShapedColumns.DELETED_AT.id());
        }

        Member using(List<Integer> others) {
            return new Member(pipeline, table, source, others, former, untraced);
        }

        Member formerly(Stream<Integer> had) {
            List<Integer> ids =
                    had.filter(id -> !columns.contains(id)).distinct().toList();
            return new Member(
                    pipeline,
                    table,
                    source,
                    columns,
                    ids,
                    untraced.stream().filter(ids::contains).toList());
        }

        Member inheriting(List<Integer> ids) {
            return new Member(pipeline, table, source, columns, former, ids);
        }
    }

    /** With one member, and just its definition. */
    public static UnionTable of(Contribution first) {
        List<Column> key = first.table().keyColumns();
        List<Column> columns = first.table().columns().stream()
                .map(column -> key.contains(column) ? column : column.asNullable())
                .toList();
        return new UnionTable(
                first.table().withColumns(columns),
                first.origins(),
                Map.of(
                        first.shard(),
                        first.member().using(columns.stream().map(Column::id).toList())));
    }

    /** For a copy that would replace a table which has such a record. */
    public static Refusal wouldLose(TableName name, TableName source) {
        return new Refusal(
                "The target's %s has rows that --soft-delete, --merge or --history has put there, and following %s without that option would lose them.%nGive the option again, or pass --overwrite to lose them."
                        .formatted(name, source));
    }

    /** For a first copy of a table whose deleted rows are there from an earlier one. */
    public static Refusal earlierCopy(TableName name, TableName source) {
        return new Refusal(
                "The target's %s has the rows of an earlier copy of %s, which this pipeline has not followed since.%nMove them elsewhere to keep them, and pass --overwrite to replace them."
                        .formatted(name, source));
    }

    /** The name under which a dropped shard's rows stay, once a new table has taken its own. */
    public static String keptShard(String shard, SchemaOperation.Rename aside) {
        return shard + KeptName.suffixOf(aside.moves().get(0).to().table());
    }

    /** Once a member's rows are gone. Its columns go too, unless another has them. */
    public UnionTable without(String shard) {
        Map<String, Member> rest = new HashMap<>(members);
        rest.remove(shard);
        return new UnionTable(table, origins, rest).pruned(origin -> true);
    }

    /** Once a member's rows have been marked as another shard's. */
    public UnionTable relabelled(String shard, String changed) {
        Map<String, Member> all = new HashMap<>(members);
        all.put(changed, requireNonNull(all.remove(shard)));
        return new UnionTable(table, origins, all);
    }

    /** Without those of the columns that no member has and that may go, and without their indexes. */
    UnionTable pruned(Predicate<Origin> mayGo) {
        Set<Integer> used = members.values().stream()
                .flatMap(member -> member.columns().stream())
                .collect(Collectors.toSet());
        Map<Integer, Origin> kept = new HashMap<>(origins);
        kept.entrySet().removeIf(column -> !used.contains(column.getKey()) && mayGo.test(column.getValue()));
        Map<String, Member> rest = new HashMap<>(members);
        rest.replaceAll(
                (shard, member) -> member.formerly(member.former().stream().filter(kept::containsKey)));
        return new UnionTable(
                table.withColumns(table.columns().stream()
                                .filter(column -> kept.containsKey(column.id()))
                                .toList())
                        .withIndexes(table.indexes().stream()
                                .filter(index ->
                                        index.parts().stream().allMatch(part -> kept.containsKey(part.column())))
                                .toList()),
                kept,
                rest);
    }

    /** For a column that one shard's old rows have, and that cannot go since another shard has it. */
    static Refusal stillShown(TableName name, Member hiding, Origin origin, String shard) {
        return new Refusal(
                        "The target's %s keeps rows of %s, whose column %s the options now hide, and the shard '%s' still shows it.%nHide it in every shard, in each pipeline that feeds the table."
                                .formatted(name, hiding.source(), origin.column(), shard))
                .aboutPipeline();
    }

    /** Refuses a shard whose rows another pipeline has written. */
    public void requireFree(TableName name, String shard, String pipeline) {
        Member earlier = members.get(shard);
        if (earlier != null && !earlier.pipeline().equals(pipeline)) {
            throw writtenBy(earlier.pipeline(), name, shard);
        }
    }

    public static Refusal writtenBy(String pipeline, TableName name, String shard) {
        return new Refusal(
                "The pipeline '%s' has written the rows of %s%s.%nIf this is another server, give each its own --shard-name. To replace those rows, stop that pipeline and pass --overwrite."
                        .formatted(pipeline, shard.isEmpty() ? "" : "the shard '" + shard + "' in ", name));
    }

    public Set<String> shardsOf(String pipeline) {
        return members.entrySet().stream()
                .filter(member -> member.getValue().pipeline().equals(pipeline))
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    public boolean hasOthersThan(String pipeline) {
        return members.values().stream().anyMatch(member -> !member.pipeline().equals(pipeline));
    }

    /** Marks the shards of a pipeline that has been removed, whose name another may take. */
    public UnionTable disowning(String pipeline) {
        Map<String, Member> all = new HashMap<>(members);
        all.replaceAll((shard, member) -> member.pipeline().equals(pipeline)
                ? new Member(
                        pipeline + Member.REMOVED,
                        member.table(),
                        member.source(),
                        member.columns(),
                        member.former(),
                        member.untraced())
                : member);
        return new UnionTable(table, origins, all);
    }

    public static RetriableException busy(String pipeline, TableName name) {
        return new RetriableException(
                "The pipeline '%s' also writes to %s, and is in the middle of a schema change. If it has stopped, run it again."
                        .formatted(pipeline, name),
                null);
    }
}
