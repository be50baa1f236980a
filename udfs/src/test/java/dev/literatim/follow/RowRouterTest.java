package dev.literatim.follow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.catalog.RowState;
import dev.literatim.catalog.TableState;
import dev.literatim.change.LoggedRows;
import dev.literatim.change.Route;
import dev.literatim.decode.Presence;
import dev.literatim.encode.Format;
import dev.literatim.encode.MySqlFormat;
import dev.literatim.events.Envelope;
import dev.literatim.events.EventFormat;
import dev.literatim.schema.ServerVersion;
import java.lang.reflect.Proxy;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowRouterTest {
    private static final String PARENT = "p (id INT PRIMARY KEY, v INT)";
    private static final String CHILD =
            "c (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE ON UPDATE CASCADE)";
    private static final String GRANDCHILD =
            "g (id INT PRIMARY KEY, c INT, FOREIGN KEY (c) REFERENCES c (id) ON DELETE CASCADE)";

    private static final Format EVENTS =
            new EventFormat(Envelope.DEBEZIUM, null, false, EventFormat.Framing.LINES, false, "p");

    /** The bits are the columns that each image holds, the first column lowest. */
    private static RowRouter.Decision route(
            Following pipeline, LoggedRows.Kind kind, long columns, boolean changesKey) {
        return route(pipeline, "p", kind, columns, changesKey);
    }

    private static RowRouter.Decision route(
            Following pipeline, String table, LoggedRows.Kind kind, long columns, boolean changesKey) {
        BitSet present = BitSet.valueOf(new long[] {columns});
        return pipeline.router.route(
                pipeline.table(table).id(),
                1,
                new RowRouter.Shape(kind, new Presence(2, present, present), Cascading.UNLOGGED, false),
                positions -> changesKey);
    }

    /** Who follows each cascade of a delete from the table. */
    private static List<String> followers(Following pipeline, String table) {
        List<Route.Step> steps = route(pipeline, table, LoggedRows.Kind.DELETE, 0b11, true)
                .route()
                .steps();
        return steps.stream()
                .flatMap(step -> step.links().stream())
                .map(link -> pipeline.editor
                                .catalog()
                                .get(steps.get(link.child()).output().table())
                                .name()
                                .table()
                        + (link.inRowState() ? " in row state" : "")
                        + (link.inTarget() ? " in target" : ""))
                .toList();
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
    void aChangeWithoutItsKeyCopiesTheTableAgain() {
        Following pipeline = Following.live(OnDrop.FOLLOW, PARENT);

        assertThat(route(pipeline, LoggedRows.Kind.DELETE, 0b10, false).route()).isNull();
        assertThat(pipeline.admit()).containsExactly("copy p aside");
    }

    @Test
    void aChildIsCopiedAgainOnlyIfTheParentsValuesDoNotSayWhatBecomesOfIt() {
        Map<String, Boolean> copied = Map.of(
                "CHAR(6) | p VARCHAR(6)",
                true,
                "VARCHAR(6) | p CHAR(6)",
                false,
                "ENUM('a', 'b', 'c') | p ENUM('b', 'a')",
                true,
                "ENUM('a', 'b') | p ENUM('a', 'b', 'c')",
                false,
                "DECIMAL(5,2) | p DECIMAL(5,1)",
                true,
                "YEAR | p TINYINT UNSIGNED",
                true,
                "INT | p INT, twice INT AS (2 * `P`)",
                false,
                "INT | p INT, half INT AS (p / 2)",
                true,
                "INT | p INT, doc JSON, other TEXT AS (JSON_EXTRACT(doc, '$.p'))",
                false);
        copied.forEach((columns, expected) -> {
            String[] types = columns.split(" \\| ", -1);
            Following pipeline = new Following(
                            OnDrop.FOLLOW,
                            "p (id " + types[0] + " PRIMARY KEY, v INT)",
                            "c (id INT PRIMARY KEY, " + types[1]
                                    + ", FOREIGN KEY (p) REFERENCES p (id) ON UPDATE CASCADE)")
                    .settled();

            assertThat(route(pipeline, LoggedRows.Kind.UPDATE, 0b11, true)
                            .route()
                            .steps())
                    .as(columns)
                    .hasSize(expected ? 0 : 2);
            assertThat(pipeline.table("c").inStep()).as(columns).isEqualTo(!expected);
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

    @Test
    void aStreamsPartialImageCostsOneCopyAndIsCompletedFromThenOn() {
        Following pipeline = new Following(EVENTS, OnDrop.FOLLOW, PARENT).settled();
        assertThat(route(pipeline, LoggedRows.Kind.UPDATE, 0b11, true).route().steps())
                .isEmpty();

        assertThat(route(pipeline, LoggedRows.Kind.UPDATE, 0b01, false).route()).isNull();
        assertThat(pipeline.admit()).as("the copy waits for the row state").isEmpty();
        pipeline.backfill();

        assertThat(pipeline.admit()).containsExactly("copy p aside");
        assertThat(route(pipeline, LoggedRows.Kind.UPDATE, 0b01, true).route().steps())
                .hasSize(1);
        assertThat(pipeline.operations()).isEmpty();
    }

    @Test
    void aSqlTargetFollowsPlainKeysItselfAndAStreamHasThemResolved() {
        Following sql = new Following(OnDrop.FOLLOW, PARENT, CHILD, GRANDCHILD).settled();
        Following stream = new Following(EVENTS, OnDrop.FOLLOW, PARENT, CHILD, GRANDCHILD).settled();

        assertThat(sql.rowStates()).isEmpty();
        assertThat(followers(sql, "p")).containsExactly("c in target");
        assertThat(stream.rowStates()).containsOnlyKeys("c", "g");
        assertThat(followers(stream, "p")).containsExactly("c in row state", "g in row state");
    }

    @Test
    void aTextKeyGivesRowStateToItsTableAndToThoseAboveItOnly() {
        Following pipeline = new Following(
                        OnDrop.FOLLOW,
                        PARENT,
                        "c (id CHAR(3) PRIMARY KEY, p INT, n INT UNIQUE, FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE)",
                        "g (id INT PRIMARY KEY, c CHAR(3), FOREIGN KEY (c) REFERENCES c (id) ON DELETE CASCADE)",
                        "h (id INT PRIMARY KEY, n INT, FOREIGN KEY (n) REFERENCES c (n) ON DELETE CASCADE)")
                .settled();

        assertThat(followers(pipeline, "p")).containsExactly("c in row state", "g in row state", "h in target");
    }

    @Test
    void aCascadedDeleteThatGoesNoFurtherIsSpooledForACopyInChunks() {
        Following pipeline = copying("c", PARENT, CHILD);

        assertThat(followers(pipeline, "p")).containsExactly("c in target");
        assertThat(pipeline.operations()).isEmpty();
    }

    @Test
    void aCascadeThroughALiveTableRestartsACopyBelowItOnceAndNoOtherTable() {
        Following pipeline = copying("g", PARENT, CHILD, GRANDCHILD);

        assertThat(followers(pipeline, "p")).containsExactly("c in target");
        assertThat(pipeline.admit()).containsExactly("abandon g");
        pipeline.backfill();
        assertThat(pipeline.admit()).containsExactly("copy g aside");
        assertThat(followers(pipeline, "p")).containsExactly("c in row state", "g in target");

        assertThat(pipeline.finishCopies()).containsExactly("finish g");
        assertThat(pipeline.rowStates()).isEmpty();
    }

    @Test
    void aTableInTheMiddleHasRowStateWhileItIsCopiedAgainSoThatThoseBelowStayLive() {
        Following pipeline = copying("c", PARENT, CHILD, GRANDCHILD);
        pipeline.backfill();

        assertThat(pipeline.admit()).containsExactly("copy c aside");
        assertThat(followers(pipeline, "p")).containsExactly("c in row state", "g in target");
        assertThat(pipeline.finishCopies()).containsExactly("finish c");
    }

    @Test
    void aParentsUpdateRestartsAChildsCopyOnlyIfItChangesTheKey() {
        Following pipeline = copying("c", PARENT, CHILD);

        assertThat(route(pipeline, LoggedRows.Kind.UPDATE, 0b11, false).reusable())
                .isFalse();
        assertThat(pipeline.operations()).isEmpty();

        route(pipeline, LoggedRows.Kind.UPDATE, 0b11, true);
        pipeline.backfill();
        assertThat(pipeline.admit()).containsExactly("abandon c", "copy c aside");
        assertThat(route(pipeline, LoggedRows.Kind.UPDATE, 0b11, true).reusable())
                .isTrue();
        assertThat(pipeline.operations()).isEmpty();
    }

    @Test
    void anAlterThatRewritesValuesCopiesOnlyItsOwnTableWhateverCascadesFollow() {
        Following pipeline = new Following(
                        EVENTS, OnDrop.FOLLOW, PARENT, CHILD.replace("p INT,", "p INT, v INT,"), GRANDCHILD)
                .settled();

        pipeline.follow("ALTER TABLE p MODIFY v TINYINT", "ALTER TABLE c MODIFY v TEXT");

        assertThat(pipeline.rowStates()).isEqualTo(Map.of("c", RowState.Phase.RELOADING, "g", RowState.Phase.COMPLETE));
        assertThat(followers(pipeline, "p")).containsExactly("c in row state", "g in row state");
        assertThat(pipeline.table("g").phase()).isEqualTo(TableState.Phase.LIVE);
    }

    @Test
    void aTableThatIsCreatedOrTruncatedNeedsNoReading() {
        Following pipeline = new Following(EVENTS, OnDrop.FOLLOW, PARENT, CHILD).settled();

        pipeline.follow(
                "TRUNCATE c",
                "CREATE TABLE g (id INT PRIMARY KEY, c INT)",
                "ALTER TABLE g ADD FOREIGN KEY (c) REFERENCES c (id) ON DELETE CASCADE");

        assertThat(pipeline.rowStates()).isEqualTo(Map.of("c", RowState.Phase.COMPLETE, "g", RowState.Phase.COMPLETE));
    }

    @Test
    void aTreeThatACascadeMeetsWhileItIsReadInPagesIsReadAtOnce() {
        Following pipeline = new Following(
                EVENTS,
                OnDrop.FOLLOW,
                "p (id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES p (id) ON DELETE CASCADE)");
        pipeline.admit();
        pipeline.lifecycle.rowStates().loading(pipeline.table("p").id(), List.of("31"));

        route(pipeline, LoggedRows.Kind.DELETE, 0b11, true);

        assertThat(pipeline.lifecycle.rowStates().due()).singleElement().satisfies(state -> {
            assertThat(state.storesRows()).isFalse();
            assertThat(state.backfill()).isEqualTo(RowState.Backfill.AT_ONCE);
        });
    }

    @Test
    void tablesOutsideThePipelinePassCascadesOnAndSendNothing() {
        Following pipeline = new Following(OnDrop.FOLLOW, PARENT, CHILD, GRANDCHILD);
        pipeline.restart(OnDrop.FOLLOW, "d.p", "d.c");
        pipeline.settled();

        assertThat(pipeline.editor.catalog().tables())
                .extracting(table -> table.name().table())
                .containsExactly("g");
        assertThat(followers(pipeline, "p")).containsExactly("c in row state", "g in target");
        Route route = route(pipeline, LoggedRows.Kind.DELETE, 0b11, true).route();
        assertThat(List.of(route, route.steps().get(1).output()))
                .extracting(Route::role)
                .containsOnly(Route.Role.UNSENT);
    }

    @Test
    void aCopyThatUnresolvableChangesKeepSpoilingIsRefusedOnlyAfterManyTriesAndMuchTime() {
        TableState table = Following.live(OnDrop.FOLLOW, PARENT).table("p");
        EndlessCopies copies = new EndlessCopies();
        long late = EndlessCopies.PATIENCE.toMillis();

        IntStream.range(0, 100).forEach(millis -> copies.spoiled(table, "Cause.", millis));
        copies.ended(table.id());
        IntStream.range(0, 9).forEach(turn -> copies.spoiled(table, "Cause.", turn * late));

        assertThatThrownBy(() -> copies.spoiled(table, "Cause.\nRemedy.", 9 * late))
                .hasMessageContainingAll("d.p cannot end", "10 times", "Remedy.");
    }

    @Test
    void aRowStateThatIsLostBeforeItsCopyBeginsCountsAsARestart() {
        Following pipeline =
                new Following(EVENTS, OnDrop.FOLLOW, PARENT, CHILD.replace("p INT,", "p INT, half INT AS (p / 2),"));
        pipeline.admit();
        pipeline.lifecycle.rowStates().loading(pipeline.table("c").id(), null);

        route(pipeline, LoggedRows.Kind.UPDATE, 0b11, true);

        assertThat(pipeline.table("c").restartCount()).isOne();
    }

    @ParameterizedTest
    @CsvSource({"110808, 'b,a,ab'", "120102, 'ab,a,b'"})
    void mariaDb12TakesCascadesByTheirTablesNames(int version, String order) {
        String child =
                "%s (id INT PRIMARY KEY, p INT, CONSTRAINT %s FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE)";
        Following pipeline = new Following(
                OnDrop.FOLLOW,
                PARENT,
                child.formatted("a", "y"),
                child.formatted("ab", "z"),
                child.formatted("b", "x"));
        pipeline.server = new ServerVersion(true, version);
        pipeline.restart(OnDrop.FOLLOW);
        pipeline.settle();

        assertThat(followers(pipeline, "p"))
                .containsExactlyElementsOf(Stream.of(order.split(","))
                        .map(table -> table + " in target")
                        .toList());
    }

    @ParameterizedTest
    @CsvSource({"1, true", "2, false"})
    void anUpdateWithoutItsGeneratedColumnsNeedsACopyIfTheirInputChanges(int changed, boolean copied) {
        Following pipeline =
                Following.live(OnDrop.FOLLOW, "t (id INT PRIMARY KEY, input INT, other INT, g INT AS (input + 1))");
        BitSet plain = BitSet.valueOf(new long[] {0b0111});

        RowRouter.Decision decision = pipeline.router.route(
                pipeline.table("t").id(),
                1,
                new RowRouter.Shape(LoggedRows.Kind.UPDATE, new Presence(4, plain, plain), Cascading.UNLOGGED, false),
                positions -> IntStream.of(positions).anyMatch(position -> position == changed));

        assertThat(pipeline.table("t").phase() != TableState.Phase.LIVE).isEqualTo(copied);
        assertThat(decision.reusable()).isFalse();
    }

    /** A SQL target that wants whole rows of one table. */
    private static Format wantingWholeRowsOf(String table) {
        Format plain = new MySqlFormat();
        return (Format) Proxy.newProxyInstance(
                Format.class.getClassLoader(),
                new Class<?>[] {Format.class},
                (proxy, method, arguments) -> method.getName().equals("needsWholeRows")
                        ? arguments[0].equals(Following.name(table))
                        : method.invoke(plain, arguments));
    }

    @Test
    void cascadesIntoATableThatNeedsWholeRowsComeFromTheResolver() {
        Following pipeline = new Following(wantingWholeRowsOf("c"), OnDrop.FOLLOW, PARENT, CHILD, GRANDCHILD).settled();

        assertThat(followers(pipeline, "p")).containsExactly("c in row state", "g in target");
        assertThat(pipeline.lifecycle
                        .rowStates()
                        .of(pipeline.table("c").id())
                        .shape()
                        .whole())
                .isTrue();
    }

    @Test
    void aTableThatNeedsWholeRowsHasARowStateUnderPartialImages() {
        Following pipeline = new Following(
                        wantingWholeRowsOf("p"), OnDrop.FOLLOW, PARENT, "q (id INT PRIMARY KEY, v INT)")
                .settled();
        assertThat(pipeline.rowStates()).isEmpty();

        assertThat(route(pipeline, "q", LoggedRows.Kind.UPDATE, 0b01, false).route())
                .isNotNull();
        route(pipeline, "p", LoggedRows.Kind.UPDATE, 0b01, false);
        assertThat(pipeline.table("p").phase()).isEqualTo(TableState.Phase.PENDING);
        assertThat(pipeline.rowStates()).containsOnlyKeys("p");

        Following minimal =
                new Following(wantingWholeRowsOf("p"), OnDrop.FOLLOW, PARENT, "q (id INT PRIMARY KEY, v INT)");
        minimal.omissions = new Omissions(true, false, false, Omissions.Images.MINIMAL);
        minimal.restart(OnDrop.FOLLOW);
        assertThat(minimal.settled().rowStates()).containsOnlyKeys("p");
    }
}
