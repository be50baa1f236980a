package dev.literatim.vitess;

import static dev.literatim.vitess.StandInVitess.TABLE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Matrix;
import dev.literatim.OnlyInFull;
import dev.literatim.Rig;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a tablet cannot send of its log, and how vtgate says so. */
class VitessLogIT {
    private static final String LABELLED =
            "CREATE TABLE %1$s (id INT PRIMARY KEY, e ENUM('x', 'y'), n INT); INSERT INTO %1$s VALUES (@N@, 'x', 0);";

    @ParameterizedTest
    @ValueSource(strings = {"primary", "replica"})
    @OnlyInFull("primary")
    void aPurgeIsNamedThoughVtgateFindsOnlyNoTablet(String tablets) {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 2)) {
            vitess.everywhere(StandInShard::prepare, TABLE.formatted("t", Sql.numbers(5)));
            rig.catchUp("--tablet-type", tablets);
            vitess.shard(1).change("DELETE FROM t");
            vitess.shard(1).purged = 1;

            if (tablets.equals("primary")) {
                assertThat(rig.command("check").expect(1)).contains("shard 80- has purged");
            }
            assertThat(rig.refusal("--tablet-type", tablets)).contains("shard 80- has purged", "--on-purge recopy");
            rig.catchUp("--tablet-type", tablets, "--on-purge", "recopy");
            vitess.assertIsIn(rig, "SELECT * FROM t");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void soAreLostTransactionsAndShardsThatAreGone() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 1)) {
            vitess.everywhere(StandInShard::prepare, TABLE.formatted("t", Sql.numbers(5)));
            rig.catchUp();
            vitess.shard(0).change("UPDATE t SET v = 'lost'");
            rig.catchUp();
            vitess.shard(0).log.clear();
            vitess.shard(0).prepare("UPDATE t SET v = 'first'");
            assertThat(rig.refusal()).contains("lacks transactions", "--on-purge recopy");
            rig.catchUp("--on-purge", "recopy");
            vitess.assertIsIn(rig, "SELECT * FROM t");

            vitess.serve(vitess.newShards(2));
            vitess.everywhere(StandInShard::prepare, TABLE.formatted("t", Sql.numbers(3)));
            vitess.removeFormerShards();
            for (boolean recorded : List.of(true, false)) {
                vitess.keepsShardRecords = recorded;
                assertThat(rig.refusal()).contains("former shard -", "--on-purge recopy");
            }
            rig.catchUp("--on-purge", "recopy");
            vitess.assertIsIn(rig, "SELECT * FROM t");
        }
    }

    @Test
    void aTableWithLabelsThatChangesWhileWeLagIsCopiedAgainAndBlocksNoOther() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 2)) {
            vitess.everywhere(
                    StandInShard::prepare,
                    Stream.of("altered", "dropped", "excluded", "steady")
                            .map(LABELLED::formatted)
                            .collect(joining()));
            rig.catchUp("--exclude", "excluded");
            vitess.everywhere(
                    StandInShard::change,
                    "UPDATE altered SET e = 'y'; UPDATE dropped SET e = 'y'; UPDATE excluded SET e = 'y'; UPDATE steady SET e = 'y'");
            for (String statement : List.of(
                    "ALTER TABLE altered DROP n",
                    "DROP TABLE dropped",
                    "ALTER TABLE excluded DROP n",
                    "CREATE TABLE late (id INT PRIMARY KEY)")) {
                vitess.everywhere(StandInShard::ddl, statement);
            }
            vitess.everywhere(StandInShard::change, "UPDATE steady SET n = 1; INSERT INTO late VALUES (@N@)");
            rig.catchUp("--exclude", "excluded");

            List.of("altered", "steady", "late").forEach(table -> vitess.assertIsIn(rig, "SELECT * FROM " + table));
            assertThat(rig.copy("SELECT table_name FROM information_schema.tables WHERE table_schema = '@DB@'"))
                    .containsExactlyInAnyOrder("altered", "steady", "late");
            assertThat(vitess.copied).as("steady is copied once").hasValue(6 + 4);
            assertThat(vitess.tablesSent).doesNotContain(rig.database + ".excluded");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void soIsOneThatWasChangedBack() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 1)) {
            StandInShard shard = vitess.shard(0);
            vitess.everywhere(StandInShard::prepare, LABELLED.formatted("t"));
            rig.catchUp();
            shard.prepare("ALTER TABLE t ADD extra INT");
            shard.change("UPDATE t SET e = 'y'");
            shard.prepare("ALTER TABLE t DROP extra");
            rig.catchUp();

            vitess.assertIsIn(rig, "SELECT * FROM t");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aLogThatNeverFitsItsTableStopsTheJob() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 1)) {
            vitess.everywhere(StandInShard::prepare, TABLE.formatted("t", Sql.numbers(5)));
            vitess.staleHistory = true;
            vitess.interrupts = table -> {
                if (vitess.copied.get() < 50) {
                    vitess.shard(0).change("UPDATE t SET v = UUID()");
                }
                return false;
            };

            assertThat(rig.refusal()).contains("t does not match its SHOW CREATE TABLE");
        }
    }

    @Test
    void aTableWhoseLogIsNeverSentIsNotPassedOffAsLive() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 1)) {
            vitess.everywhere(StandInShard::prepare, LABELLED.formatted("t") + LABELLED.formatted("_t_old"));

            assertThat(rig.catchUp()).contains("_t_old is left out");
            assertThat(rig.copy("SELECT table_name FROM information_schema.tables WHERE table_schema = '@DB@'"))
                    .containsExactly("t");
        }
    }

    @Test
    void aSetOf64MembersIsRefusedWhereItsLastWouldBeDropped() {
        String table = IntStream.rangeClosed(1, 64)
                .mapToObj(i -> "'m" + i + "'")
                .collect(joining(", ", "CREATE TABLE t (id INT PRIMARY KEY, s SET(", "))"));
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 0)) {
            StandInShard before20 = new StandInShard("0", rig.source, rig.database, false);
            vitess.serve(List.of(before20));
            before20.prepare(table);
            rig.catchUp();
            before20.change("INSERT INTO t VALUES (1, 'm1,m64')");
            rig.catchUp();
            vitess.assertIsIn(rig, "SELECT * FROM t");

            StandInShard upgraded = new StandInShard("0", rig.source, rig.database, true);
            upgraded.log.addAll(before20.log);
            vitess.serve(List.of(upgraded));
            upgraded.change("INSERT INTO t VALUES (2, 'm2,m64')");
            assertThat(rig.command("check").expect(1)).contains("t.s is a SET of 64 members");
            assertThat(rig.refusal()).contains("--exclude-columns " + rig.database + ".t.s");
            rig.catchUp("--exclude-columns", "@DB@.t.s");
            assertThat(rig.copy("SELECT * FROM @DB@.t")).containsExactlyInAnyOrder("1", "2");
        }
    }

    @Test
    void namesCellsAndReadsLargeResultsInPages() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 1)) {
            vitess.cell = "far";
            vitess.mostRows = 100;
            vitess.shard(0)
                    .prepare(
                            "CREATE TABLE t (e ENUM('z', 'a'), v VARCHAR(9) CHARSET cp1251, PRIMARY KEY (e, v)); INSERT INTO t SELECT 1 + n % 2, CONCAT('ж', n) FROM "
                                    + Sql.numbers(300));
            assertThat(rig.command("check").expect(1)).contains("--cells");
            rig.catchUp("--cells", "near,far");
            rig.command("verify", "--cells", "far").expect(0);

            rig.inTarget("DELETE FROM @DB@.t WHERE v = 'ж99'");
            assertThat(rig.command("verify", "--cells", "far").expect(1)).contains("ж99");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void soAreLostTransactionsThatOnlyACopyHasShown() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 1)) {
            StandInShard shard = vitess.shard(0);
            vitess.everywhere(StandInShard::prepare, TABLE.formatted("t", Sql.numbers(5)));
            AtomicInteger steps = new AtomicInteger();
            vitess.holds = (table, begun) -> {
                if (steps.incrementAndGet() == 1) {
                    shard.change("UPDATE t SET v = 'lost'");
                } else if (begun) {
                    shard.log.clear();
                    shard.prepare("UPDATE t SET v = 'first'");
                }
                return false;
            };
            assertThat(rig.refusal()).contains("lacks transactions");
            assertThat(rig.copy("SELECT DISTINCT v FROM @DB@.t")).containsExactly("lost");

            vitess.holds = (table, begun) -> false;
            assertThat(rig.refusal()).contains("lacks transactions");
            rig.catchUp("--on-purge", "recopy");
            vitess.assertIsIn(rig, "SELECT * FROM t");
        }
    }
}
