package dev.literatim;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** After the cut-over, rows that the copy never saw get the same values and verdicts on both servers. */
class TranslationsIT {
    private static final String INPUTS = """
            id INT PRIMARY KEY, a INT, b TINYINT, d DECIMAL(7,2), f DOUBLE, s VARCHAR(9) COLLATE utf8mb4_general_ci, t VARCHAR(9) COLLATE utf8mb4_bin,
            e ENUM('s', 'M'), day DATE, moment DATETIME, j JSON""";

    private static final List<List<String>> VALUES = Stream.of(
                    "0|1|-1|7|-7|150|2147483647|-2147483648",
                    "0|1|2|-3|127",
                    "0|0.5|-0.5|2.5|-1.25|99999.99",
                    "0|0.5|1.5|-2.25|1000",
                    "''|' '|'a'|'A'|'ab '|'it''s'|'a@b.c'|'50%'|'x_y'|'12'",
                    "''|'a'|'A'|'ab'|'ab '|'é😀'|'x_y'",
                    "'s'|'M'",
                    "'2024-01-31'|'2024-02-29'|'1999-12-31'",
                    "'2024-01-31 00:00:00'|'2024-02-29 23:59:59'",
                    "'{}'|'{\"k\": \"v\"}'|'{\"k\": 5, \"l\": [1, 2]}'|'{\"k\": null, \"l\": 3}'")
            .map(choices -> List.of((choices + "|NULL").split("\\|", -1)))
            .toList();

    private static final List<String> GENERATED = """
            BIGINT AS (a * 12 + b - 1)
            BIGINT AS (-a)
            DECIMAL(20,3) AS (a / b)
            BIGINT AS (a / 2)
            BIGINT AS (FLOOR(a / b * b))
            DECIMAL(30,12) AS (d / b)
            DECIMAL(30,16) AS (d / (d + 0.7))
            BIGINT AS (a DIV b)
            INT AS (a % b)
            DECIMAL(20,1) AS (d * b)
            DOUBLE AS (f * d - 1e2)
            BIGINT AS (ABS(a) + FLOOR(d) + CEIL(d) + ROUND(d))
            DECIMAL(9,2) AS (ROUND(d, 1))
            INT AS (f)
            BIGINT AS (GREATEST(a, b, 3) - LEAST(a, 0))
            INT AS (COALESCE(NULLIF(b, 1), IFNULL(a, 5)))
            INT AS ((a > b) + (a <=> b) + (a IS NULL) + (b IS NOT NULL))
            INT AS (a BETWEEN -1 AND 7 AND NOT b IN (1, 2) OR d < 0)
            INT AS (a NOT BETWEEN b AND 7 XOR b)
            INT AS (s = 'a')
            INT AS (t = 'ab')
            INT AS (s <> '')
            INT AS (s NOT IN ('AB', 'it''s'))
            INT AS (s LIKE 'A%')
            INT AS (t NOT LIKE '_\\\\_y')
            INT AS (s REGEXP '^[a-z]+@[a-z]+\\\\.[a-z]{1,3}$')
            INT AS (e = 'm')
            VARCHAR(9) AS (CASE WHEN a < 0 THEN 'low' WHEN b THEN s ELSE NULL END)
            VARCHAR(9) AS (CASE e WHEN 's' THEN 'é' ELSE 'big' END)
            VARCHAR(9) AS (IF(a, UPPER(s), LOWER(s)))
            VARCHAR(60) AS (CONCAT(s, '-', a, '-', d, '-', day))
            VARCHAR(60) AS (CONCAT_WS('/', s, b, e))
            CHAR(9) AS (REPLACE(t, 'a', 'z'))
            VARCHAR(30) AS (CONCAT(LEFT(t, 1), RIGHT(t, 2), SUBSTRING(t, 2, 1), TRIM(t), REVERSE(t)))
            INT AS (CHAR_LENGTH(t) * 100 + LENGTH(t))
            CHAR(32) AS (MD5(t))
            VARCHAR(12) AS (CAST(a AS CHAR))
            DATE AS (day + INTERVAL b MONTH)
            DATETIME AS (moment - INTERVAL 90 MINUTE)
            DATE AS (DATE(moment))
            INT AS (YEAR(day) * 100 + MONTH(moment) + DAY(day))
            INT AS (DATEDIFF(moment, day))
            INT AS (day < moment OR day >= '2024-02-01')
            VARCHAR(20) AS (JSON_UNQUOTE(JSON_EXTRACT(j, '$.k')))
            INT AS (JSON_EXTRACT(j, '$.l[0]'))""".lines().toList();

    private static final List<String> CHECKS =
            List.of("a BETWEEN -7 AND 150 OR b = 0", "s <> '' OR t LIKE 'a%'", "day < moment OR d > 0");

    private static String rows(int first, int count, Random random) {
        return IntStream.range(first, first + count)
                .mapToObj(id -> VALUES.stream()
                        .map(choices -> choices.get(random.nextInt(choices.size())))
                        .collect(joining(", ", "(" + id + ", ", ")")))
                .collect(joining(", "));
    }

    private static String insert(String table, String rows) {
        return "INSERT INTO " + table + " (id, a, b, d, f, s, t, e, day, moment, j) VALUES " + rows;
    }

    private static boolean takes(Runnable insert) {
        try {
            insert.run();
            return true;
        } catch (Sql.Failure rejected) {
            return false;
        }
    }

    @ParameterizedTest
    @CsvSource({"MYSQL84, POSTGRES", "MARIADB, POSTGRES", "MYSQL80, MARIADB", "MARIADB, MYSQL84"})
    @OnlyInFull("MARIADB")
    void newRowsGetTheSameValuesAndVerdicts(Flavor source, Flavor target) {
        try (Rig rig = Rig.of(source, target)) {
            Random random = new Random(Servers.SEED);
            String lax = "SET sql_mode = ''; ";
            rig.sql("CREATE TABLE computed (" + INPUTS
                    + IntStream.range(0, GENERATED.size())
                            // MySQL prints REGEXP as a function that MariaDB lacks.
                            .filter(i -> target != Flavor.MARIADB
                                    || !GENERATED.get(i).contains("REGEXP"))
                            // The last places of a quotient cannot be proven from MariaDB to MySQL.
                            .filter(i -> target != Flavor.MYSQL84
                                    || !GENERATED.get(i).startsWith("DECIMAL(30"))
                            .mapToObj(i -> ", g" + i + " " + GENERATED.get(i))
                            .collect(joining())
                    + ", onward BIGINT AS (g0 + 1) STORED); CREATE TABLE checked (" + INPUTS
                    + CHECKS.stream().map(check -> ", CHECK (" + check + ")").collect(joining()) + ");"
                    + lax + insert("computed", rows(0, 20, random)));
            rig.catchUp();
            assertThat(rig.command("cutover", "--writes-stopped").expect(0))
                    .doesNotContain("cannot be shown", "could not be made");

            String fresh = rows(100, 300, random);
            String setting = target == Flavor.POSTGRES ? "SELECT 1" : "SET sql_mode = ''";
            rig.sql(lax + insert("computed", fresh) + "; UPDATE computed SET b = 2 WHERE id < 10");
            rig.inTarget(setting, insert("@DB@.computed", fresh), "UPDATE @DB@.computed SET b = 2 WHERE id < 10");
            int taken = 0;
            try (Sql from = rig.source.connect();
                    Sql to = rig.target.connect()) {
                for (int id = 0; id < 100; id++) {
                    String row = rig.named(insert("@DB@.checked", rows(id, 1, random)));
                    boolean verdict = takes(() -> from.execute(row));
                    assertThat(takes(() -> to.execute(row))).as(row).isEqualTo(verdict);
                    taken += verdict ? 1 : 0;
                }
            }
            assertThat(taken).isBetween(10, 95);
            rig.assertEqual();
        }
    }
}
