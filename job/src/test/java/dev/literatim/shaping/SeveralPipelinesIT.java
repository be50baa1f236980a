package dev.literatim.shaping;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Matrix;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Two pipelines feed one Iceberg table, or one alias of a search cluster. {@link MergeIT} has the same for SQL. */
class SeveralPipelinesIT {
    private static final String TABLE = "CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT t VALUES (1, 1), (2, 2)";

    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest
    @EnumSource(names = {"ICEBERG", "SEARCH"})
    @interface LakeAndIndex {}

    @LakeAndIndex
    void eachChangesOnlyItsOwnShardsAndTheColumnsAddUp(Keeper.Kind kind) {
        try (Keeper eu = Keeper.of(kind);
                Keeper us = eu.beside(kind)) {
            eu.feeds(eu, "t", "eu");
            eu.pipeline().after(TABLE);
            us.feeds(eu, "t", "us");
            us.pipeline().after(TABLE);
            us.pipeline()
                    .after(
                            "ALTER TABLE t ADD w INT FIRST, MODIFY v BIGINT; TRUNCATE t; INSERT t VALUES (3, 1, 5000000000)");
            eu.pipeline().after("UPDATE t SET v = 5 WHERE id = 1; DELETE FROM t WHERE id = 2");
            assertThat(eu.rows("t", "_shard", "id", "v", "w")).containsExactly("eu 1 5 -", "us 1 5000000000 3");
        }
    }

    @Tag(Matrix.FULL)
    @LakeAndIndex
    void aShardHasOnePipelineUntilAnotherOverwritesIt(Keeper.Kind kind) {
        try (Keeper first = Keeper.of(kind);
                Keeper second = first.beside(kind)) {
            first.feeds(first, "t", "eu");
            first.pipeline().after(TABLE);
            second.feeds(first, "t", "eu");
            second.rig().sql(TABLE + ", (3, 3)");
            String taken = "The pipeline '" + first.rig().database + "' has written the rows of the shard 'eu'";
            assertThat(second.pipeline().command("check").expect(1)).contains(taken);
            assertThat(second.pipeline().refusalAfter("SELECT 1")).contains(taken, "--shard-name");
            first.pipeline().after("ALTER TABLE t ADD w INT");

            second.pipeline()
                    .command("run", "--until", "caught-up", "--overwrite")
                    .expect(0);
            first.pipeline().refusalAfter("INSERT t VALUES (9, 9, 9)");
            second.pipeline().catchUp();
            assertThat(first.rows("t", "_shard", "id")).containsExactly("eu 1", "eu 2", "eu 3");
        }
    }

    @Tag(Matrix.FULL)
    @LakeAndIndex
    void aConflictStopsOnePipelineUntilTheOtherAgrees(Keeper.Kind kind) {
        try (Keeper eu = Keeper.of(kind);
                Keeper us = eu.beside(kind)) {
            eu.feeds(eu, "t", "eu");
            us.feeds(eu, "t", "us");
            eu.pipeline().after(TABLE);
            us.pipeline().after(TABLE);
            for (String alter : List.of(
                    "ALTER TABLE t MODIFY v VARCHAR(9) NOT NULL",
                    "ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (v)")) {
                assertThat(us.pipeline().refusalAfter(alter))
                        .contains("The shard 'us' cannot be merged", "the shard 'eu'");
                eu.pipeline().after("UPDATE t SET id = id + 10");
                eu.pipeline().after(alter);
                us.pipeline().catchUp();
                eu.pipeline().catchUp();
            }
            assertThat(eu.rows("t", "_shard", "id", "v", "v_kept_1"))
                    .containsExactly("eu 21 1 -", "eu 22 2 -", "us 1 1 -", "us 2 2 -");
        }
    }

    @Tag(Matrix.FULL)
    @LakeAndIndex
    void theRowsOfARemovedPipelineStayAndTheTableGoesWithItsLastShard(Keeper.Kind kind) {
        try (Keeper eu = Keeper.of(kind);
                Keeper us = eu.beside(kind)) {
            eu.feeds(eu, "t*", "eu/{table}");
            us.feeds(eu, "t*", "us/{table}");
            eu.pipeline().after(TABLE);
            us.pipeline().after(TABLE + "; CREATE TABLE other (id INT PRIMARY KEY)");
            us.pipeline().after("DROP TABLE t");
            assertThat(eu.rows("t", "_shard", "id")).containsExactly("eu/t 1", "eu/t 2");
            eu.pipeline().command("remove", "--yes").expect(0);
            us.pipeline().after("CREATE TABLE t2 (id INT PRIMARY KEY); INSERT t2 VALUES (7)");
            assertThat(eu.rows("t", "_shard", "id", "v")).containsExactly("eu/t 1 1", "eu/t 2 2", "us/t2 7 -");
            assertThat(eu.pipeline().refusalAfter("DELETE FROM t WHERE id = 1")).contains("--overwrite");
            eu.pipeline().command("run", "--until", "caught-up", "--overwrite").expect(0);
            assertThat(eu.rows("t", "_shard", "id")).containsExactly("eu/t 2", "us/t2 7");
        }
    }

    @Tag(Matrix.FULL)
    @LakeAndIndex
    void bothKeepTheirDeletedRowsAndHistories(Keeper.Kind kind) {
        try (Keeper eu = Keeper.of(kind);
                Keeper us = eu.beside(kind)) {
            eu.feeds(eu, "t", "eu", "--soft-delete", "t", "--history", "t");
            us.feeds(eu, "t", "us", "--soft-delete", "t", "--history", "t");
            eu.pipeline().after(TABLE);
            us.pipeline().after(TABLE);
            us.pipeline().after("ALTER TABLE t ADD w INT; UPDATE t SET w = 7 WHERE id = 1");
            eu.pipeline().after("DELETE FROM t WHERE id = 2; TRUNCATE t; INSERT t VALUES (1, 3)");
            eu.pipeline().command("remove", "--yes").expect(0);
            us.pipeline().catchUp();
            assertThat(eu.rows("t", "_shard", "id", "v", "w", "_deleted_at"))
                    .containsExactly("eu 1 3 - -", "eu 2 2 - ended", "us 1 1 7 -", "us 2 2 - -");
            assertThat(eu.rows("t_history", "_shard", "id", "v", "w", "_valid_to"))
                    .containsExactly(
                            "eu 1 1 - ended",
                            "eu 1 3 - ended",
                            "eu 2 2 - ended",
                            "us 1 1 - ended",
                            "us 1 1 7 -",
                            "us 2 2 - -");
            assertThat(eu.rows("t_history_gaps", "_shard", "gap_to")).containsExactly("eu -", "eu ended", "us ended");
        }
    }

    @Tag(Matrix.FULL)
    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "ICEBERG"})
    void aColumnOfOldRowsIsHiddenInEveryPipelineOrInNone(Keeper.Kind kind) {
        try (Keeper eu = Keeper.of(kind);
                Keeper us = eu.beside(kind)) {
            eu.feeds(eu, "t", "eu", "--soft-delete", "t");
            us.feeds(eu, "t", "us", "--soft-delete", "t");
            eu.pipeline().after(TABLE);
            us.pipeline().after(TABLE);
            eu.pipeline().after("DELETE FROM t WHERE id = 2");
            eu.feeds(eu, "t", "eu", "--soft-delete", "t", "--exclude-columns", "t.v");
            assertThat(eu.pipeline().refusalAfter("SELECT 1")).contains("the shard 'us' still shows it");
            us.feeds(eu, "t", "us", "--soft-delete", "t", "--exclude-columns", "t.v");
            us.pipeline().catchUp();
            eu.pipeline().catchUp();
            assertThat(eu.rows("t", "_shard", "id", "v")).containsExactly("eu 1 -", "eu 2 -", "us 1 -", "us 2 -");
        }
    }

    @Tag(Matrix.FULL)
    @Test
    void equalRowsWithoutAKeyAreFoundAfterTheOtherHasChangedTheColumns() {
        try (Keeper eu = Keeper.of(Keeper.Kind.ICEBERG);
                Keeper us = eu.beside(Keeper.Kind.ICEBERG)) {
            eu.feeds(eu, "t", "eu");
            us.feeds(eu, "t", "us");
            us.pipeline().after("CREATE TABLE t (gone INT, v INT, f FLOAT); INSERT t VALUES (1, 1, 0.1)");
            eu.pipeline().after("CREATE TABLE t (v INT, f FLOAT); INSERT t VALUES (1, 0.5), (1, 0.5), (2, 0.1)");
            us.pipeline().after("ALTER TABLE t DROP gone, ADD w INT, MODIFY v BIGINT");
            eu.pipeline().after("DELETE FROM t WHERE v = 1 LIMIT 1; UPDATE t SET v = 3 WHERE v = 2");
            assertThat(eu.rows("t", "_shard", "v")).containsExactly("eu 1", "eu 3", "us 1");
        }
    }
}
