package dev.literatim.ddl;

import dev.literatim.schema.Collation;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Fill;
import dev.literatim.schema.Index;
import dev.literatim.schema.Table;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Applies a statement's edits to a table, in the server's own order. A CREATE is an edit of a table with nothing. */
record Reshaping(Table before, Edits edits, Rules rules) {
    Table result(Collation database) {
        if (edits.unreadable != null) {
            throw new DdlException(edits.unreadable);
        }
        Collation collation = before.collation();
        for (CollationChoice choice : List.of(edits.conversion, edits.collation)) {
            collation = choice.resolve(choice.resets() ? database : collation, rules);
        }
        Table table = new Table(
                before.name(),
                columns(collation),
                List.of(),
                List.of(),
                collation,
                edits.engine == null ? before.engine() : edits.engine,
                before.versioning());
        if (table.columns().isEmpty()
                || table.columns().stream()
                                .map(column -> column.name().toLowerCase(Locale.ROOT))
                                .distinct()
                                .count()
                        < table.columns().size()) {
            throw new DdlException("it leaves the table with no columns, or with two of one name");
        }
        if (edits.conversion.stated()) {
            table = converted(
                    table, edits.conversion.resolve(edits.conversion.resets() ? database : before.collation(), rules));
        }
        List<Index> indexes = new Indexes(before, table, edits, rules).result();
        Set<Integer> primary = indexes.stream()
                .filter(index -> index.kind() == Index.Kind.PRIMARY)
                .flatMap(index -> index.parts().stream())
                .map(Index.Part::column)
                .collect(Collectors.toSet());
        List<Column> columns = table.columns().stream()
                .map(column -> column.nullable() && primary.contains(column.id()) ? notNull(column) : column)
                .toList();
        return new Table(
                table.name(),
                columns,
                indexes,
                ForeignKeys.after(before, table, edits, rules.server()),
                collation,
                table.engine(),
                versioning(table));
    }

    private static Column notNull(Column column) {
        Fill fill = column.fill() instanceof Fill.Null ? Fills.implicit(column.type(), false) : column.fill();
        return new Column(
                column.id(),
                column.name(),
                column.type(),
                false,
                fill,
                column.defaultText(),
                column.generatedFrom(),
                column.autoIncrement(),
                column.invisible());
    }

    private Table.@Nullable Versioning versioning(Table table) {
        if (!edits.versioned && edits.rowEnd == null) {
            return before.versioning();
        }
        if (!before.columns().isEmpty()) {
            throw new DdlException("it changes the table's system versioning");
        }
        Column rowEnd = edits.rowEnd == null ? null : column(table, edits.rowEnd);
        if (rowEnd != null && rowEnd.type().base() != DataType.TIMESTAMP) {
            throw new DdlException(
                    "it is versioned by transaction id, and MariaDB logs changes to such a table as statements");
        }
        return new Table.Versioning(rowEnd == null ? null : rowEnd.id());
    }

    private List<Column> columns(Collation collation) {
        for (Edits.Drop drop : edits.drops) {
            if (drop.what() == Edits.Dropped.COLUMN && !drop.ifExists()) {
                column(before, drop.name());
            }
        }
        List<Column> columns = new ArrayList<>(before.columns());
        columns.removeIf(column -> edits.drops(Edits.Dropped.COLUMN, column.name()));
        for (Edits.Adjustment adjustment : edits.adjustments) {
            if (!adjustment.ifExists() || before.findColumn(adjustment.column()).isPresent()) {
                int at = position(columns, column(before, adjustment.column()).id());
                columns.set(at, adjustment.change().apply(columns.get(at)));
            }
        }
        // Every changed column takes its new name before any is moved, since AFTER means the new names.
        Map<Edits.Definition, Column> defined = new LinkedHashMap<>();
        int nextId = before.columns().stream().mapToInt(Column::id).max().orElse(-1) + 1;
        for (Edits.Definition definition : edits.definitions) {
            String name = definition.column().name();
            if (definition.replaces() == null) {
                if (!definition.conditional()
                        || (before.findColumn(name).isEmpty()
                                && defined.values().stream()
                                        .noneMatch(column -> column.name().equalsIgnoreCase(name)))) {
                    defined.put(definition, definition.column().resolve(nextId++, collation));
                }
            } else if (!definition.conditional()
                    || before.findColumn(definition.replaces()).isPresent()) {
                Column column = definition
                        .column()
                        .resolve(column(before, definition.replaces()).id(), collation);
                columns.set(position(columns, column.id()), column);
                defined.put(definition, column);
            }
        }
        defined.forEach((definition, column) -> place(definition, column, columns));
        return columns;
    }

    private void place(Edits.Definition definition, Column column, List<Column> columns) {
        String after = definition.after();
        if (after != null) {
            columns.remove(column);
            columns.add(after.isEmpty() ? 0 : columns.indexOf(column(before.withColumns(columns), after)) + 1, column);
        } else if (definition.replaces() == null) {
            columns.add(column);
        }
    }

    private Table converted(Table table, Collation to) {
        if (!edits.definitions.isEmpty()) {
            throw new DdlException("the servers differ on what CONVERT TO does to columns that are defined beside it");
        }
        return table.withColumns(table.columns().stream()
                .map(column -> column.type().charset().equals("binary") ? column : converted(column, to))
                .toList());
    }

    private Column converted(Column column, Collation to) {
        ColumnType type = column.type();
        if (type.family() != DataType.Family.TEXT) {
            if (!type.charset().equals(to.charset())
                    && !type.members().stream()
                            .allMatch(label -> Arrays.equals(
                                    rules.charsets().encode(type.charset(), label),
                                    rules.charsets().encode(to.charset(), label)))) {
                throw new DdlException("the servers differ on what CONVERT TO does to the labels of " + column.name());
            }
            return column.withType(new ColumnType(type.base(), 0, 0, false, false, to, type.members()));
        }
        long characters =
                type.base().largeObject() ? TypeSpec.capacity(type.base()) / rules.maxBytes(type) : type.length();
        Column changed = column.withType(TypeSpec.string(type.base(), characters, to, rules));
        return column.fill() instanceof Fill.Constant constant
                ? changed.withDefault(
                        new Fills(changed.type(), rules).of(new Literal.Text(constant.cell(), type.charset())),
                        column.defaultText())
                : changed;
    }

    static Column column(Table table, String name) {
        return table.findColumn(name).orElseThrow(() -> new DdlException("there is no column " + name));
    }

    private static int position(List<Column> columns, int id) {
        return IntStream.range(0, columns.size())
                .filter(i -> columns.get(i).id() == id)
                .findFirst()
                .orElseThrow(() -> new DdlException("it changes a column that it drops"));
    }
}
