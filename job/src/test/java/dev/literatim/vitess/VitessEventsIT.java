package dev.literatim.vitess;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.StrictConsumer;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * A consumer that adds each row after and takes away each row before holds the table, whatever happens during its copy.
 */
class VitessEventsIT {
    private static final String FLOATS =
            "CREATE TABLE t (id INT PRIMARY KEY, f FLOAT); INSERT INTO t SELECT n, n / 7 FROM ";

    @Test
    void writesRetriesAndAKillDuringTheCopyRepeatNoChange() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84);
                StandInVitess vitess = StandInVitess.of(rig, 2)) {
            vitess.everywhere(StandInShard::prepare, """
                CREATE TABLE a (id VARCHAR(20) PRIMARY KEY, n INT, v INT);
                INSERT INTO a SELECT CONCAT(ELT(1 + n %% 4, 'a', 'B', 'é', 'Z'), n, '-@N@'), n, 0 FROM %1$s;
                CREATE TABLE b (id INT PRIMARY KEY, n INT, f FLOAT);
                INSERT INTO b SELECT @N@ * 100000 + n * 100, n, n / 7 FROM %1$s""".formatted(Sql.numbers(350)));
            vitess.shard(1).prepare("ALTER TABLE a MODIFY id VARCHAR(20) COLLATE utf8mb4_bin");
            AtomicInteger batches = new AtomicInteger();
            vitess.interrupts = table -> {
                int batch = batches.incrementAndGet();
                if (batch % 3 == 2) {
                    write(vitess, table, batch);
                }
                return batch % 6 == 0;
            };
            vitess.holds = (table, begun) -> batches.get() >= 4;
            rig.launch().await("four batches are in", () -> rig.events().size() >= 400);
            rig.kill();
            rig.loseCheckpoints();
            write(vitess, "a", 0);
            vitess.holds = (table, begun) -> false;

            assertThat(rig.catchUp()).doesNotContain("again");

            assertThat(rig.events())
                    .map(event -> event.get("op").asText())
                    .contains("r", "c", "u", "d")
                    .doesNotContain("t");
            vitess.interrupts = table -> false;
            rig.catchUp();
            assertThat(StrictConsumer.differences(rig)).isEmpty();
        }
    }

    /** Changes rows all over the table, and moves one from each end of the key to the other. */
    private static void write(StandInVitess vitess, String table, int round) {
        List<String> scripts = table.equals("a")
                ? List.of(
                        "UPDATE a SET v = v + 1 WHERE n % 3 = 0; DELETE FROM a WHERE n % 90 = @R@; INSERT INTO a VALUES ('c@R@-@N@', 1, 0)",
                        "UPDATE a SET id = 'y@R@-@N@' ORDER BY id LIMIT 1",
                        "UPDATE a SET id = 'A@R@+@N@' ORDER BY id DESC LIMIT 1")
                : List.of(
                        "UPDATE b SET f = f * 1.0000002 WHERE n % 3 = 0; DELETE FROM b WHERE n % 90 = @R@; INSERT INTO b VALUES (@N@ * 100000 + @R@ * 1000 + 1, 1, 1 / 3)",
                        "UPDATE b SET id = @N@ * 100000 + 90000 + @R@ ORDER BY id LIMIT 1");
        scripts.forEach(
                script -> vitess.everywhere(StandInShard::change, script.replace("@R@", Integer.toString(round))));
    }

    @Test
    @Tag(Matrix.FULL)
    void aCopyThatStartsOverBeginsWithAForgetEvent() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84);
                StandInVitess vitess = StandInVitess.of(rig, 1)) {
            vitess.shard(0)
                    .prepare(
                            "CREATE TABLE t (e ENUM('z', 'a'), id INT, PRIMARY KEY (e, id)); INSERT INTO t SELECT 1 + n % 2, n FROM "
                                    + Sql.numbers(250));
            AtomicBoolean first = new AtomicBoolean(true);
            vitess.validatesKeys = true;
            vitess.interrupts = table -> first.getAndSet(false);

            assertThat(rig.catchUp()).contains("starts over");

            assertThat(StrictConsumer.differences(rig)).isEmpty();
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aCopyThatTheFirstVersionBeganStartsOver() throws IOException {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84);
                StandInVitess vitess = StandInVitess.of(rig, 1)) {
            vitess.shard(0).prepare(FLOATS + Sql.numbers(250));
            vitess.holds = (table, begun) -> begun;
            rig.launch().await("a batch is in", () -> rig.events().size() == 100);
            rig.kill();
            rig.loseCheckpoints();
            try (Stream<Path> files = Files.walk(rig.output().resolve(".literatim"))) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    Files.writeString(file, Files.readString(file).replace(",\\\"exact\\\":true", ""));
                }
            }
            vitess.holds = (table, begun) -> false;

            assertThat(rig.catchUp()).contains("an earlier version began its copy");

            assertThat(StrictConsumer.differences(rig)).isEmpty();
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void moreChangedFloatsThanAreRememberedComeFromANewSnapshot() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84);
                StandInVitess vitess = StandInVitess.of(rig, 1)) {
            vitess.shard(0).prepare(FLOATS + Sql.numbers(101_000));
            onceItsSnapshotIsOpen(vitess, () -> vitess.shard(0).change("UPDATE t SET f = f / 3"));

            rig.catchUp();

            assertThat(rig.events())
                    .filteredOn(event -> event.get("op").asText().equals("u"))
                    .hasSizeBetween(100, 200);
            assertThat(StrictConsumer.differences(rig)).isEmpty();
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void floatsAreNotTakenFromAnotherTableOfTheSameName() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84);
                StandInVitess vitess = StandInVitess.of(rig, 1)) {
            vitess.shard(0)
                    .prepare(FLOATS + Sql.numbers(250) + "; CREATE TABLE u LIKE t; INSERT INTO u SELECT id, -1 FROM t");
            onceItsSnapshotIsOpen(vitess, () -> {
                vitess.shard(0).change("UPDATE t SET f = 0");
                vitess.shard(0).ddl("RENAME TABLE t TO old, u TO t, old TO u");
            });

            assertThat(rig.catchUp()).contains("has run DDL on the table");

            assertThat(StrictConsumer.differences(rig)).isEmpty();
        }
    }

    private static void onceItsSnapshotIsOpen(StandInVitess vitess, Runnable work) {
        AtomicBoolean first = new AtomicBoolean(true);
        vitess.holds = (table, begun) -> {
            if (begun && first.getAndSet(false)) {
                work.run();
            }
            return false;
        };
    }
}
