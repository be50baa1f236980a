package dev.literatim.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.literatim.encode.Format;
import dev.literatim.filter.RowFilters;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ServerVersion;
import dev.literatim.schema.Table;
import dev.literatim.text.JsonTypeQuery;
import dev.literatim.text.Transcoder;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The queries that give a table's rows in cell form, by ranges of its key. */
public final class Selects {
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?(e-?\\d+)?");

    private Selects() {}

    /** Gives the expression for each column of a table whose rows go to this format. */
    public static Function<Column, String> cellsFor(Table table, Format format, ServerVersion server) {
        return column ->
                column.type().base() == DataType.JSON && format.keepsJsonTypes() && !format.hides(table.name(), column)
                        ? JsonTypeQuery.of(SourceSql.name(column.name()), server)
                        : cell(column);
    }

    /** As {@link #cellsFor}, with NULL for a column that is outside the key and that the format does not read. */
    public static Function<Column, String> neededCells(Table table, Format format, ServerVersion server) {
        Function<Column, String> cells = cellsFor(table, format, server);
        Predicate<Column> needed = format.reads(table).or(table.keyColumns()::contains);
        return column -> needed.test(column) ? cells.apply(column) : "NULL";
    }

    public static String all(Table table, Function<Column, String> cells) {
        return "SELECT " + table.columns().stream().map(cells).collect(joining(", ")) + " FROM "
                + SourceSql.name(table.name());
    }

    public static String range(
            Table table, Function<Column, String> cells, @Nullable List<String> after, @Nullable List<String> upTo) {
        return range(table, cells, Optional.empty(), after, upTo);
    }

    /** The same, of the rows that meet a {@link #filter}. */
    public static String range(
            Table table,
            Function<Column, String> cells,
            Optional<String> filter,
            @Nullable List<String> after,
            @Nullable List<String> upTo) {
        return all(table, cells) + within(table, filter, after, upTo);
    }

    /** The condition that the rows of a table must meet, if it has a row filter. */
    public static Optional<String> filter(Table table, RowFilters filters, Function<String, Transcoder> transcoders) {
        return filters.sql(table, column -> SourceSql.name(column.name()), transcoders);
    }

    public static String all(Table table, Function<Column, String> cells, Optional<String> filter) {
        return all(table, cells) + filter.map(" WHERE "::concat).orElse("");
    }

    /** What stands after FROM for those rows of a table that meet a {@link #filter}. */
    public static String passing(Table table, Optional<String> filter) {
        return filter.isEmpty()
                ? SourceSql.name(table.name())
                : "(" + all(table, column -> SourceSql.name(column.name()), filter) + ") passing";
    }

    /** The key that lies so many rows on, if there is one. */
    public static String keyAhead(Table table, @Nullable List<String> after, long rows) {
        return "SELECT " + cells(table.keyColumns()) + " FROM " + SourceSql.name(table.name())
                + within(table, Optional.empty(), after, null) + " LIMIT 1 OFFSET " + (rows - 1);
    }

    public static String withKeys(Table table, Function<Column, String> cells, List<List<String>> keys) {
        return all(table, cells) + where(table.keyColumns(), keys);
    }

    public static String where(List<Column> key, List<List<String>> keys) {
        return keys.stream()
                .map(cells -> IntStream.range(0, key.size())
                        .mapToObj(i -> SourceSql.name(key.get(i).name()) + " = "
                                + literal(key.get(i).type(), HexFormat.of().parseHex(cells.get(i))))
                        .collect(joining(" AND ")))
                .collect(joining(" OR ", " WHERE ", ""));
    }

    public static List<String> key(Stream<byte @Nullable []> cells) {
        return cells.map(cell -> HexFormat.of().formatHex(requireNonNull(cell))).toList();
    }

    private static String cells(List<Column> columns) {
        return columns.stream().map(Selects::cell).collect(joining(", "));
    }

    public static String cell(Column column) {
        String name = SourceSql.name(column.name());
        ColumnType type = column.type();
        return switch (type.family()) {
            case ENUM, SET, YEAR -> "CAST(" + name + " AS UNSIGNED)";
            case INTEGER -> type.zerofill() ? "CAST(" + name + " AS UNSIGNED)" : name;
            case DECIMAL ->
                type.zerofill() ? "CAST(" + name + " AS DECIMAL(" + type.length() + ", " + type.scale() + "))" : name;
            // A plain FLOAT is rounded to six digits, and a DOUBLE(M,D) to D places. Adding zero would lose -0.
            case FLOAT -> name + " * 1e0";
            case DOUBLE -> type.length() > 0 || type.zerofill() ? name + " * 1e0" : name;

            default -> name;
        };
    }

    private static String within(
            Table table, Optional<String> filter, @Nullable List<String> after, @Nullable List<String> upTo) {
        List<Column> key = table.keyColumns();
        StringJoiner where = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
        if (after != null) {
            where.add(after(key, after));
        }
        if (upTo != null) {
            where.add(compare(key, upTo, "<", "<="));
        }
        filter.ifPresent(where::add);
        return where + " ORDER BY "
                + key.stream()
                        .map(column -> SourceSql.name(table.name()) + "." + SourceSql.name(column.name()))
                        .collect(joining(", "));
    }

    /** The condition for the keys that follow this one. */
    public static String after(List<Column> key, List<String> bound) {
        return compare(key, bound, ">", ">");
    }

    // The optimizer makes no range out of a comparison of rows, so it is spelled out.
    private static String compare(List<Column> key, List<String> bound, String beyond, String atLast) {
        StringJoiner alternatives = new StringJoiner(" OR ", "(", ")");
        StringBuilder equalSoFar = new StringBuilder();
        for (int i = 0; i < key.size(); i++) {
            String name = SourceSql.name(key.get(i).name());
            String value = literal(key.get(i).type(), HexFormat.of().parseHex(bound.get(i)));
            alternatives.add(
                    "(" + equalSoFar + name + " " + (i == key.size() - 1 ? atLast : beyond) + " " + value + ")");
            equalSoFar.append(name).append(" = ").append(value).append(" AND ");
        }
        return alternatives.toString();
    }

    private static String literal(ColumnType type, byte[] cell) {
        String hex = "X'" + HexFormat.of().formatHex(cell) + "'";
        String text = new String(cell, UTF_8);
        return switch (type.family()) {
            case INTEGER, DECIMAL, YEAR, ENUM, SET -> number(text);
            case FLOAT, DOUBLE -> number(text) + (text.contains("e") ? "" : "e0");
            case BIT -> new BigInteger(1, cell).toString();
            case TEXT -> "_" + type.charset() + " " + hex;
            case BYTES, GEOMETRY, VECTOR -> hex;
            case DATE, TIME, DATETIME, TIMESTAMP, JSON, UUID, INET -> SourceSql.text(text);
        };
    }

    private static String number(String text) {
        if (!NUMBER.matcher(text).matches()) {
            throw new Refusal("A chunk's stored bound is not a number. Copy its table again with `literatim recopy`.");
        }
        return text;
    }
}
