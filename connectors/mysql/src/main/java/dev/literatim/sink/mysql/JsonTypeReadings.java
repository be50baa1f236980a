package dev.literatim.sink.mysql;

import dev.literatim.bytes.Bytes;
import dev.literatim.compare.JsonSpelling;
import dev.literatim.compare.Reading;
import dev.literatim.compare.Spelling;
import dev.literatim.query.SourceSql;
import dev.literatim.schema.Column;
import dev.literatim.schema.DataType;
import dev.literatim.schema.ServerVersion;
import dev.literatim.schema.Table;
import dev.literatim.sink.sql.SqlSession;
import dev.literatim.text.JsonTypeQuery;
import dev.literatim.text.JsonTypes;
import java.util.List;
import java.util.stream.IntStream;

/** Compares the types of the values inside JSON too, where both servers are MySQL. */
final class JsonTypeReadings {
    private JsonTypeReadings() {}

    /** Takes the readings of the mapped table's columns. */
    static List<Reading> over(
            List<Reading> readings, ServerVersion source, SqlSession session, Table table, Table mapped) {
        if (mapped.columns().stream().noneMatch(JsonTypeReadings::isJson)) {
            return readings;
        }

        ServerVersion target =
                ServerVersion.parse(session.strings("SELECT VERSION()").get(0));
        if (target.mariaDb()) {
            return readings;
        }
        Spelling spelling = spelling(JsonTypeQuery.listsEveryNumber(source) && JsonTypeQuery.listsEveryNumber(target));
        return IntStream.range(0, readings.size())
                .mapToObj(i -> {
                    Column copy = mapped.columns().get(i);
                    return isJson(copy)
                            ? Reading.alike(
                                    JsonTypeQuery.of(
                                            SourceSql.name(
                                                    table.column(copy.id()).name()),
                                            source),
                                    session.dialect().rows(session).field(copy),
                                    spelling,
                                    Reading.Look.TEXT)
                            : readings.get(i);
                })
                .toList();
    }

    private static boolean isJson(Column column) {
        return column.type().base() == DataType.JSON;
    }

    /** The types come first, since only the start of a long value is shown. */
    private static Spelling spelling(boolean withNumbers) {
        JsonSpelling text = new JsonSpelling("\0", true);
        return cell -> {
            if (!JsonTypes.areIn(cell, 0, cell.length)) {
                return text.of(cell);
            }
            String types =
                    (withNumbers ? JsonTypes.of(cell) : JsonTypes.of(cell).withoutNumbers()).toString();
            return new Bytes()
                    .putUtf8(types.isEmpty() ? "" : "(" + types + ") ")
                    .put(text.of(JsonTypes.text(cell)))
                    .toArray();
        };
    }
}
