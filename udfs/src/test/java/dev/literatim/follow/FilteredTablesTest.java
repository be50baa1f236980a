package dev.literatim.follow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.catalog.TableState;
import dev.literatim.filter.RowFilter;
import dev.literatim.filter.RowFilters;
import dev.literatim.mapping.Mapping;
import dev.literatim.mapping.Naming;
import dev.literatim.mapping.Shaping;
import dev.literatim.mapping.TablePattern;
import dev.literatim.schema.Refusal;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the catalog does about row filters. */
class FilteredTablesTest {
    private static final String TABLE = "t (id INT PRIMARY KEY, a VARCHAR(9), b VARCHAR(9))";

    private static Following with(Following pipeline, String... rules) {
        pipeline.rowFilters = new RowFilters(
                Stream.of(rules).map(rule -> RowFilter.parse(rule, "d")).toList(), Mapping.NONE);
        pipeline.restart(OnDrop.FOLLOW, "d.tmp");
        return pipeline;
    }

    private static Following filtered() {
        return with(new Following(OnDrop.FOLLOW, TABLE), "t=a = 'x'").settled();
    }

    @Test
    void anotherFilterOrNoneCopiesTheTableAgain() {
        assertThat(with(filtered(), "t=A='x'").admit()).isEmpty();
        assertThat(with(filtered(), "t=a = 'y'").admit()).containsExactly("copy t aside");
        assertThat(with(filtered()).admit()).containsExactly("copy t aside");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            MODIFY a VARCHAR(20), DROP b               | LIVE
            MODIFY b VARCHAR(9) COLLATE utf8mb4_bin    | LIVE
            MODIFY a VARCHAR(9) COLLATE utf8mb4_bin    | PENDING
            RENAME COLUMN a TO b, RENAME COLUMN b TO a | PENDING
            DROP a, ADD a VARCHAR(9)                   | PENDING
            """)
    void soDoesAnAlterThatChangesItsMeaning(String clauses, TableState.Phase phase) {
        Following pipeline = filtered();
        pipeline.follow("ALTER TABLE t " + clauses);

        assertThat(pipeline.table("t").phase()).isEqualTo(phase);
    }

    @Test
    void aFilterThatHasLostItsColumnStopsUntilItNamesAnother() {
        Following pipeline = filtered();
        pipeline.sourceHas(TABLE.replace("a VARCHAR", "c VARCHAR"));
        pipeline.follow("ALTER TABLE t RENAME COLUMN a TO c");

        assertThatThrownBy(pipeline::admit).isInstanceOf(Refusal.class).hasMessageContaining("no column a");
        assertThat(with(pipeline, "t=c = 'x'").admit()).containsExactly("copy t aside");
    }

    @Test
    void aRenameMayNotTakeRowsFromUnderTheirFilter() {
        assertThatThrownBy(() -> filtered().follow("RENAME TABLE t TO u"))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining("--where 'd.u=TRUE'");
        assertThat(filtered().follow("RENAME TABLE t TO tmp")).containsExactly("drop t");

        Following pipeline = with(filtered(), "t=a = 'x'", "u=a = 'x'");
        pipeline.follow("RENAME TABLE t TO u");
        assertThat(pipeline.table("u").phase()).isEqualTo(TableState.Phase.LIVE);
    }

    @ParameterizedTest
    @CsvSource({"t", "u"})
    void norMayOneFromOrToANameThatIsSetAside(String aside) {
        Following pipeline = filtered();
        pipeline.setAside = Set.of(Following.name(aside));
        with(pipeline, "t=a = 'x'");

        assertThatThrownBy(() -> pipeline.follow("RENAME TABLE t TO u"))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining("--where 'd.u=TRUE'");
    }

    @Test
    void norMayThatOfATableWhichIsCopiedAgainUnderItsNewName() {
        Following pipeline = filtered();
        pipeline.mapping = new Mapping(
                Naming.SAME,
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                new Shaping(List.of(TablePattern.parse("u", "d")), List.of(), List.of()));
        with(pipeline, "t=a = 'x'");

        assertThatThrownBy(() -> pipeline.follow("RENAME TABLE t TO u"))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining("--where 'd.u=TRUE'");
    }

    @Test
    void aFilteredParentAloneCostsNoRowState() {
        Following pipeline = new Following(
                OnDrop.FOLLOW,
                TABLE,
                "c (id INT PRIMARY KEY, t INT, FOREIGN KEY (t) REFERENCES t (id) ON DELETE CASCADE)");

        assertThat(with(pipeline, "t=id < 5").settled().rowStates()).isEmpty();
        assertThat(with(pipeline, "c=id < 5").settled().rowStates()).containsKey("c");
    }
}
