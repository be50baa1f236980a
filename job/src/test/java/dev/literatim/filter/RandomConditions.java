package dev.literatim.filter;

import static java.util.stream.Collectors.joining;

import dev.literatim.schema.Collation;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Random rows and conditions, drawn from so few values that they often meet at the edges. */
final class RandomConditions {
    /** The server's session is in this zone, and the filter's literals name it. */
    static final String ZONE = "+05:30";

    private static final List<String> PIECES = List.of(
            "a", "a", "A", "b", "c", "e", "h", "H", "l", "s", "z", "x", "0", " ", " ", "\t", "\0", "-", "_", "%", "!",
            "\\", "'", "?", "á", "ä", "å", "é", "ß", "ss", "ae", "æ", "ch", "ll", "dzs", "aa", "ı", "İ", "\u0301",
            "\u0306", "\u00b7", "\u00a0", "\u00ad", "и", "й", "ё", "е", "ς", "Σ", "ｱ", "ア", "あ", "ー", "中", "가",
            "\u1100", "\u1161", "เ", "ก", "😀", "😁", "\uFFFD", "\uFDFA");

    private static final List<String> WHOLE = List.of(
            "0",
            "1",
            "-1",
            "2",
            "127",
            "255",
            "256",
            "-128",
            "2147483647",
            "9007199254740992",
            "9007199254740993",
            "9223372036854775807",
            "9223372036854775808",
            "-9223372036854775808",
            "18446744073709551615",
            "18446744073709551616");
    private static final List<String> FRACTIONS = List.of(
            "0.1",
            "0.10",
            "0.5",
            "-0.5",
            "1.0",
            "1.5",
            "1.005",
            "1.01",
            "-0.0",
            "126.9",
            "16777217",
            "9007199254740992.5",
            "0.000000000000000000001",
            "99999999999999999999.999999999999999999999");
    private static final List<String> DAYS =
            List.of("1970-01-01", "2024-02-29", "2024-03-01", "2038-01-19", "1000-01-01", "9999-12-31");
    private static final List<String> CLOCKS =
            List.of("00:00:00", "00:00:00.000001", "05:30:01", "08:44:07", "23:59:59", "23:59:59.5", "23:59:59.999");
    private static final List<String> TIMES = List.of(
            "00:00:00",
            "9:00:00",
            "10:00:00",
            "10:00:00.5",
            "10:00:00.25",
            "-00:00:00.5",
            "-10:00:00",
            "100:00:00",
            "838:59:59",
            "-838:59:59");

    /**
     * @param kind columns of one kind can be compared, unless it is empty
     * @param values for an INSERT IGNORE
     */
    record Field(
            String name, String type, String kind, Supplier<String> values, Supplier<String> literals, boolean text) {}

    private final Random random;
    private final List<Field> fields = new ArrayList<>();

    RandomConditions(long seed) {
        random = new Random(seed);
    }

    RandomConditions withEveryType(boolean mariaDb) {
        Supplier<String> exact = () -> pick(random.nextBoolean() ? WHOLE : FRACTIONS);
        Stream.of(
                        "TINYINT",
                        "INT UNSIGNED ZEROFILL",
                        "MEDIUMINT",
                        "BIGINT",
                        "BIGINT UNSIGNED",
                        "DECIMAL(6,2)",
                        "DECIMAL(18,3)",
                        "DECIMAL(41,21)")
                .forEach(type -> add(type, "exact", exact, exact));
        Stream.of("BIT(1)", "BIT(64)").forEach(type -> add(type, "exact", () -> pick(WHOLE), exact));
        Supplier<String> approximate =
                () -> random.nextInt(3) == 0 ? pick(List.of("1e-1", "-0e0", "1.5E0", "1e30", "5e-324")) : exact.get();
        Stream.of("FLOAT", "DOUBLE").forEach(type -> add(type, "approximate", approximate, approximate));
        Supplier<String> years = () -> pick(List.of("0", "1900", "1901", "1970", "2000", "2155", "2156"));
        add("YEAR", "year", years, years);
        Supplier<String> stored = () -> quoted(
                random.nextInt(5) == 0
                        ? pick(List.of("0000-00-00", "2024-00-00", "2024-02-30", "2024-03-00"))
                        : pick(DAYS) + " " + pick(CLOCKS));
        Stream.of("DATE", "DATETIME", "DATETIME(6)").forEach(type -> add(type, "calendar", stored, this::moment));
        Supplier<String> zoned = () ->
                quoted(random.nextInt(9) == 0 ? "0000-00-00" : pick(DAYS.subList(0, 5)) + " " + pick(CLOCKS) + ZONE);
        Stream.of("TIMESTAMP", "TIMESTAMP(3)").forEach(type -> add(type, "timestamp", stored, zoned));
        Stream.of("TIME", "TIME(1)")
                .forEach(type -> add(
                        type,
                        "time",
                        () -> quoted(pick(TIMES)),
                        () -> (random.nextBoolean() ? "TIME " : "") + quoted(pick(TIMES))));
        Supplier<String> labels = () -> quoted(pick(List.of("", "b", "B ", "é", "e", "1", "2", "b,é", "b,1", "c")));
        addText("ENUM('b', 'é', '1', 'A')", () -> "" + random.nextInt(5), labels);
        addText("ENUM('é', 'b', '') CHARSET latin1 COLLATE latin1_bin", () -> "" + random.nextInt(4), labels);
        addText("SET('b', 'é', '1')", () -> "" + random.nextInt(8), labels);
        Supplier<String> bytes =
                () -> random.nextInt(4) == 0 ? pick(List.of("X'6100'", "0xFF", "X''")) : quoted(text());
        Stream.of("BINARY(2)", "VARBINARY(20)", "BLOB").forEach(type -> addText(type, bytes, bytes));
        if (mariaDb) {
            Supplier<String> uuids = () -> quoted("123e4567-e89b-12d3-a456-42661417400" + pick(List.of("0", "a", "A")));
            add("UUID", "", uuids, uuids);
        }
        return this;
    }

    RandomConditions withText(String type, String collation) {
        String charset = Collation.named(collation).charset();
        addText(
                type + " COLLATE " + collation,
                () -> "CONVERT(" + quoted(text()) + " USING " + charset + ")",
                () -> quoted(text()));
        return this;
    }

    private void add(String type, String kind, Supplier<String> values, Supplier<String> literals) {
        fields.add(new Field("c" + fields.size(), type, kind, values, literals, false));
    }

    private void addText(String type, Supplier<String> values, Supplier<String> literals) {
        fields.add(new Field("c" + fields.size(), type, "", values, literals, true));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private String moment() {
        return switch (random.nextInt(7)) {
            case 0 -> quoted("0000-00-00");
            case 1 -> "DATE " + quoted(pick(DAYS));
            case 2 -> "TIMESTAMP " + quoted(pick(DAYS) + " " + pick(CLOCKS));
            case 3, 4 -> quoted(pick(DAYS));
            default -> quoted(pick(DAYS) + " " + pick(CLOCKS));
        };
    }

    /** Mostly from the first pieces, which every character set has. */
    private String text() {
        return Stream.generate(() -> pick(PIECES.subList(0, pick(List.of(4, 17, 40, PIECES.size())))))
                .limit(random.nextInt(4))
                .collect(joining());
    }

    private static String quoted(String text) {
        return "'" + text.replace("\\", "\\\\").replace("'", "''").replace("\0", "\\0") + "'";
    }

    /** Its rows have the ids from 1 on. */
    String table(String name, int rows) {
        return "SET sql_mode = 'ALLOW_INVALID_DATES', time_zone = '%s'; CREATE TABLE %s (id INT PRIMARY KEY, %s) CHARSET utf8mb4; INSERT IGNORE INTO %2$s VALUES %s"
                .formatted(
                        ZONE,
                        name,
                        fields.stream()
                                .map(field -> field.name() + " " + field.type() + " NULL")
                                .collect(joining(", ")),
                        IntStream.rangeClosed(1, rows)
                                .mapToObj(id -> fields.stream()
                                        .map(field -> random.nextInt(8) == 0
                                                ? "NULL"
                                                : field.values().get())
                                        .collect(joining(", ", "(" + id + ", ", ")")))
                                .collect(joining(", ")));
    }

    String typesIn(String condition) {
        return fields.stream()
                .filter(field -> condition.matches("(?s).*\\b" + field.name() + "\\b.*"))
                .map(field -> field.name() + " " + field.type())
                .collect(joining(", "));
    }

    String condition() {
        return condition(random.nextInt(3));
    }

    private String condition(int depth) {
        if (depth == 0) {
            return (random.nextInt(4) == 0 ? "NOT " : "") + predicate(pick(fields));
        }
        String both = condition(depth - 1) + pick(List.of(" AND ", " or ")) + condition(random.nextInt(depth));
        return pick(List.of("%s", "(%s)", "NOT (%s)")).formatted(both);
    }

    private String predicate(Field field) {
        Supplier<String> literal =
                () -> random.nextInt(25) == 0 ? "NULL" : field.literals().get();
        boolean ordered = !field.type().equals("UUID");
        String operator =
                pick(ordered ? List.of(" = ", " <> ", "!=", " < ", "<=", " > ", " >= ") : List.of(" = ", " <> "));
        String name = field.name() + (random.nextBoolean() ? " NOT" : "");
        int form = random.nextInt(12);
        if (form == 0) {
            return field.name() + pick(List.of(" IS NULL", " IS NOT NULL", " <=> " + literal.get()));
        } else if (form <= 2) {
            return name + Stream.generate(literal).limit(1 + random.nextInt(4)).collect(joining(", ", " IN (", ")"));
        } else if (form == 3 && ordered) {
            return name + " BETWEEN " + field.literals().get() + " AND "
                    + field.literals().get();
        } else if (form <= 6 && field.text()) {
            return name + " LIKE " + pattern();
        } else if (form == 4 && !field.kind().isEmpty()) {
            return field.name()
                    + operator
                    + pick(fields.stream()
                                    .filter(other -> other.kind().equals(field.kind()))
                                    .toList())
                            .name();
        } else if (form == 5 && field.type().matches(".*INT.*|BIT.*")) {
            return field.name() + pick(List.of("", " IS TRUE", " IS NOT TRUE", " IS FALSE"));
        }
        return form == 7 ? literal.get() + operator + field.name() : field.name() + operator + literal.get();
    }

    private String pattern() {
        String escape = pick(List.of("\\", "\\", "|"));
        String pattern = Stream.generate(() -> random.nextBoolean()
                        ? pick(List.of("%", "%", "_"))
                        : text().replace(escape, escape + escape).replace("%", escape + "%"))
                .limit(1 + random.nextInt(3))
                .collect(joining());
        return quoted(pattern) + (escape.equals("|") ? " ESCAPE '|'" : "");
    }
}
