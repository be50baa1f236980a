package dev.literatim.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Rig;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.connector.Connector;
import dev.literatim.connector.Target;
import dev.literatim.connector.TargetConnector;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.Wait;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * What every target must do. After each step it holds the source's tables and values. The table {@code log} has no key
 * where the target allows that, so a change to it that is applied twice shows.
 */
class TargetContractIT {
    private static final Class<?>[] EVERY_OPERATION = SchemaOperation.class.getPermittedSubclasses();

    @Test
    void everyConnectorHasAnAdapter() {
        assertThat(Connector.all(TargetConnector.class))
                .isNotEmpty()
                .allSatisfy(connector -> assertThat(
                                Arrays.stream(TargetKind.values()).map(kind -> kind.scheme))
                        .as("an adapter for %s", connector.urlForms())
                        .containsAnyElementsOf(connector.schemes()));
    }

    @ParameterizedTest
    @EnumSource
    void followsEachSchemaOperation(TargetKind kind) {
        try (Adapter target = seeded(kind);
                Pipeline pipeline = new Pipeline(target)) {
            pipeline.assertInStep("after the first copy");
            changeSchemas(pipeline);
            assertThat(pipeline.taken()).containsExactlyInAnyOrder(EVERY_OPERATION);
        }
    }

    @ParameterizedTest
    @EnumSource
    void replaysRowsAndSchemaChangesAfterAKill(TargetKind kind) {
        try (Adapter target = seeded(kind);
                Kills kills = new Kills(target);
                Pipeline pipeline = new Pipeline(target)) {
            pipeline.assertInStep("after the first copy");
            pipeline.hook(kills);

            kills.atNextRows();
            pipeline.follow("""
                    BEGIN; INSERT INTO log VALUES ('killed'); UPDATE t SET n = n + 1; DELETE FROM t WHERE id = 20;
                    UPDATE t SET id = 119 WHERE id = 19; INSERT INTO t VALUES (19, 'again', 0); COMMIT""");
            assertThat(kills.killedRows()).isTrue();

            changeSchemas(pipeline);
            assertThat(kills.killed()).containsExactlyInAnyOrder(EVERY_OPERATION);
            assertThat(kills.leftUnfinished())
                    .contains(
                            kind == TargetKind.JSON
                                    ? new Class<?>[] {
                                        SchemaOperation.BeginCopy.class,
                                        SchemaOperation.AbandonCopy.class,
                                        SchemaOperation.FinishCopy.class
                                    }
                                    : EVERY_OPERATION);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aJobThatWasReplacedCommitsNothing(TargetKind kind) {
        try (Adapter target = seeded(kind);
                Pipeline older = new Pipeline(target)) {
            Rig rig = target.rig();
            older.assertInStep("after the first copy");
            CompletableFuture<Boolean> reached = new CompletableFuture<>();
            CompletableFuture<Boolean> replaced = new CompletableFuture<>();
            CompletableFuture<Boolean> committed = new CompletableFuture<>();
            older.hook((progress, operations, commit) -> {
                reached.complete(true);
                replaced.join();
                // A job that has noticed its successor interrupts the writer, which must not be what stops this commit.
                Thread.interrupted();
                try {
                    commit.make();
                    committed.complete(true);
                } finally {
                    committed.complete(false);
                }
            });
            try {
                rig.sql("BEGIN; INSERT INTO log VALUES ('once'); UPDATE t SET v = 'stale'; COMMIT");
                Wait.until("the older job is about to commit", reached::isDone);
                rig.sql("UPDATE t SET v = 'newer' WHERE id = 1; DELETE FROM t WHERE id = 2");
                rig.catchUp();
            } finally {
                replaced.complete(true);
            }

            Wait.until("the older job ends", () -> older.ended().isDone() && committed.isDone());
            assertThat(committed).isCompletedWithValue(false);
            assertThat(older.ended().handle((stopped, failure) -> failure).join())
                    .isInstanceOf(Target.Fenced.class)
                    .hasMessageContaining("Another job has taken over");
            older.assertEqual("after the older job's commit");
            rig.sql("INSERT INTO log VALUES ('later')");
            rig.catchUp();
            older.assertEqual("after the next run");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aNewCopyReplacesEveryRowAndKeepsTheChangesMadeMeanwhile(TargetKind kind) {
        try (Adapter target = seeded(kind);
                Pipeline pipeline = new Pipeline(target)) {
            pipeline.assertInStep("after the first copy");
            target.rig().sql("""
                    SET sql_log_bin = 0; DELETE FROM t WHERE id < 4; UPDATE t SET v = 'unlogged' WHERE id = 4;
                    INSERT INTO t VALUES (50, 'unlogged', 0); UPDATE log SET note = 'unlogged'""");
            pipeline.duringNextCopies(
                    "UPDATE t SET n = -n WHERE id < 9; DELETE FROM t WHERE id = 9; INSERT INTO t VALUES (60, 'meanwhile', 0)");
            target.rig().command("recopy", "@DB@.t").expect(0);
            pipeline.awaitCaughtUp("with the new copy of t");
            pipeline.duringNextCopies("INSERT INTO log VALUES ('meanwhile')");
            target.rig().command("recopy", "@DB@.log").expect(0);
            pipeline.assertInStep("after the new copies");
            pipeline.follow("UPDATE t SET v = 'later' WHERE id > 15; DELETE FROM log WHERE note = 'unlogged'");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aPartialImageLeavesTheOtherColumnsAsTheyAre(TargetKind kind) {
        try (Adapter target = seeded(kind)) {
            target.rig().sql("""
                    CREATE TABLE p (id INT PRIMARY KEY, v VARCHAR(20), body TEXT, doc JSON);
                    INSERT INTO p SELECT id, v, CONCAT('body ', id), JSON_OBJECT('a', id, 'b', REPEAT('b', 40)) FROM t""");
            try (Pipeline pipeline = new Pipeline(target)) {
                pipeline.assertInStep("after the first copy");
                pipeline.follow("""
                        SET binlog_row_image = MINIMAL; UPDATE p SET v = 'minimal' WHERE id < 5; DELETE FROM p WHERE id = 5;
                        UPDATE p SET body = NULL WHERE id = 1; INSERT INTO p (id, v) VALUES (30, 'few'); UPDATE p SET body = 'more' WHERE id = 30""");
                pipeline.follow(
                        "SET binlog_row_image = NOBLOB; UPDATE p SET v = 'noblob' WHERE id IN (2, 6); DELETE FROM p WHERE id = 7");
                pipeline.follow(
                        "SET binlog_row_image = MINIMAL; UPDATE p SET id = 108 WHERE id = 8; UPDATE p SET v = 'moved' WHERE id = 108");
                pipeline.follow(
                        "SET binlog_row_value_options = PARTIAL_JSON; UPDATE p SET doc = JSON_SET(doc, '$.a', 0) WHERE id IN (3, 9)");
            }
        }
    }

    private static Adapter seeded(TargetKind kind) {
        Adapter target = kind.open();
        target.rig().sql("""
                        CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(20), n INT); INSERT INTO t SELECT n, CONCAT('v', n), n FROM %s;
                        CREATE TABLE log (note VARCHAR(20) %s); INSERT INTO log VALUES ('first')""".formatted(Sql.numbers(20), target.needsKeys() ? "PRIMARY KEY" : ""));
        return target;
    }

    /** Rows come on both sides of each operation. No table is empty after a step, since events could not show that. */
    private static void changeSchemas(Pipeline pipeline) {
        pipeline.follow("""
                INSERT INTO log VALUES ('create'); CREATE TABLE u (id INT PRIMARY KEY, v VARCHAR(20), n INT);
                INSERT INTO u VALUES (1, 'u1', 1), (2, 'u2', 2), (77, 'u77', 77)""");
        pipeline.follow("""
                INSERT INTO log VALUES ('add'); UPDATE t SET v = 'before' WHERE id = 1; ALTER TABLE t ADD added INT;
                UPDATE t SET added = id WHERE id < 5""");
        pipeline.follow("""
                INSERT INTO log VALUES ('truncate'); INSERT INTO u VALUES (3, 'gone', 3); TRUNCATE u;
                INSERT INTO u VALUES (2, 'anew', 0), (88, 'anew', 0)""");

        // An ALTER makes the job abandon the copy. There are three, since kills can undo the beginnings of two copies.
        pipeline.duringNextCopies(
                "ALTER TABLE t DROP added; DELETE FROM t WHERE id = 3",
                "ALTER TABLE t ADD passing INT",
                "UPDATE t SET v = 'abandoned' WHERE id = 2; ALTER TABLE t DROP passing",
                "UPDATE t SET v = 'spooled' WHERE id = 4; DELETE FROM t WHERE id = 5");
        pipeline.follow("INSERT INTO log VALUES ('copy'); ALTER TABLE t ADD computed INT DEFAULT (id * 2)");

        // Unlike most DDL, these two have another effect when they are run twice.
        pipeline.follow("""
                INSERT INTO log VALUES ('swap'); RENAME TABLE t TO x, u TO t, x TO u;
                INSERT INTO t VALUES (99, 'was u', 0); DELETE FROM u WHERE id = 6""");
        pipeline.follow("""
                INSERT INTO log VALUES ('columns'); ALTER TABLE u CHANGE n computed INT, CHANGE computed n INT;
                UPDATE u SET v = 'every row'""");

        pipeline.follow("INSERT INTO log VALUES ('rename'); RENAME TABLE t TO w; UPDATE w SET n = 5 WHERE id = 2");
        pipeline.follow("INSERT INTO u (id) VALUES (200); DROP TABLE u; INSERT INTO log VALUES ('drop')");
    }
}
