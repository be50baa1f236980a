package dev.literatim;

import static java.util.stream.Collectors.joining;

import dev.literatim.testbed.Flavor;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A random column type, and values for it that favour its edges. */
public record RandomColumn(String type, Supplier<String> value) {
    private static final String[] CHARACTERS = {
        "a", "A", " ", "\t", "\n", "\r", "\\", "'", "\"", ",", "é", "€", "N", "?", "%", "{", "字", "😀"
    };

    /** Every value is one that PostgreSQL can hold too. */
    public static RandomColumn any(Random random, Flavor server) {
        int digits = random.nextInt(7);
        String fraction = "(" + digits + ")";
        return switch (random.nextInt(server == Flavor.MARIADB ? 16 : 15)) {
            case 0, 1 -> integer(random);
            case 2 -> decimal(random);
            case 3 ->
                new RandomColumn(
                        "FLOAT",
                        () -> Double.toString(
                                Float.intBitsToFloat(random.nextInt(0x7F00_0000) | (random.nextInt(2) << 31))));
            case 4 -> new RandomColumn("DOUBLE", () -> anyDouble(random));
            case 5 -> {
                int bits = 1 + random.nextInt(64);
                yield new RandomColumn(
                        "BIT(" + bits + ")", () -> "b'" + new BigInteger(bits, random).toString(2) + "'");
            }
            case 6 ->
                random.nextBoolean()
                        ? new RandomColumn("YEAR", () -> pick(random, "0", "1901", "2155", "2000"))
                        : new RandomColumn("DATE", () -> "'" + date(random, 1, 9999) + "'");
            case 7 ->
                new RandomColumn(
                        "TIME" + fraction,
                        () -> "'" + pick(random, "", "-")
                                + pick(
                                        random,
                                        clock(random, 838, digits),
                                        clock(random, 1, digits),
                                        "00:00:00" + fraction(random, digits))
                                + "'");
            case 8 ->
                new RandomColumn(
                        "DATETIME" + fraction,
                        () -> "'" + date(random, 1, 9999) + " " + clock(random, 24, digits) + "'");
            case 9 ->
                new RandomColumn(
                        "TIMESTAMP" + fraction,
                        () -> "'" + date(random, 1971, 2037) + " " + clock(random, 24, digits) + "'");
            case 10, 11 -> {
                String charset = pick(random, "utf8mb4", "utf8", "latin1", "utf16", "utf32", "ucs2", "cp1250");
                int alphabet = CHARACTERS.length
                        - (charset.matches("utf8mb4|utf16|utf32") ? 0 : charset.startsWith("u") ? 1 : 2);
                yield new RandomColumn(
                        pick(random, "CHAR(9)", "CHAR(70)", "VARCHAR(9)", "VARCHAR(90)", "TINYTEXT", "TEXT", "LONGTEXT")
                                + " CHARACTER SET " + charset,
                        () -> quoted(text(random, alphabet)));
            }
            case 12 ->
                new RandomColumn(
                        pick(random, "BINARY(6)", "VARBINARY(6)", "VARBINARY(300)", "BLOB", "MEDIUMBLOB"),
                        () -> "X'"
                                + repeated(random, 6, () -> pick(random, "00", "20", "5c", "09", "0a", "ff", "4e"), "")
                                + "'");
            case 13 -> members(random);
            case 14 ->
                server == Flavor.MARIADB
                        ? new RandomColumn(
                                "UUID",
                                () -> "'%08x-0000-4000-8000-%012x'".formatted(random.nextInt(), random.nextInt(3)))
                        : new RandomColumn("JSON", () -> "CAST(" + json(random, 0) + " AS JSON)");
            default ->
                new RandomColumn(
                        "INET6",
                        () -> Stream.generate(() -> pick(random, "0", "0", "0", "1", "ffff"))
                                .limit(7)
                                .collect(joining(":", "'a:", "'")));
        };
    }

    private static RandomColumn integer(Random random) {
        int kind = random.nextInt(5);
        int bits = 8 * (kind == 4 ? 8 : kind + 1);
        String sign = pick(random, "", " UNSIGNED", " ZEROFILL");
        BigInteger least = sign.isEmpty() ? BigInteger.ONE.shiftLeft(bits - 1).negate() : BigInteger.ZERO;
        BigInteger logBatch = BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE);
        return new RandomColumn(
                List.of("TINYINT", "SMALLINT", "MEDIUMINT", "INT", "BIGINT").get(kind) + sign,
                () -> pick(
                        random,
                        least.toString(),
                        least.add(logBatch).toString(),
                        "0",
                        least.add(new BigInteger(bits, random)).toString()));
    }

    private static RandomColumn decimal(Random random) {
        int precision = 1 + random.nextInt(65);
        int scale = random.nextInt(Math.min(precision, 30) + 1);
        Supplier<String> digit = () -> pick(random, "0", "0", "9", "1", "5");
        return new RandomColumn(
                "DECIMAL(" + precision + "," + scale + ")",
                () -> "'" + pick(random, "0", "-0") + repeated(random, precision - scale, digit, "") + "."
                        + repeated(random, scale, digit, "") + "'");
    }

    private static RandomColumn members(Random random) {
        boolean set = random.nextBoolean();
        int count = set ? 1 + random.nextInt(64) : List.of(1, 3, 255, 256, 300).get(random.nextInt(5));
        List<String> labels = IntStream.range(0, count)
                .mapToObj(i -> "m" + i + pick(random, "", "'", "é", " x", "\\"))
                .toList();
        return new RandomColumn(
                (set ? "SET" : "ENUM")
                        + labels.stream().map(RandomColumn::quoted).collect(joining(",", "(", ")")),
                () -> quoted(
                        set
                                ? labels.stream()
                                        .filter(label -> random.nextBoolean())
                                        .collect(joining(","))
                                : labels.get(random.nextBoolean() ? count - 1 : random.nextInt(count))));
    }

    private static String json(Random random, int depth) {
        return switch (random.nextInt(depth < 3 ? 7 : 5)) {
            case 0 -> Long.toString(random.nextLong() >> random.nextInt(64));
            case 1 -> anyDouble(random);
            case 2 -> "CAST(JSON_QUOTE(" + quoted(text(random, CHARACTERS.length)) + ") AS JSON)";
            case 3 ->
                "CAST('" + pick(random, "true", "false", "null", "18446744073709551615", "1.0", "[]", "{}")
                        + "' AS JSON)";
            case 4 -> pick(random, "12345678901234567890.123456789", "0.10", "-1.5");
            case 5 -> "JSON_ARRAY(" + repeated(random, 4, () -> json(random, depth + 1), ", ") + ")";
            default ->
                "JSON_OBJECT("
                        + repeated(
                                random,
                                4,
                                () -> quoted(text(random, CHARACTERS.length)) + ", " + json(random, depth + 1),
                                ", ")
                        + ")";
        };
    }

    private static String anyDouble(Random random) {
        double value = random.nextBoolean()
                ? Double.longBitsToDouble(random.nextLong(0x7FE0_0000_0000_0000L))
                : random.nextDouble() * Math.pow(10, random.nextInt(40) - 20);
        return String.format(Locale.ROOT, "%.17e", random.nextBoolean() ? value : -value);
    }

    private static String date(Random random, int first, int last) {
        int year = List.of(first, last, Math.max(first, 1582), random.nextInt(first, last))
                .get(random.nextInt(4));
        return "%04d-%02d-%02d".formatted(year, 1 + random.nextInt(12), 1 + random.nextInt(28));
    }

    private static String clock(Random random, int hours, int digits) {
        return "%02d:%02d:%02d".formatted(random.nextInt(hours), random.nextInt(60), random.nextInt(60))
                + fraction(random, digits);
    }

    private static String fraction(Random random, int digits) {
        return digits == 0
                ? ""
                : "."
                        + Stream.generate(() -> pick(random, "0", "1", "9"))
                                .limit(digits)
                                .collect(joining());
    }

    private static String text(Random random, int alphabet) {
        return repeated(random, 8, () -> CHARACTERS[random.nextInt(alphabet)], "");
    }

    private static String repeated(Random random, int most, Supplier<String> part, String between) {
        return Stream.generate(part).limit(random.nextInt(most + 1)).collect(joining(between));
    }

    static String quoted(String text) {
        return "'" + text.replace("\\", "\\\\").replace("'", "''").replace("\r", "\\r") + "'";
    }

    static String pick(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
