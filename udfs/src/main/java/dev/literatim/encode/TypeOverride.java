package dev.literatim.encode;

import dev.literatim.catalog.GhostNames;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.TableName;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The user's choice of a PostgreSQL type, for one column or for a source type.
 *
 * @param subject {@code db.table.column}, or a source type such as {@code tinyint(1)} or {@code bigint unsigned}
 * @param typed the option's value as the user gave it
 */
public record TypeOverride(String subject, Conversion conversion, String typed) implements Serializable {
    /** From {@code subject=type}. Throws {@link IllegalArgumentException} with a message for the user. */
    public static TypeOverride parse(String text) {
        int equals = text.lastIndexOf('=');
        if (equals < 0) {
            throw new IllegalArgumentException(
                    "write it as SOURCE_TYPE=TYPE or DB.TABLE.COLUMN=TYPE, such as 'tinyint(1)=boolean'");
        }
        TypeOverride given =
                new TypeOverride(text.substring(0, equals).strip(), Conversion.parse(text.substring(equals + 1)), text);
        if (given.namesColumn()) {
            return given;
        }
        String type =
                given.subject.toLowerCase(Locale.ROOT).replaceAll("\\s+", " ").replace(" (", "(");
        String base = type.replaceFirst("(\\(\\d+\\))?( unsigned)?$", "");
        if (Arrays.stream(DataType.values()).noneMatch(known -> known.sqlName().equals(base))) {
            throw new IllegalArgumentException("'" + given.subject
                    + "' is neither DB.TABLE.COLUMN nor a source type such as tinyint(1), bigint unsigned or set");
        }
        return given.withSubject(type);
    }

    public boolean namesColumn() {
        return subject.chars().filter(c -> c == '.').count() >= 2;
    }

    public TypeOverride withSubject(String changed) {
        return new TypeOverride(changed, conversion, typed);
    }

    /** How closely this names the column: 0 for not at all, and more for a closer match. */
    int closeness(TableName table, Column column) {
        ColumnType type = column.type();
        String base = type.base().sqlName();
        String sign = type.unsigned() ? " unsigned" : "";
        String anyGeometry = type.family() == DataType.Family.GEOMETRY ? "geometry" : base + sign;
        boolean temporal =
                Set.of(DataType.TIME, DataType.DATETIME, DataType.TIMESTAMP).contains(type.base());
        List<String> types =
                List.of(anyGeometry, base + sign, base + "(" + (temporal ? type.scale() : type.length()) + ")" + sign);
        return 1 + (names(table, column.name()) ? types.size() : types.lastIndexOf(subject));
    }

    /** A column's case does not count, and what holds for a table holds for its {@link GhostNames}. */
    boolean names(TableName table, String column) {
        return Stream.concat(Stream.of(table), GhostNames.originals(table).stream())
                .anyMatch(one -> subject.startsWith(one + ".") && subject.equalsIgnoreCase(one + "." + column));
    }
}
