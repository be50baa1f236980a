package dev.literatim.ddl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.ServerVersion;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ForeignKeysTest {
    private static final Sample MARIADB_12 = new Sample(new ServerVersion(true, 120_102), Sample.STRICT, "utf8mb4");
    private static final String TWO =
            "a INT, b INT, FOREIGN KEY (a) REFERENCES p (id), FOREIGN KEY (b) REFERENCES p (id)";

    @Test
    void mariaDb12NumbersThem() {
        Table table = MARIADB_12.table(TWO);
        assertThat(table.foreignKeys()).map(ForeignKey::name).containsExactly("1", "2");

        Table altered = MARIADB_12
                .alter(table, "DROP FOREIGN KEY `1`, ADD FOREIGN KEY (a) REFERENCES q (id)")
                .table();
        assertThat(Ddl.renamed(altered, new TableName("d", "u")).foreignKeys())
                .map(ForeignKey::name)
                .containsExactly("2", "3");
    }

    @Test
    void afterAnUpgradeTheNumbersBeginAgain() {
        Table table = MARIADB_12
                .alter(Sample.MARIADB.table(TWO), "ADD FOREIGN KEY (a) REFERENCES q (id)")
                .table();

        assertThat(table.foreignKeys()).map(ForeignKey::name).containsExactly("1", "t_ibfk_1", "t_ibfk_2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"DROP CONSTRAINT old_ibfk_1", "DROP FOREIGN KEY IF EXISTS old_ibfk_1"})
    void aKeyThatMayHaveKeptItsFormerTablesNameIsNotTakenForAbsent(String drop) {
        Table table = Sample.MARIADB.table(TWO);

        assertThatThrownBy(() -> MARIADB_12.alter(table, drop)).isInstanceOf(DdlException.class);
        assertThat(MARIADB_12.alter(MARIADB_12.table(TWO), drop).table().foreignKeys())
                .hasSize(2);
    }
}
