package dev.literatim.ddl;

import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The cells of literal dates and times, in their usual spellings. */
final class TemporalFills {
    private static final String CLOCK =
            "(?<hour>\\d{1,3}):(?<minute>\\d\\d?)(?::(?<second>\\d\\d?)(?:\\.(?<fraction>\\d*?)0*)?)?";
    private static final Pattern TIME = Pattern.compile("(?<sign>-?)" + CLOCK);
    private static final Pattern DATE =
            Pattern.compile("(?<year>\\d{4})-(?<month>\\d\\d?)-(?<day>\\d\\d?)(?:[ T]" + CLOCK + ")?");
    private static final String ZERO_DATE = "0000-00-00";

    private TemporalFills() {}

    static String zero(ColumnType type) {
        String clock = "00:00:00" + fraction("", type);
        return type.base() == DataType.DATE
                ? ZERO_DATE
                : type.base() == DataType.TIME ? clock : ZERO_DATE + " " + clock;
    }

    /** Null if only the server can tell. */
    static @Nullable String of(String text, ColumnType type, @Nullable String timeZone) {
        if (text.equals("0")) {
            return zero(type);
        }
        Matcher parts = (type.base() == DataType.TIME ? TIME : DATE).matcher(text);
        if (text.length() > 40 || !parts.matches()) {
            return null;
        }
        String digits = Objects.requireNonNullElse(parts.group("fraction"), "");
        String clock = padded(parts, "hour") + ":" + padded(parts, "minute") + ":" + padded(parts, "second");
        if (digits.length() > type.scale()) {
            return null;
        }
        if (type.base() == DataType.TIME) {
            return (clock.equals("00:00:00") && digits.isEmpty() ? "" : parts.group("sign"))
                    + clock
                    + fraction(digits, type);
        }
        String date = parts.group("year") + "-" + padded(parts, "month") + "-" + padded(parts, "day");
        if (type.base() == DataType.DATE) {
            return parts.group("hour") == null ? date : null;
        }
        String whole = type.base() == DataType.DATETIME || date.equals(ZERO_DATE)
                ? date + " " + clock
                : inUtc(date + "T" + clock, timeZone);
        return whole == null ? null : whole + fraction(digits, type);
    }

    // The rules of a named zone are the server's own, and may differ from Java's.
    private static @Nullable String inUtc(String local, @Nullable String timeZone) {
        try {
            return timeZone == null
                    ? null
                    : OffsetDateTime.parse(local + timeZone)
                            .withOffsetSameInstant(ZoneOffset.UTC)
                            .format(DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT));
        } catch (DateTimeException e) {
            return null;
        }
    }

    private static String padded(Matcher parts, String field) {
        return String.format(
                Locale.ROOT, "%02d", Integer.parseInt(Objects.requireNonNullElse(parts.group(field), "0")));
    }

    private static String fraction(String digits, ColumnType type) {
        return type.scale() == 0 ? "" : "." + (digits + "000000").substring(0, Math.min(type.scale(), 6));
    }
}
