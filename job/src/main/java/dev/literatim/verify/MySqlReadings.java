package dev.literatim.verify;

import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import java.util.UUID;

/** Readings for a MySQL or MariaDB target, and the source's half of those for any other. */
final class MySqlReadings {
    private MySqlReadings() {}

    static Reading of(String source, String target, ColumnType type) {
        return switch (type.family()) {
            case INTEGER, DECIMAL, YEAR -> Reading.alike(source, bytes(target), Spelling::number, Reading.Look.NUMBER);
            case BIT -> Reading.alike(unsigned(source), bytes(unsigned(target)), Spelling.SAME, Reading.Look.NUMBER);
            case FLOAT, DOUBLE ->
                Reading.alike(exact(source, type), exact(target, type), Spelling::doubleBits, Reading.Look.DOUBLE);
            case DATE, TIME, DATETIME, TIMESTAMP ->
                Reading.alike(source, bytes(target), Spelling::time, Reading.Look.TEXT);
            // In the source's character set, since two values that Unicode cannot hold would both become a question
            // mark.
            case TEXT ->
                type.charset().equals("gb18030")
                        ? Reading.alike(
                                utf8(source, type), converted(target, "utf8mb4"), Spelling.SAME, Reading.Look.TEXT)
                        : Reading.alike(source, converted(target, type.charset()), Spelling.SAME, Reading.Look.TEXT);
            case ENUM, SET ->
                Reading.alike(
                        utf8(source, type),
                        type.charset().equals("binary") ? bytes(target) : converted(target, "utf8mb4"),
                        Spelling.SAME,
                        Reading.Look.TEXT);
            case UUID, INET ->
                Reading.alike(source, bytes("CAST(" + target + " AS CHAR)"), Spelling.SAME, Reading.Look.TEXT);
            case JSON ->
                Reading.alike(source, converted(target, "utf8mb4"), new JsonSpelling("\0", true), Reading.Look.TEXT);
            case BYTES, GEOMETRY, VECTOR -> Reading.alike(source, target, Spelling.SAME, Reading.Look.BYTES);
        };
    }

    static String utf8(String column, ColumnType type) {
        return type.charset().startsWith("utf8") || type.charset().equals("binary")
                ? column
                : "CONVERT(" + column + " USING utf8mb4)";
    }

    static String unsigned(String column) {
        return "CAST(" + column + " AS UNSIGNED)";
    }

    /** The server rounds a FLOAT, and a DOUBLE that has a number of places, when it prints them. */
    static String exact(String column, ColumnType type) {
        return type.base() == DataType.FLOAT || type.length() > 0 ? column + " * 1e0" : column;
    }

    private static String converted(String column, String charset) {
        return bytes("CONVERT(" + column + " USING " + charset + ")");
    }

    private static String bytes(String value) {
        return "CAST(" + value + " AS BINARY)";
    }
}
