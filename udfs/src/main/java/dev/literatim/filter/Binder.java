package dev.literatim.filter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.literatim.mapping.Mapping;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Table;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds a condition's columns in a table, and reads each literal by its column's type. It throws a {@link Misfit}
 * wherever the source would convert a value, since servers differ in how they do that.
 */
record Binder(Table table, Mapping mapping) {
    private static final String UUID = "\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}";

    private Column column(Term name) {
        Column column = table.findColumn(name.text())
                .orElseThrow(() -> name.misfit(
                        "the table has no column " + name.text(),
                        "Name a column that it has, put text in quotes, or leave the table out with --exclude."));
        if (column.generatedFrom() != null && mapping.leavesOut(table.name(), column.name())) {
            throw name.misfit(
                    column.name() + " is generated and left out, so the pipeline does not follow its values",
                    "Take it out of --exclude-columns, or filter on the columns that it is computed from.");
        }
        return column;
    }

    Criterion isNull(Term name) {
        Column column = column(name);
        if (!column.nullable() && Scale.of(column.type()).equals(Optional.of(Scale.CALENDAR))) {
            throw name.misfit(
                    column.name()
                            + " is a date that cannot be NULL, for which the source takes IS NULL to mean a zero date in some places only",
                    "Compare it with '0000-00-00'.");
        }
        return new Criterion.IsNull(column);
    }

    Criterion nullSafe(Term name, Criterion comparison) {
        Column column = column(name);
        // Of a column that cannot be NULL, the source may take IS NULL to mean something else.
        return column.nullable()
                ? new Criterion.Junction(
                        Truth.FALSE, List.of(new Criterion.Not(new Criterion.IsNull(column)), comparison))
                : comparison;
    }

    Criterion comparison(Term name, Operator operator, List<Term> terms) {
        Column column = comparable(name);
        if (terms.get(0).is(Term.Kind.NAME)) {
            return ofColumns(column, operator, terms.get(0));
        }
        if (terms.get(0).is(Term.Kind.FALSITY) && !isWhole(column.type())) {
            throw name.misfit(
                    column.name() + " stands for a truth value, and is no integer", "Compare it with a literal.");
        }
        if (terms.size() > 1) {
            if (column.type().base() == DataType.TIME) {
                throw terms.get(0)
                        .misfit(
                                column.name() + " is a TIME, which some servers look for in a list as text",
                                "Write it with = and OR.");
            }
            terms.forEach(term -> requireSignFits(name, term));
        }
        Map<Boolean, List<Term>> literals = terms.stream()
                .filter(term -> !term.is(Term.Kind.NULL))
                // The zero date is printed as a number, which would make MySQL 5.7 convert the whole list.
                .collect(Collectors.partitioningBy(TimeLiterals::isZero));
        List<Criterion> parts = new ArrayList<>();
        for (List<Term> some : List.of(requireNonNull(literals.get(false)), requireNonNull(literals.get(true)))) {

            if (!some.isEmpty()) {
                parts.add(new Criterion.Tested(column, test(column, operator, some)));
            }
        }
        if (terms.stream().anyMatch(term -> term.is(Term.Kind.NULL))) {
            parts.add(new Criterion.Constant(Truth.UNKNOWN));
        }
        return parts.size() == 1 ? parts.get(0) : new Criterion.Junction(Truth.TRUE, parts);
    }

    private static boolean isWhole(ColumnType type) {
        return type.family() == DataType.Family.INTEGER || type.family() == DataType.Family.BIT;
    }

    /** In IN and BETWEEN, MySQL may take a signed integer for the unsigned one with the same bits. */
    void requireSignFits(Term name, Term term) {
        Column column = column(name);
        ColumnType type = column.type();
        if (isWhole(type) && term.is(Term.Kind.NUMBER)) {
            BigInteger whole = NumberLiterals.exact(term, column).key().toBigInteger();
            if ((type.unsigned() || type.base() == DataType.BIT)
                    ? whole.signum() < 0
                    : whole.bitLength() >= Long.SIZE) {
                throw term.misfit(
                        "IN or BETWEEN has a number that " + column.name()
                                + " cannot hold, which some servers take for another",
                        "Write one that it can hold.");
            }
        }
    }

    private Column comparable(Term name) {
        Column column = column(name);
        ColumnType type = column.type();
        boolean refused =
                switch (type.family()) {
                    case JSON, GEOMETRY, VECTOR, INET -> true;
                    // With a fixed number of decimals, the source compares within a tolerance.
                    case FLOAT, DOUBLE -> type.length() > 0;
                    // Servers print a SET with an empty label in several ways.
                    case ENUM, SET ->
                        type.charset().equals("binary")
                                || (type.base() == DataType.SET
                                        && type.members().contains(""));
                    default -> false;
                };
        if (refused) {
            throw name.misfit(
                    column.name() + " is of a type whose values cannot be compared exactly outside the source",
                    "Test it only with IS NULL, or filter on a stored generated column.");
        }
        return column;
    }

    private Criterion ofColumns(Column left, Operator operator, Term name) {
        Column right = comparable(name);
        Optional<Scale> scale = Scale.of(left.type());
        if (scale.isEmpty() || !scale.equals(Scale.of(right.type()))) {
            throw name.misfit(
                    left.name() + " and " + right.name() + " are not both numbers, dates or times of one kind",
                    "Compare each with a literal, or filter on a stored generated column.");
        }
        if (Stream.of(left, right).anyMatch(column -> mapping.hides(table.name(), column.name()))) {
            throw name.misfit(
                    "a hidden column is compared with another, and the pipeline keeps none of its values",
                    "Compare it with a literal.");
        }
        return new Criterion.Compared(left, operator, right, scale.get());
    }

    private static ValueTest test(Column column, Operator operator, List<Term> literals) {
        Optional<Scale> scale = Scale.of(column.type());
        if (scale.isPresent()) {
            return new ValueTest.OnScale(
                    scale.get(),
                    operator,
                    literals.stream()
                            .map(literal -> scale.get().point(literal, column))
                            .toList());
        } else if (column.type().family() == DataType.Family.BYTES) {
            return new ValueTest.OfBytes(
                    operator,
                    literals.stream().map(literal -> bytes(literal, column)).toList(),
                    bytes -> "_binary " + Printer.hex(bytes));
        } else if (column.type().family() == DataType.Family.UUID) {
            return new ValueTest.OfBytes(
                    operator,
                    literals.stream()
                            .map(literal -> uuid(literal, operator, column))
                            .toList(),
                    text -> "CAST('" + new String(text, UTF_8) + "' AS UUID)");
        }
        for (Term literal : literals) {
            if (!literal.is(Term.Kind.STRING)) {
                throw literal.misfit(
                        column.name() + " holds text, which the source would not compare as text with this",
                        "Compare it with a string in quotes.");
            }
        }
        return new ValueTest.OfText(requireNonNull(column.type().collation()), operator, literals);
    }

    private static byte[] bytes(Term literal, Column column) {
        if (!literal.is(Term.Kind.STRING, Term.Kind.HEX)) {
            throw literal.misfit(
                    column.name() + " holds bytes, which the source would convert to compare them with this",
                    "Write a string in quotes, or X'0A1B'.");
        }
        return literal.is(Term.Kind.HEX)
                ? HexFormat.of().parseHex(literal.text())
                : literal.text().getBytes(UTF_8);
    }

    private static byte[] uuid(Term literal, Operator operator, Column column) {
        if (!literal.is(Term.Kind.STRING)
                || !literal.text().matches(UUID)
                || (operator != Operator.EQUAL && operator != Operator.UNEQUAL)) {
            throw literal.misfit(
                    column.name() + " is a UUID, which can only be equal to another or not",
                    "Use =, <> or IN, with strings such as '123e4567-e89b-12d3-a456-426614174000'.");
        }
        return literal.text().toLowerCase(Locale.ROOT).getBytes(UTF_8);
    }

    Criterion like(Term name, LikePattern pattern) {
        Column column = comparable(name);
        Collation collation = column.type().collation();
        if (column.type().family() == DataType.Family.BYTES) {
            return new Criterion.Tested(column, new ValueTest.BytesLike(pattern.inBytes()));
        } else if (collation == null) {
            throw name.misfit(column.name() + " holds no text for LIKE to match", "Use a comparison or BETWEEN.");
        }
        return new Criterion.Tested(column, new ValueTest.TextLike(collation, pattern));
    }
}
