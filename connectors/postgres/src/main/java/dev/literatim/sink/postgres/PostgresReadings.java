package dev.literatim.sink.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.compare.JsonSpelling;
import dev.literatim.compare.Reading;
import dev.literatim.compare.SourceExpressions;
import dev.literatim.compare.Spelling;
import dev.literatim.encode.Conversion;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Table;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;

/** Readings for PostgreSQL. What the user's lossy options make of a value is done to the source's side too. */
record PostgresReadings(PostgresDialect dialect) {
    Reading of(String source, Table table, Column column) {
        ColumnType type = column.type();
        String chosen = dialect.type(table, column);
        String target = dialect.quote(column);
        String text = target + "::text";
        if (chosen.matches("jsonb?")) {
            return json(SourceExpressions.utf8(source, type), text, type.base() == DataType.JSON);
        }
        Optional<Reading> converted = dialect.format()
                .conversion(table.name(), column)
                .flatMap(conversion -> converted(conversion, source, type, target));
        if (converted.isPresent()) {
            return converted.get();
        }
        if (chosen.equals("boolean")) {
            return Reading.alike(source + " + 0", target + "::int::text", Spelling.SAME, Reading.Look.NUMBER);
        }
        return switch (type.family()) {
            case INTEGER, DECIMAL, YEAR -> Reading.alike(source, text, Spelling::number, Reading.Look.NUMBER);
            case BIT ->
                new Reading(
                        Reading.Side.plain(SourceExpressions.unsigned(source)),
                        new Reading.Side(text, chosen.contains("int") ? Spelling.SAME : Spelling::bitString),
                        Reading.Look.NUMBER);
            case FLOAT, DOUBLE ->
                Reading.alike(
                        SourceExpressions.exact(source, type),
                        chosen.equals("text") ? text : target + "::float8::text",
                        Spelling::doubleBits,
                        Reading.Look.DOUBLE);
            case TIME -> Reading.alike(source, text, Spelling::time, Reading.Look.TEXT);
            case DATE, DATETIME, TIMESTAMP ->
                new Reading(
                        new Reading.Side(
                                source, (chosen.equals("text") ? Spelling.SAME : zeroDates()).then(Spelling::time)),
                        new Reading.Side(text, Spelling::time),
                        Reading.Look.TEXT);
            case TEXT, ENUM, SET ->
                chosen.equals("bytea")
                        ? Reading.alike(source, target, Spelling.SAME, Reading.Look.BYTES)
                        : new Reading(
                                new Reading.Side(
                                        SourceExpressions.utf8(source, type),
                                        nul().equals("\0") ? Spelling.SAME : Spelling.replacingNul(nul())),
                                Reading.Side.plain(
                                        chosen.equals("text[]")
                                                ? "array_to_string(" + target + ", ',', 'NULL')"
                                                : text),
                                Reading.Look.TEXT);
            case JSON -> json(source, text, true);
            case BYTES ->
                Reading.alike(
                        source,
                        chosen.equals("uuid") ? "uuid_send(" + target + ")" : target,
                        Spelling.SAME,
                        Reading.Look.BYTES);
            case GEOMETRY ->
                new Reading(
                        Reading.Side.plain(source),
                        chosen.equals("bytea")
                                ? Reading.Side.plain(target)
                                : new Reading.Side(
                                        "int4send(ST_SRID(%1$s)) || ST_AsBinary(%1$s, 'NDR')".formatted(target),
                                        Spelling::geometry),
                        Reading.Look.BYTES);
            case VECTOR ->
                new Reading(Reading.Side.plain(source), new Reading.Side(text, Spelling::vector), Reading.Look.BYTES);
            case UUID -> Reading.alike(source, text, Spelling.SAME, Reading.Look.TEXT);
            // The two servers shorten some addresses differently.
            case INET ->
                chosen.equals("text")
                        ? Reading.alike(source, text, Spelling.SAME, Reading.Look.TEXT)
                        : Reading.alike(
                                "CAST(%s AS BINARY(%d))"
                                        .formatted(source, type.base().width()),
                                "substr(inet_send(" + target + "), 5)",
                                Spelling.SAME,
                                Reading.Look.BYTES);
        };
    }

    /** The servers undo a conversion, so that the job's own code for it is checked too. */
    private Optional<Reading> converted(Conversion conversion, String source, ColumnType type, String target) {
        String text = type.collation() == null ? source : SourceExpressions.utf8(source, type);
        return Optional.ofNullable(
                switch (conversion.kind()) {
                    case UUID ->
                        type.collation() == null
                                ? null
                                : Reading.alike(
                                        "LOWER(REPLACE(" + text + ", '-', ''))",
                                        "replace(" + target + "::text, '-', '')",
                                        Spelling.SAME,
                                        Reading.Look.TEXT);
                    case INET ->
                        Reading.alike(
                                "INET6_ATON(" + text + ")",
                                "substr(inet_send(" + target + "), 5)",
                                Spelling.SAME,
                                Reading.Look.BYTES);
                    case TIMESTAMPTZ ->
                        conversion.zone().equals(ZoneOffset.UTC)
                                ? null
                                : new Reading(
                                        new Reading.Side(source, zeroDates().then(Spelling::time)),
                                        new Reading.Side(
                                                "(" + target + " AT TIME ZONE "
                                                        + dialect.text(conversion
                                                                .zone()
                                                                .getId()) + ")::text",
                                                Spelling::time),
                                        Reading.Look.TEXT);
                    case FROM_DIGITS ->
                        new Reading(
                                new Reading.Side(
                                        text,
                                        Spelling.replacingNul("")
                                                .then(digits -> IntStream.range(0, digits.length)
                                                                .allMatch(i -> digits[i] == '0')
                                                        ? zeroDates().of("0000-00-00".getBytes(UTF_8))
                                                        : digits)),
                                Reading.Side.plain(
                                        "CASE WHEN isfinite(%1$s) THEN replace(to_char(%1$s, 'YYYYMMDDHH24MISS.US'), '.000000', '') ELSE %1$s::text END"
                                                .formatted(target)),
                                Reading.Look.TEXT);
                    case FROM_MICROSECONDS ->
                        Reading.alike(
                                source,
                                "(extract(epoch FROM " + target + ")::numeric * 1000000)::text",
                                Spelling::number,
                                Reading.Look.NUMBER);
                    case TEXT, CITEXT, ENUM ->
                        type.family() != DataType.Family.BYTES
                                ? null
                                : new Reading(
                                        new Reading.Side(
                                                type.base() == DataType.BINARY
                                                        ? "TRIM(TRAILING X'00' FROM " + source + ")"
                                                        : source,
                                                Spelling.replacingNul(nul())),
                                        Reading.Side.plain(target + "::text"),
                                        Reading.Look.TEXT);
                    default -> null;
                });
    }

    private Reading json(String source, String target, boolean ordered) {
        return Reading.alike(source, target, new JsonSpelling(nul(), ordered), Reading.Look.TEXT);
    }

    private String nul() {
        return switch (dialect.format().nul()) {
            case REFUSE -> "\0";
            case STRIP -> "";
            case REPLACE -> "\uFFFD";
        };
    }

    private Spelling zeroDates() {
        return switch (dialect.format().zeroDates()) {
            case REFUSE -> Spelling.SAME;
            case NULL -> Spelling.calendar(null);
            case MINUS_INFINITY -> Spelling.calendar("-infinity".getBytes(UTF_8));
        };
    }
}
