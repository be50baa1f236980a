package dev.literatim.sink.sql;

import static java.util.stream.Collectors.joining;

import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The one definition of the control tables. Each one's key starts with the pipeline's name. */
public enum ControlTable {
    PIPELINES(
            0,
            number("format_version"),
            number("epoch"),
            name("owner"),
            text("position"),
            text("progress"),
            text("scope"),
            text("unfinished_ddl")),
    TABLES(1, number("table_id"), number("copy_id"), text("state")),
    CHUNKS(2, number("copy_id"), number("chunk"), text("state")),
    SPOOL(2, number("copy_id"), number("part"), number("continued"), new Column("changes", Type.BYTES)),
    REQUESTS(1, number("request"), text("table_name")),
    NOTES(1, name("note"), text("state"));

    public enum Type {
        NAME,
        NUMBER,
        /** Positions and schemas have no upper size, so neither has this. */
        TEXT,
        BYTES
    }

    public record Column(String name, Type type) {}

    private final int keyColumns;

    @SuppressWarnings("ImmutableEnumChecker") // the list is
    private final List<Column> columns;

    ControlTable(int moreKeyColumns, Column... more) {
        keyColumns = 1 + moreKeyColumns;
        columns = Stream.concat(Stream.of(name("pipeline")), Stream.of(more)).toList();
    }

    private static Column name(String name) {
        return new Column(name, Type.NAME);
    }

    private static Column number(String name) {
        return new Column(name, Type.NUMBER);
    }

    private static Column text(String name) {
        return new Column(name, Type.TEXT);
    }

    List<Column> columns() {
        return columns;
    }

    /** The prefix keeps them apart from the user's tables, when they share a schema. */
    TableName in(String schema) {
        return new TableName(schema, "literatim_" + name().toLowerCase(Locale.ROOT));
    }

    String definition(String schema, Dialect dialect) {
        return "CREATE TABLE IF NOT EXISTS %s (%s, PRIMARY KEY (%s))%s"
                .formatted(
                        dialect.quote(in(schema)),
                        columns.stream()
                                .map(column -> dialect.quote(column.name()) + " " + dialect.controlType(column.type())
                                        + " NOT NULL")
                                .collect(joining(", ")),
                        columns.stream()
                                .limit(keyColumns)
                                .map(column -> dialect.quote(column.name()))
                                .collect(joining(", ")),
                        dialect.tableOptions());
    }
}
