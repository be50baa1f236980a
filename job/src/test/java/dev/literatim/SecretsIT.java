package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SecretsIT {
    @EachSqlTarget
    void noPasswordIsInTheLogTheCheckpointsOrTheControlTables(Flavor target) throws IOException {
        try (Rig rig = Rig.into(target)) {
            rig.fill(1);
            Job job = rig.launch("--verbose");
            job.awaitEqual(rig);
            rig.sql("CREATE USER @DB@ IDENTIFIED BY 's3cr'; DELETE FROM t");
            job.awaitEqual(rig);
            assertThat(job.stop().said()).contains("org.apache.flink");
            try (Stream<Path> files = Files.walk(rig.folder)) {
                List<Path> written = files.filter(Files::isRegularFile).toList();
                assertThat(written)
                        .anyMatch(file -> file.endsWith("_metadata"))
                        .noneMatch(file -> Commands.read(file).contains("s3cr"));
            }
            for (String table : List.of("pipelines", "tables")) {
                assertThat(rig.copy("SELECT * FROM literatim.literatim_" + table))
                        .isNotEmpty()
                        .noneMatch(row -> row.contains("s3cr"));
            }
        }
    }

    @EachSqlTarget
    void namesAndValuesThatLookLikeSqlStayData(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            UnaryOperator<String> awkward = sql -> sql.replace("<table>", "`t``; DROP TABLE \"x\"; -- ?'\\`")
                    .replace("<column>", "`c\" ? $1 %s {fn x} '\\`")
                    .replace("<value>", "'''); DROP TABLE x; -- \\\\ ? $$ {\"}'");
            rig.sql(
                    awkward.apply(
                            "CREATE TABLE x (n INT); CREATE TABLE <table> (<column> VARCHAR(60) PRIMARY KEY, e ENUM('a', <value>), INDEX <column> (e)); INSERT INTO <table> VALUES (<value>, 2)"));
            rig.catchUpAndCompare();
            rig.sql(
                    awkward.apply(
                            "CREATE TABLE keyless (<column> VARCHAR(60), FOREIGN KEY (<column>) REFERENCES <table> (<column>) ON UPDATE CASCADE); INSERT INTO keyless VALUES (<value>), (<value>); DELETE FROM keyless LIMIT 1;"
                                    + " ALTER TABLE <table> ADD d VARCHAR(60) DEFAULT <value>; SET binlog_row_image = MINIMAL; UPDATE <table> SET <column> = CONCAT(<column>, '\\\\'), d = CONCAT(d, '''')"));
            rig.catchUpAndCompare();
            rig.command("recopy", "*").expect(0);
            rig.catchUpAndCompare();
        }
    }

    @Test
    void aServerThatAsksForAFileDoesNotGetIt() throws IOException {
        try (Rig rig = Rig.into(Flavor.MYSQL84)) {
            rig.fill(1);
            rig.catchUp();
            rig.inTarget("CREATE TABLE @DB@.loot (line TEXT)");
            Path file = Files.writeString(rig.folder.resolve("private"), "private words\n");
            String theft = rig.named("LOAD DATA LOCAL INFILE '" + file + "' INTO TABLE @DB@.loot");
            for (String honest : List.of("LOAD DATA LOCAL", "DELETE FROM")) {
                List<String> sent = new CopyOnWriteArrayList<>();
                rig.proxyToTarget().intercept((request, link) -> {
                    sent.add(request);
                    return request.contains(honest) ? (char) (theft.length() + 1) + "\0\0\0\3" + theft : request;
                });
                rig.sql("UPDATE t SET v = '" + honest.length() + "'");
                rig.command("run", "--until", "caught-up");
                assertThat(sent)
                        .anyMatch(request -> request.contains(honest))
                        .noneMatch(request -> request.contains("private words"));
            }
            assertThat(rig.copy("SELECT line FROM @DB@.loot")).doesNotContain("private words");
        }
    }
}
