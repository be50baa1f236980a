package dev.literatim.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.Chunk;
import dev.literatim.ddl.Sample;
import dev.literatim.ddl.Statement;
import dev.literatim.position.Position;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Table;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class KeyRangesTest {
    private static List<String> rangesOf(String columns, List<String> bounds, String... keys) {
        Table table = ((Statement.CreateTable) Sample.MYSQL.parse("CREATE TABLE t (" + columns + ")"))
                .definition()
                .apply(Collation.BINARY);
        List<Chunk.Range> ranges = IntStream.rangeClosed(0, bounds.size())
                .mapToObj(i -> new Chunk.Range(
                        i == bounds.size()
                                ? null
                                : cells(bounds.get(i))
                                        .map(HexFormat.of()::formatHex)
                                        .toList(),
                        Position.of("0-1-" + i)))
                .toList();
        return new KeyRanges(table, ranges, new UnaskedCollator())
                        .readAt(Stream.of(keys)
                                .map(key -> cells(key).map(Cursor::new).toList())
                                .toList())
                        .stream()
                        .map(position -> position.toString().substring(4))
                        .toList();
    }

    private static Stream<byte[]> cells(String key) {
        return Stream.of(key.split("\\|")).map(cell -> cell.getBytes(UTF_8));
    }

    @Test
    void numbersGoByTheirValuesAndABoundBelongsToTheRangeThatItEnds() {
        assertThat(rangesOf(
                        "n DECIMAL(25,1) PRIMARY KEY",
                        List.of("-10.0", "9.0", "100.0"),
                        "-11.0",
                        "-10.0",
                        "-9.5",
                        "9.0",
                        "10.0",
                        "18446744073709551616.0"))
                .containsExactly("0", "0", "1", "1", "2", "3");
        assertThat(rangesOf("n DOUBLE PRIMARY KEY", List.of("0", "1e20"), "-0", "1.0E20", "2e20"))
                .containsExactly("0", "1", "2");
    }

    @Test
    void timesMayBeNegativeOrLong() {
        assertThat(rangesOf(
                        "t TIME PRIMARY KEY", List.of("-01:00:00", "99:00:00"), "-100:00:00", "-00:30:00", "100:00:00"))
                .containsExactly("0", "1", "2");
    }

    @Test
    void aLaterColumnDecidesOnlyATie() {
        assertThat(rangesOf(
                        "a INT, b VARBINARY(9), PRIMARY KEY (a, b)",
                        List.of("2|m", "10|m"),
                        "1|z",
                        "2|m",
                        "2|ma",
                        "10|a",
                        "10|é"))
                .containsExactly("0", "0", "1", "1", "2");
    }
}
