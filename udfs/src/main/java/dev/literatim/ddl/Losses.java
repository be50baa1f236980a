package dev.literatim.ddl;

import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Engine;
import dev.literatim.schema.Fill;
import dev.literatim.schema.Table;
import java.util.Collections;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks for what an ALTER may have done to values. Only a change that is certain to keep every one of them passes. */
record Losses(Table before, Table after, Rules rules) {
    /** Every sequence of bytes in these has a character in utf8mb4. */
    private static final Set<String> WITHIN_UTF8MB4 = Set.of("latin1", "utf8mb3");

    @Nullable
    String first() {
        if (!keepsRows()) {
            return "its engine became " + after.engine();
        }
        if (!inAnotherZone().isEmpty()) {
            return "the source may have computed a generated column again, in another time zone";
        }
        return after.columns().stream()
                .map(this::of)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    boolean keepsRows() {
        return before.engine().equals(after.engine())
                || (Engine.of(before.engine()) == Engine.ORDINARY && Engine.of(after.engine()) == Engine.ORDINARY);
    }

    /** With the generated columns that are computed from them. */
    Set<Integer> rewritten() {
        Set<Column> recomputed = inAnotherZone();
        return after.columns().stream()
                .filter(column -> Stream.concat(Stream.of(column), GeneratedColumns.allInputsOf(after, column).stream())
                        .anyMatch(own -> recomputed.contains(own) || of(own) != null))
                .map(Column::id)
                .collect(Collectors.toSet());
    }

    // The log has the session's time zone only if the statement used it, as one that rebuilds such a column does.
    private Set<Column> inAnotherZone() {
        return rules.session().timeZone() == null
                ? Set.of()
                : GeneratedColumns.unsteady(after, column -> true).keySet();
    }

    private @Nullable String of(Column column) {
        Column former = before.findColumn(column.id()).orElse(null);
        if (former == null) {
            return column.fill() instanceof Fill.Computed
                    ? "the source computed the values of the new column " + column.name()
                    : null;
        }
        if (!widens(former.type(), column.type())) {
            return "the source converted the values of " + column.name();
        }
        if (former.nullable()
                && !column.nullable()
                && !(strict() && column.type().base() != DataType.TIMESTAMP)) {
            return "the source may have replaced nulls in " + column.name();
        }
        if (column.autoIncrement() && !former.autoIncrement()) {
            return "the source may have numbered rows in " + column.name();
        }
        if (!Objects.equals(former.generatedFrom(), column.generatedFrom())
                || (column.generatedFrom() != null && inputChanged(column.generatedFrom()))) {
            return "the source computed " + column.name() + " again";
        }
        return null;
    }

    private boolean strict() {
        return rules.has(Rules.Mode.STRICT_ALL_TABLES)
                || (rules.has(Rules.Mode.STRICT_TRANS_TABLES) && after.engine().equals("innodb"));
    }

    private boolean inputChanged(String expression) {
        return before.columns().stream()
                .anyMatch(former ->
                        GeneratedColumns.mayName(expression, former.name().toLowerCase(Locale.ROOT))
                                && after.findColumn(former.id())
                                        .filter(now -> now.type().equals(former.type())
                                                && now.name().equalsIgnoreCase(former.name()))
                                        .isEmpty());
    }

    private boolean widens(ColumnType from, ColumnType to) {
        if (from.equals(to)) {
            return true;
        }
        boolean keepsSign = from.unsigned() || !to.unsigned();
        return from.family() == to.family()
                && switch (to.family()) {
                    case INTEGER ->
                        keepsSign
                                && to.base().width()
                                        >= from.base().width() + (from.unsigned() && !to.unsigned() ? 1 : 0);
                    case DECIMAL ->
                        keepsSign
                                && to.scale() >= from.scale()
                                && to.length() - to.scale() >= from.length() - from.scale();
                    case BIT -> to.length() >= from.length();
                    case TIME, DATETIME, TIMESTAMP -> to.scale() >= from.scale();
                    case TEXT -> keepsCharacters(from, to) && keepsSpaces(from, to) && holds(to, from);
                    case BYTES -> from.base() != DataType.BINARY && to.base() != DataType.BINARY && holds(to, from);
                    // Values are carried over by their labels, which a new one must not come before and equal.
                    case ENUM, SET ->
                        Objects.equals(from.collation(), to.collation())
                                && (strict() || isPrefix(from, to))
                                && (to.base() == DataType.ENUM
                                        ? to.members().containsAll(from.members())
                                        : to.members().stream()
                                                .filter(from.members()::contains)
                                                .toList()
                                                .equals(from.members()));
                    default -> false;
                };
    }

    private static boolean isPrefix(ColumnType from, ColumnType to) {
        return Collections.indexOfSubList(to.members(), from.members()) == 0;
    }

    private static boolean keepsCharacters(ColumnType from, ColumnType to) {
        return from.charset().equals(to.charset())
                || (to.charset().equals("utf8mb4") && WITHIN_UTF8MB4.contains(from.charset()));
    }

    private boolean keepsSpaces(ColumnType from, ColumnType to) {
        return from.base() == DataType.CHAR
                ? !rules.has(Rules.Mode.PAD_CHAR_TO_FULL_LENGTH)
                : to.base() != DataType.CHAR;
    }

    private boolean holds(ColumnType to, ColumnType from) {
        if (!to.base().largeObject()) {
            return !from.base().largeObject() && to.length() >= from.length();
        }
        long bytes = from.base().largeObject()
                ? TypeSpec.capacity(from.base())
                : (long) from.length() * rules.maxBytes(from);
        boolean grows = from.charset().equals("latin1") && !to.charset().equals("latin1");
        return TypeSpec.capacity(to.base()) >= bytes * (grows ? 3 : 1);
    }
}
