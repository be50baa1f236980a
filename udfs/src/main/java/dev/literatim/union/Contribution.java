package dev.literatim.union;

import dev.literatim.catalog.Exposure;
import dev.literatim.mapping.Mapping;
import dev.literatim.schema.Column;
import dev.literatim.schema.Index;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One source table as it is to be written to a {@link UnionTable}.
 *
 * @param table as the mapping has made it
 * @param origins by the ids of its columns
 * @param keepsOldRows the union has rows that the source no longer has, so it keeps their columns too
 * @param mapping the rules as they are now
 * @param hidden the source's names of the columns that they mask or leave out
 */
public record Contribution(
        String shard,
        UnionTable.Member member,
        Table table,
        Map<Integer, UnionTable.Origin> origins,
        boolean keepsOldRows,
        Mapping mapping,
        List<String> hidden) {
    /** The function gives the user's choices of types, for a table of the target's. */
    public static Contribution of(
            String pipeline, long id, Table source, Mapping mapping, Function<Table, String> types) {
        Table mapped = mapping.table(source);
        Map<Integer, UnionTable.Origin> origins = new HashMap<>();
        for (Column column : mapped.columns()) {
            String name = ShapedColumns.isAdded(column)
                    ? ""
                    : source.column(column.id()).name();
            String choices =
                    types.apply(mapped.withColumns(List.of(column.withId(0).asNullable())));
            origins.put(
                    column.id(),
                    name.isEmpty()
                            ? new UnionTable.Origin(name, Exposure.Level.CLEAR, "")
                            : new UnionTable.Origin(
                                    name,
                                    mapping.level(source.name(), name),
                                    choices
                                            + mapping.mask(source.name(), name)
                                                    .map(Object::toString)
                                                    .orElse("")));
        }
        return new Contribution(
                ShapedColumns.shardOf(mapped).orElse(UnionTable.WHOLE),
                new UnionTable.Member(pipeline, id, source.name(), List.of(), List.of(), List.of()),
                mapped,
                origins,
                ShapedColumns.keepsDeleted(mapped),
                mapping,
                source.columns().stream()
                        .map(Column::name)
                        .filter(column -> mapping.hides(source.name(), column))
                        .toList());
    }

    /** The same table's contribution to its history. */
    public Contribution toHistory() {
        Table versions = versionsOf(table);
        Map<Integer, UnionTable.Origin> all = new HashMap<>();
        versions.columns()
                .forEach(column -> all.put(
                        column.id(),
                        origins.getOrDefault(column.id(), new UnionTable.Origin("", Exposure.Level.CLEAR, ""))));
        return new Contribution(shard, member, versions, all, true, mapping, hidden);
    }

    /** The same, for a target that tells its tables by their definitions' names. */
    public Contribution named(TableName name) {
        return new Contribution(shard, member, table.withName(name), origins, keepsOldRows, mapping, hidden);
    }

    /** For a table whose columns are all the job's own, and whose rows must stay. */
    public static Contribution own(String pipeline, Table table) {
        return new Contribution(
                UnionTable.WHOLE,
                new UnionTable.Member(pipeline, 0, table.name(), List.of(), List.of(), List.of()),
                table,
                table.columns().stream()
                        .collect(Collectors.toMap(
                                Column::id, column -> new UnionTable.Origin("", Exposure.Level.CLEAR, ""))),
                true,
                Mapping.NONE,
                List.of());
    }

    /** The definition of a mapped table's history, under the table's own name. */
    public static Table versionsOf(Table table) {
        List<Index.Part> key = table.rowKey().orElseThrow().parts();
        BiFunction<Index.Kind, Column, Index> ending = (kind, last) -> new Index(
                kind == Index.Kind.PRIMARY ? "PRIMARY" : "literatim_open",
                kind,
                Stream.concat(key.stream(), Stream.of(new Index.Part(last.id(), 0, false)))
                        .toList(),
                false,
                false);
        return table.withColumns(Stream.concat(
                                table.columns().stream().filter(column -> column.id() != ShapedColumns.DELETED_AT.id()),
                                Stream.of(ShapedColumns.VALID_FROM, ShapedColumns.VALID_TO))
                        .toList())
                .withIndexes(List.of(
                        ending.apply(Index.Kind.PRIMARY, ShapedColumns.VALID_FROM),
                        ending.apply(Index.Kind.PLAIN, ShapedColumns.VALID_TO)))
                .withForeignKeys(List.of());
    }

    /** Whether the rules show less of this table's column than the union has. */
    boolean withholds(UnionTable.Origin origin) {
        return origin.showsMoreThan(mapping, member.source());
    }
}
