package dev.literatim.testbed;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;

/** How to make a MySQL server and PostgreSQL print one kind of value, and how to bring what they print to one form. */
public enum ValueKind {
    NUMBER("tinyint|smallint|mediumint|int|bigint|decimal|year", "CONCAT(#)", "#::text"),
    BIT(
            "bit",
            "CAST(# AS UNSIGNED)",
            "(lpad(CASE #::text WHEN 'true' THEN '1' WHEN 'false' THEN '0' ELSE #::text END, 64, '0')::bit(64)::bigint::numeric + 18446744073709551616) % 18446744073709551616"),
    FLOAT("float", "CONCAT(# * 1e0)", "#::float8::text"),
    // A DOUBLE(M,D) prints rounded, and an expression can drop a long double's last digit.
    DOUBLE("double", "IF(CONCAT(#) * 1e0 = # * 1e0, CONCAT(#), CONCAT(# * 1e0))", "#::text"),
    DATE("date", "CONCAT(#)", "#::text"),
    INSTANT("datetime|timestamp", "CONCAT(#)", "to_char(#, 'YYYY-MM-DD HH24:MI:SS.US')"),
    TIME("time", "CONCAT(#)", "#::text"),
    JSON("json", "CONVERT(# USING utf8mb4)", "#::text"),
    VECTOR("vector", "HEX(#)", "#::text"),
    ADDRESS("inet4|inet6", "CONCAT(#)", "host(#)"),
    BYTES(".*(binary|blob|point|linestring|polygon|collection)|geometry", "HEX(#)", "upper(encode(#, 'hex'))"),
    TEXT(".*", "CONVERT(CONCAT('=', CONVERT(# USING utf8mb4)) USING utf8mb4)", "'=' || #");

    // MySQL 5.7 prints the line breaks of a long base64 value as they are.
    private static final ObjectMapper JSON_READER = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
            .build();

    private final String types;
    private final String inMySql;
    private final String inPostgres;

    ValueKind(String types, String inMySql, String inPostgres) {
        this.types = types;
        this.inMySql = inMySql;
        this.inPostgres = inPostgres;
    }

    public static ValueKind of(String sourceType) {
        return Arrays.stream(values())
                .filter(kind -> sourceType.matches(kind.types))
                .findFirst()
                .orElseThrow();
    }

    String expression(Flavor server, String column) {
        return (server == Flavor.POSTGRES ? inPostgres : inMySql).replace("#", column);
    }

    public Object comparable(String printed) {
        if (printed.equals(Sql.NULL)) {
            return printed;
        }
        return switch (this) {
            case NUMBER, BIT -> new BigDecimal(printed).stripTrailingZeros();
            case FLOAT -> (float) Double.parseDouble(printed);
            case DOUBLE -> Double.parseDouble(printed);
            case INSTANT, TIME -> printed.contains(".") ? printed.replaceFirst("\\.?0*$", "") : printed;
            case JSON -> json(printed);
            case VECTOR -> printed.startsWith("{") ? floatsInHex(printed) : printed;
            case ADDRESS -> printed.contains(":") ? inet6(printed) : printed;
            case DATE, BYTES, TEXT -> printed;
        };
    }

    /** The servers differ on whether to shorten a single group of zeros. The brackets rule out a lookup by name. */
    private static InetAddress inet6(String literal) {
        try {
            return InetAddress.getByName("[" + literal + "]");
        } catch (UnknownHostException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String floatsInHex(String array) {
        return Arrays.stream(array.substring(1, array.length() - 1).split(",", -1))
                .map(number -> "%08X".formatted(Integer.reverseBytes(Float.floatToIntBits(Float.parseFloat(number)))))
                .collect(joining());
    }

    private static Object json(String text) {
        try {
            return plain(JSON_READER.readTree(text));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Object plain(JsonNode node) {
        if (node.isObject()) {
            return node.properties().stream()
                    .collect(Collectors.toMap(Map.Entry::getKey, member -> plain(member.getValue())));
        }
        if (node.isArray()) {
            return node.valueStream().map(ValueKind::plain).toList();
        }
        return node.isNumber() ? node.decimalValue().stripTrailingZeros() : node.toString();
    }
}
