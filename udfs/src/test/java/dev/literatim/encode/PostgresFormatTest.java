package dev.literatim.encode;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.ddl.Sample;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class PostgresFormatTest {
    private static final Table TABLE = Sample.MYSQL.table("p POINT, n INT");

    private static PostgresFormat with(String override) {
        return new PostgresFormat(
                PostgresFormat.ZeroDates.REFUSE, PostgresFormat.Nul.REFUSE, List.of(TypeOverride.parse(override)));
    }

    @Test
    void geometryBecomesWhatPostGisPrintsForIt() {
        String coordinates = "000000000000f03f0000000000000040";
        byte[] stored = HexFormat.of().parseHex("e6100000" + "0101000000" + coordinates);
        byte[] field = with("geometry=geometry")
                .cellEncoder(TABLE.name(), TABLE.column(0), charset -> null)
                .encode(stored);
        assertThat(field).asString().isEqualTo("0101000020e6100000" + coordinates);
    }

    @Test
    void refusesAnOverrideThatTheTypeCannotTake() {
        assertThatThrownBy(() -> with("d.t.n=text[]").sqlType(TABLE.name(), TABLE.column(1)))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining("d.t.n is INT, which cannot become text[]");
    }
}
