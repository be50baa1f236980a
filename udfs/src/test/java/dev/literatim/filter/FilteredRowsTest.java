package dev.literatim.filter;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.change.Layout;
import dev.literatim.change.LoggedRows;
import dev.literatim.ddl.Sample;
import dev.literatim.decode.RowReader;
import dev.literatim.encode.MySqlFormat;
import dev.literatim.encode.Operation;
import dev.literatim.encode.RowEncoder;
import dev.literatim.engine.UnaskedCollator;
import dev.literatim.mapping.Mapping;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.text.Transcoder;
import dev.literatim.text.Transcoders;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FilteredRowsTest {
    private static final Table TABLE = Sample.MYSQL.table("id INT PRIMARY KEY, n INT, b VARBINARY(9)");
    private static final Layout LAYOUT = new Layout(1, TABLE, List.of(), false, Sample.MYSQL.server());
    private static final Function<String, Transcoder> UNICODE = new Transcoders();

    /**
     * The operations that a SQL target gets for one update. Each row is its n and its b, where - is NULL and ? is not
     * logged.
     */
    private static String update(String condition, String before, String after) {
        Bytes body = new Bytes();
        for (String cell : ("1 " + before + " 1 " + after).split(" ", -1)) {
            switch (cell) {
                case "-" -> body.put(LoggedRows.NULL_CELL);
                case "?" -> body.put(LoggedRows.ABSENT_CELL);
                default -> body.putPacked(cell.length()).putUtf8(cell);
            }
        }
        RowEncoder filtered = new Sieve(
                        new RowFilters(List.of(RowFilter.parse("t=" + condition, "d")), Mapping.NONE),
                        new UnaskedCollator())
                .before(new MySqlFormat().rowEncoder(TABLE, UNICODE), LAYOUT, UNICODE)
                .orElseThrow();
        Bytes out = new Bytes();
        new RowReader(LAYOUT)
                .readLogged(
                        new LoggedRows(0, LoggedRows.Kind.UPDATE, "", 0, new Cursor(body.toArray())),
                        (old, fresh) -> filtered.updated(requireNonNull(old), requireNonNull(fresh), out));
        return out.size() == 0 ? "NOTHING" : Operation.of(out.array()[0]).name();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '^', textBlock = """
            n > 4                   | 5 a   | 6 a    | UPDATE
            n > 4                   | 4 a   | 5 a    | INSERT
            n > 4                   | 5 a   | 4 a    | DELETE
            n > 4                   | 3 a   | 4 a    | NOTHING
            NOT n > 4               | 4 a   | - a    | DELETE
            n > 4 OR b = 'a'        | - b   | - a    | INSERT
            NOT (n > 4 AND b = 'a') | - a   | - b    | INSERT
            n NOT IN (1, NULL)      | 1 a   | 2 a    | NOTHING
            n > 4 AND b = 'a'       | 5 b   | ? a    | INSERT
            b LIKE '%ab_'           | 0 aab | 0 aabc | INSERT
            n > id                  | 2 a   | 1 a    | DELETE
            """)
    void anUpdateBecomesWhatItIsForTheRowsThatPass(String condition, String before, String after, String operation) {
        assertThat(update(condition, before, after)).isEqualTo(operation);
    }

    @Test
    void aValueThatIsNotKnownIsNeverGuessed() {
        assertThatThrownBy(() -> update("n > 4", "? a", "? b"))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining("without its value of n");
    }
}
