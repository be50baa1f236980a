package dev.literatim.events;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Spells the values in one of Connect's keys so that equal numbers and equal moments give the same text, whatever their
 * types and their order. The spelling must never change, since it has placed the rows of stored topics.
 */
final class KeyValues {
    private static final Pattern PADDED_FRACTION = Pattern.compile("(?:\\.0+|(\\.\\d*[1-9])0+)(Z?)$");

    private KeyValues() {}

    static String of(String key) {
        Map<String, String> message = Members.of(key);
        Map<String, Map<String, String>> fields = ConnectSchemas.byName(message.get("schema"));
        return Members.of(message.get("payload")).entrySet().stream()
                .map(column -> text(
                        unquoted(column.getValue()), fields.getOrDefault(Events.quoted(column.getKey()), Map.of())))
                .map(text -> PADDED_FRACTION.matcher(text).replaceFirst("$1$2"))
                .sorted()
                .collect(joining(","));
    }

    private static String text(String value, Map<String, String> field) {
        try {
            return switch (unquoted(field.getOrDefault("name", field.getOrDefault("type", "")))) {
                case ConnectTypes.DECIMAL -> decimal(value, field).toPlainString();
                case "float" -> new BigDecimal(Float.parseFloat(value)).toPlainString();
                case "double" -> new BigDecimal(Double.parseDouble(value)).toPlainString();
                case "boolean" -> Boolean.parseBoolean(value) ? "1" : "0";
                case ConnectTypes.BITS -> littleEndian(value).toString();
                case ConnectTypes.DATE -> moment(value, ChronoUnit.DAYS);
                case ConnectTypes.DATETIME -> moment(value, ChronoUnit.MICROS);
                default -> value;
            };
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
            // It is another producer's key, in a topic that has been taken over.
            return value;
        }
    }

    private static BigDecimal decimal(String base64, Map<String, String> field) {
        String scale = Members.of(field.get("parameters")).getOrDefault("scale", "");
        return new BigDecimal(new BigInteger(Base64.getDecoder().decode(base64)), Byte.parseByte(unquoted(scale)));
    }

    private static BigInteger littleEndian(String base64) {
        byte[] bytes = Base64.getDecoder().decode(base64);
        byte[] reversed = new byte[bytes.length];
        for (int i = 0; i < bytes.length; i++) {
            reversed[bytes.length - 1 - i] = bytes[i];
        }
        return new BigInteger(1, reversed);
    }

    /** As a TIMESTAMP is written. */
    private static String moment(String count, ChronoUnit unit) {
        return Instant.EPOCH.plus(Long.parseLong(count), unit).toString();
    }

    private static String unquoted(String json) {
        return json.startsWith("\"") ? json.substring(1, json.length() - 1) : json;
    }
}
