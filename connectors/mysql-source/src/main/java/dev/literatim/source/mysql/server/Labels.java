package dev.literatim.source.mysql.server;

import static java.util.stream.Collectors.joining;

import dev.literatim.capture.SourceSettings;
import dev.literatim.query.SourceCharacterSets;
import dev.literatim.query.SourceSql;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Recovers the ENUM and SET labels in which the server's catalog shows a four-byte character as a question mark. Only a
 * value of the column's own type shows the true label, so the server is made to produce one for each.
 */
final class Labels {
    private static final String SCRATCH = "literatim_labels";

    private final SourceConnection source;
    private final SourceCharacterSets charsets;
    private final SourceSettings settings;

    Labels(SourceConnection source, SourceCharacterSets charsets, SourceSettings settings) {
        this.source = source;
        this.charsets = charsets;
        this.settings = settings;
    }

    Table recover(Table table) {
        return table.withColumns(table.columns().stream()
                .map(column -> recover(table.name(), column))
                .toList());
    }

    private Column recover(TableName table, Column column) {
        ColumnType type = column.type();
        // By the number that stands for the member alone.
        Map<String, Integer> doubtful = new LinkedHashMap<>();
        for (int i = 0; i < type.members().size(); i++) {
            if (type.members().get(i).contains("?")) {
                doubtful.put(
                        type.base() == DataType.ENUM ? Integer.toString(i + 1) : Long.toUnsignedString(1L << i), i);
            }
        }
        if (doubtful.isEmpty()
                || (charsets.maxBytes(type.charset()) < 4 && !type.charset().equals("binary"))) {
            return column;
        }
        List<String> labels = new ArrayList<>(type.members());
        Iterator<Supplier<List<List<String>>>> ways = List.<Supplier<List<List<String>>>>of(
                        () -> fromRecursion(table, column, doubtful.keySet()),
                        () -> fromTemporaryTable(table, column, doubtful.keySet()),
                        () -> fromRows(table, column, doubtful.keySet()))
                .iterator();
        while (!doubtful.isEmpty() && ways.hasNext()) {
            for (List<String> row : attempt(ways.next())) {
                Integer member = doubtful.remove(row.get(0));
                if (member != null) {
                    labels.set(member, row.get(1));
                }
            }
        }
        if (!doubtful.isEmpty() && !settings.literalLabels()) {
            throw unrecoverable(
                    table, column, labels.get(doubtful.values().iterator().next()));
        }
        return column.withType(type.withMembers(labels));
    }

    private static List<List<String>> attempt(Supplier<List<List<String>>> way) {
        try {
            return way.get();
        } catch (SourceError e) {
            return List.of();
        }
    }

    // A recursive query's columns take their types from its first half. Older MySQL turns them into text.
    private List<List<String>> fromRecursion(TableName table, Column column, Set<String> numbers) {
        if (!source.version().mariaDb() && !source.version().mySqlAtLeast(90_600)) {
            return List.of();
        }
        String wanted = numbers.stream()
                .map(number -> "SELECT CAST(" + number + " AS UNSIGNED) n")
                .collect(joining(" UNION ALL "));
        List<List<String>> rows = source.rows(
                ("WITH RECURSIVE r (n, v) AS (SELECT CAST(0 AS UNSIGNED), t.%s FROM (SELECT 1) one LEFT JOIN %s t ON FALSE"
                                + " UNION ALL SELECT w.n, w.n FROM r JOIN (%s) w ON r.n = 0) SELECT n, CONVERT(v USING utf8mb4) FROM r WHERE n > 0")
                        .formatted(SourceSql.name(column.name()), SourceSql.name(table), wanted));
        return rows.stream().filter(row -> !row.get(1).equals(row.get(0))).toList();
    }

    // MySQL 5.7 would write the table's disposal to its log.
    private List<List<String>> fromTemporaryTable(TableName table, Column column, Set<String> numbers) {
        if (!source.version().mariaDb() && !source.version().mySqlAtLeast(80_000)) {
            return List.of();
        }
        String scratch = SourceSql.name(new TableName(table.database(), SCRATCH));
        source.execute("CREATE TEMPORARY TABLE " + scratch + " SELECT " + SourceSql.name(column.name()) + " v FROM "
                + SourceSql.name(table) + " LIMIT 0");
        try {
            source.execute(
                    "INSERT INTO " + scratch + " (v) VALUES " + numbers.stream().collect(joining("), (", "(", ")")));
            return source.rows("SELECT CAST(v AS UNSIGNED), CONVERT(v USING utf8mb4) FROM " + scratch);
        } finally {
            source.execute("DROP TEMPORARY TABLE " + scratch);
        }
    }

    private List<List<String>> fromRows(TableName table, Column column, Set<String> numbers) {
        return source.rows(
                "SELECT DISTINCT CAST(%1$s AS UNSIGNED), CONVERT(%1$s USING utf8mb4) FROM %2$s WHERE CAST(%1$s AS UNSIGNED) IN (%3$s) LIMIT %4$d"
                        .formatted(
                                SourceSql.name(column.name()),
                                SourceSql.name(table),
                                String.join(", ", numbers),
                                numbers.size()));
    }

    private Refusal unrecoverable(TableName table, Column column, String label) {
        String remedy = source.version().mariaDb() || source.version().mySqlAtLeast(80_000)
                ? "Run on the source: GRANT CREATE TEMPORARY TABLES ON %s.* TO %s;"
                        .formatted(
                                SourceSql.name(table.database()),
                                SourceSql.name(settings.server().user()))
                : "MySQL 5.7 shows the true label only in a row that holds it, so add such a row; MySQL 8 shows it to a user with CREATE TEMPORARY TABLES.";
        return new Refusal(
                "%s.%s has the label '%s', where ? may stand for a four-byte character that the source's catalog cannot show.%n%s%nIf it is a real question mark, pass --literal-labels."
                        .formatted(table, column.name(), label, remedy));
    }
}
