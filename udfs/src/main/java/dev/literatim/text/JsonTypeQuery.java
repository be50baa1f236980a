package dev.literatim.text;

import static java.util.stream.Collectors.joining;

import dev.literatim.schema.ServerVersion;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The expression by which a MySQL server gives a JSON column's text together with its {@link JsonTypes}. */
public final class JsonTypeQuery {
    private static final String FENCE = "_utf8mb4 X'0" + (int) JsonTypes.FENCE + "'";
    private static final String UNKNOWN = fenced("'" + JsonTypes.UNKNOWN + "'");
    private static final Map<String, String> PATHS = Map.of("m", "'$**.*'", "i", "'$**[*]'");

    // The column may have any ordinary name.
    private static final String NUMBER = "`literatim number`";
    private static final String VALUE = "`literatim value`";

    private static final int BASE = 32;
    private static final String DIGITS = IntStream.range(0, BASE)
            .mapToObj(digit -> "SELECT " + digit + " " + NUMBER)
            .collect(joining(" UNION ALL ", "(", ")"));

    private JsonTypeQuery() {}

    /**
     * An older server has no JSON_TABLE to rely on. It lists the types only of a document that its text would not
     * rebuild.
     */
    public static boolean listsEveryNumber(ServerVersion server) {
        return server.mySqlAtLeast(80_021);
    }

    /** The column's name is quoted. */
    public static String of(String column, ServerVersion server) {
        String types = listsEveryNumber(server)
                ? listed(column, false, path -> byJsonTable(column, path))
                : whereSuspect(column, server);
        // CONCAT gives NULL for more than max_allowed_packet.
        return "COALESCE(CONCAT(%1$s, %2$s), IF(%1$s IS NULL, NULL, IF(LENGTH(%2$s) = 0, CAST(%1$s AS CHAR), %3$s)))"
                .formatted(column, types, UNKNOWN);
    }

    private static String listed(String column, boolean wholeDoubles, UnaryOperator<String> list) {
        String root =
                "IF(%s, CONCAT('[\"r1 ', JSON_TYPE(%s), '\"]'), NULL)".formatted(untold(column, wholeDoubles), column);
        return Stream.of(root, list.apply("m"), list.apply("i"))
                .map(part -> "IFNULL(" + fenced(part) + ", '')")
                .collect(joining(", ", "CONCAT(", ")"));
    }

    private static String byJsonTable(String column, String role) {
        return "(SELECT JSON_ARRAYAGG(CONCAT('%s', %s, ' ', JSON_TYPE(%s))) FROM JSON_TABLE(%s, %s COLUMNS (%2$s FOR ORDINALITY, %3$s JSON PATH '$')) `literatim values` WHERE %s)"
                .formatted(role, NUMBER, VALUE, column, PATHS.get(role), untold(VALUE, false));
    }

    /**
     * Each value costs a pass over the document here, so a large one is listed as unknown if it may hold more than
     * numbers.
     */
    private static String whereSuspect(String column, ServerVersion server) {
        String text = "CAST(" + column + " AS CHAR)";
        String differs = "IF(JSON_VALID(%s), %s <> CAST(%1$s AS JSON), TRUE)".formatted(text, column);
        String beyondNumbers = "IF(%s AND %s REGEXP '\"(base64:type|-?[0-9]+[-:][0-9]{2}[-:][0-9]{2})', %s, '')"
                .formatted(differs, text, UNKNOWN);
        String resized = server.mySqlAtLeast(50_722)
                ? "JSON_STORAGE_SIZE(%s) <> JSON_STORAGE_SIZE(%s)".formatted(column, text)
                : "FALSE";
        String size = PATHS.values().stream()
                .sorted()
                .map(path -> "IFNULL(JSON_LENGTH(JSON_EXTRACT(%s, %s)), 0)".formatted(column, path))
                .collect(joining(", ", "GREATEST(", ")"));
        boolean wholeDoubles = !server.mySqlAtLeast(80_000);
        String few = listed(
                column, wholeDoubles, role -> byNumbers(column, role, wholeDoubles, DIGITS + " low", "low." + NUMBER));
        String many = listed(
                column,
                wholeDoubles,
                role -> byNumbers(
                        column,
                        role,
                        wholeDoubles,
                        DIGITS + " high, " + DIGITS + " low",
                        "high." + NUMBER + " * " + BASE + " + low." + NUMBER));
        return "CASE WHEN IF(%s, FALSE, NOT %s) THEN '' WHEN %s <= %d THEN %s WHEN %3$s <= %d THEN %s ELSE %s END"
                .formatted(differs, resized, size, BASE, few, BASE * BASE, many, beyondNumbers);
    }

    private static String byNumbers(String column, String role, boolean wholeDoubles, String numbers, String index) {
        String value =
                "JSON_EXTRACT(JSON_EXTRACT(%s, %s), CONCAT('$[', %s, ']'))".formatted(column, PATHS.get(role), index);
        String entries = "GROUP_CONCAT('\"%s', %s + 1, ' ', JSON_TYPE(%s), '\"' ORDER BY %2$s SEPARATOR ', ')"
                .formatted(role, index, value);
        return "(SELECT IF(LENGTH(%s) >= @@group_concat_max_len, '%s', CONCAT('[', %1$s, ']')) FROM %s WHERE %s)"
                .formatted(entries, JsonTypes.UNKNOWN, numbers, untold(value, wholeDoubles));
    }

    /** Whether the text leaves a value's type untold. MySQL 5.7 prints a whole double like an integer. */
    private static String untold(String value, boolean wholeDoubles) {
        return "CASE IFNULL(JSON_TYPE(%1$s), 'NULL') WHEN 'STRING' THEN FALSE WHEN 'INTEGER' THEN %1$s >= %2$d WHEN 'DOUBLE' THEN %3$s WHEN 'UNSIGNED INTEGER' THEN %1$s < %2$d ELSE JSON_TYPE(%1$s) NOT IN ('OBJECT', 'ARRAY', 'BOOLEAN', 'NULL') END"
                .formatted(
                        value,
                        JsonTypes.FIRST_UNSIGNED,
                        wholeDoubles ? "CAST(" + value + " AS CHAR) NOT REGEXP '[.e]'" : "FALSE");
    }

    private static String fenced(String part) {
        return "CONCAT(" + FENCE + ", " + part + ", " + FENCE + ")";
    }
}
