package dev.literatim.filter;

import dev.literatim.bytes.Bytes;
import dev.literatim.schema.Column;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads the literals that are compared with a date or a time. It takes one spelling, where the source guesses at many.
 */
final class TimeLiterals {
    private static final Pattern MOMENT = Pattern.compile(
            "(\\d{4}-\\d\\d-\\d\\d)(?:[ T](\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,6})?)?)(Z|[-+]\\d\\d:\\d\\d)?)?");
    private static final Pattern ZERO = Pattern.compile("0000-00-00( 00:00:00(\\.0{1,6})?)?");
    private static final Pattern DURATION = Pattern.compile("(-?)(\\d{1,3}):([0-5]\\d):([0-5]\\d(?:\\.\\d{1,6})?)");
    private static final BigDecimal LONGEST_SECONDS = BigDecimal.valueOf(839 * 3600 - 1);
    private static final DateTimeFormatter CELL_FORM =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);

    /** For each digit of a DATETIME(6), one more than the greatest that may stand there. */
    private static final int[] RADIXES = {10, 10, 10, 10, 2, 10, 4, 10, 3, 10, 6, 10, 6, 10, 10, 10, 10, 10, 10, 10};

    /** As a number, since a session's {@code sql_mode} may forbid the string. */
    private static final Scale.Point ZERO_DATE = new Scale.Point(BigDecimal.ZERO, "0");

    private static final BigDecimal FIRST_TIMESTAMP = key(new Bytes().putUtf8("1970-01-01 00:00:01"));

    private TimeLiterals() {}

    /** Of a date or a moment in cell form. */
    static BigDecimal key(Bytes text) {
        long key = 0;
        int at = 0;
        for (int radix : RADIXES) {
            at += at < text.size() && (text.array()[at] < '0' || text.array()[at] > '9') ? 1 : 0;
            key = key * radix + (at < text.size() ? text.array()[at++] - '0' : 0);
        }
        return BigDecimal.valueOf(key);
    }

    static Scale.Point calendar(Term literal, Column column) {
        if (isZero(literal)) {
            return ZERO_DATE;
        }
        Matcher parts = moment(literal, column);
        if (parts.group(3) != null) {
            throw literal.misfit(
                    column.name() + " is a " + column.type().base() + ", which has no time zone",
                    "Leave the offset out.");
        }
        return point(literal, column, parts);
    }

    static Scale.Point timestamp(Term literal, Column column) {
        if (isZero(literal)) {
            return ZERO_DATE;
        }
        Matcher parts = moment(literal, column);
        if (parts.group(3) == null) {
            throw literal.misfit(
                    column.name() + " is a TIMESTAMP, so this would mean another moment in each session's time zone",
                    "Give the time with its offset, as in '2026-03-01 00:00:00+00:00'.");
        }
        Scale.Point point = point(literal, column, parts);
        // MySQL 8 settles such a comparison without reading the column, and so gets a zero date wrong.
        if (point.key().compareTo(FIRST_TIMESTAMP) < 0) {
            throw literal.misfit(
                    "the moment lies before any that a TIMESTAMP can hold",
                    "Write one from '1970-01-01 00:00:01+00:00' on, or '0000-00-00'.");
        }
        return point;
    }

    static boolean isZero(Term literal) {
        return literal.is(Term.Kind.STRING) && ZERO.matcher(literal.text()).matches();
    }

    private static Matcher moment(Term literal, Column column) {
        Matcher parts = MOMENT.matcher(literal.text());
        if (!parts.matches()
                || !literal.is(Term.Kind.STRING, parts.group(2) == null ? Term.Kind.DATE : Term.Kind.TIMESTAMP)) {
            throw noDate(literal, column);
        }
        return parts;
    }

    private static Scale.Point point(Term literal, Column column, Matcher parts) {
        LocalDateTime utc;
        try {
            utc = LocalDateTime.parse(parts.group(1) + "T" + Objects.requireNonNullElse(parts.group(2), "00:00"))
                    .minusSeconds(ZoneOffset.of(Objects.requireNonNullElse(parts.group(3), "Z"))
                            .getTotalSeconds());
        } catch (DateTimeException e) {
            throw noDate(literal, column);
        }
        // The source's calendar has no leap day in the year 0.
        if (utc.getYear() < 1 || utc.getYear() > 9999) {
            throw noDate(literal, column);
        }
        String text = CELL_FORM.format(utc);
        return new Scale.Point(key(new Bytes().putUtf8(text)), "TIMESTAMP '" + text + "'");
    }

    private static Misfit noDate(Term literal, Column column) {
        return literal.misfit(
                column.name() + " is a " + column.type().base() + ", and this is no date in the calendar",
                "Write '2026-03-01', '2026-03-01 09:30:00' or '0000-00-00'.");
    }

    static Scale.Point time(Term literal, Column column) {
        Matcher parts = DURATION.matcher(literal.text());
        BigDecimal seconds = literal.is(Term.Kind.STRING, Term.Kind.TIME) && parts.matches()
                ? new BigDecimal(parts.group(4))
                        .add(BigDecimal.valueOf(
                                Long.parseLong(parts.group(2)) * 3600 + Long.parseLong(parts.group(3)) * 60))
                : null;
        if (seconds == null || seconds.compareTo(LONGEST_SECONDS) > 0) {
            throw literal.misfit(
                    column.name() + " is a TIME, and this is none", "Write it as '09:30:00', within 838 hours.");
        }
        if (seconds.stripTrailingZeros().scale() > column.type().scale()) {
            throw literal.misfit(
                    "the time has more decimals than " + column.name() + ", and only some servers would round it",
                    "Write at most " + column.type().scale() + ".");
        }
        boolean negative = !parts.group(1).isEmpty() && seconds.signum() > 0;
        return new Scale.Point(
                (negative ? seconds.negate() : seconds).movePointRight(6),
                "TIME '%s%s:%s:%s'".formatted(negative ? "-" : "", parts.group(2), parts.group(3), parts.group(4)));
    }
}
