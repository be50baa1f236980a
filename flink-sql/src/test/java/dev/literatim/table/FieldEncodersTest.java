package dev.literatim.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.encode.Unfit;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.text.Transcoders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class FieldEncodersTest {
    private static String read(String column, String declared, String cell, boolean nullForZeroDates) {
        Field field = Samples.field("c", declared);
        FieldEncoders encoders = new FieldEncoders(Samples.type(column), field);
        assertThat(encoders.fits()).isTrue();
        Bytes out = new Bytes().put(FieldEncoders.VALUE);
        byte[] bytes = cell.getBytes(UTF_8);
        encoders.encoder(false, nullForZeroDates, new Transcoders()).write(bytes, 0, bytes.length, out);
        Cursor in = new Cursor(out.toArray());
        String value = in.u8() == FieldEncoders.NULL
                ? null
                : FieldReaders.of(field).apply(in).toString();
        assertThat(in.hasMore()).isFalse();
        return value;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        INT              | TINYINT          | -128                       | -128                       | -129
        INT              | SMALLINT         | 32767                      | 32767                      | 32768
        INT unsigned     | INT              | 2147483647                 | 2147483647                 | 2147483648
        BIGINT           | BIGINT           | -9223372036854775808       | -9223372036854775808       |
        BIGINT unsigned  | BIGINT           | 9223372036854775807        | 9223372036854775807        | 18446744073709551615
        BIGINT unsigned  | DECIMAL(19, 0)   | 9999999999999999999        | 9999999999999999999        | 10000000000000000000
        TINYINT          | BOOLEAN          | 1                          | true                       | 2
        INT              | DECIMAL(4, 2)    | -99                        | -99.00                     | -100
        DECIMAL 9 3      | DECIMAL(5, 2)    | 999.990                    | 999.99                     | 0.001
        DECIMAL 9 2      | DECIMAL(5, 2)    | -999.99                    | -999.99                    | 1000.00
        DECIMAL 30 1     | BIGINT           | -7.0                       | -7                         | 7.5
        DECIMAL 30 0     | BIGINT           | 0                          | 0                          | 9223372036854775808
        DECIMAL 65 2     | DECIMAL(38, 20)  | -0.01                      | -0.01000000000000000000    | 1000000000000000000.00
        FLOAT            | DOUBLE           | 0.1                        | 0.10000000149011612        |
        TIME 0 6         | TIME(3)          | 23:59:59.999000            | 86399999                   | 24:00:00.000000
        TIME 0 6         | TIME(6)          | 00:00:00.001000            | 1                          | 00:00:00.000001
        TIME 0 0         | TIME(0)          | 00:00:00                   | 0                          | -00:00:01
        DATETIME 0 6     | TIMESTAMP(3)     | 1969-12-31 23:59:59.999000 | 1969-12-31T23:59:59.999    | 1969-12-31 23:59:59.999900
        DATETIME 0 6     | TIMESTAMP(9)     | 0001-01-01 00:00:00.000001 | 0001-01-01T00:00:00.000001 | 2023-02-30 00:00:00.000000
        DATE             | DATE             | 1969-12-31                 | -1                         | 0000-00-00
        DATE             | STRING           | 0000-00-00                 | 0000-00-00                 |
        """)
    void aValueArrivesWholeOrIsRefusedByName(
            String column, String declared, String cell, String value, String tooMuch) {
        assertThat(read(column, declared, cell, false)).isEqualTo(value);
        if (tooMuch != null) {
            assertThatThrownBy(() -> read(column, declared, tooMuch, false))
                    .isInstanceOf(Unfit.class)
                    .hasMessageStartingWith(tooMuch + ", which");
        }
    }

    @Test
    void aLengthIsInCharactersForTextAndInBytesForBytes() {
        assertThat(read("TEXT", "VARCHAR(2)", "😀é", false)).isEqualTo("😀é");
        assertThatThrownBy(() -> read("TEXT", "CHAR(2)", "abc", false)).hasMessageStartingWith("3 characters");
        assertThatThrownBy(() -> read("TEXT", "VARBINARY(1)", "é", false)).hasMessageStartingWith("2 bytes");
    }

    @Test
    void aZeroDateBecomesNullOnlyWhereNullIsAllowed() {
        assertThat(read("DATE", "DATE", "0000-00-00", true)).isNull();
        assertThatThrownBy(() -> read("DATE", "DATE NOT NULL", "0000-00-00", true))
                .isInstanceOf(Unfit.class);
    }

    @ParameterizedTest
    @EnumSource(DataType.class)
    void theCatalogsTypeFits(DataType base) {
        ColumnType type = ColumnType.of(base, 9, 0);
        assertThat(new FieldEncoders(type, new Field("c", CatalogTypes.of(type).getLogicalType())).fits())
                .isTrue();
    }
}
