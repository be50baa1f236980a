package dev.literatim.sink.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.schema.Collation;
import dev.literatim.schema.ColumnType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MySqlTypeFitTest {
    private static ColumnType type(String spelled) {
        String[] parts = (spelled + "@").split("@", -1);
        return MySqlTypeFit.parse(parts[0], parts[1]).orElseThrow();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "int unsigned | bigint | true",
                "int unsigned | int | false",
                "tinyint | bigint unsigned | false",
                "bigint unsigned | decimal(20,0) | true",
                "decimal(9,3) | decimal(10,4) | true",
                "decimal(9,3) | decimal(9,4) | false",
                "decimal(9,3) | double | false",
                "float | double | true",
                "double | float | false",
                "double | double(9,2) | false",
                "datetime(3) | datetime(6) | true",
                "datetime(3) | datetime | false",
                "datetime | timestamp | false",
                "varchar(9)@utf8_bin | text@utf8mb4_bin | true",
                "varchar(9)@utf8mb4_bin | char(9)@utf8mb4_bin | false",
                "varchar(99)@utf8mb4_bin | tinytext@utf8mb4_bin | false",
                "varchar(9)@latin1_bin | varchar(9)@utf8mb4_bin | false",
                "binary(4) | varbinary(4) | true",
                "binary(4) | binary(8) | false",
                "longtext@utf8mb4_bin | json | false",
                "enum('a','b')@latin1_bin | enum('a','b','c')@latin1_bin | true",
                "enum('a','b')@latin1_bin | enum('b','a')@latin1_bin | false"
            })
    void takesOnlyTypesThatHoldEveryValue(String source, String target, boolean holds) {
        assertThat(MySqlTypeFit.holds(type(source), type(target))).isEqualTo(holds);
    }

    @ParameterizedTest
    @CsvSource({
        "utf8mb4_general_ci, utf8mb4_bin, true",
        "utf8mb4_bin, utf8mb4_general_ci, false",
        "utf8mb4_0900_ai_ci, utf8mb4_bin, false",
        "utf8mb4_bin, utf8mb4_0900_bin, true"
    })
    void aKeyMustTellTheSourcesValuesApart(String source, String target, boolean does) {
        assertThat(MySqlTypeFit.tellsApart(Collation.named(source), Collation.named(target)))
                .isEqualTo(does);
    }
}
