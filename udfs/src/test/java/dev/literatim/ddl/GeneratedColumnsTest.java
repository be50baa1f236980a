package dev.literatim.ddl;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.schema.Column;
import dev.literatim.schema.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GeneratedColumnsTest {
    private static String unsteady(String columns) {
        Table table = Sample.MYSQL.table("ts TIMESTAMP NULL, ts2 TIMESTAMP NULL, dt DATETIME, user INT, " + columns);
        return GeneratedColumns.unsteady(table, column -> !column.name().equals("kept")).keySet().stream()
                .map(Column::name)
                .collect(joining(" "));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "g DATE AS (DATE(ts))",
                "g INT AS (hour(`TS`))",
                "g DATETIME AS (FROM_UNIXTIME(user))",
                "g INT AS (UNIX_TIMESTAMP(dt))",
                "g TIMESTAMP AS (dt)",
                "g INT AS (ts > '2020-01-01')",
                "g INT AS (TIMESTAMPDIFF(DAY, dt, CURRENT_TIMESTAMP))",
                "g INT AS (UNIX_TIMESTAMP())",
                "g TEXT AS (MonthName(dt))",
                "g TEXT AS (DATE_FORMAT(IFNULL(dt, 0), '%e %M'))",
                "g INT AS (WEEK(IFNULL(dt, 0)))",
                "g TEXT AS (user())"
            })
    void findsAColumnThatDependsOnTheSession(String column) {
        assertThat(unsteady(column)).isEqualTo("g");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "g INT AS (IF(ts IS NULL, 1, NULL))",
                "g INT AS (ISNULL(ts) + (`ts2` is not null))",
                "g INT AS (UNIX_TIMESTAMP(ts))",
                "g TIMESTAMP AS (COALESCE(ts, ts2))",
                "g DATE AS (DATE(dt))",
                "g TEXT AS (DATE_FORMAT(dt, '%Y-%m-%w'))",
                "g TEXT AS (DATE_FORMAT(dt, '%M', 'de_DE'))",
                "g INT AS (WEEK(dt, 3))",
                "g TEXT AS (CONCAT('ts', user))",
                "kept DATE AS (DATE(ts)) STORED, g INT AS (YEAR(kept))"
            })
    void passesAColumnThatHasOneValue(String columns) {
        assertThat(unsteady(columns)).isEmpty();
    }

    @Test
    void followsOneVirtualColumnIntoAnother() {
        assertThat(unsteady("d DATE AS (DATE(ts)), y INT AS (YEAR(d))")).isEqualTo("d y");
    }
}
