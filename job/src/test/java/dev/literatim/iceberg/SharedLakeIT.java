package dev.literatim.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.testbed.Flavor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two pipelines feed one Iceberg table, beside other engines and through failures. */
@Tag(Matrix.FULL)
class SharedLakeIT {
    private static final String TABLE = "CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT t VALUES (1, 1), (2, 2)";

    private final LakeFolder lake = new LakeFolder(Rig.toJson(Flavor.MYSQL84));
    private final Rig eu = lake.rig;
    private final Rig us = Rig.toJson(Flavor.MYSQL84);
    private final List<String> common = new ArrayList<>();

    @BeforeEach
    void share() {
        us.targetUrl = eu.targetUrl;
    }

    @AfterEach
    void close() {
        us.close();
        lake.close();
    }

    private String[] options(Rig rig) {
        return Stream.concat(
                        Stream.of("--merge", eu.named("t=@DB@.t"), "--shard-name", rig.equals(eu) ? "eu" : "us"),
                        common.stream())
                .toArray(String[]::new);
    }

    private void after(Rig rig, String sql) {
        rig.sql(sql);
        rig.catchUp(options(rig));
        assertThat(rig.command("verify", List.of(options(rig))).expect(0)).contains("every value is equal");
    }

    private String refusalAfter(Rig rig, String sql) {
        rig.sql(sql);
        return rig.refusal(options(rig));
    }

    private void recopy(Rig rig) {
        rig.command("recopy", List.of(options(rig)), rig.named("@DB@.t")).expect(0);
    }

    private List<String> rows() {
        return lake.rows("t").stream()
                .map(row -> row.get("_shard").asText() + " " + row.get("id").asText())
                .sorted()
                .toList();
    }

    private void dropTheTable() {
        lake.catalog().dropTable(TableIdentifier.of(eu.database, "t"));
    }

    @Test
    void anAlterDoesNotHideThatADroppedTableLacksTheShard() {
        after(eu, TABLE);
        after(us, TABLE);
        dropTheTable();
        assertThat(refusalAfter(eu, "INSERT t VALUES (3, 3)")).contains("literatim recopy");
        recopy(eu);
        after(eu, "SELECT 1");
        assertThat(refusalAfter(us, "ALTER TABLE t ADD w INT")).contains("literatim recopy");
        recopy(us);
        after(us, "SELECT 1");
        assertThat(rows()).containsExactly("eu 1", "eu 2", "eu 3", "us 1", "us 2");
    }

    @Test
    void anAlterDoesNotEmptyATableThatAnotherEngineHasAltered() {
        after(eu, TABLE);
        after(us, TABLE);
        lake.table("t").updateSchema().addColumn("theirs", Types.LongType.get()).commit();
        assertThat(refusalAfter(us, "INSERT t VALUES (3, 3)")).contains("literatim recopy");
        recopy(us);
        assertThat(refusalAfter(us, "SELECT 1")).contains("in the pipeline '" + eu.database + "'");
        recopy(eu);
        after(us, "SELECT 1");
        after(eu, "SELECT 1");

        lake.table("t").updateSchema().addColumn("more", Types.LongType.get()).commit();
        recopy(us);
        assertThat(refusalAfter(eu, "ALTER TABLE t ADD w INT")).contains("literatim recopy");
        recopy(eu);
        after(eu, "SELECT 1");
        after(us, "SELECT 1");
        assertThat(rows()).containsExactly("eu 1", "eu 2", "us 1", "us 2", "us 3");
    }

    @Test
    void anAlterDoesNotMakeADroppedTableAnewWithoutItsRows() {
        String[] options = {"--soft-delete", "t", "--history", "t"};
        eu.sql(TABLE);
        eu.catchUp(options);
        dropTheTable();
        eu.sql("ALTER TABLE t ADD w INT");
        assertThat(eu.refusal(options)).contains("literatim recopy");
        recopyWith(options);
        eu.command("verify", List.of(options)).expect(0);
    }

    @Test
    void aHistoryThatAnAlterBeginsAnewHasAGapUntilThen() {
        common.addAll(List.of("--history", "t"));
        after(eu, TABLE);
        after(eu, "UPDATE t SET v = 3");
        lake.catalog().dropTable(TableIdentifier.of(eu.database, "t_history"));
        after(eu, "ALTER TABLE t ADD x INT");
        assertThat(lake.rows("t_history_gaps"))
                .map(gap -> gap.get("gap_to").asText())
                .containsExactly(
                        lake.rows("t_history").get(0).get("_valid_from").asText());
    }

    private void recopyWith(String[] options) {
        eu.command("recopy", List.of(options), eu.named("@DB@.t")).expect(0);
        eu.catchUp(options);
    }

    @Test
    void partitionsOutlastAnotherPipelinesWiderType() {
        common.addAll(List.of("--partition", eu.named("@DB@.t=v, bucket(2, id)")));
        after(eu, TABLE);
        after(us, TABLE);
        after(us, "ALTER TABLE t MODIFY v BIGINT, MODIFY id BIGINT, ADD w INT FIRST; UPDATE t SET v = 5000000000");
        after(eu, "UPDATE t SET v = 7 WHERE id = 1; DELETE FROM t WHERE id = 2; INSERT t VALUES (-3, -3)");
        after(eu, "DELETE FROM t WHERE id = 1");
        assertThat(rows()).containsExactly("eu -3", "us 1", "us 2");
        assertThat(lake.table("t").specs()).hasSize(1);
    }

    @Test
    void ofTwoThatBeginAtOnceUnderOneShardNameOneIsRefused() {
        eu.sql(TABLE);
        us.sql(TABLE + ", (3, 3)");
        List<String> same = List.of(options(eu));
        List<String> said = Stream.of(eu, us)
                .map(rig -> CompletableFuture.supplyAsync(
                        () -> rig.command("run", same, "--until", "caught-up").toString(),
                        task -> new Thread(task).start()))
                .toList()
                .stream()
                .map(CompletableFuture::join)
                .toList();
        assertThat(said).filteredOn(text -> text.contains("--shard-name")).hasSize(1);
        assertThat(rows()).doesNotHaveDuplicates().hasSizeBetween(2, 3);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aKilledHolderOfTheLockStopsNoRowsAndFreesItWhenItRunsAgainOrIsRemoved(boolean removed) {
        after(eu, TABLE);
        after(us, TABLE);
        eu.sql("ALTER TABLE t ADD w INT");
        eu.launch(options(eu));
        long end = System.nanoTime() + Duration.ofMinutes(1).toNanos();
        while (!lake.table("t").properties().containsKey("literatim.lock") && System.nanoTime() < end) {
            LockSupport.parkNanos(5_000_000);
        }
        eu.kill();
        assertThat(lake.table("t").properties()).containsKey("literatim.lock");
        after(us, "INSERT t VALUES (3, 3)");
        if (removed) {
            eu.command("remove", List.of(options(eu)), "--yes").expect(0);
        } else {
            after(eu, "UPDATE t SET w = 1");
        }
        after(us, "ALTER TABLE t ADD x INT");
        assertThat(rows()).containsExactly("eu 1", "eu 2", "us 1", "us 2", "us 3");
    }
}
