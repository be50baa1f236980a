package dev.literatim.encode;

import dev.literatim.bytes.Cursor;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Refuses the values that a narrower type than the job's own would not hold exactly. The server itself rounds numbers
 * and times, and cuts or pads spaces, in silence.
 */
final class PostgresLimits {
    static final String WIDEN =
            "Give the target's column a type that holds it, and run again. Or change the value on the source, and copy its table again with `literatim recopy`.";

    private PostgresLimits() {}

    /** Looks at each field that the other encoder has written. */
    static CellEncoder within(PremadeColumn column, CellEncoder spelling) {
        Predicate<String> fits = fits(column);
        return (cell, offset, length, out) -> {
            int start = out.size();
            spelling.write(cell, offset, length, out);
            Fields.Field field = Fields.readLine(new Cursor(out.array(), start, out.size() - start))
                    .get(0);
            if (!field.isNull() && !fits.test(field.text())) {
                throw new Unfit("a value that the target's " + column.type() + " does not hold exactly", WIDEN);
            }
        };
    }

    private static Predicate<String> fits(PremadeColumn column) {
        if (column.labels() != null) {
            return Set.copyOf(column.labels())::contains;
        }
        PostgresType type = PostgresType.parse(column.type());
        Predicate<String> isShort = text -> text.codePointCount(0, text.length()) <= type.length();
        return switch (type.name()) {
            case "varchar" -> isShort;
            case "character" -> isShort.and(text -> !text.endsWith(" "));
            case "smallint" -> text -> new BigInteger(text).bitLength() < Short.SIZE;
            case "integer" -> text -> new BigInteger(text).bitLength() < Integer.SIZE;
            case "bigint" -> text -> new BigInteger(text).bitLength() < Long.SIZE;
            case "numeric" ->
                text -> {
                    BigDecimal number = new BigDecimal(text).stripTrailingZeros();
                    return number.signum() == 0
                            || (number.scale() <= type.scale()
                                    && number.precision() - number.scale() <= type.length() - type.scale());
                };
            default -> text -> placesIn(text) <= type.length();
        };
    }

    private static int placesIn(String time) {
        int point = time.indexOf('.');
        int end = time.length();
        while (point >= 0 && time.charAt(end - 1) == '0') {
            end--;
        }
        return point < 0 ? 0 : end - point - 1;
    }
}
