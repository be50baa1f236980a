package dev.literatim.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScanFormatTest {
    private static ScanFormat reading(String declared, List<String> key, Metadata... metadata) {
        return new ScanFormat(List.of(Samples.scan(List.of(Samples.field("v", declared)), key, List.of(metadata))));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        BIGINT | 1 k INT, 2 v INT          | 2 V BIGINT, 3 w INT, 1 k BIGINT | false
        STRING | 1 k INT, 2 v INT          | 1 k INT, 2 v BIGINT             | false
        STRING | 2 v VARCHAR 5, 3 w INT    | 2 v TEXT                        | false
        BIGINT | 1 k INT, 2 v INT, 3 w INT | 1 k INT, 2 w INT, 3 v INT       | true
        STRING | 1 k INT, 2 v TIME 0 0     | 1 k INT, 2 v TIME 0 3           | true
        BIGINT | 1 k INT, 2 v INT          | 1 w INT, 2 v INT                | true
        BIGINT | 1 k DECIMAL 5 1, 2 v INT  | 1 k DECIMAL 6 2, 2 v INT        | true
        """)
    void aTableIsCopiedAgainOnlyIfItsRowsCouldNotBeRetracted(
            String declared, String before, String after, boolean copied) {
        assertThat(reading(declared, List.of()).obstacle(Samples.table(before), Samples.table(after)) != null)
                .isEqualTo(copied);
    }

    @Test
    void rowsWithoutAKeyAreToldApartByAllTheirColumnsOnlyForTheirMetadata() {
        Table table = Samples.table("1 v INT, 2 w INT");
        assertThat(table.columns())
                .filteredOn(reading("INT", List.of()).reads(table))
                .hasSize(1);
        assertThat(table.columns())
                .filteredOn(reading("INT", List.of(), Metadata.TIME).reads(table))
                .hasSize(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        DOUBLE       | 1 v DECIMAL 5 2 | d.t.v is DECIMAL, whose values the query's DOUBLE cannot hold.*Declare v as DECIMAL\\(5, 2\\)
        FLOAT        | 1 v DOUBLE      | Declare v as DOUBLE
        TIMESTAMP(3) | 1 v TIMESTAMP   | Declare v as TIMESTAMP_LTZ\\(0\\)
        STRING       | 1 v BLOB        | Declare v as BYTES
        INT          | 1 v INT         | has the primary key \\(v\\), and d.t has none
        INT          | 1 k INT, 2 v INT | and d.t has the key \\(k\\)
        """)
    void aDeclarationThatDoesNotFitIsRefused(String declared, String columns, String message) {
        assertThatThrownBy(() -> reading(declared, List.of("v")).requireFit(Samples.table(columns)))
                .isInstanceOf(Refusal.class)
                .hasMessageFindingMatch("(?s)" + message);
    }
}
