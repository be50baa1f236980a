package dev.literatim.compare;

import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;

/** Expressions in the source's SQL that read a column in a form fit for comparing. */
public final class SourceExpressions {
    private SourceExpressions() {}

    public static String utf8(String column, ColumnType type) {
        return type.charset().startsWith("utf8") || type.charset().equals("binary")
                ? column
                : "CONVERT(" + column + " USING utf8mb4)";
    }

    public static String unsigned(String column) {
        return "CAST(" + column + " AS UNSIGNED)";
    }

    /** The server rounds a FLOAT, and a DOUBLE that has a number of places, when it prints them. */
    public static String exact(String column, ColumnType type) {
        return type.base() == DataType.FLOAT || type.length() > 0 ? column + " * 1e0" : column;
    }
}
