package dev.literatim.decode;

import static dev.literatim.decode.Images.littleEndian;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Decimal;
import dev.literatim.change.Layout.LogColumn;
import dev.literatim.change.LogType;
import dev.literatim.change.LoggedRows;
import dev.literatim.ddl.Sample;
import dev.literatim.encode.Cell;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.Format;
import dev.literatim.encode.JsonCells;
import dev.literatim.encode.MySqlFormat;
import dev.literatim.encode.PostgresBinary;
import dev.literatim.encode.PostgresFormat;
import dev.literatim.encode.Row;
import dev.literatim.encode.TypeOverride;
import dev.literatim.events.Envelope;
import dev.literatim.events.EventFormat;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.text.Transcoder;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A cell means the same, and is spelled the same, whether it was logged, arrived as text or is asked for as text. */
class TypedCellsTest {
    private static final List<TypedSamples.Column> COLUMNS = TypedSamples.all();

    private static final List<Format> FORMATS = Stream.concat(
                    Stream.of(Envelope.values()).map(TypedCellsTest::events), Stream.of(postgres(), new MySqlFormat()))
            .toList();

    static List<TypedSamples.Column> columns() {
        return COLUMNS;
    }

    private static Format events(Envelope envelope) {
        return new EventFormat(
                envelope,
                new JsonCells(JsonCells.LargeNumbers.NUMBER),
                false,
                true,
                EventFormat.Framing.LINES,
                false,
                "p");
    }

    private static PostgresFormat postgres(String... overrides) {
        return new PostgresFormat(
                PostgresFormat.ZeroDates.MINUS_INFINITY,
                PostgresFormat.Nul.REFUSE,
                Stream.of(overrides).map(TypeOverride::parse).toList());
    }

    private static CellEncoder encoder(Format format, Table table) {
        return format.cellEncoder(
                table.name(),
                table.column(0),
                charset -> Transcoder.forUnicode(charset).orElseThrow());
    }

    private static LoggedRows insert(byte[] cell) {
        return Images.event(LoggedRows.Kind.INSERT, 1, List.of(Map.of(0, cell)));
    }

    private static void inserted(RowReader reader, LoggedRows event, Consumer<Row> check) {
        assertThat(reader.count(event)).isOne();
        reader.readLogged(event, (before, after) -> check.accept(requireNonNull(after)));
    }

    /** Shows each value as a logged row, as one of Vitess, and as a copied one. */
    private static void byEveryReader(TypedSamples.Column column, BiConsumer<TypedSamples.Value, Row> check) {
        RowReader binlog = new RowReader(Images.logged(column.table(), column.logged()));
        RowReader text = new RowReader(Images.text(column.table()));
        assertThat(column.values()).isNotEmpty();
        for (TypedSamples.Value value : column.values()) {
            inserted(binlog, insert(value.logged()), row -> check.accept(value, row));
            inserted(text, Images.textInsert(value.text()), row -> check.accept(value, row));
            text.readCopied(Images.textInsert(value.text()).body(), row -> check.accept(value, row));
        }
    }

    private static byte[] written(Row row, int column, CellEncoder encoder) {
        Bytes out = new Bytes();
        row.write(column, encoder, out);
        return out.toArray();
    }

    @ParameterizedTest
    @MethodSource("columns")
    void theTypedValueIsWhatThePrintedTextMeans(TypedSamples.Column column) {
        byEveryReader(column, (value, row) -> {
            assertThat(written(row, 0, CellEncoder.VERBATIM)).isEqualTo(value.text());
            Cell cell = row.cell(0);
            if (value.meaning() instanceof BigInteger unscaled) {
                Decimal decimal = cell.asDecimal();
                assertThat(decimal.putUnscaled(decimal.width(), new Bytes()).toArray())
                        .isEqualTo(unscaled.toByteArray());
                assertThat(new BigInteger(decimal.putUnscaled(32, new Bytes()).toArray()))
                        .isEqualTo(unscaled);
                assertThat(decimal.unscaledLong()).isEqualTo(unscaled.longValue());
            } else if (value.meaning() instanceof Double number) {
                assertThat(Double.doubleToRawLongBits(cell.asDouble())).isEqualTo(Double.doubleToRawLongBits(number));
            } else {
                assertThat(cell.asLong()).as(new String(value.text(), UTF_8)).isEqualTo(value.meaning());
            }
        });
    }

    @ParameterizedTest
    @MethodSource("columns")
    void everyFormatSpellsACellAsItSpellsItsText(TypedSamples.Column column) {
        Table table = column.table();
        List<CellEncoder> encoders =
                FORMATS.stream().map(format -> encoder(format, table)).toList();
        byEveryReader(
                column,
                (value, row) -> encoders.forEach(
                        encoder -> assertThat(written(row, 0, encoder)).isEqualTo(encoder.encode(value.text()))));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            DECIMAL(12,2)|-1.29|"/38="
            DECIMAL(12,2)|0|"AA=="
            DECIMAL(12,2)|-1.2900|"/38="
            DATE|1969-12-31|-1
            DATE|2023-02-30|"2023-02-30"
            DATETIME(3)|1969-12-31 23:59:59.999|-1
            DATETIME(4)|1970-01-02 00:00:00.0001|86400000100
            DATETIME|0000-00-00 00:00:00|"0000-00-00 00:00:00"
            TIME(1)|-838:00:00.5|-3016800500000
            FLOAT|0.10000000149011612|0.1
            """)
    void debeziumSpellsTypedValuesItsOwnWay(String declared, String text, String json) {
        CellEncoder encoder = encoder(events(Envelope.DEBEZIUM), Sample.MYSQL.table("c " + declared));
        assertThat(encoder.encode(text.getBytes(UTF_8))).asString(UTF_8).isEqualTo(json);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            smallint|-2|fffe
            real|0.10000000149011612|3dcccccd
            double precision|-1.5|bff8000000000000
            numeric(12,2)|-12345.60|0003000140000002000109291770
            date|1999-12-31|ffffffff
            date|-infinity|80000000
            timestamp|2000-01-01 00:00:01.5|000000000016e360
            timestamptz|1999-12-31 23:59:59|fffffffffff0bdc0
            """)
    void binaryCopyHasPostgresOwnForms(String type, String field, String hex) {
        Bytes out = new Bytes();
        PostgresBinary.of(List.of(type)).orElseThrow().row((field + "\n").getBytes(UTF_8), 0, out);
        assertThat(HexFormat.of().formatHex(out.toArray())).isEqualTo("0001%08x%s", hex.length() / 2, hex);
    }

    @Test
    void aColumnThatTheLogLeftOutHasItsDefaultOrItsEarlierValue() {
        Table table = Sample.MYSQL.table("id INT, n INT DEFAULT -7, d DECIMAL(4,2) DEFAULT 1.5, f FLOAT DEFAULT 0.1");
        LogColumn integer = new LogColumn(LogType.LONG, 0, 0);
        RowReader reader = new RowReader(Images.logged(
                table, integer, integer, new LogColumn(LogType.DECIMAL, 4, 2), new LogColumn(LogType.FLOAT, 4, 0)));
        List<Number> seen = new ArrayList<>();

        inserted(
                reader,
                Images.event(LoggedRows.Kind.INSERT, 4, List.of(Map.of(0, littleEndian(1, 4)))),
                row -> seen.addAll(List.of(
                        row.cell(1).asLong(),
                        row.cell(2).asDecimal().unscaledLong(),
                        row.cell(3).asDouble())));
        reader.readLogged(
                Images.event(
                        LoggedRows.Kind.UPDATE,
                        4,
                        List.of(Map.of(0, littleEndian(3, 4)), Map.of(1, littleEndian(4, 4)))),
                (before, after) -> {
                    Cell id = requireNonNull(after).cell(0);
                    Cell n = after.cell(1);
                    seen.addAll(List.of(id.asLong(), n.asLong()));
                });

        assertThat(seen).containsExactly(-7L, 150L, (double) 0.1f, 3L, 4L);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            BIGINT UNSIGNED|LONGLONG|0|ffffffffffffffff|d.t.c holds 18446744073709551615, which does not fit smallint
            INT|LONG|0|ff7fffff|d.t.c holds -32769, which does not fit smallint
            BIT(64)|BIT|64|8000000000000000|d.t.c holds 9223372036854775808, which does not fit smallint
            """)
    void aNumberThatDoesNotFitIsRefusedByItsColumn(
            String declared, LogType type, int size, String hex, String message) {
        assertRefused(postgres("d.t.c=smallint"), declared, new LogColumn(type, size, 0), hex, message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            ENUM('a')|ENUM|1|02|d.t.c holds ENUM ordinal 2, but the column has 1 members
            SET('a')|SET|1|02|d.t.c holds SET value 2, with the bit of member 2
            FLOAT|FLOAT|4|0000c07f|d.t.c has a floating-point number that is not finite
            DECIMAL(2,0)|DECIMAL|2|ff|d.t.c has a DECIMAL with impossible digits
            DATE|DATE|0|a1d10f|d.t.c has a date in month 13 of 2024
            DATETIME|DATETIME|0|0000000000|d.t.c has a negative date
            """)
    void bytesThatTheTypeCannotHaveAreRefusedByTheirColumn(
            String declared, LogType type, int size, String hex, String message) {
        assertRefused(events(Envelope.DEBEZIUM), declared, new LogColumn(type, size, 0), hex, message);
    }

    private static void assertRefused(Format format, String declared, LogColumn logged, String hex, String message) {
        Table table = Sample.MYSQL.table("c " + declared);
        CellEncoder encoder = encoder(format, table);
        RowReader reader = new RowReader(Images.logged(table, logged));
        assertThatThrownBy(
                        () -> inserted(reader, insert(HexFormat.of().parseHex(hex)), row -> written(row, 0, encoder)))
                .isInstanceOf(Refusal.class)
                .hasMessageStartingWith(message);
    }

    @Test
    void aCellIsNotReadAsAnotherType() {
        RowReader reader =
                new RowReader(Images.logged(Sample.MYSQL.table("c DOUBLE"), new LogColumn(LogType.DOUBLE, 8, 0)));
        inserted(reader, insert(littleEndian(0, 8)), row -> {
            assertThatThrownBy(row.cell(0)::asLong).hasMessageContaining("DOUBLE was read as a long");
            assertThatThrownBy(row.cell(0)::asDecimal).hasMessageContaining("DOUBLE was read as a decimal");
        });
    }
}
