package dev.literatim.sink.postgres;

import dev.literatim.schema.Collation;
import dev.literatim.schema.Column;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Table;
import java.util.regex.Pattern;

/**
 * Makes text compare in PostgreSQL as it does under the source's collation, so that a cascade finds a child which
 * spells its parent's key differently. It knows trailing spaces, case, and the accents on Latin letters.
 */
final class CollationFolding {
    private static final Pattern IGNORES_ACCENTS =
            Pattern.compile("(utf|ucs)\\w+?_(general|unicode|unicode_520|0900_ai|uca1400(_nopad)?_ai)(_nopad)?_ci");

    private CollationFolding() {}

    static boolean applies(PostgresDialect dialect, Table table, Column column) {
        return !of(dialect, table, column, "").isEmpty();
    }

    static String of(PostgresDialect dialect, Table table, Column column, String value) {
        Collation collation = column.type().collation();
        if (collation == null
                || column.type().family() != DataType.Family.TEXT
                || !dialect.type(table, column).matches("text|varchar.*")) {
            return value;
        }
        String name = collation.name();
        String folded = name.contains("_0900_") || name.contains("_nopad") ? value : "rtrim(" + value + ")";
        if (IGNORES_ACCENTS.matcher(name).matches()) {
            folded = "regexp_replace(normalize(" + folded + ", NFD), '([A-Za-z])[\\u0300-\\u036f]+', '\\1', 'g')";
        }
        return name.endsWith("_ci") ? "lower(" + folded + ")" : folded;
    }
}
