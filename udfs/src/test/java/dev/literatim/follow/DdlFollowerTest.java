package dev.literatim.follow;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.Refusal;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DdlFollowerTest {
    private static Following live(OnDrop onDrop) {
        return Following.live(onDrop, "t (id INT PRIMARY KEY, v INT)", "u (id INT PRIMARY KEY)");
    }

    /** The steps are those of the statement, and then those that bring the catalog to rest. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ALTER TABLE t ADD w INT DEFAULT 4              | alter t to id,v,w
            ALTER TABLE t ADD w INT FIRST                  | alter t to w,id,v
            ALTER TABLE t CHANGE v w BIGINT                | alter t to id,w
            ALTER TABLE t DROP v                           | alter t to id
            ALTER TABLE t COMMENT 'nothing'                |
            ALTER TABLE t ADD w DOUBLE DEFAULT (RAND())    | copy t aside; finish t
            ALTER TABLE t DROP absent                      | copy t aside; finish t
            ALTER TABLE tmp ADD w INT                      |
            TRUNCATE t                                     | truncate t
            DROP TABLE t, tmp                              | drop t
            DROP DATABASE d                                | drop t; drop u
            CREATE TABLE n (id INT)                        | create n
            CREATE TABLE n LIKE t                          | create n
            CREATE TABLE IF NOT EXISTS t (other INT)       |
            CREATE TABLE tmp (id INT)                      |
            RENAME TABLE t TO n                            | rename t>n
            RENAME TABLE t TO tmp, u TO t, tmp TO u        | rename t>u u>t
            RENAME TABLE t TO tmp, tmp TO t                |
            RENAME TABLE t TO tmp                          | drop t
            RENAME TABLE t TO other.old, tmp TO t          | copy t aside; finish t
            """)
    void eachStatementGivesItsSteps(String statement, String operations) {
        Following pipeline = live(OnDrop.FOLLOW);

        assertThat(Stream.concat(pipeline.follow(statement).stream(), pipeline.settle().stream())
                        .collect(joining("; ")))
                .isEqualTo(operations == null ? "" : operations);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ALTER TABLE t ADD w INT", "TRUNCATE t", "RENAME TABLE t TO n", "DROP TABLE t"})
    void ddlDuringACopyGivesItUp(String statement) {
        Following pipeline = new Following(OnDrop.FOLLOW, "t (id INT PRIMARY KEY)");
        pipeline.admit();

        assertThat(pipeline.follow(statement)).startsWith("abandon t");
        assertThat(pipeline.finishCopies()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"DROP TABLE t", "TRUNCATE t", "ALTER TABLE t DROP v", "DROP DATABASE d", "RENAME TABLE t TO tmp"
            })
    void onDropStopRefusesBeforeAnyStep(String statement) {
        Following pipeline = live(OnDrop.STOP);

        assertThatThrownBy(() -> pipeline.follow(statement))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining("--on-drop is stop");
        assertThat(pipeline.operations()).isEmpty();
    }

    @Test
    void aKeptTableOrColumnMakesRoomWhenItsNameReturns() {
        Following pipeline = live(OnDrop.KEEP);
        assertThat(pipeline.follow("DROP TABLE u", "ALTER TABLE t DROP v")).containsExactly("alter t to id,v");

        assertThat(String.join("; ", pipeline.follow("CREATE TABLE u (id INT)", "ALTER TABLE t ADD v TEXT")))
                .matches("rename u>u_kept_\\d+; create u; alter t to id,v,v_kept_\\d+");
    }

    @Test
    void aChildsForeignKeyFollowsItsParentsNames() {
        Following pipeline = Following.live(
                OnDrop.FOLLOW,
                "p (id INT PRIMARY KEY)",
                "c (p INT, FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE)");
        pipeline.follow("ALTER TABLE p RENAME COLUMN id TO code", "RENAME TABLE p TO q");

        ForeignKey key = pipeline.table("c").table().foreignKeys().get(0);
        assertThat(key.parent()).isEqualTo(Following.name("q"));
        assertThat(key.parentColumns()).containsExactly("code");
    }
}
