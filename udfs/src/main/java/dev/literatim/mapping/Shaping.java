package dev.literatim.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.literatim.schema.Column;
import dev.literatim.schema.Index;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.io.Serializable;
import java.util.Comparator;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rules that give the target more than the source has: deleted rows, earlier versions, and columns of its own. */
public record Shaping(List<TablePattern> softDeletes, List<TablePattern> histories, List<AddedColumn> added)
        implements Serializable {
    public static final Shaping NONE = new Shaping(List.of(), List.of(), List.of());

    private static final Pattern ADDED_CHOICE = Pattern.compile(";added (\\d{5}) ((?:\\p{XDigit}{2})*)=");
    private static final String SOFT_CHOICE = ";soft-delete";
    private static final String HISTORY_CHOICE = ";history";

    /** The rules that a target must do its part for. Any target takes added columns. */
    public enum Rule {
        MERGE,
        SOFT_DELETE,
        HISTORY;

        public String flag() {
            return "--" + name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    public boolean softDeletes(TableName table) {
        return softDeletes.stream().anyMatch(pattern -> pattern.matchesLasting(table));
    }

    public boolean hasHistory(TableName table) {
        return histories.stream().anyMatch(pattern -> pattern.matchesLasting(table));
    }

    /** Takes and gives the target's names. */
    public static TableName historyOf(TableName table) {
        return new TableName(table.database(), table.table() + "_history");
    }

    /** The table that says for which times a history knows nothing. */
    public static TableName gapsOf(TableName table) {
        return new TableName(table.database(), table.table() + "_history_gaps");
    }

    /** Whether a table that has been copied under these {@link Format#choicesFor choices} has a history. */
    public static boolean hadHistory(String choices) {
        return choices.endsWith(HISTORY_CHOICE);
    }

    /** The columns that a table which has been copied under these choices was given. */
    public static List<Column> addedIn(String choices) {
        Stream<Column> added = ADDED_CHOICE
                .matcher(choices)
                .results()
                .map(choice -> ShapedColumns.added(
                        Integer.parseInt(choice.group(1)),
                        new String(HexFormat.of().parseHex(choice.group(2)), UTF_8)));
        return Stream.concat(
                        added, choices.contains(SOFT_CHOICE) ? Stream.of(ShapedColumns.DELETED_AT) : Stream.empty())
                .toList();
    }

    /** Whether the target is told when each transaction was committed, and not only when its statements began. */
    public boolean showsCommitTimes() {
        return !softDeletes.isEmpty()
                || !histories.isEmpty()
                || added.stream().anyMatch(column -> column.kind() == AddedColumn.Kind.TIME);
    }

    /** The constants come first. */
    List<Column> addedTo(TableName table) {
        List<AddedColumn> own = added.stream()
                .filter(column -> column.appliesTo(table))
                .sorted(Comparator.comparing(AddedColumn::kind))
                .toList();
        return IntStream.range(0, own.size())
                .mapToObj(i -> own.get(i).column(i))
                .toList();
    }

    boolean stampsRows(TableName table) {
        return added.stream().anyMatch(column -> column.kind() != AddedColumn.Kind.CONSTANT && column.appliesTo(table));
    }

    /**
     * Gives a table that has the target's names the columns and keys of these rules. The shard is null unless it is
     * merged.
     */
    Table shape(TableName source, Table named, @Nullable String shard) {
        List<Column> own = addedTo(source);
        boolean soft = softDeletes(source);
        requireKey(source, named);
        if (own.isEmpty() && !soft && shard == null) {
            return named;
        }
        Table table = named.withColumns(
                Stream.concat(named.columns().stream(), own.stream()).toList());
        if (shard != null) {
            table = ShapedColumns.inKey(table, ShapedColumns.shard(shard), (key, first) -> Stream.concat(first, key));
            Index key = table.rowKey().orElse(null);
            // Other shards may have the same values.
            table = table.withIndexes(table.indexes().stream()
                    .map(index -> index.unique() && !index.equals(key) ? index.asPlain() : index)
                    .toList());
        }
        if (soft) {
            table = table.withColumns(Stream.concat(table.columns().stream(), Stream.of(ShapedColumns.DELETED_AT))
                    .toList());
        }
        if (soft || shard != null) {
            // Rows of other shards and other times may lack any column but the key's.
            List<Column> key = table.keyColumns();
            table = table.withForeignKeys(List.of())
                    .withColumns(table.columns().stream()
                            .map(column -> key.contains(column) || ShapedColumns.isShard(column)
                                    ? column
                                    : column.asNullable())
                            .toList());
        }
        requireDistinctNames(source, table.columns());
        return table;
    }

    private void requireKey(TableName source, Table table) {
        String rule = softDeletes(source)
                ? "--soft-delete"
                : hasHistory(source)
                        ? "--history"
                        : stampsRows(source) ? "--add-column with a time or a position" : null;
        if (rule != null && table.rowKey().isEmpty()) {
            throw new Refusal(
                    "%s has no key, so its rows cannot be told from one another, and %s needs that.%nGive it a primary key on the source, or write the rule so that it does not name this table."
                            .formatted(source, rule));
        }
        if (hasHistory(source)) {
            requireDistinctNames(
                    source,
                    Stream.concat(
                                    Stream.concat(table.columns().stream(), addedTo(source).stream()),
                                    Stream.of(ShapedColumns.VALID_FROM, ShapedColumns.VALID_TO))
                            .toList());
        }
    }

    private static void requireDistinctNames(TableName source, List<Column> columns) {
        Set<String> names = new HashSet<>();
        for (Column column : columns) {
            if (!names.add(column.name().toLowerCase(Locale.ROOT))) {
                throw new Refusal(
                        "%s would have two columns called %s, since the options add one.%nIf the other is the source's, give it another name: --rename %s=NAME"
                                .formatted(source, column.name(), ColumnPattern.naming(source, column.name())));
            }
        }
    }

    /** A constant is not spelled out, since choices are searched for the marks of masks. */
    String choicesFor(TableName table) {
        return addedTo(table).stream()
                        .map(column -> ";added %d %s=%s"
                                .formatted(
                                        column.id(),
                                        hex(column.name()),
                                        hex(ShapedColumns.constantOf(column).orElse(""))))
                        .collect(joining())
                + (softDeletes(table) ? SOFT_CHOICE : "")
                + (hasHistory(table) ? HISTORY_CHOICE : "");
    }

    private static String hex(String text) {
        return HexFormat.of().formatHex(text.getBytes(UTF_8));
    }

    /** Each rule as its option is written, with the test of whether it names a table. */
    Map<String, Predicate<TableName>> rules() {
        Map<String, Predicate<TableName>> rules = new LinkedHashMap<>();
        softDeletes.forEach(pattern -> rules.put("--soft-delete " + pattern, pattern::matchesLasting));
        histories.forEach(pattern -> rules.put("--history " + pattern, pattern::matchesLasting));
        added.forEach(column -> rules.put("--add-column " + column, column.tables()::matches));
        return rules;
    }
}
