package dev.literatim.encode;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PostgresTypeTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "INT | 0 | 0 | integer | bigint | true",
                "INT | 0 | 0 | integer | numeric(9,0) | false",
                "BIGINT | 0 | 0 | bigint | double precision | false",
                "BIGINT | 0 | 0 | numeric(20) | numeric(20,0) | true",
                "BIGINT | 0 | 0 | numeric(20) | bigint | false",
                "DECIMAL | 9 | 3 | numeric(9,3) | numeric | true",
                "DATETIME | 0 | 3 | timestamp | timestamp(3) without time zone | true",
                "DATETIME | 0 | 3 | timestamp | timestamp(2) without time zone | false",
                "DATETIME | 0 | 0 | timestamp | timestamp with time zone | false",
                "TIME | 0 | 0 | interval | interval hour | false",
                "VARCHAR | 9 | 0 | varchar(9) | text | true",
                "VARCHAR | 9 | 0 | varchar(9) | character varying(8) | false",
                "CHAR | 9 | 0 | varchar(9) | character(9) | false",
                "TEXT | 0 | 0 | text | character varying(255) | false",
                "VARBINARY | 9 | 0 | bytea | text | false",
                "POINT | 0 | 0 | geometry | public.geometry(Point,4326) | true"
            })
    void takesOnlyTypesThatHoldEveryValue(
            DataType base, int length, int scale, String own, String found, boolean holds) {
        assertThat(PostgresType.parse(found).holds(own, ColumnType.of(base, length, scale)))
                .isEqualTo(holds);
    }
}
