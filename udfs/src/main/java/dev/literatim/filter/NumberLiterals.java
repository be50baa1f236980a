package dev.literatim.filter;

import dev.literatim.schema.Column;
import java.math.BigDecimal;

/** Reads the literals that are compared with a numeric column. */
final class NumberLiterals {
    private static final int MOST_DIGITS = 65;
    private static final int MOST_DECIMALS = 30;

    private NumberLiterals() {}

    static Scale.Point exact(Term literal, Column column) {
        BigDecimal value = decimal(literal, column);
        return new Scale.Point(value, value.toPlainString());
    }

    static Scale.Point year(Term literal, Column column) {
        Scale.Point point = exact(literal, column);
        if (!point.sql().matches("0|\\d{4}")) {
            throw literal.misfit(
                    column.name() + " is a YEAR, and the source would guess at this one's century",
                    "Write a year in four digits, or 0.");
        }
        return point;
    }

    static Scale.Point approximate(Term literal, Column column) {
        double value = Double.parseDouble(
                literal.is(Term.Kind.APPROXIMATE)
                        ? literal.text()
                        : decimal(literal, column).toString());
        if (Double.isInfinite(value)) {
            throw literal.misfit("the number is too large for a DOUBLE", "Write a smaller one.");
        }
        String digits = Double.toString(value + 0.0);
        return new Scale.Point(Scale.key(value), digits.contains("E") ? digits : digits + "E0");
    }

    private static BigDecimal decimal(Term literal, Column column) {
        if (!literal.is(Term.Kind.NUMBER, Term.Kind.FALSITY)) {
            throw literal.misfit(
                    column.name() + " is a number, and the source would convert both sides to compare it with this",
                    "Write a number in plain digits, without quotes.");
        }
        BigDecimal value = new BigDecimal(literal.text());
        if (value.precision() > MOST_DIGITS || value.scale() > MOST_DECIMALS) {
            throw literal.misfit(
                    "the number has more digits than a DECIMAL", "Write at most 65, and 30 of them after the point.");
        }
        return value;
    }
}
