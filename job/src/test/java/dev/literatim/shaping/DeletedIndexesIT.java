package dev.literatim.shaping;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Matrix;
import dev.literatim.search.Search;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Someone deletes an index that keeps more than the source has, as retention and several refusals ask for. */
class DeletedIndexesIT {
    private static void delete(Search search, String... tables) {
        for (String table : tables) {
            search.send(
                    "DELETE",
                    "/"
                            + search.send("GET", "/@DB@." + table + "/_alias", "")
                                    .fieldNames()
                                    .next(),
                    "");
        }
    }

    @Test
    void goesOnWithoutWhatADroppedTableHasLeft() {
        Search search = new Search();
        try (Keeper target = Keeper.of(search, "--history", "*", "--soft-delete", "*")) {
            target.pipeline().after("CREATE TABLE t (id INT PRIMARY KEY); CREATE TABLE u LIKE t; INSERT t VALUES (1)");
            target.pipeline().after("DROP TABLE t");
            delete(search, "t", "t_history");
            target.pipeline().after("INSERT u VALUES (1); CREATE TABLE t LIKE u; INSERT t VALUES (2)");
            assertThat(target.rows("t", "id", "_deleted_at")).containsExactly("2 -");
            assertThat(target.rows("t_history", "id", "_valid_to")).containsExactly("2 -");
            assertThat(unknownUntil(target, ""))
                    .isAfter(
                            time(target.cells("u_history", "_valid_from").get(0).get(0)));
        }
    }

    private static Instant time(String cell) {
        return OffsetDateTime.parse(cell).toInstant();
    }

    /** The end of the gap that has no beginning. */
    private static Instant unknownUntil(Keeper target, String shard) {
        return target.cells("t_history_gaps", "_shard", "gap_from", "gap_to").stream()
                .filter(gap -> gap.get(0).endsWith(shard) && gap.get(1).startsWith("1970"))
                .map(gap -> time(gap.get(2)))
                .findFirst()
                .orElseThrow();
    }

    @Test
    @Tag(Matrix.FULL)
    void deletingTheIndexesMendsAChangeOfTheKey() {
        Search search = new Search();
        try (Keeper target = Keeper.of(search, "--history", "t", "--soft-delete", "t")) {
            Shaped pipeline = target.pipeline();
            pipeline.after("CREATE TABLE t (id INT PRIMARY KEY, v INT NOT NULL); INSERT t VALUES (1, 1)");
            assertThat(pipeline.refusalAfter(
                            "ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (id, v); INSERT t VALUES (1, 2)"))
                    .contains("has the key (id int, v int)");
            delete(search, "t", "t_history");
            pipeline.command("recopy", "@DB@.t").expect(0);
            pipeline.catchUp();
            assertThat(target.rows("t_history", "id", "v", "_valid_to"))
                    .filteredOn(version -> version.endsWith("-"))
                    .containsExactly("1 1 -", "1 2 -");
        }
    }

    @Tag(Matrix.FULL)
    @ParameterizedTest
    @ValueSource(strings = {"t_history", "t_history_gaps"})
    void theLossOfAMergedHistoryIsAGapOfEveryShard(String index) {
        Search search = new Search();
        try (Keeper target = Keeper.of(search, "--history", "t_?", "--merge", "t_?=@DB@.t")) {
            Shaped pipeline = target.pipeline();
            pipeline.after(
                    "CREATE TABLE t_1 (id INT PRIMARY KEY); CREATE TABLE t_2 LIKE t_1; CREATE TABLE t_3 LIKE t_1; INSERT t_1 VALUES (1); INSERT t_2 VALUES (2); INSERT t_3 VALUES (3)");
            pipeline.after("DROP TABLE t_3");
            Instant lost = Instant.now();
            delete(search, index);
            pipeline.catchUp();
            assertThat(List.of("t_1", "t_2", "t_3"))
                    .allSatisfy(shard -> assertThat(unknownUntil(target, shard)).isAfter(lost));
            assertThat(target.rows("t_history", "_shard", "id", "_valid_to"))
                    .contains("t_1 1 -", "t_2 2 -")
                    .doesNotContain("t_3 3 -");
        }
    }

    @Test
    void checkFindsAnIndexUnderAHistorysNameAndWarnsOfOverwritingOne() {
        Search search = new Search();
        try (Keeper target = Keeper.of(search, "--history", "t")) {
            search.rig.sql("CREATE TABLE t (id INT PRIMARY KEY)");
            search.send("PUT", "/@DB@.t_history", "{}");
            assertThat(target.pipeline().command("check").expect(1))
                    .contains("t_history that this pipeline did not create");
            search.send("DELETE", "/@DB@.t_history", "");
            target.pipeline().command("check").expect(0);
            target.pipeline().catchUp();
            target.pipeline().use();
            target.pipeline().command("remove", "--yes").expect(0);
            assertThat(target.pipeline().command("check").expect(1))
                    .contains("Histories and deleted rows are then lost");
        }
    }
}
