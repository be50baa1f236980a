package dev.literatim;

import static java.util.stream.Collectors.joining;

import dev.literatim.schema.ColumnType;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.testbed.Sql;
import java.util.List;
import java.util.stream.Stream;

/** Describes a table in the same words from our definition and from the server's information_schema. */
final class InformationSchema {
    private InformationSchema() {}

    static List<String> describe(Table table) {
        Stream<String> columns = table.columns().stream()
                .map(column -> column.name() + " " + type(column.type()) + " "
                        + (column.type().collation() == null
                                ? Sql.NULL
                                : column.type().collation().name())
                        + flags(
                                column.nullable(),
                                column.autoIncrement(),
                                column.generatedFrom() != null,
                                column.invisible()));
        Stream<String> indexes = table.indexes().stream()
                .map(index -> "index " + index.name() + " " + index.unique() + " "
                        + index.parts().stream()
                                .map(part -> table.column(part.column()).name() + ":" + part.prefix())
                                .collect(joining(",")));
        Stream<String> keys = table.foreignKeys().stream()
                .map(key -> "foreign key " + key.name() + " "
                        + table.columnsOf(key).get(0).name() + " " + key.onDelete() + " " + key.onUpdate());
        return Stream.of(
                        Stream.of(table.engine() + " " + table.collation().name()),
                        columns,
                        indexes.sorted(),
                        keys.sorted())
                .flatMap(lines -> lines)
                .toList();
    }

    private static String type(ColumnType type) {
        String size =
                switch (type.family()) {
                    case DECIMAL, FLOAT, DOUBLE ->
                        type.length() == 0 ? "" : "(" + type.length() + "," + type.scale() + ")";
                    case TIME, DATETIME, TIMESTAMP -> type.scale() == 0 ? "" : "(" + type.scale() + ")";
                    case ENUM, SET ->
                        type.members().stream().map(RandomColumn::quoted).collect(joining(",", "(", ")"));
                    default -> type.length() == 0 ? "" : "(" + type.length() + ")";
                };
        return type.base().sqlName()
                + size
                + (type.unsigned() ? " unsigned" : "")
                + (type.zerofill() ? " zerofill" : "");
    }

    private static String flags(boolean nullable, boolean counts, boolean generated, boolean invisible) {
        return (nullable ? "" : " not null")
                + (counts ? " counts" : "")
                + (generated ? " generated" : "")
                + (invisible ? " invisible" : "");
    }

    static List<String> describe(Sql server, TableName table) {
        String where = " WHERE table_schema = '" + table.database() + "' AND table_name = '" + table.table() + "'";
        Stream<String> head =
                server.rows("SELECT LOWER(engine), table_collation FROM information_schema.tables" + where).stream()
                        .map(row -> String.join(" ", row));
        Stream<String> columns = server
                .rows(
                        "SELECT column_name, column_type, collation_name, is_nullable, extra FROM information_schema.columns"
                                + where + " ORDER BY ordinal_position")
                .stream()
                .map(row -> row.get(0) + " " + withoutIdleWidth(row.get(1)) + " " + row.get(2)
                        + flags(
                                row.get(3).equals("YES"),
                                row.get(4).contains("auto_increment"),
                                row.get(4).contains(" GENERATED"),
                                row.get(4).contains("INVISIBLE")));
        Stream<String> indexes = server
                .rows(
                        "SELECT index_name, IF(MAX(non_unique), 'false', 'true'), GROUP_CONCAT(column_name, ':', IF(index_type = 'SPATIAL', 0, COALESCE(sub_part, 0)) ORDER BY seq_in_index) FROM information_schema.statistics"
                                + where + " GROUP BY 1")
                .stream()
                .map(row -> "index " + String.join(" ", row));
        Stream<String> keys = server
                .rows(
                        "SELECT constraint_name, column_name, delete_rule, update_rule FROM information_schema.key_column_usage JOIN (SELECT constraint_name, delete_rule, update_rule FROM information_schema.referential_constraints"
                                + where.replace("table_schema", "constraint_schema") + ") r USING (constraint_name)"
                                + where + " AND referenced_table_name IS NOT NULL")
                .stream()
                .map(row -> "foreign key "
                        + String.join(" ", row).replace("NO ACTION", "RESTRICT").replace("SET NULL", "SET_NULL"));
        return Stream.of(head, columns, indexes.sorted(), keys.sorted())
                .flatMap(lines -> lines)
                .map(line -> line.replace("utf8_", "utf8mb3_"))
                .toList();
    }

    private static String withoutIdleWidth(String type) {
        return type.contains("zerofill") || type.equals("tinyint(1)")
                ? type
                : type.replaceFirst("^(\\w*int|year)\\(\\d+\\)", "$1");
    }
}
