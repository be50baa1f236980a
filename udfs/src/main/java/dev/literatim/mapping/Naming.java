package dev.literatim.mapping;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.TableState;
import dev.literatim.schema.Column;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.TableName;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What the target calls the source's databases, tables and columns. A name that a rename gives keeps its case. */
public record Naming(
        List<Rename> renames,
        boolean lowerCase,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Merge> merges,
        String shardName)
        implements Serializable {

    public static final Naming SAME = new Naming(List.of(), false);

    public Naming {
        // Format version 1 stored neither.
        merges = requireNonNullElse(merges, List.of());
        shardName = requireNonNullElse(shardName, Merge.USUAL_SHARD_NAME);
    }

    public Naming(List<Rename> renames, boolean lowerCase) {
        this(renames, lowerCase, List.of(), Merge.USUAL_SHARD_NAME);
    }

    /**
     * One new name.
     *
     * @param from a database, with a table, and with a column
     * @param to the new name; for a table it may have a database in front
     */
    public record Rename(List<String> from, List<String> to) implements Serializable {
        /** From {@code old=new}. Throws {@link IllegalArgumentException} with a message for the user. */
        public static Rename parse(String text) {
            String[] halves = text.split("=", 2);
            List<String> from = parts(halves[0]);
            List<String> to = parts(halves.length < 2 ? "" : halves[1]);
            if (from.size() > 3 || to.size() > (from.size() == 2 ? 2 : 1) || from.contains("") || to.contains("")) {
                throw new IllegalArgumentException(
                        "write it as DB=NAME, DB.TABLE=NAME, DB.TABLE=DB.NAME or DB.TABLE.COLUMN=NAME");
            }
            return new Rename(from, to);
        }

        static List<String> parts(String dotted) {
            return ColumnPattern.split(dotted.strip()).stream()
                    .map(part -> part.replaceAll("\\\\(.)", "$1"))
                    .toList();
        }

        boolean isOfColumn(TableName table, String column) {
            return from.size() == 3
                    && from.subList(0, 2).equals(List.of(table.database(), table.table()))
                    && from.get(2).equalsIgnoreCase(column);
        }
    }

    public TableName table(TableName name) {
        Merge merge = mergeOf(name);
        if (merge != null) {
            return merge.into().table().equals("*")
                    ? new TableName(merge.into().database(), folded(name.table()))
                    : merge.into();
        }

        List<String> renamed = find(rename -> rename.from().equals(List.of(name.database(), name.table())))
                .orElseGet(() -> List.of(folded(name.table())));
        return new TableName(
                renamed.size() == 2 ? renamed.get(0) : database(name.database()), renamed.get(renamed.size() - 1));
    }

    private @Nullable Merge mergeOf(TableName name) {
        for (Merge merge : merges) {
            if (merge.shards().matches(name)) {
                return merge;
            }
        }
        return null;
    }

    /** What marks the table's rows in the table that it is merged into. Null if it is not merged. */
    public @Nullable String shard(TableName name) {
        if (mergeOf(name) == null) {
            return null;
        }
        String shard = Merge.shard(shardName, name);
        if (shard.codePointCount(0, shard.length()) > ShapedColumns.SHARD_LENGTH) {
            throw new Refusal("The shard name '%s' is longer than %d characters. Shorten --shard-name."
                    .formatted(shard, ShapedColumns.SHARD_LENGTH));
        }
        return shard;
    }

    /** Of an operation that has not been mapped. It is empty unless the operation is on a shard. */
    public String shardOf(SchemaOperation operation) {
        return operation.subjects().isEmpty() ? "" : share(operation.subject()).shard();
    }

    public Share share(TableName name) {
        return new Share(table(name), requireNonNullElse(shard(name), ""));
    }

    public String database(String name) {
        return find(rename -> rename.from().equals(List.of(name)))
                .map(to -> to.get(0))
                .orElseGet(() -> folded(name));
    }

    public String column(TableName table, String name) {
        return find(rename -> rename.isOfColumn(table, name))
                .map(to -> to.get(0))
                .orElseGet(() -> folded(name));
    }

    private Optional<List<String>> find(Predicate<Rename> wanted) {
        return renames.stream().filter(wanted).map(Rename::to).findFirst();
    }

    private String folded(String name) {
        return lowerCase ? name.toLowerCase(Locale.ROOT) : name;
    }

    /** Refuses to look for a table or a column under another name than it was copied to. */
    public void requireAs(Naming earlier, List<TableState> tables) {
        for (TableState table : equals(earlier) ? List.<TableState>of() : tables) {
            if (table.owned() && !earlier.names(table).equals(names(table))) {
                throw new Refusal(
                        "%s was copied to %s, and these options would make it %s.%nGive the earlier --rename and --lower-case, and the same --merge and --shard-name, or start again under another --name."
                                .formatted(table.name(), earlier.names(table), names(table)));
            }
        }
    }

    private String names(TableState state) {
        List<Column> columns =
                state.definition() == null ? List.of() : state.table().columns();
        return table(state.name())
                + Optional.ofNullable(shard(state.name()))
                        .map(" as the shard %s"::formatted)
                        .orElse("")
                + columns.stream()
                        .map(column -> column(state.name(), column.name()))
                        .collect(joining(", ", " (", ")"));
    }
}
