package dev.literatim.encode;

import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import java.io.Serializable;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A way to hold a column's values in another PostgreSQL type than the lossless one.
 *
 * @param sqlType as a statement names it
 * @param zone the one in which a DATETIME is taken to be, if it becomes an instant
 */
public record Conversion(Kind kind, String sqlType, ZoneId zone) implements Serializable {
    private static final String IN_ZONE = "timestamptz in ";
    private static final String NAME = "(?:[\\p{L}_][\\p{L}\\p{N}_$]*|\"(?:[^\"\\x00]|\"\")+\")";
    private static final Pattern ENUM_TYPE = Pattern.compile("(?i)enum (" + NAME + ")(?:\\.(" + NAME + "))?");

    /** The types on offer, each with the source types that can become it. */
    public enum Kind {
        BOOLEAN("boolean"),
        SMALLINT("smallint"),
        INTEGER("integer"),
        BIGINT("bigint"),
        TEXT_ARRAY("text[]"),
        GEOMETRY("geometry"),
        TEXT("text"),
        CITEXT("citext"),
        ENUM("enum NAME"),
        BYTEA("bytea"),
        JSON("json"),
        JSONB("jsonb"),
        UUID("uuid"),
        INET("inet"),
        TIME("time"),
        TIMESTAMP("timestamp"),
        TIMESTAMPTZ("timestamptz"),
        FROM_DIGITS("timestamptz from 14 digits"),
        FROM_MICROSECONDS("interval from microseconds");

        private final String words;

        Kind(String words) {
            this.words = words;
        }

        String sqlType() {
            return words.split(" ", -1)[0];
        }

        /** Whether the type may be in any schema. */
        boolean hasOwnName() {
            return this == CITEXT || this == ENUM;
        }

        boolean takes(ColumnType type) {
            DataType.Family family = type.family();
            return switch (this) {
                case BOOLEAN, SMALLINT, INTEGER, BIGINT ->
                    family == DataType.Family.INTEGER || family == DataType.Family.BIT;
                case TEXT_ARRAY -> family == DataType.Family.SET;
                case GEOMETRY -> family == DataType.Family.GEOMETRY;
                case TEXT -> family != DataType.Family.GEOMETRY;
                case CITEXT, ENUM -> type.collation() != null || family == DataType.Family.BYTES;
                case BYTEA, INET -> family == DataType.Family.TEXT;
                case JSON, JSONB -> family == DataType.Family.JSON || family == DataType.Family.TEXT;
                case UUID -> family == DataType.Family.TEXT || (type.base() == DataType.BINARY && type.length() == 16);
                case TIME -> family == DataType.Family.TIME;
                case TIMESTAMP -> family == DataType.Family.TIMESTAMP;
                case TIMESTAMPTZ -> family == DataType.Family.DATETIME;
                case FROM_DIGITS -> type.holdsString() || type.base() == DataType.BIGINT;
                case FROM_MICROSECONDS -> family == DataType.Family.INTEGER;
            };
        }

        @Override
        public String toString() {
            return words;
        }
    }

    /** Throws {@link IllegalArgumentException} with a message for the user. */
    static Conversion parse(String text) {
        String wanted = text.strip().replaceAll("\\s+", " ");
        if (wanted.toLowerCase(Locale.ROOT).startsWith(IN_ZONE)) {
            return new Conversion(
                    Kind.TIMESTAMPTZ, Kind.TIMESTAMPTZ.sqlType(), zone(wanted.substring(IN_ZONE.length())));
        }
        Matcher named = ENUM_TYPE.matcher(wanted);
        if (named.matches()) {
            return new Conversion(
                    Kind.ENUM,
                    quoted(named.group(1)) + (named.group(2) == null ? "" : "." + quoted(named.group(2))),
                    ZoneOffset.UTC);
        }
        return Arrays.stream(Kind.values())
                .filter(kind -> kind.words.equalsIgnoreCase(wanted))
                .findFirst()
                .map(kind -> new Conversion(kind, kind.sqlType(), ZoneOffset.UTC))
                .orElseThrow(() -> new IllegalArgumentException(
                        "the type after = must be one of " + Arrays.toString(Kind.values())));
    }

    private static String quoted(String name) {
        return name.startsWith("\"") ? name : '"' + name.toLowerCase(Locale.ROOT) + '"';
    }

    /** PostgreSQL gives other meanings to offsets and abbreviations than Java does. */
    private static ZoneId zone(String name) {
        return name.equalsIgnoreCase("UTC")
                ? ZoneOffset.UTC
                : ZoneId.getAvailableZoneIds().stream()
                        .filter(id -> id.contains("/") && id.equalsIgnoreCase(name))
                        .map(ZoneId::of)
                        .findFirst()
                        .orElseThrow(() -> new IllegalArgumentException(
                                "'" + name + "' is not the name of a time zone, such as Europe/Paris"));
    }

    /** The conversion into this type that the user has to name, since only they know what the values mean. */
    public static Optional<Kind> toBeNamed(ColumnType source, String type) {
        return Stream.of(Kind.FROM_DIGITS, Kind.FROM_MICROSECONDS)
                .filter(kind -> kind.takes(source)
                        && kind.sqlType().equals(PostgresType.parse(type).name()))
                .findFirst();
    }

    /** Whether the source's text for a value would be another value in the chosen type. */
    public boolean changesMeaning() {
        return kind == Kind.FROM_DIGITS || kind == Kind.FROM_MICROSECONDS || !zone.equals(ZoneOffset.UTC);
    }

    /** As it follows the {@code =} of {@code --type}. It is stored with each table that it applies to. */
    @Override
    public String toString() {
        return kind == Kind.ENUM
                ? "enum " + PostgresType.parse(sqlType).name()
                : zone.equals(ZoneOffset.UTC) ? kind.toString() : IN_ZONE + zone;
    }
}
