package dev.literatim.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.ddl.Sample;
import dev.literatim.encode.Format;
import dev.literatim.encode.MySqlFormat;
import dev.literatim.mapping.ColumnPattern;
import dev.literatim.mapping.Mapping;
import dev.literatim.mapping.Naming;
import dev.literatim.schema.Column;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.text.Transcoder;
import dev.literatim.text.Transcoders;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowFiltersTest {
    private static final String COLUMNS =
            "id INT PRIMARY KEY, n INT, s VARCHAR(9), e ENUM('a', 'b'), b VARBINARY(9), d DATE NOT NULL,"
                    + " at TIMESTAMP NULL, t TIME, y YEAR, f FLOAT, fixed DOUBLE(5,2), doc JSON, narrow VARCHAR(9) CHARSET utf8mb3, twice INT AS (2 * n)";
    private static final Table TABLE = Sample.MYSQL.table(COLUMNS);
    private static final Function<String, Transcoder> UNICODE = new Transcoders();

    private static RowFilters filters(Mapping mapping, String... rules) {
        return new RowFilters(
                Stream.of(rules).map(rule -> RowFilter.parse(rule, "d")).toList(), mapping);
    }

    private static RowFilters where(String condition) {
        return filters(Mapping.NONE, "t=" + condition);
    }

    private static Mapping leavingOut(String columns) {
        return new Mapping(
                Naming.SAME, List.of(ColumnPattern.parse(columns, "d")), List.of(), List.of(), List.of(), List.of());
    }

    private static String sql(RowFilters filters) {
        return filters.sql(TABLE, Column::name, UNICODE)
                .orElseThrow()
                .replace(" COLLATE utf8mb4_general_ci", "")
                .replace("_utf8mb4 ", "");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '^', textBlock = """
            n = 1 or not n != 2 AND 3 < `N`             | (n = 1 OR (NOT (n <> 2) AND n > 3))
            n NOT BETWEEN -1 AND +.5 AND id             | (NOT ((n >= -1 AND n <= 0.5)) AND id <> 0)
            n NOT IN (1, NULL, TRUE)                    | NOT ((n IN (1, 1) OR NULL))
            n <=> 1 OR NULL <=> n OR id IS FALSE        | ((NOT (n IS NULL) AND n = 1) OR n IS NULL OR id = 0)
            s = ''') OR 1 -- '                          | s = X'2729204f522031202d2d20'
            s = "a""\\'\\n''"                           | s = X'6122270a2727'
            s LIKE 'a\\_!%'                             | s LIKE X'61215f212125' ESCAPE '!'
            s LIKE '#%\\\\' ESCAPE '#'                  | s LIKE X'21255c' ESCAPE '!'
            b IN (0xABC, 'é')                           | b IN (_binary X'0abc', _binary X'c3a9')
            at < '2026-01-01 00:30+01:00'               | at < TIMESTAMP '2025-12-31 23:30:00.000000'
            d > DATE '2026-01-31' OR d = '0000-00-00'   | (d > TIMESTAMP '2026-01-31 00:00:00.000000' OR d = 0)
            f > 0.1 AND t <= '-9:30:00'                 | (f > 0.1E0 AND t <= TIME '-9:30:00')
            TRUE                                        | TRUE
            """)
    void theSourceIsSentTheTreeAndNoneOfTheText(String condition, String printed) {
        assertThat(sql(where(condition))).isEqualTo("IF(" + printed + ", 1, 0)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '^', textBlock = """
            d > DATE_SUB(now(), INTERVAL 1 DAY) | 14 | NOW depends on the time
            d < current_date                    |  5 | CURRENT_DATE depends on the time
            LOWER(s) = 'a'                      |  1 | is a function
            s\u00A0IN ('a')                   |  1 | no-break
            n + 1 = 2                           |  3 | '+' stands where a comparison must come
            n = 1; DROP TABLE t                 |  6 | ';' stands where AND, OR or the end
            n = 1 -- rest                       |  7 | '--' stands
            n = 1 /*!50000 OR 1 */              |  7 | '/' stands
            n = 1) OR (1                        |  6 | ')' stands
            n = 1 XOR id = 2                    |  7 | 'XOR' stands
            n IN (SELECT 1)                     |  7 | 'SELECT' stands
            n IN (1, id)                        | 10 | a column stands in the list
            n = @limit                          |  5 | '@' stands
            s = '😀' 'b'                        |  9 | something else stands
            s = 'a' COLLATE utf8mb4_bin         |  9 | 'COLLATE' stands
            s = 'a                              |  5 | a quotation has no end
            (n = 1                              |  7 | the text ends where ')'
            "s" = 'a'                           |  1 | a literal stands where a column must
            s LIKE 'a!' ESCAPE '!'              |  8 | ends in its escape character
            s LIKE 'a' ESCAPE '%'               | 19 | ESCAPE is not one
            n <=> id                            |  7 | compares two columns
            n BETWEEN 1 AND NULL                | 17 | a bound of BETWEEN is NULL
            """)
    void whatIsOutsideTheSubsetIsRefusedByPosition(String condition, int position, String words) {
        assertThatThrownBy(() -> where(condition))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll("at character " + position + " ", words);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '^', textBlock = """
            id = 1 AND gone = 1        | 12 | no column gone
            n = '5'                    |  5 | without quotes
            n = 1e3                    |  5 | plain digits
            s = 5                      |  5 | holds text
            e = 1                      |  5 | holds text
            b = 5                      |  5 | holds bytes
            s = narrow                 |  5 | are not both numbers
            d < at                     |  5 | are not both numbers
            n LIKE '1%'                |  1 | holds no text
            d = '2026-02-30'           |  5 | no date in the calendar
            d = 20260101               |  5 | no date in the calendar
            d = '2026-01-01 00:00:00Z' |  5 | has no time zone
            d IS NULL                  |  1 | zero date
            at > '2026-01-01'          |  6 | each session's time zone
            t = '839:00:00'            |  5 | within 838 hours
            y = 70                     |  5 | century
            n BETWEEN 1 AND 9223372036854775808 | 17 | cannot hold
            NOT f                      |  5 | is no integer
            at > '1970-01-01 00:00Z'   |  6 | before any that a TIMESTAMP can hold
            t = '10:00:00.5'           |  5 | more decimals than t
            t IN ('1:00:00', NULL)     |  7 | with = and OR
            n IN (1, 9223372036854775808) | 10 | cannot hold
            f < 1e999                  |  5 | too large
            fixed = 1.5                |  1 | only with IS NULL
            doc = '1'                  |  1 | only with IS NULL
            narrow = '😀'              | 10 | utf8mb3
            """)
    void whatTheSourceWouldConvertIsRefusedByPosition(String condition, int position, String words) {
        assertThatThrownBy(() -> sql(where(condition)))
                .isInstanceOf(Refusal.class)
                .hasMessageContainingAll("--where d.t does not fit d.t: at character " + position + " ", words);
    }

    @Test
    void aConditionMayBeLongButNotDeep() {
        assertThat(sql(where("s = '" + "a''".repeat(50_000) + "'" + " OR n = 1".repeat(5000))))
                .endsWith("OR n = 1), 1, 0)");
        assertThatThrownBy(() -> where("(".repeat(10_000) + "n")).hasMessageContaining("nest more than");
    }

    @Test
    void aRuleNeedsItsTables() {
        assertThatThrownBy(() -> RowFilter.parse("t=n > 1", "")).hasMessageContaining("DB.TABLE=CONDITION");
        assertThatThrownBy(() -> RowFilter.parse("n > 1", "d")).hasMessageContaining("DB.TABLE=CONDITION");
        assertThatThrownBy(() -> RowFilter.parse("region = 'eu'", "d")).hasMessageContaining("DB.TABLE=CONDITION");
    }

    @Test
    void aRowMustMeetEveryRuleOfItsTable() {
        RowFilters filters = filters(Mapping.NONE, "d.*=n = 1 OR n = 2", "t=id > 0", "other=FALSE");

        assertThat(sql(filters)).isEqualTo("IF((n = 1 OR n = 2) AND id > 0, 1, 0)");
        assertThat(filters.of(new TableName("d", "_t_gho"))).hasSize(2);
        assertThat(filters.sql(TABLE.withName(new TableName("e", "t")), Column::name, UNICODE))
                .isEmpty();
    }

    @Test
    void theMeaningChangesWithWhatDecidesAndWithNothingElse() {
        String meaning = where("s = 'a' AND n > 1").meaning(TABLE);

        assertThat(where("`S`=\"a\" and 1<n")
                        .meaning(Sample.MYSQL.table(
                                COLUMNS.replace("n INT", "n BIGINT").replace("(9)", "(20)"))))
                .isEqualTo(meaning);
        assertThat(Stream.of(
                                COLUMNS.replace("s VARCHAR(9)", "s VARCHAR(9) COLLATE utf8mb4_bin"),
                                COLUMNS.replace("n INT, s VARCHAR(9)", "s VARCHAR(9), n INT"),
                                "id INT")
                        .map(columns -> where("s = 'a' AND n > 1").meaning(Sample.MYSQL.table(columns))))
                .doesNotContain(meaning);
        assertThat(where("s = 'A' AND n > 1").meaning(TABLE)).isNotEqualTo(meaning);
    }

    @Test
    void aHiddenColumnsValuesStayOutOfTheRecord() {
        assertThat(filters(leavingOut("t.S"), "t=s = 'secret'", "u=n = 1").recorded())
                .satisfiesExactly(
                        hidden -> assertThat(hidden).startsWith("d.t=").doesNotContain("secret"),
                        shown -> assertThat(shown).isEqualTo("d.u=n = 1"));
        assertThatThrownBy(() -> sql(filters(leavingOut("t.n"), "t=id < n")))
                .hasMessageContaining("a hidden column is compared");
        assertThatThrownBy(() -> sql(filters(leavingOut("t.twice"), "t=twice = 2")))
                .hasMessageContaining("generated and left out");
    }

    @Test
    void aFormatIsAsItWasForTablesWithoutAFilter() {
        Format plain = new MySqlFormat();
        Format filtered = filters(Mapping.NONE, "other=n = 1").over(plain);

        assertThat(RowFilters.NONE.over(filtered)).isSameAs(plain);
        assertThat(filtered.choicesFor(TABLE)).isEqualTo(plain.choicesFor(TABLE));
        assertThat(filtered.needsWholeRows(TABLE.name())).isFalse();
        assertThat(Stream.of(FilteredFormat.class.getMethods())
                        .filter(method -> method.getDeclaringClass() == Format.class))
                .as("methods that are not passed on")
                .isEmpty();
    }
}
