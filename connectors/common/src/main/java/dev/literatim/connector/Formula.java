package dev.literatim.connector;

import dev.literatim.ddl.TableClauses;
import dev.literatim.mapping.Mapping;
import dev.literatim.schema.Column;
import dev.literatim.schema.Table;
import java.util.Optional;

/** An expression of one of the source's tables, beside the table in the target that is to compute it. */
public record Formula(TableClauses.Clause clause, Table source, Table mapped, Mapping mapping) {
    /** What the clock and chance give while two servers' results are compared. */
    public static final String SAMPLE_TIME = "2024-01-31 13:14:15";

    public static final String SAMPLE_UUID = "6ccd780c-baba-4026-9564-5b8c656024db";
    public static final String SAMPLE_CHANCE = "0.375e0";

    /** The target's column for a name in the expression, unless it lacks the source's values. */
    public Optional<Column> column(String name) {
        return source.findColumn(name)
                .filter(column -> !mapping.hides(source.name(), column.name()))
                .flatMap(column -> mapped.findColumn(column.id())
                        .filter(copy -> copy.type().equals(column.type())));
    }

    /** The source's text with the samples in it. One that this spoils fails its comparison. */
    public String sampled() {
        return clause.text()
                .replaceAll(
                        "(?i)\\b(?:now|current_timestamp|utc_timestamp)\\(\\d?\\)", "TIMESTAMP'" + SAMPLE_TIME + "'")
                .replaceAll("(?i)\\b(?:curdate|utc_date)\\(\\)", "DATE(TIMESTAMP'" + SAMPLE_TIME + "')")
                .replaceAll("(?i)\\bunix_timestamp\\(\\)", "UNIX_TIMESTAMP('" + SAMPLE_TIME + "')")
                .replaceAll("(?i)\\buuid\\(\\)", "'" + SAMPLE_UUID + "'")
                .replaceAll("(?i)\\brand\\(\\)", SAMPLE_CHANCE);
    }
}
