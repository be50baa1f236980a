package dev.literatim.encode;

import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.TableName;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;

/**
 * The user's choice of a PostgreSQL type, for one column or for a source type.
 *
 * @param subject {@code db.table.column}, or a source type such as {@code tinyint(1)} or {@code bigint unsigned}
 */
public record TypeOverride(String subject, Choice choice) implements Serializable {
    /** The types on offer, each with the source types that can become it. */
    public enum Choice {
        BOOLEAN("boolean"),
        SMALLINT("smallint"),
        INTEGER("integer"),
        BIGINT("bigint"),
        TEXT_ARRAY("text[]"),
        GEOMETRY("geometry"),
        TEXT("text"),
        BYTEA("bytea"),
        JSON("json"),
        JSONB("jsonb"),
        UUID("uuid");

        private final String sql;

        Choice(String sql) {
            this.sql = sql;
        }

        boolean takes(ColumnType type) {
            DataType.Family family = type.family();
            return switch (this) {
                case BOOLEAN, SMALLINT, INTEGER, BIGINT ->
                    family == DataType.Family.INTEGER || family == DataType.Family.BIT;
                case TEXT_ARRAY -> family == DataType.Family.SET;
                case GEOMETRY -> family == DataType.Family.GEOMETRY;
                case TEXT ->
                    !Set.of(DataType.Family.BYTES, DataType.Family.GEOMETRY).contains(family);
                case BYTEA -> family == DataType.Family.TEXT;
                case JSON, JSONB -> family == DataType.Family.JSON || family == DataType.Family.TEXT;
                case UUID -> type.base() == DataType.BINARY && type.length() == 16;
            };
        }

        @Override
        public String toString() {
            return sql;
        }
    }

    /** From {@code subject=type}. Throws {@link IllegalArgumentException} with a message for the user. */
    public static TypeOverride parse(String text) {
        int equals = text.lastIndexOf('=');
        if (equals < 0) {
            throw new IllegalArgumentException(
                    "write it as SOURCE_TYPE=TYPE or DB.TABLE.COLUMN=TYPE, such as 'tinyint(1)=boolean'");
        }
        String subject = text.substring(0, equals).strip();
        String wanted = text.substring(equals + 1).strip();
        Choice choice = Arrays.stream(Choice.values())
                .filter(one -> one.sql.equalsIgnoreCase(wanted))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "the type after = must be one of " + Arrays.toString(Choice.values())));
        if (subject.chars().filter(c -> c == '.').count() >= 2) {
            return new TypeOverride(subject, choice);
        }
        String type = subject.toLowerCase(Locale.ROOT).replaceAll("\\s+", " ").replace(" (", "(");
        String base = type.replaceFirst("(\\(\\d+\\))?( unsigned)?$", "");
        if (Arrays.stream(DataType.values()).noneMatch(known -> known.sqlName().equals(base))) {
            throw new IllegalArgumentException("'" + subject
                    + "' is neither DB.TABLE.COLUMN nor a source type such as tinyint(1), bigint unsigned or set");
        }
        return new TypeOverride(type, choice);
    }

    /** How closely this names the column: 0 for not at all, and more for a closer match. */
    int closeness(TableName table, Column column) {
        ColumnType type = column.type();
        String base = type.base().sqlName();
        String sign = type.unsigned() ? " unsigned" : "";
        String anyGeometry = type.family() == DataType.Family.GEOMETRY ? "geometry" : base + sign;
        return 1
                + List.of(
                                anyGeometry,
                                base + sign,
                                base + "(" + type.length() + ")" + sign,
                                table + "." + column.name())
                        .lastIndexOf(subject);
    }
}
