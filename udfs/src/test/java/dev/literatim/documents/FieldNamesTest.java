package dev.literatim.documents;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.ddl.Sample;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FieldNamesTest {
    private static void requireFit(String columns) {
        Table table = Sample.MYSQL.table(columns);
        FieldNames.requireFit(
                table,
                List.of(new Relation(Relation.Kind.NEST, table.name(), "lines", table.name(), List.of(), List.of())));
    }

    @Test
    void takesDotsAndUnderscoresThatAnIndexCanHold() {
        assertThatCode(() -> requireFit("_x INT, _type INT, _ID INT, `No.` INT, `a.b` INT, `a._id` INT, `ab` INT"))
                .doesNotThrowAnyException();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "__soft_deletes INT        | uses itself",
                "`_source.a` INT           | uses itself",
                "`_id.` INT                | uses itself",
                "`.a` INT                  | nothing before",
                "`a. .b` INT               | nothing before",
                "`.` INT                   | nothing before",
                "a INT, `a.` INT           | would be one field",
                "j JSON, j__json_null INT  | would be one field",
                "`a.b.c` INT, `a.b` JSON   | a.b.c would be a field within the column a.b",
                "`lines.n` INT             | within the field of --nest"
            })
    void refuses(String columns, String words) {
        assertThatThrownBy(() -> requireFit(columns))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining(words);
    }
}
