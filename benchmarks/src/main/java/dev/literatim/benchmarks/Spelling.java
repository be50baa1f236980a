package dev.literatim.benchmarks;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.IntNode;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.ValueKind;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;

/** How a program documents its JSON for each type, read back into what the source prints for the same value. */
enum Spelling {
    LITERATIM,
    /** Flink CDC's too. */
    DEBEZIUM {
        @Override
        String printed(ValueKind kind, int fraction, JsonNode value) {
            return switch (kind) {
                case BIT -> value.isTextual() ? littleEndian(bytes(value)).toString() : value.asText();
                case DATE -> LocalDate.ofEpochDay(value.asLong()).toString();
                case INSTANT ->
                    DATE_AND_TIME.format(
                            value.isTextual()
                                    ? Instant.parse(value.asText())
                                    : Instant.EPOCH.plus(
                                            value.asLong(), fraction > 3 ? ChronoUnit.MICROS : ChronoUnit.MILLIS));
                case TIME -> time(value.asLong());
                case BYTES ->
                    value.isObject()
                            ? "%08X"
                                            .formatted(Integer.reverseBytes(
                                                    value.path("srid").asInt()))
                                    + hex(value.path("wkb"))
                            : hex(value);
                default -> super.printed(kind, fraction, value);
            };
        }
    },
    MAXWELL {
        @Override
        String printed(ValueKind kind, int fraction, JsonNode value) {
            if (kind == ValueKind.JSON) {
                return value.toString();
            }
            return kind == ValueKind.TEXT && value.isArray()
                    ? value.valueStream().map(JsonNode::asText).collect(joining(",", "=", ""))
                    : super.printed(kind, fraction, value);
        }
    };

    private static final DateTimeFormatter DATE_AND_TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS").withZone(ZoneOffset.UTC);

    /**
     * What cannot be read as a value of the column stays as it came, and so equals nothing in the source. A column that
     * an event lacks counts as NULL.
     *
     * @param fraction the column's digits after a second
     */
    Object comparable(ValueKind kind, int fraction, JsonNode value) {
        try {
            return kind.comparable(
                    value.isNull() || value.isMissingNode()
                            ? Sql.NULL
                            : printed(kind, fraction, value.isBoolean() ? IntNode.valueOf(value.asInt()) : value));
        } catch (RuntimeException e) {
            return value;
        }
    }

    String printed(ValueKind kind, int fraction, JsonNode value) {
        return switch (kind) {
            case INSTANT -> value.asText().replace('T', ' ').replace("Z", "");
            case BYTES -> hex(value);
            case TEXT -> "=" + value.asText();
            default -> value.asText();
        };
    }

    private static byte[] bytes(JsonNode base64) {
        return Base64.getDecoder().decode(base64.asText());
    }

    private static String hex(JsonNode base64) {
        return HexFormat.of().withUpperCase().formatHex(bytes(base64));
    }

    private static BigInteger littleEndian(byte[] bytes) {
        BigInteger number = BigInteger.ZERO;
        for (int i = bytes.length - 1; i >= 0; i--) {
            number = number.shiftLeft(8).add(BigInteger.valueOf(bytes[i] & 0xff));
        }
        return number;
    }

    private static String time(long microseconds) {
        Duration length = Duration.of(microseconds, ChronoUnit.MICROS).abs();
        return String.format(
                Locale.ROOT,
                "%s%02d:%02d:%02d.%09d",
                microseconds < 0 ? "-" : "",
                length.toHours(),
                length.toMinutesPart(),
                length.toSecondsPart(),
                length.toNanosPart());
    }
}
