package dev.literatim.follow;

import static dev.literatim.follow.Following.name;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.literatim.catalog.TableState;
import dev.literatim.schema.Refusal;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SetAsideTablesTest {
    private static final String BAD = "bad (id INT PRIMARY KEY, v INT)";
    private static final String GOOD = "good (id INT PRIMARY KEY)";
    private static final String CHILD =
            "child (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES bad (id) ON DELETE CASCADE)";

    private static void restartWithout(Following following, String... tables) {
        following.setAside = Stream.of(tables).map(Following::name).collect(Collectors.toSet());
        following.restart(OnDrop.FOLLOW, "d.tmp");
    }

    @Test
    void theTargetKeepsTheTableAsItsOwnAndTheOthersSettle() {
        Following following = Following.live(OnDrop.FOLLOW, BAD, GOOD);
        restartWithout(following, "bad");

        assertThat(following.settle()).isEmpty();
        assertThat(following.lifecycle.settled()).isTrue();
        assertThat(following.stored.find(name("bad")))
                .extracting(TableState::phase, TableState::owned, TableState::definition)
                .containsExactly(TableState.Phase.PENDING, true, null);
        assertThat(following.stored.scope().filter().setAside()).isEmpty();
    }

    @Test
    void anOpenCopyIsGivenUpWithItsSpool() {
        Following following = new Following(OnDrop.FOLLOW, BAD, GOOD);
        following.admit();
        restartWithout(following, "bad");

        assertThat(following.settle()).containsExactly("abandon bad", "finish good");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE bad DROP v",
                "TRUNCATE bad",
                "DROP TABLE bad",
                "CREATE TABLE bad (n INT)",
                "RENAME TABLE bad TO tmp"
            })
    void noStatementTouchesItsTableInTheTarget(String statement) {
        Following following = Following.live(OnDrop.FOLLOW, BAD, GOOD);
        restartWithout(following, "bad");

        assertThat(following.follow(statement)).isEmpty();
        assertThat(following.settle()).isEmpty();
        assertThat(following.stored.find(name("bad")).owned()).isTrue();
    }

    @Test
    void underANewNameItIsANewTableAndItsOldOneGoesWhenItIsBroughtBack() {
        Following following = Following.live(OnDrop.FOLLOW, BAD);
        restartWithout(following, "bad");
        following.sourceLacks("bad");
        following.sourceHas(BAD.replace("bad", "mended"));
        following.follow("RENAME TABLE bad TO mended");
        assertThat(following.settle()).containsExactly("copy mended", "finish mended");

        restartWithout(following);
        assertThat(following.settle()).containsExactly("drop bad");
    }

    @Test
    void itsCascadesAreStillFollowedAndItComesBackInPlace() {
        Following following = Following.live(OnDrop.FOLLOW, BAD, CHILD);
        long id = following.table("bad").id();
        for (int restarts = 0; restarts < 2; restarts++) {
            restartWithout(following, "bad");
            assertThat(following.settle()).isEmpty();
            assertThat(following.table("bad")).matches(TableState::outside).matches(TableState::readable);
            assertThat(following.table("child").phase()).isEqualTo(TableState.Phase.LIVE);
        }

        restartWithout(following);
        assertThat(following.settle()).containsExactly("copy bad aside", "finish bad");
        assertThat(following.stored.find(name("bad")).id()).isEqualTo(id);
        assertThat(following.stored.tables()).hasSize(2);
        assertThat(following.stored.scope().outside()).isEmpty();
    }

    @Test
    void aTableThatWasRefusedBeforeItWasKnownIsCopiedOnceItIsBack() {
        Following following = new Following(OnDrop.FOLLOW, BAD, GOOD);
        restartWithout(following, "bad");
        assertThat(following.settle()).containsExactly("copy good", "finish good");

        restartWithout(following);
        assertThat(following.settle()).containsExactly("copy bad", "finish bad");
    }

    @Test
    void leavingItOutForGoodForgetsIt() {
        Following following = Following.live(OnDrop.FOLLOW, BAD, GOOD);
        restartWithout(following, "bad");
        following.setAside = Set.of();
        following.restart(OnDrop.FOLLOW, "d.bad");

        assertThat(following.settle()).isEmpty();
        assertThat(following.stored.find(name("bad"))).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"ALTER TABLE bad DROP v", "TRUNCATE bad", "DROP TABLE bad"})
    void aRefusedStatementNamesItsTable(String statement) {
        Following following = Following.live(OnDrop.STOP, BAD, GOOD);

        assertThat(catchThrowableOfType(Refusal.class, () -> following.follow(statement))
                        .blame()
                        .inSource())
                .containsExactly(name("bad"));
    }
}
