package dev.literatim;

import static java.util.stream.Collectors.joining;

import dev.literatim.testbed.Flavor;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Random statements on a few tables. The server rejects many of them, and those that it takes are the test. */
final class RandomDdl {
    private static final String[] SYNONYMS = {
        "INT1",
        "MIDDLEINT UNSIGNED",
        "INTEGER(4) ZEROFILL",
        "BOOL",
        "FIXED",
        "NUMERIC(7)",
        "DEC(9,3) UNSIGNED",
        "REAL",
        "FLOAT(30)",
        "FLOAT(7,2)",
        "DOUBLE PRECISION",
        "NCHAR(4)",
        "NATIONAL CHARACTER VARYING(9)",
        "CHAR",
        "CHAR(5) BINARY",
        "CHAR(5) ASCII",
        "CHAR(5) BYTE",
        "VARCHAR(12) CHARSET binary",
        "VARCHAR(20) COLLATE latin1_bin",
        "LONG",
        "LONG VARBINARY",
        "TEXT(100)",
        "TEXT(20000)",
        "BLOB(300)",
        "BIT",
        "ENUM('a ','b')",
        "SET('x','y') CHARSET latin1",
        "POINT",
        "JSON",
        "VARCHAR(1000)"
    };
    private static final String[][] WIDENING = {
        {"SMALLINT", "7"},
        {"INT", "-7"},
        {"INT", "'8'"},
        {"BIGINT", "TRUE"},
        {"INT UNSIGNED", "4000000000"},
        {"VARCHAR(9)", "'é '"},
        {"VARCHAR(30)", "12"},
        {"CHAR(9)", "'x '"},
        {"DECIMAL(8,2)", "1.5"},
        {"DECIMAL(12,4)", "'-0.25'"},
        {"ENUM('a','b')", "'b'"},
        {"ENUM('z','b','a')", "'a'"},
        {"SET('a','b')", "'b,a'"},
        {"SET('a','z','b')", "'b'"},
        {"DATETIME", "'2020-1-2'"},
        {"DATETIME(3)", "'2020-01-02 3:04:05.6'"},
        {"BIT(3)", "5"},
        {"BIT(9)", "b'101'"}
    };

    private final Random random;
    private final Flavor server;

    RandomDdl(Random random, Flavor server) {
        this.random = random;
        this.server = server;
    }

    String statement() {
        return switch (random.nextInt(24)) {
            case 0, 1, 2 ->
                "CREATE TABLE " + table() + " ("
                        + IntStream.range(0, 4)
                                .mapToObj(i -> "c" + i + " " + definition())
                                .collect(joining(", ")) + pick("", ", " + key(), ", " + key() + ", " + key()) + ") "
                        + pick("", "", charset(), "ENGINE MyISAM");
            case 3 -> "CREATE TABLE " + table() + " LIKE " + table();
            case 4 -> pick("DROP TABLE " + table(), "TRUNCATE " + table(), "ALTER DATABASE " + charset());
            case 5 ->
                pick(
                        "RENAME TABLE " + table() + " TO " + table(),
                        "RENAME TABLE t0 TO spare, t1 TO t0, spare TO t1",
                        "ALTER TABLE " + table() + " " + clause() + ", RENAME " + table());
            case 6 ->
                pick(
                        "CREATE " + pick("", "UNIQUE ") + "INDEX " + index() + " ON " + table() + " " + parts(),
                        "DROP INDEX " + index() + " ON " + table());
            default ->
                "ALTER TABLE " + table() + " "
                        + Stream.generate(this::clause)
                                .limit(1 + random.nextInt(2) + random.nextInt(2))
                                .collect(joining(pick(", ", ",/* , DROP c1 */")));
        };
    }

    private String clause() {
        String conditional = server == Flavor.MARIADB && random.nextBoolean() ? "IF # EXISTS " : "";
        String ifExists = conditional.replace("#", "");
        return switch (random.nextInt(16)) {
            case 0, 1, 2, 3 ->
                "ADD " + pick("", "COLUMN ") + conditional.replace("#", "NOT") + column() + " " + definition()
                        + place();
            case 4 -> "DROP " + ifExists + column();
            case 5, 6, 7 -> "MODIFY " + ifExists + column() + " " + definition() + place();
            case 8 -> "CHANGE " + column() + " " + column() + " " + definition() + place();
            case 9 -> "RENAME COLUMN " + column() + " TO " + column();
            case 10, 11 -> "ADD " + key();
            case 12 ->
                pick(
                        "DROP PRIMARY KEY",
                        "DROP KEY " + ifExists + index(),
                        "RENAME INDEX " + index() + " TO " + index(),
                        "DROP FOREIGN KEY " + table() + "_ibfk_1");
            case 13 ->
                "ALTER " + column() + pick(" DROP DEFAULT", " SET DEFAULT 1", " SET DEFAULT 'a'", " SET INVISIBLE");
            case 14 -> pick("CONVERT TO ", "DEFAULT ") + charset();
            default ->
                pick(
                        "FORCE",
                        "ALGORITHM = COPY",
                        "COMMENT 'x, DROP c1'",
                        "ENGINE = InnoDB",
                        "/*!50100 ROW_FORMAT DYNAMIC */",
                        "/*!99999 DROP c0, */ FORCE");
        };
    }

    private String definition() {
        String nullability = pick("", "", " NULL", " NOT NULL");
        return switch (random.nextInt(8)) {
            case 0 -> pick(SYNONYMS) + nullability;
            case 1, 2 -> {
                RandomColumn column = RandomColumn.any(random, server);
                yield column.type()
                        + nullability
                        + pick("", " DEFAULT " + column.value().get());
            }
            case 3 ->
                pick(
                        "INT",
                        "INT",
                        "INT UNIQUE",
                        "INT NOT NULL UNIQUE KEY",
                        "INT KEY",
                        "SERIAL",
                        "INT AS (1 + 1) STORED",
                        "TIMESTAMP(2) NOT NULL DEFAULT NOW(2)",
                        "INT INVISIBLE");
            default -> {
                String[] choice = WIDENING[random.nextInt(WIDENING.length)];
                yield choice[0] + nullability + pick("", " DEFAULT " + choice[1]);
            }
        };
    }

    private String key() {
        return pick(
                "PRIMARY KEY " + parts(),
                "UNIQUE " + parts(),
                "KEY " + parts(),
                "INDEX " + index() + " " + parts(),
                "CONSTRAINT " + index() + " UNIQUE " + parts(),
                "FOREIGN KEY (" + column() + ") REFERENCES parent (id)"
                        + pick("", " ON DELETE CASCADE", " ON UPDATE SET NULL ON DELETE NO ACTION"));
    }

    private String parts() {
        return "(" + column() + pick("", "", "(3)", " DESC", ", " + column()) + ")";
    }

    private String charset() {
        return pick(
                "CHARSET latin1",
                "CHARACTER SET utf8mb4",
                "CHARACTER SET utf8 COLLATE utf8_bin",
                "CHARSET utf8mb4 COLLATE utf8mb4_unicode_ci");
    }

    private String place() {
        return pick("", "", " FIRST", " AFTER " + column());
    }

    String table() {
        return "t" + random.nextInt(4);
    }

    private String column() {
        return "c" + random.nextInt(7);
    }

    private String index() {
        return pick("i0", "i1", "c0", "c1");
    }

    private String pick(String... choices) {
        return RandomColumn.pick(random, choices);
    }
}
