package dev.literatim.mapping;

import dev.literatim.catalog.Exposure;
import dev.literatim.encode.Format;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Fill;
import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.Index;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.io.Serializable;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Turns the source's tables into the target's. Columns keep their ids, and foreign keys their places.
 *
 * @param revealed columns that may show more than was shown of their values before
 * @param future rules that the user knows to name no column yet
 */
public record Mapping(
        Naming naming,
        List<ColumnPattern> leftOut,
        List<Mask> masks,
        List<ColumnPattern> revealed,
        List<ColumnPattern> future,
        List<Encoding> encodings,
        Shaping shaping)
        implements Serializable {
    public static final Mapping NONE = new Mapping(Naming.SAME, List.of(), List.of(), List.of(), List.of(), List.of());

    /** The copy and the log may spell one such value in two ways, or log only a part of it. */
    private static final Set<DataType.Family> UNHASHABLE =
            Set.of(DataType.Family.JSON, DataType.Family.FLOAT, DataType.Family.DOUBLE);

    public Mapping(
            Naming naming,
            List<ColumnPattern> leftOut,
            List<Mask> masks,
            List<ColumnPattern> revealed,
            List<ColumnPattern> future,
            List<Encoding> encodings) {
        this(naming, leftOut, masks, revealed, future, encodings, Shaping.NONE);
    }

    /** Those of the rules that are in use. */
    public Set<Shaping.Rule> shapingRules() {
        return Map.of(
                        Shaping.Rule.MERGE,
                        naming.merges(),
                        Shaping.Rule.SOFT_DELETE,
                        shaping.softDeletes(),
                        Shaping.Rule.HISTORY,
                        shaping.histories())
                .entrySet()
                .stream()
                .filter(rule -> !rule.getValue().isEmpty())
                .map(Map.Entry::getKey)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /**
     * Whether the target's table has rows beside this table's, of other shards or of earlier times. It is then never
     * replaced, renamed or emptied as a whole.
     */
    public boolean sharesTable(TableName table) {
        return naming.shard(table) != null || shaping.softDeletes(table);
    }

    /** The target's names of all the tables that a table writes to: its own, and its history's two. */
    public List<TableName> placesOf(TableName table, boolean history) {
        TableName own = naming.table(table);
        return history ? List.of(own, Shaping.historyOf(own), Shaping.gapsOf(own)) : List.of(own);
    }

    /** The format that takes the source's rows, given the one that spells the target's. */
    public Format over(Format format) {
        return equals(NONE) ? format : new MappedFormat(this, format);
    }

    /** A new map from each rule, as its option is written, to the test of whether it bears on a column. */
    public Map<String, BiPredicate<TableName, String>> rules() {
        Map<String, BiPredicate<TableName, String>> rules = new LinkedHashMap<>();
        hidingRules().forEach((option, columns) -> rules.put(option, columns::matches));
        encodings.forEach(encoding ->
                rules.put("--encoding " + encoding.columns().typed() + "=utf8", encoding.columns()::matches));
        naming.renames()
                .forEach(rename -> rules.put(
                        "--rename " + String.join(".", rename.from()),
                        (table, column) -> rename.isOfColumn(table, column)
                                || Collections.indexOfSubList(List.of(table.database(), table.table()), rename.from())
                                        == 0));
        naming.merges()
                .forEach(merge -> rules.put(
                        "--merge " + merge, (table, column) -> merge.shards().matches(table)));
        shaping.rules().forEach((option, names) -> rules.put(option, (table, column) -> names.test(table)));
        return rules;
    }

    /** The rules that hide columns and must name some, each under its option as that is written. */
    public Map<String, ColumnPattern> hidingRules() {
        Map<String, ColumnPattern> rules = new LinkedHashMap<>();
        leftOut.forEach(pattern -> rules.put("--exclude-columns " + pattern.typed(), pattern));
        masks.forEach(mask -> rules.put("--mask " + mask.columns().typed(), mask.columns()));
        rules.values().removeAll(future);
        return rules;
    }

    public Exposure.Level level(TableName table, String column) {
        return leavesOut(table, column)
                ? Exposure.Level.NOTHING
                : mask(table, column)
                        .map(mask -> mask instanceof Mask.Hash ? Exposure.Level.HASH : Exposure.Level.NOTHING)
                        .orElse(Exposure.Level.CLEAR);
    }

    boolean reveals(TableName table, String column) {
        return revealed.stream().anyMatch(pattern -> pattern.matches(table, column));
    }

    /** Whether the values that identify the table's rows must not be stored, even to mark a copy's progress. */
    public boolean hidesKeyOf(Table table) {
        return table.keyColumns().stream().anyMatch(column -> hides(table.name(), column.name()));
    }

    public Optional<Mask> mask(TableName table, String column) {
        return masks.stream()
                .filter(mask -> mask.columns().matches(table, column))
                .findFirst();
    }

    public boolean leavesOut(TableName table, String column) {
        return leftOut.stream().anyMatch(pattern -> pattern.matches(table, column));
    }

    /** Whether a table that has been copied under these {@link Format#choicesFor choices} has hidden columns. */
    public static boolean hidesAny(String choices) {
        return !MappedFormat.levelsIn(choices).isEmpty();
    }

    public boolean hidesAnything() {
        return !masks.isEmpty() || !leftOut.isEmpty();
    }

    /** Whether the target never sees the column's values. */
    public boolean hides(TableName table, String column) {
        return leavesOut(table, column) || mask(table, column).isPresent();
    }

    private boolean keepsValuesApart(TableName table, Column column) {
        return !leavesOut(table, column.name())
                && mask(table, column.name())
                        .filter(Mask.Constant.class::isInstance)
                        .isEmpty();
    }

    List<Column> columns(TableName table, List<Column> columns) {
        return columns.stream()
                .filter(column -> !leavesOut(table, column.name()))
                .map(column -> column(table, column))
                .toList();
    }

    Column column(TableName table, Column column) {
        String name = naming.column(table, column.name());
        return mask(table, column.name())
                .map(mask -> new ColumnType(
                        DataType.VARCHAR, mask.length(), 0, false, false, Collation.named("utf8mb4_bin"), List.of()))
                .map(text -> new Column(
                        column.id(), name, text, column.nullable(), new Fill.Null(), null, null, false, false))
                .orElseGet(() -> (recodes(table, column) ? Encoding.applied(column) : column).withName(name));
    }

    /** Whether the column's bytes are taken for UTF-8. */
    boolean recodes(TableName table, Column column) {
        return encodings.stream().anyMatch(encoding -> encoding.covers(table, column)) && !hides(table, column.name());
    }

    /** Refuses a table that could not be kept in step in this shape. */
    public Table table(Table table) {
        return equals(NONE) ? table : shaping.shape(table.name(), unshaped(table), naming.shard(table.name()));
    }

    /** The columns that verify compares: the source's, and after them the added constants. Its key is the source's. */
    public Table compared(Table table) {
        Table unshaped = unshaped(table);
        return unshaped.withColumns(Stream.concat(
                        unshaped.columns().stream(),
                        shaping.addedTo(table.name()).stream()
                                .filter(column ->
                                        ShapedColumns.constantOf(column).isPresent()))
                .toList());
    }

    /** With the target's names and masks, and no column that the source lacks. */
    public Table unshaped(Table table) {
        if (equals(NONE)) {
            return table;
        }
        List<Column> columns = columns(table.name(), table.columns());
        requireSound(table, columns);
        return new Table(
                naming.table(table.name()),
                columns,
                table.indexes().stream()
                        .flatMap(index -> index(table, index).stream())
                        .toList(),
                table.foreignKeys().stream().map(key -> foreignKey(table, key)).toList(),
                table.collation(),
                table.engine(),
                table.versioning());
    }

    private void requireSound(Table table, List<Column> mapped) {
        if (mapped.isEmpty()) {
            throw new Refusal("--exclude-columns leaves " + table.name()
                    + " without a column. Leave the table out with --exclude.");
        }
        Set<String> names = new HashSet<>();
        for (Column column : mapped) {
            if (!names.add(column.name().toLowerCase(Locale.ROOT))) {
                throw new Refusal(
                        "Two columns of " + table.name() + " would be called " + column.name() + ". Change --rename.");
            }
        }
        for (Column column : table.keyColumns()) {
            if (!keepsValuesApart(table.name(), column)) {
                throw new Refusal(
                        table.name() + "." + column.name()
                                + " identifies the table's rows, so it cannot be left out or made constant. Mask it with hash.");
            }
        }
        for (Column column : table.columns()) {
            if (UNHASHABLE.contains(column.type().family())
                    && hides(table.name(), column.name())
                    && keepsValuesApart(table.name(), column)) {
                throw new Refusal(table.name() + "." + column.name() + " is "
                        + column.type().base()
                        + ", which has no one spelling to hash. Mask it with a constant, or leave it out.");
            }
        }
    }

    private Optional<Index> index(Table table, Index index) {
        if (!index.onColumnsOnly()
                || !table.columnsOf(index).stream().allMatch(column -> keepsValuesApart(table.name(), column))) {
            return Optional.empty();
        }
        List<Index.Part> parts = index.parts().stream()
                .map(part -> hides(table.name(), table.column(part.column()).name())
                        ? new Index.Part(part.column(), 0, part.descending())
                        : part)
                .toList();
        // Without its prefix, a unique index could take the place of the table's key.
        Index.Kind kind =
                index.kind() == Index.Kind.UNIQUE && !parts.equals(index.parts()) ? Index.Kind.PLAIN : index.kind();
        return Optional.of(new Index(index.name(), kind, parts, index.hashed(), index.implicit()));
    }

    /** A key over hidden values is left without columns. */
    private ForeignKey foreignKey(Table table, ForeignKey key) {
        Optional<String> hidden = Stream.concat(
                        table.columnsOf(key).stream()
                                .map(Column::name)
                                .filter(name -> hides(table.name(), name))
                                .map(name -> table.name() + "." + name),
                        key.parentColumns().stream()
                                .filter(name -> hides(key.parent(), name))
                                .map(name -> key.parent() + "." + name))
                .findFirst();
        if (hidden.isPresent() && key.cascades()) {
            throw new Refusal(
                    "The foreign key %s of %s cascades by the values of %s, so that column cannot be masked or left out.%nKeep the column, or leave %2$s out with --exclude."
                            .formatted(key.name(), table.name(), hidden.get()));
        }
        return new ForeignKey(
                key.name(),
                hidden.isPresent() ? List.of() : key.columns(),
                naming.table(key.parent()),
                key.parentColumns().stream()
                        .map(name -> naming.column(key.parent(), name))
                        .toList(),
                key.onDelete(),
                key.onUpdate());
    }

    /** Refuses a rename on the source that would take a column from under its rule. */
    public void requireStillHidden(Table before, Table after) {
        new Disclosures(this).requireSameCover(before, after);
        for (Column column : after.columns()) {
            before.findColumn(column.id())
                    .filter(former -> recodes(before.name(), column.withName(former.name()))
                            && !recodes(after.name(), column)
                            && !hides(after.name(), column.name()))
                    .ifPresent(former -> {
                        throw new Refusal(
                                        "%s.%s is read as UTF-8, and the source has renamed it to %s.%s, which would be read as latin1.%nAdd --encoding %s=utf8"
                                                .formatted(
                                                        before.name(),
                                                        former.name(),
                                                        after.name(),
                                                        column.name(),
                                                        ColumnPattern.naming(after.name(), column.name())))
                                .about(after.name());
                    });
        }
    }
}
