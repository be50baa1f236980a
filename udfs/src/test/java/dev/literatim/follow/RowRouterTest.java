package dev.literatim.follow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.catalog.TableState;
import dev.literatim.change.Layout;
import dev.literatim.change.LoggedRows;
import dev.literatim.ddl.Sample;
import dev.literatim.decode.Presence;
import dev.literatim.events.Envelope;
import dev.literatim.events.EventFormat;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RowRouterTest {
    private static final String PARENT = "p (id INT PRIMARY KEY, v INT)";
    private static final String CHILD =
            "c (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE ON UPDATE CASCADE)";
    private static final String GRANDCHILD =
            "g (id INT PRIMARY KEY, c INT, FOREIGN KEY (c) REFERENCES c (id) ON DELETE CASCADE)";

    /** The bits are the columns that each image holds, the first column lowest. */
    private static RowRouter.Decision route(
            Following pipeline, LoggedRows.Kind kind, long columns, boolean changesKey) {
        TableState table = pipeline.table("p");
        BitSet present = BitSet.valueOf(new long[] {columns});
        return pipeline.router.route(
                table.id(),
                new Layout(1, table.table(), List.of(), false, Sample.MYSQL.server()),
                new RowRouter.Shape(kind, new Presence(2, present, present), true, false),
                positions -> changesKey);
    }

    private static Following copying(String table, String... tables) {
        Following pipeline = Following.live(OnDrop.FOLLOW, tables);
        pipeline.lifecycle.copyAgain(pipeline.table(table), "that was asked for");
        pipeline.admit();
        return pipeline;
    }

    @Test
    void rowsAreAppliedSpooledOrPassedOverByTheTablesPhase() {
        Following pipeline = Following.live(OnDrop.FOLLOW, PARENT);
        assertThat(route(pipeline, LoggedRows.Kind.INSERT, 0b11, false).route().copy())
                .isZero();

        pipeline.lifecycle.copyAgain(pipeline.table("p"), "that was asked for");
        assertThat(route(pipeline, LoggedRows.Kind.INSERT, 0b11, false).route()).isNull();

        pipeline.admit();
        assertThat(route(pipeline, LoggedRows.Kind.INSERT, 0b11, false).route().copy())
                .isPositive()
                .isEqualTo(pipeline.table("p").copy());
    }

    @Test
    void aPartialUpdateNeedsALiveTableOrAnExactCopy() {
        assertThat(route(Following.live(OnDrop.FOLLOW, PARENT), LoggedRows.Kind.UPDATE, 0b01, false)
                        .route())
                .isNotNull();

        Following pipeline = copying("p", PARENT);
        assertThat(route(pipeline, LoggedRows.Kind.UPDATE, 0b01, false).route()).isNull();
        assertThat(pipeline.admit()).containsExactly("abandon p", "copy p exactly aside");
        assertThat(route(pipeline, LoggedRows.Kind.UPDATE, 0b01, false).route()).isNotNull();
    }

    @Test
    void aPartialChangeOfKeyCopiesTheTableAgainWhereItWouldBeSentAsAnInsert() {
        Following pipeline = Following.live(OnDrop.FOLLOW, PARENT);
        assertThat(route(pipeline, LoggedRows.Kind.UPDATE, 0b01, true).route()).isNotNull();

        pipeline.format = new EventFormat(Envelope.DEBEZIUM, null, false, EventFormat.Framing.LINES, false, "p");
        pipeline.restart(OnDrop.FOLLOW, "d.tmp");
        assertThat(route(pipeline, LoggedRows.Kind.UPDATE, 0b11, true).route()).isNotNull();
        RowRouter.Decision sameKey = route(pipeline, LoggedRows.Kind.UPDATE, 0b01, false);
        assertThat(sameKey.route()).isNotNull();
        assertThat(sameKey.reusable()).isFalse();
        assertThat(route(pipeline, LoggedRows.Kind.UPDATE, 0b01, true).route()).isNull();
        assertThat(pipeline.admit()).singleElement().asString().startsWith("copy p");
    }

    @Test
    void aChangeWithoutItsKeyCopiesTheTableAgain() {
        Following pipeline = Following.live(OnDrop.FOLLOW, PARENT);

        assertThat(route(pipeline, LoggedRows.Kind.DELETE, 0b10, false).route()).isNull();
        assertThat(pipeline.admit()).containsExactly("copy p aside");
    }

    @Test
    void aCascadedDeleteThatGoesNoFurtherIsSpooledForACopyInChunks() {
        Following pipeline = copying("c", PARENT, CHILD);

        assertThat(route(pipeline, LoggedRows.Kind.DELETE, 0b11, true).route().cascades())
                .singleElement()
                .satisfies(onward -> {
                    assertThat(onward.table()).isEqualTo(pipeline.table("c").id());
                    assertThat(onward.copy()).isEqualTo(pipeline.table("c").copy());
                });
        assertThat(pipeline.operations()).isEmpty();
    }

    @Test
    void oneThatGoesFurtherPutsAllItsTablesIntoOneExactCopy() {
        Following pipeline = copying("c", PARENT, CHILD, GRANDCHILD);

        assertThat(route(pipeline, LoggedRows.Kind.DELETE, 0b11, true).route().cascades())
                .isEmpty();
        assertThat(pipeline.admit()).containsExactly("abandon c", "copy c,g exactly aside");
        assertThat(route(pipeline, LoggedRows.Kind.DELETE, 0b11, true).route().cascades())
                .hasSize(1);
    }

    @Test
    void aParentsUpdateRestartsAChildsCopyOnlyIfItChangesTheKey() {
        Following pipeline = copying("c", PARENT, CHILD);

        assertThat(route(pipeline, LoggedRows.Kind.UPDATE, 0b11, false).reusable())
                .isFalse();
        assertThat(pipeline.operations()).isEmpty();
        route(pipeline, LoggedRows.Kind.UPDATE, 0b11, true);
        assertThat(pipeline.admit()).containsExactly("abandon c", "copy c exactly aside");
    }

    @Test
    void aChildIsCopiedAgainOnlyIfTheParentsValuesDoNotSayWhatBecomesOfIt() {
        Map<String, Boolean> copied = Map.of(
                "CHAR(6) | p VARCHAR(6)", true,
                "VARCHAR(6) | p CHAR(6)", false,
                "ENUM('a', 'b') | p ENUM('b', 'a')", true,
                "ENUM('a', 'b') | p ENUM('a', 'b', 'c')", false,
                "DECIMAL(5,2) | p DECIMAL(5,1)", true,
                "YEAR | p TINYINT UNSIGNED", true,
                "INT | p INT, twice INT AS (2 * `P`)", true,
                "INT | p INT, doc JSON, other TEXT AS (JSON_EXTRACT(doc, '$.p'))", false);
        copied.forEach((columns, expected) -> {
            String[] types = columns.split(" \\| ", -1);
            Following pipeline = Following.live(
                    OnDrop.FOLLOW,
                    "p (id " + types[0] + " PRIMARY KEY, v INT)",
                    "c (id INT PRIMARY KEY, " + types[1] + ", FOREIGN KEY (p) REFERENCES p (id) ON UPDATE CASCADE)");

            assertThat(route(pipeline, LoggedRows.Kind.UPDATE, 0b11, true)
                            .route()
                            .cascades())
                    .as(columns)
                    .hasSize(expected ? 0 : 1);
            assertThat(pipeline.admit()).as(columns).hasSize(expected ? 1 : 0);
        });
    }

    @Test
    void aDeleteNamesEveryTableThatItsCascadesMayThin() {
        Following pipeline = Following.live(OnDrop.FOLLOW, PARENT, CHILD, GRANDCHILD);

        assertThat(route(pipeline, LoggedRows.Kind.DELETE, 0b11, true).thinned())
                .containsExactlyInAnyOrder(
                        pipeline.table("c").id(), pipeline.table("g").id());
        assertThat(route(pipeline, LoggedRows.Kind.UPDATE, 0b11, true).thinned())
                .isEmpty();
    }
}
