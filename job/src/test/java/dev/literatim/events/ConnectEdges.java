package dev.literatim.events;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.stream.IntStream;

/** Every type of MySQL 8.4 at its edges, with what a sink in Kafka Connect must be given for each value. */
final class ConnectEdges {
    private static final String NINES = "9".repeat(35) + "." + "9".repeat(30);
    private static final String TINY = "-0." + "0".repeat(29) + "1";

    /** A type, and then three values. Each is SQL, with what is read after {@code =>} where that is other text. */
    private static final List<List<String>> TYPES = """
            TINYINT | -128 | 127 | 0
            TINYINT UNSIGNED | 0 | 255 | 128
            TINYINT(1) | -128 | 127 | 2
            SMALLINT | -32768 | 32767 | 0
            SMALLINT UNSIGNED | 0 | 65535 | 32768
            MEDIUMINT | -8388608 | 8388607 | 0
            MEDIUMINT UNSIGNED | 0 | 16777215 | 1
            INT DEFAULT 7 | -2147483648 | 2147483647 | 0
            INT(6) ZEROFILL | 0 | 4294967295 | 42
            BIGINT | -9223372036854775808 | 9223372036854775807 | 9007199254740993
            BIGINT UNSIGNED | 0 | 18446744073709551615 | 9223372036854775808
            BIGINT UNSIGNED | 127 | 128 | 9223372036854775807
            DECIMAL(9,3) | -999999.999 | 999999.999 | 0.000
            DECIMAL(38,0) | -%1$s | %1$s | -128
            FLOAT | -3.40282e38 => -3.40282E38 | 1.4e-45 => 1.4E-45 | 1.2345678
            DOUBLE | -1.7976931348623157E308 | 4.9E-324 | 0.30000000000000004
            BIT(1) | 0 => false | 1 => true | 1 => true
            BIT(10) | 0 => 0000 | 1023 => ff03 | 515 => 0302
            BIT(64) | 0 => 0000000000000000 | 18446744073709551615 => ffffffffffffffff | 258 => 0201000000000000
            YEAR | 0 | 2155 | 1901
            DATE | '0001-01-01' => -719162 | '9999-12-31' => 2932896 | '1582-10-10' => -141432
            DATETIME | '1000-01-01' => -30610224000000000 | '9999-12-31 23:59:59' => 253402300799000000 | '2024-03-10 02:30' => 1710037800000000
            DATETIME(6) | '1582-10-10 00:00:00.000001' => -12219724799999999 | '9999-12-31 23:59:59.999999' => 253402300799999999 | '1969-12-31 23:59:59.999999' => -1
            TIMESTAMP(6) NULL | '1970-01-01 00:00:01' => 1970-01-01T00:00:01.000000Z | '2038-01-19 03:14:07.999999' => 2038-01-19T03:14:07.999999Z | '2024-11-03 05:30:00.5' => 2024-11-03T05:30:00.500000Z
            TIME(6) | '-838:59:59' => -3020399000000 | '838:59:58.999999' => 3020398999999 | '-00:00:00.000001' => -1
            CHAR(3) DEFAULT 'x' | '' | 'é😀' | 'a\\\\"' => a\\"
            TEXT CHARSET latin1 | _latin1 X'80' => € | ' a ' | 'null'
            BINARY(3) | '' => 000000 | X'ffffff' => ffffff | X'01' => 010000
            BLOB | '' | X'00ff0a' => 00ff0a | 'a' => 61
            ENUM('a','b,c','é') | 'a' | 'é' | 'b,c'
            SET('x','y','z') | '' | 'x,y,z' | 'y'
            JSON | 'null' | '{"a": [18446744073709551615, "é"]}' | '"text"'
            POINT | POINT(1, 2) => 000000000101000000000000000000f03f0000000000000040 | ST_GeomFromText('POINT(2 1)', 4326) => e61000000101000000000000000000f03f0000000000000040 | POINT(0, 0) => 00000000010100000000000000000000000000000000000000
            GEOMETRY | ST_GeomFromText('GEOMETRYCOLLECTION()') => 00000000010700000000000000 | ST_GeomFromText('GEOMETRYCOLLECTION()', 3857) => 110f0000010700000000000000 | POINT(1, 2) => 000000000101000000000000000000f03f0000000000000040
            DECIMAL(65,30) | -%2$s | %2$s | %3$s
            """.formatted("9".repeat(38), NINES, TINY)
            .lines()
            .map(line -> List.of(line.split(" \\| ", -1)))
            .toList();

    /** The three values, and then NULL. */
    static final int ROWS = 4;

    static final String WIDEST_DECIMAL = "c" + (TYPES.size() - 1);

    static final String TABLE = IntStream.range(0, TYPES.size())
            .mapToObj(i -> "c" + i + " " + TYPES.get(i).get(0))
            .collect(joining(", ", "CREATE TABLE edges (id INT PRIMARY KEY, ", ");"));

    private ConnectEdges() {}

    /** Inserts each row, from this id on. */
    static String inserts(int first) {
        return IntStream.range(0, ROWS)
                .mapToObj(row -> TYPES.stream()
                        .map(type ->
                                row == ROWS - 1 ? "NULL" : type.get(row + 1).split(" => ", -1)[0])
                        .collect(joining(", ", "(" + (first + row) + ", ", ")")))
                .collect(joining(", ", "SET time_zone = '+00:00'; INSERT INTO edges VALUES ", ";"));
    }

    /** As {@link ConnectConverter} shows it. */
    static JsonNode row(int id) {
        ObjectNode expected = JsonNodeFactory.instance.objectNode().put("id", Integer.toString(id));
        int row = id % ROWS;
        for (int i = 0; i < TYPES.size(); i++) {
            expected.put(
                    "c" + i, row == ROWS - 1 ? null : TYPES.get(i).get(row + 1).replaceAll("^.* => |^'|'$", ""));
        }
        return expected;
    }
}
