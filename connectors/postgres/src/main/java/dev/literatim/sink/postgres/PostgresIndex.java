package dev.literatim.sink.postgres;

import static java.util.stream.Collectors.joining;

import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.Index;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.TargetTables;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * An index that a table should have. PostgreSQL names it, since its names are shared across a schema, and it is found
 * again by the signature in its comment, which renaming a table or a column does not change.
 *
 * @param longForm the indexes that take its place once a value is too long for it; empty if none can be
 * @param condition a WHERE clause with a space before it, or empty
 */
record PostgresIndex(
        String signature,
        Index.Kind kind,
        String method,
        String columns,
        TargetTables.Stage stage,
        List<PostgresIndex> longForm,
        String condition) {
    PostgresIndex(
            String signature,
            Index.Kind kind,
            String method,
            String columns,
            TargetTables.Stage stage,
            List<PostgresIndex> longForm) {
        this(signature, kind, method, columns, stage, longForm, "");
    }

    private static final Pattern UNORDERED = Pattern.compile("json|geometry");
    private static final int MOST_COLUMNS = 32;
    private static final String BTREE = "btree";

    /** A little less than a B-tree's entry can hold. */
    private static final int LONGEST_ENTRY = 2600;

    private static final int LONGEST_NUMBER = 48;
    private static final int LONGEST_CHARACTER = 4;

    /** Full-text, spatial and functional indexes have no counterpart. */
    static List<PostgresIndex> of(PostgresDialect dialect, Table table) {
        Map<String, PostgresIndex> indexes = new LinkedHashMap<>();
        for (Index index : table.indexes()) {
            if (index.ordinary()
                    && index.parts().size() <= MOST_COLUMNS
                    && table.columnsOf(index).stream()
                            .noneMatch(column -> UNORDERED
                                    .matcher(dialect.type(table, column))
                                    .matches())) {
                boolean identifies = table.rowKey().filter(index::equals).isPresent();
                boolean cut =
                        index.unique() && !identifies && index.parts().stream().anyMatch(part -> part.prefix() > 0);
                // An index over prefixes keeps them unique, but serves no look-up.
                Stream.concat(
                                Stream.of(of(dialect, table, index, index.kind(), cut, identifies)),
                                cut
                                        ? Stream.of(of(dialect, table, index, Index.Kind.PLAIN, false, false))
                                        : Stream.empty())
                        .map(one -> index.unique() && !identifies && ShapedColumns.keepsDeleted(table)
                                ? one.ofLiveRows(dialect)
                                : one)
                        .forEach(one -> indexes.putIfAbsent(one.signature(), one));
            }
        }
        List<Column> hashed = RowHash.columns(dialect, table);
        if (table.rowKey().isEmpty() && !hashed.isEmpty()) {
            String signature = "literatim ROWS"
                    + hashed.stream()
                            .map(column -> " " + column.id() + ":" + dialect.type(table, column))
                            .collect(joining());
            indexes.put(
                    signature,
                    plain(signature, RowHash.of(dialect, table, column -> RowHash.asOwnType(dialect, table, column))));
        }
        return List.copyOf(indexes.values());
    }

    private static PostgresIndex of(
            PostgresDialect dialect, Table table, Index index, Index.Kind kind, boolean cut, boolean identifies) {
        String signature = "literatim " + kind
                + index.parts().stream()
                        .map(part -> " " + part.column() + ":" + part.prefix())
                        .collect(joining());
        List<Part> parts = index.parts().stream()
                .map(part -> Part.of(dialect, table, part, cut))
                .toList();
        TargetTables.Stage stage =
                kind != Index.Kind.PLAIN && !identifies ? TargetTables.Stage.CONVERGED : TargetTables.Stage.LOADED;
        return new PostgresIndex(
                signature,
                kind,
                BTREE,
                parts.stream().map(Part::sql).collect(joining(", ")),
                stage,
                parts.stream().mapToLong(Part::bytes).sum() > LONGEST_ENTRY
                        ? longForm(signature, kind, parts, stage, cut)
                        : List.of());
    }

    /**
     * A B-tree has digests in the place of the long values, and an index of another method finds rows by the longest. A
     * hash index is slow over many equal values, so it is kept for those which would make any other large.
     */
    private static List<PostgresIndex> longForm(
            String signature, Index.Kind kind, List<Part> parts, TargetTables.Stage stage, boolean cut) {
        Predicate<Part> isLong = part -> part.bytes() > LONGEST_ENTRY / parts.size();
        List<PostgresIndex> indexes = new ArrayList<>();
        if (kind != Index.Kind.PLAIN || !isLong.test(parts.get(0))) {
            indexes.add(new PostgresIndex(
                    signature + " digests",
                    kind == Index.Kind.PLAIN ? kind : Index.Kind.UNIQUE,
                    BTREE,
                    parts.stream()
                            .map(part -> isLong.test(part) ? part.digest() : part.sql())
                            .collect(joining(", ")),
                    stage,
                    List.of()));
        }
        if (!cut) {
            Part longest = Collections.max(parts, Comparator.comparingLong(Part::bytes));
            indexes.add(new PostgresIndex(
                    signature + " look-up",
                    Index.Kind.PLAIN,
                    longest.type().startsWith("varchar") ? "spgist" : "hash",
                    longest.sql(),
                    stage,
                    List.of()));
        }
        return indexes;
    }

    /** Whether even plain ASCII of this type can be too long for a B-tree. */
    static boolean tooLongIn(ColumnType type) {
        return type.holdsString()
                && (type.base().largeObject() ? type.base().width() > 1 : type.length() > LONGEST_ENTRY);
    }

    Stream<PostgresIndex> inEachForm() {
        return Stream.concat(Stream.of(this), longForm.stream());
    }

    private PostgresIndex ofLiveRows(PostgresDialect dialect) {
        return new PostgresIndex(
                signature,
                kind,
                method,
                columns,
                stage,
                longForm.stream().map(index -> index.ofLiveRows(dialect)).toList(),
                " WHERE " + dialect.quote(ShapedColumns.DELETED_AT) + " IS NULL");
    }

    PostgresIndex notUnique() {
        return new PostgresIndex(
                signature,
                Index.Kind.PLAIN,
                method,
                columns,
                stage,
                longForm.stream().map(PostgresIndex::notUnique).toList(),
                condition);
    }

    /** Whether an index with this comment is this one, or one of its long form. */
    boolean signed(String comment) {
        return comment.equals(signature) || longForm.stream().anyMatch(index -> index.signed(comment));
    }

    /** The name is empty, or quoted and followed by a space. */
    String creation(PostgresDialect dialect, TableName table, String name) {
        return kind == Index.Kind.PRIMARY
                ? "ALTER TABLE " + dialect.quote(table) + " ADD PRIMARY KEY (" + columns + ")"
                : "CREATE " + (kind == Index.Kind.UNIQUE ? "UNIQUE " : "") + "INDEX " + name + "ON "
                        + dialect.quote(table) + (method.equals(BTREE) ? "" : " USING " + method) + " (" + columns + ")"
                        + condition;
    }

    String signing(PostgresDialect dialect, TableName index) {
        return "COMMENT ON INDEX " + dialect.quote(index) + " IS " + dialect.text(signature);
    }

    private static PostgresIndex plain(String signature, String columns) {
        return new PostgresIndex(signature, Index.Kind.PLAIN, BTREE, columns, TargetTables.Stage.LOADED, List.of());
    }

    /** A column or its prefix, with the most bytes that it can take. */
    private record Part(String sql, String type, long bytes) {
        static Part of(PostgresDialect dialect, Table table, Index.Part part, boolean cut) {
            Column column = table.column(part.column());
            String type = dialect.type(table, column);
            boolean citext = dialect.format().isCitext(table.name(), column);
            if (!column.type().holdsString() || !(citext || type.matches("text|varchar.*|bytea"))) {
                return new Part(dialect.quote(column), type, LONGEST_NUMBER);
            }
            long unit = column.type().collation() == null ? 1 : LONGEST_CHARACTER;
            return cut && part.prefix() > 0
                    ? new Part(
                            "substr(" + (citext ? folded(dialect.quote(column)) : dialect.quote(column)) + ", 1, "
                                    + part.prefix() + ")",
                            type,
                            unit * part.prefix())
                    : new Part(
                            dialect.quote(column),
                            citext ? "citext" : type,
                            column.type().base().largeObject()
                                    ? Integer.MAX_VALUE
                                    : unit * column.type().length());
        }

        private static String folded(String value) {
            return "lower(" + value + "::text)";
        }

        /** An index may not call convert_to, and decode gives the same bytes once the backslashes are doubled. */
        String digest() {
            return "sha256("
                    + (type.equals("bytea")
                            ? sql
                            : "decode(replace(" + (type.equals("citext") ? folded(sql) : sql)
                                    + ", '\\', '\\\\'), 'escape')")
                    + ")";
        }
    }
}
