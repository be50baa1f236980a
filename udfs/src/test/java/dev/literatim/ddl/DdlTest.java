package dev.literatim.ddl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.schema.Column;
import dev.literatim.schema.Fill;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class DdlTest {
    private static final Table TABLE = Sample.MYSQL.table("id INT PRIMARY KEY, a INT, b VARCHAR(9), j JSON");

    static List<String> awkward() throws IOException {
        return Files.readAllLines(Path.of("src/test/resources/awkward-ddl.txt"));
    }

    private static Table outcome(Statement statement) {
        if (statement instanceof Statement.CreateTable create) {
            return create.definition().apply(Sample.DEFAULT);
        }
        return statement instanceof Statement.AlterTable alter
                ? alter.change().apply(TABLE, Sample.DEFAULT).table()
                : TABLE;
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "ALTER TABLE x.t EXCHANGE PARTITION p WITH TABLE u | [x.t, d.u]",
                "ALTER TABLE t ADD c INT, RENAME TO u | [d.t, d.u]",
                "RENAME TABLE t TO u, v TO t | [d.t, d.u, d.v]",
                "CREATE TABLE t LIKE u | [d.t]",
                "DROP VIEW v | []"
            })
    void namesEveryTableThatItChanges(String sql, String tables) {
        assertThat(Sample.MYSQL.parse(sql).named()).hasToString(tables);
    }

    @ParameterizedTest
    @MethodSource("awkward")
    void followsWhatARealServerAccepts(String sql) {
        for (Sample server : List.of(Sample.MYSQL, Sample.MARIADB)) {
            Statement statement = server.parse(sql);
            assertThat(statement).isNotInstanceOfAny(Statement.Unreadable.class, Statement.Harmless.class);
            if (sql.contains("SYSTEM VERSIONING")) {
                assertThatThrownBy(() -> outcome(statement)).hasMessageContaining("system versioning");
            } else {
                boolean skipped = sql.contains(server.server().mariaDb() ? "/*!8" : "/*M!");
                assertThat(outcome(statement).findColumn("c").isPresent())
                        .isEqualTo(sql.matches(".*\\bc [A-Z].*") && !skipped);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE DEFINER=`a`@`%` PROCEDURE p() BEGIN DROP TABLE t; SELECT 'unended; END",
                "/*!50001 CREATE ALGORITHM=MERGE */ /*!50001 VIEW v AS SELECT 1 */",
                "DROP TEMPORARY TABLE t",
                "DROP /*!40005 TEMPORARY */ TABLE IF EXISTS t",
                "GRANT ALL ON *.* TO a",
                "ALTER USER a IDENTIFIED BY 'x'",
                "RENAME USER a TO b",
                "ANALYZE NO_WRITE_TO_BINLOG TABLE t",
                "CREATE SPATIAL REFERENCE SYSTEM 9",
                "ALTER DATABASE d READ ONLY = 0",
                "# Dummy event",
                "DELETE HISTORY FROM t"
            })
    void passesOverWhatChangesNoTable(String sql) {
        assertThat(Sample.MYSQL.parse(sql)).isInstanceOf(Statement.Harmless.class);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "INSERT IGNORE x.t SELECT * FROM u | [x.t]",
                "UPDATE t a JOIN x.u b ON a.i = b.i SET a.v = 1, w = 2 | [d.t, x.u]",
                "DELETE a FROM t a, u WHERE a.i IN (1, j) | [d.a, d.t, d.u]",
                "LOAD DATA INFILE 'INTO TABLE x' REPLACE INTO TABLE t | [d.t]",
                "SELECT f() | []"
            })
    void namesTheTablesThatAStatementMayWriteTo(String sql, String tables) {
        assertThat(((Statement.RowChange) Sample.MYSQL.parse(sql)).tables()).hasToString(tables);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "REPLACE INTO s (a, b) SELECT 1, CRC32(c) FROM x.t FORCE INDEX (k), u WHERE i IN (j, k) | [x.t, d.u] | [CRC32, INDEX, IN]",
                "UPDATE s SET a = EXTRACT(YEAR FROM b), c = (SELECT x.f() FROM (t JOIN u ON e), v) | [d.t, d.u, d.v] | [EXTRACT, , FROM]",
                "INSERT s SELECT * FROM (SELECT a, b FROM t) w, u ON DUPLICATE KEY UPDATE a = 1, b = `g`(2) | [d.t, d.u] | [FROM, ]",
                "INSERT s TABLE t | [d.t] | []",
                "INSERT s SELECT 1 FROM DUAL | [] | []"
            })
    void namesWhatAStatementReadsAndCalls(String sql, String read, String called) {
        References references = ((Statement.RowChange) Sample.MYSQL.parse(sql)).references();
        assertThat(references.read()).hasToString(read);
        assertThat(references.called()).hasToString(called);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "DROP TRIGGER IF EXISTS g",
                "CREATE DEFINER=`user`@`%` TRIGGER g BEFORE INSERT ON t FOR EACH ROW DO 1",
                "CREATE OR REPLACE DEFINER=user@server TRIGGER g",
                "/*!50003 CREATE*/ /*!50017 DEFINER=CURRENT_USER()*/ /*!50003 TRIGGER g */"
            })
    void recognisesAChangeOfTriggers(String sql) {
        assertThat(Sample.MYSQL.parse(sql)).isEqualTo(new Statement.TriggerChange("d"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '^',
            value = {
                "INT NOT NULL | 0",
                "INT DEFAULT '-5' | -5",
                "TINYINT DEFAULT 200 | computed",
                "INT DEFAULT 1.5 | computed",
                "INT DEFAULT (1) | computed",
                "DECIMAL(6,2) DEFAULT 1.5 | 1.50",
                "FLOAT DEFAULT 0.1 | 0.10000000149011612",
                "CHAR(5) DEFAULT 'a' 'b  ' | ab",
                "VARCHAR(9) DEFAULT 'it''s \\%' | it's \\%",
                "ENUM('a','b') DEFAULT 'b' | 2",
                "ENUM('a','b') DEFAULT 'B' | computed",
                "SET('a','b','c') DEFAULT 'c,a' | 5",
                "YEAR DEFAULT 69 | computed",
                "TIME(2) DEFAULT '-1:2:3.5' | -01:02:03.50",
                "DATETIME DEFAULT '2020-01-01 00:00:00.5' | computed",
                "TIMESTAMP DEFAULT '2020-1-1 1:00:00' | 2019-12-31 23:00:00",
                "DATETIME DEFAULT NOW() | computed",
                "TEXT DEFAULT '' | computed",
                "INT | null"
            })
    void knowsAFillOnlyWhereItIsCertain(String definition, String cell) {
        Fill fill = Sample.MYSQL.table("c " + definition).columns().get(0).fill();
        assertThat(
                        fill instanceof Fill.Constant constant
                                ? new String(constant.cell(), UTF_8)
                                : fill instanceof Fill.Null ? "null" : "computed")
                .isEqualTo(cell);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '^',
            value = {
                "INT UNSIGNED | BIGINT | true", "INT UNSIGNED | INT | false", "INT | BIGINT UNSIGNED | false",
                        "DECIMAL(5,2) | DECIMAL(5,3) | false", "CHAR(3) | TEXT | true", "VARCHAR(3) | CHAR(9) | false",
                        "BINARY(2) | BINARY(3) | false",
                "TEXT CHARSET latin1 | TEXT | false", "TEXT CHARSET latin1 | MEDIUMTEXT | true",
                        "ENUM('a','b') | ENUM('b','c','a') | true", "SET('a','b') | SET('b','a') | false",
                        "FLOAT | DOUBLE | false", "DATETIME | TIMESTAMP | false", "INT | INT NOT NULL | true"
            })
    void callsAChangeLosslessOnlyWhenItIs(String from, String to, boolean lossless) {
        assertThat(Sample.MYSQL
                                .alter(Sample.MYSQL.table("c " + from), "MODIFY c " + to)
                                .unloggedChange()
                        == null)
                .isEqualTo(lossless);
    }

    @Test
    void aLaxSessionMayHaveReplacedNulls() {
        assertThat(new Sample(Sample.MYSQL.server(), 0, "utf8mb4")
                        .alter(TABLE, "MODIFY a INT NOT NULL")
                        .unloggedChange())
                .contains("nulls in a");
    }

    @Test
    void aSecondByteIsNeitherABackslashNorABacktick() {
        Column column = new Sample(Sample.MYSQL.server(), 0, "sjis")
                .table("`チ` ENUM('表', 'ｱ')")
                .columns()
                .get(0);
        assertThat(column.name()).isEqualTo("チ");
        assertThat(column.type().members()).containsExactly("表", "ｱ");
    }

    @Test
    void aClauseThatCannotBeReadDoesNotHideARename() {
        Statement.AlterTable alter =
                (Statement.AlterTable) Sample.MYSQL.parse("ALTER TABLE t ADD c HOLOGRAM(1, 2), RENAME u");
        assertThat(alter.newName()).isEqualTo(new TableName("d", "u"));
        assertThatThrownBy(() -> outcome(alter)).hasMessageContaining("HOLOGRAM");
    }

    @Test
    void refusesNestingPastTheLimit() {
        IntFunction<String> nested = depth -> "c INT DEFAULT " + "(".repeat(depth) + "1" + ")".repeat(depth);
        assertThat(Sample.MYSQL.table(nested.apply(Tokens.DEEPEST - 1)).columns())
                .hasSize(1);
        assertThatThrownBy(() -> Sample.MYSQL.table(nested.apply(1_000_000)))
                .hasMessage("its brackets nest more than 10000 deep");
    }

    @Test
    @Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void garbledStatementsAreFollowedOrGivenUpButNeverCrash() throws IOException {
        Random random = new Random(1);
        List<String> statements = awkward();
        List<String> pieces = statements.stream()
                .flatMap(sql -> Arrays.stream(sql.split("\\b", -1)))
                .toList();
        int followed = 0;
        for (int round = 0; round < 100_000; round++) {
            List<String> words = new ArrayList<>(
                    List.of(statements.get(random.nextInt(statements.size())).split("\\b", -1)));
            for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
                words.set(
                        random.nextInt(words.size()),
                        random.nextBoolean()
                                ? pieces.get(random.nextInt(pieces.size()))
                                : List.of("", "'", "(", ")", "/*", "\\", "99999999999", "0", ".", "é")
                                        .get(random.nextInt(10)));
            }
            Statement statement = (round % 2 == 0 ? Sample.MYSQL : Sample.MARIADB).parse(String.join("", words));
            try {
                assertThat(outcome(statement).columns()).isNotEmpty();
                followed++;
            } catch (DdlException givenUp) {
                assertThat(givenUp).message().isNotBlank();
            }
        }
        assertThat(followed).isBetween(1000, 99_000);
    }
}
