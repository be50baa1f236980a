package dev.literatim.encode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetDecoder;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Spells values for a PostgreSQL type that the source lacks, or keeps in another form. Each takes only what converts
 * exactly, and never turns two values into one.
 */
final class PostgresConversions {
    private static final String OCTET = "(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
    private static final Pattern IPV4 = Pattern.compile(OCTET + "(?:\\." + OCTET + "){3}");
    private static final Pattern IPV6_GROUPS = Pattern.compile("(?:\\p{XDigit}{1,4}(?::\\p{XDigit}{1,4}){0,7})?");
    private static final int IPV6_LENGTH = 8;
    private static final Pattern TIME_OF_DAY = Pattern.compile("(?:[01]\\d|2[0-3]):.*|24:00:00(?:\\.0*)?");
    private static final Pattern DIGITS =
            Pattern.compile("(\\d{4})(\\d\\d)(\\d\\d)([01]\\d|2[0-3])([0-5]\\d)([0-5]\\d)");
    private static final DateTimeFormatter DATE_AND_TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS");
    private static final int LAST_YEAR = 9999;
    private static final byte[] ZERO_DATE = "0000-00-00 00:00:00".getBytes(UTF_8);

    private PostgresConversions() {}

    /** For results that need no escapes. The function gives null for a value that does not convert. */
    private static CellEncoder converting(String otherwise, Function<String, @Nullable String> conversion) {
        return (cell, offset, length, out) -> {
            String converted = conversion.apply(new String(cell, offset, length, UTF_8));
            if (converted == null) {
                throw new Unfit(otherwise, PostgresCells.DROP_OVERRIDE);
            }
            out.putUtf8(converted);
        };
    }

    /** A column of under 36 characters has UUIDs without dashes. Capitals count only where the source ignores them. */
    static CellEncoder uuid(ColumnType type) {
        String digit = requireNonNull(type.collation()).ignoresCase() ? "\\p{XDigit}" : "[0-9a-f]";
        boolean dashes = type.base().largeObject() || type.length() >= 36;
        Pattern form = Pattern.compile(dashes ? "%1$s{8}(?:-%1$s{4}){3}-%1$s{12}".formatted(digit) : digit + "{32}");
        return converting(
                "text that is not a UUID " + (dashes ? "with dashes" : "of 32 digits")
                        + (digit.startsWith("[") ? " in lower case" : ""),
                text -> form.matcher(text).matches() ? text : null);
    }

    static CellEncoder inet() {
        return converting(
                "text that is not an IP address", text -> IPV4.matcher(text).matches() || isIpv6(text) ? text : null);
    }

    private static boolean isIpv6(String text) {
        int last = text.lastIndexOf(':') + 1;
        String groups = IPV4.matcher(text.substring(last)).matches() ? text.substring(0, last) + "0:0" : text;
        List<String> halves = List.of(groups.split("::", -1));
        int count = halves.stream()
                .mapToInt(half -> half.isEmpty() ? 0 : half.split(":", -1).length)
                .sum();
        return halves.stream().allMatch(half -> IPV6_GROUPS.matcher(half).matches())
                && (halves.size() == 1 ? count == IPV6_LENGTH : halves.size() == 2 && count < IPV6_LENGTH);
    }

    static CellEncoder timeOfDay() {
        return converting(
                "a time that is not within a day",
                text -> TIME_OF_DAY.matcher(text).matches() ? text : null);
    }

    /** The other encoder takes the dates that need no change, and those that are not in the calendar. */
    static CellEncoder inZone(ZoneId zone, CellEncoder dates) {
        CellEncoder shifted = converting(
                "a time that the clocks of " + zone
                        + " have skipped or shown twice, or that leaves the years 1 to 9999",
                text -> {
                    LocalDateTime local = LocalDateTime.parse(text.replace(' ', 'T'));
                    List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
                    LocalDateTime utc = offsets.size() == 1
                            ? local.minusSeconds(offsets.get(0).getTotalSeconds())
                            : null;
                    return utc == null || utc.getYear() < 1 || utc.getYear() > LAST_YEAR
                            ? null
                            : DATE_AND_TIME.format(utc);
                });
        return zone.equals(ZoneOffset.UTC)
                ? dates
                : (cell, offset, length, out) ->
                        (PostgresCells.inCalendar(cell, offset) ? shifted : dates).write(cell, offset, length, out);
    }

    /**
     * From a time in UTC such as 20240601120000, or the word infinity, which a BINARY column pads. The other encoder is
     * given the zero date for one that is all zeros or empty.
     */
    static CellEncoder fromDigits(CellEncoder dates) {
        CellEncoder times = converting("something that is not a time in 14 digits", text -> {
            Matcher digits = DIGITS.matcher(text);
            if (!digits.matches()) {
                return text.matches("infinity(?:\\x00{6})?") ? "infinity" : null;
            }
            String time = digits.replaceFirst("$1-$2-$3 $4:$5:$6");
            return PostgresCells.inCalendar(time.getBytes(UTF_8), 0) ? time : null;
        });
        return (cell, offset, length, out) -> {
            if (IntStream.range(offset, offset + length).allMatch(i -> cell[i] == 0 || cell[i] == '0')) {
                dates.write(ZERO_DATE, 0, ZERO_DATE.length, out);
            } else {
                times.write(cell, offset, length, out);
            }
        };
    }

    static CellEncoder fromMicroseconds() {
        return converting("more microseconds than an interval can hold", text -> {
            BigInteger micros = new BigInteger(text);
            if (micros.abs().bitLength() >= Long.SIZE) {
                return null;
            }
            Duration length = Duration.of(micros.abs().longValue(), ChronoUnit.MICROS);
            return String.format(
                    Locale.ROOT,
                    "%s%d:%02d:%02d.%06d",
                    micros.signum() < 0 ? "-" : "",
                    length.toHours(),
                    length.toMinutesPart(),
                    length.toSecondsPart(),
                    length.toNanosPart() / 1000);
        });
    }

    /** The zeros with which BINARY pads a value are no part of its text. */
    static CellEncoder fromBytes(ColumnType type, CellEncoder next) {
        CharsetDecoder strict = UTF_8.newDecoder();
        return (cell, offset, length, out) -> {
            try {
                strict.decode(ByteBuffer.wrap(cell, offset, length));
            } catch (CharacterCodingException e) {
                throw new Unfit("bytes that are not UTF-8", PostgresCells.DROP_OVERRIDE);
            }
            int end = offset + length;
            while (type.base() == DataType.BINARY && end > offset && cell[end - 1] == 0) {
                end--;
            }
            next.write(cell, offset, end - offset, out);
        };
    }
}
