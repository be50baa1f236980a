package dev.literatim.flink.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.Scope;
import dev.literatim.catalog.TableFilter;
import dev.literatim.catalog.TableState;
import dev.literatim.connector.ControlRecord.SetAside;
import dev.literatim.mapping.Naming;
import dev.literatim.position.Position;
import dev.literatim.schema.Collation;
import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SetAsidePlanTest {
    private static final Naming NAMING = new Naming(List.of(Naming.Rename.parse("d=copy")), false);
    /**
     * Keys cascade from out, which is not included, to a, and on to b and c. The documents of host hold rows of lines.
     */
    private static final PipelineState STATE = new PipelineState(
            new Progress(Position.EMPTY, 0, 9, 0, Map.of(), null),
            Scope.UNKNOWN,
            List.of(live(1, "a", "out"), live(2, "b", "a"), live(3, "c", "b"), live(4, "host"), live(5, "lines")));

    private static TableName name(String table) {
        return new TableName("d", table);
    }

    private static TableState live(long id, String name, String... parents) {
        List<ForeignKey> keys = Stream.of(parents)
                .map(parent -> new ForeignKey(
                        "fk", List.of(), name(parent), List.of(), ForeignKey.Action.CASCADE, ForeignKey.Action.CASCADE))
                .toList();
        return TableState.unknown(id, name(name), TableState.Phase.PENDING)
                .live(
                        new Table(
                                name(name), List.of(), List.of(), keys, Collation.named("utf8mb4_bin"), "innodb", null),
                        "",
                        List.of());
    }

    private static Refusal refusal() {
        return new Refusal("No.");
    }

    private static List<String> after(Refusal refusal, SetAside.Entry... recorded) {
        return new SetAsidePlan(
                        new SetAside(List.of(recorded)),
                        STATE,
                        new TableFilter(List.of("d.*"), List.of("d.out", "d._*")),
                        NAMING,
                        table -> table.table().equals("lines") ? List.of(new TableName("copy", "host")) : List.of(),
                        () -> List.of(name("unlisted")))
                .after(refusal, 1).tables().stream()
                        .filter(entry -> !entry.inForce())
                        .map(entry -> entry.table().table()
                                + (entry.follows() == null
                                        ? ""
                                        : " with " + entry.follows().table()))
                        .toList();
    }

    private static SetAside.Entry entry(String table, boolean inForce) {
        return new SetAside.Entry(name(table), 0, "Earlier.", null, inForce);
    }

    @Test
    void aParentGoesAloneAlthoughSeveralTasksRefuseIt() {
        assertThat(after(refusal().about(name("a")))).containsExactly("a");
        assertThat(after(refusal().about(name("a")), entry("a", false))).containsExactly("a");
    }

    @Test
    void aParentThatCannotEvenBeWatchedTakesAllBelowIt() {
        assertThat(after(refusal().about(name("a")), entry("a", true))).containsExactly("b with a", "c with a");
        assertThat(after(refusal().about(name("out")))).containsExactly("a", "b", "c");
    }

    @Test
    void aRefusalThatLeavingOutHasNotCuredStopsTheJob() {
        assertThat(after(refusal().about(name("c")), entry("c", true))).isEmpty();
    }

    @Test
    void documentsGoWithTheRowsThatTheyHold() {
        assertThat(after(refusal().about(name("lines")))).containsExactly("lines", "host with lines");
        assertThat(after(refusal().about(name("host")))).containsExactly("host");
    }

    @Test
    void theTargetsNamesAreTracedToTheSources() {
        assertThat(after(refusal().aboutTarget(new TableName("copy", "c")))).containsExactly("c");
        assertThat(after(refusal().aboutTarget(new TableName("copy", "unlisted"))))
                .containsExactly("unlisted");
        assertThat(after(refusal().aboutTarget(new TableName("copy", "gone")).amid(List.of(name("gone")))))
                .containsExactly("gone");
        assertThat(after(refusal().aboutTarget(new TableName("literatim", "literatim_tables"))))
                .isEmpty();
    }

    @Test
    void aGhostStandsForItsOriginal() {
        assertThat(after(refusal().about(name("_c_gho")))).containsExactly("c");
    }

    @Test
    void noTableIsBlamedForWhatIsThePipelines() {
        assertThat(after(refusal().aboutPipeline().about(name("a")))).isEmpty();
    }
}
