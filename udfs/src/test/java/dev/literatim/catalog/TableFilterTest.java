package dev.literatim.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.schema.TableName;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableFilterTest {
    @ParameterizedTest
    @CsvSource({
        "shop.*, shop, a.b, true",
        "shop.*, shop2, a, false",
        "*.order?, x, orders, true",
        "*.order?, x, order, false",
        "s*p.*_log, shop, a_log_log, true",
        "*.*, mysql, user, false",
        "mysql.user, mysql, user, true",
        "a\\.b.*, a.b, t, true",
        "shop.T, shop, t, false"
    })
    void matchesGlobs(String pattern, String database, String table, boolean included) {
        assertThat(new TableFilter(List.of(pattern), List.of()).includes(new TableName(database, table)))
                .isEqualTo(included);
    }

    @ParameterizedTest
    @CsvSource({"_cards_gho, false", "__cards_new, false", "lhmn_cards, false", "_cards_old, true", "_users_gho, true"})
    void anExclusionReachesGhostsThatAreNotIncludedByName(String table, boolean included) {
        assertThat(new TableFilter(List.of("d.*", "d._cards_old"), List.of("d.cards"))
                        .includes(new TableName("d", table)))
                .isEqualTo(included);
    }

    @Test
    void anExclusionWinsAndADatabasesNameIsNeverAPattern() {
        TableFilter filter = new TableFilter(List.of(TableFilter.inDatabase("a*", "*")), List.of("*.tmp_*"));
        assertThat(Stream.of(new TableName("a*", "t"), new TableName("ab", "t"), new TableName("a*", "tmp_1"))
                        .map(filter::includes))
                .containsExactly(true, false, false);
    }
}
