package dev.literatim.shaping;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.Rig;
import dev.literatim.iceberg.LakeFolder;
import dev.literatim.search.Search;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import java.util.Collection;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A shaped pipeline into one of the targets that hold tables, and a way to read those. */
record Keeper(Shaped pipeline, BiFunction<String, List<String>, List<List<String>>> reader, Runnable closer)
        implements AutoCloseable {
    enum Kind {
        POSTGRES,
        MYSQL,
        ICEBERG,
        SEARCH
    }

    static Keeper of(Kind kind, String... options) {
        return switch (kind) {
            case POSTGRES, MYSQL -> {
                Rig rig = Rig.of(Flavor.MYSQL84, kind == Kind.POSTGRES ? Flavor.POSTGRES : Flavor.MYSQL84);
                yield new Keeper(
                        new Shaped(rig, options),
                        (table, fields) -> {
                            Shaped names = new Shaped(rig);
                            List<String> held = names.columnsOf(table);
                            return rig.target.rows(rig.named(fields.stream()
                                    .map(field -> held.contains(field) ? field : "NULL")
                                    .collect(Collectors.joining(", ", "SELECT ", " FROM @DB@." + table))));
                        },
                        rig::close);
            }
            case ICEBERG -> {
                LakeFolder lake = new LakeFolder(Rig.toJson(Flavor.MYSQL84));
                yield new Keeper(
                        new Shaped(lake.rig, options), (table, fields) -> cells(lake.rows(table), fields), lake::close);
            }
            case SEARCH -> of(new Search(), options);
        };
    }

    static Keeper of(Search search, String... options) {
        return new Keeper(
                new Shaped(search.rig, options), (table, fields) -> cells(search.scroll(table), fields), search::close);
    }

    private static List<List<String>> cells(Collection<? extends JsonNode> rows, List<String> fields) {
        return rows.stream()
                .map(row -> fields.stream()
                        .map(field -> row.path(field).asText(Sql.NULL))
                        .toList())
                .toList();
    }

    /** Another pipeline into the same target, from a database of its own. */
    Keeper beside(Kind kind) {
        Keeper other = of(kind);
        other.rig().targetUrl = rig().targetUrl;
        return other;
    }

    /** Merges its tables of this pattern into the table t of the other's database. */
    void feeds(Keeper owner, String tables, String shardName, String... more) {
        pipeline.use(Commands.of(
                        "--merge", tables + "=" + owner.rig().database + ".t", "--shard-name", shardName, List.of(more))
                .toArray(String[]::new));
    }

    Rig rig() {
        return pipeline.rig;
    }

    /** A column that the table lacks is NULL. */
    List<List<String>> cells(String table, String... fields) {
        return reader.apply(table, List.of(fields));
    }

    /** Sorted, with a dash for NULL, and for a time that ends something only whether it is set. */
    List<String> rows(String table, String... fields) {
        return cells(table, fields).stream()
                .map(row -> IntStream.range(0, fields.length)
                        .mapToObj(i -> row.get(i).equals(Sql.NULL)
                                ? "-"
                                : fields[i].matches("_valid_to|_deleted_at|gap_to") ? "ended" : row.get(i))
                        .collect(Collectors.joining(" "))
                        .replace(rig().database + ".", ""))
                .sorted()
                .toList();
    }

    @Override
    public void close() {
        closer.run();
    }
}
