package dev.literatim.sink.mysql;

import dev.literatim.compare.JsonSpelling;
import dev.literatim.compare.Reading;
import dev.literatim.compare.SourceExpressions;
import dev.literatim.compare.Spelling;
import dev.literatim.schema.ColumnType;
import java.util.UUID;

/** Readings for a MySQL or MariaDB target, and the source's half of those for any other. */
final class MySqlReadings {
    private MySqlReadings() {}

    static Reading of(String source, String target, ColumnType type) {
        return switch (type.family()) {
            case INTEGER, DECIMAL, YEAR -> Reading.alike(source, bytes(target), Spelling::number, Reading.Look.NUMBER);
            case BIT ->
                Reading.alike(
                        SourceExpressions.unsigned(source),
                        bytes(SourceExpressions.unsigned(target)),
                        Spelling.SAME,
                        Reading.Look.NUMBER);
            case FLOAT, DOUBLE ->
                Reading.alike(
                        SourceExpressions.exact(source, type),
                        SourceExpressions.exact(target, type),
                        Spelling::doubleBits,
                        Reading.Look.DOUBLE);
            case DATE, TIME, DATETIME, TIMESTAMP ->
                Reading.alike(source, bytes(target), Spelling::time, Reading.Look.TEXT);
            // In the source's character set, since two values that Unicode cannot hold would both become a question
            // mark.
            case TEXT ->
                type.charset().equals("gb18030")
                        ? Reading.alike(
                                SourceExpressions.utf8(source, type),
                                converted(target, "utf8mb4"),
                                Spelling.SAME,
                                Reading.Look.TEXT)
                        : Reading.alike(source, converted(target, type.charset()), Spelling.SAME, Reading.Look.TEXT);
            case ENUM, SET ->
                Reading.alike(
                        SourceExpressions.utf8(source, type),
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

    private static String converted(String column, String charset) {
        return bytes("CONVERT(" + column + " USING " + charset + ")");
    }

    private static String bytes(String value) {
        return "CAST(" + value + " AS BINARY)";
    }
}
