package dev.literatim.ddl;

import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Reads a data type under any of its names. */
final class TypeParser {
    private static final int MOST_FLOAT_BITS = 24;

    /** Longer spellings come before those that they begin with. */
    private static final List<Map.Entry<DataType, List<String>>> SYNONYMS = List.of(
            spelled(DataType.TINYINT, "INT1"),
            spelled(DataType.SMALLINT, "INT2"),
            spelled(DataType.MEDIUMINT, "INT3", "MIDDLEINT"),
            spelled(DataType.INT, "INT4", "INTEGER"),
            spelled(DataType.BIGINT, "INT8", "SERIAL"),
            spelled(DataType.DECIMAL, "DEC", "NUMERIC", "FIXED"),
            spelled(DataType.FLOAT, "FLOAT4"),
            spelled(DataType.DOUBLE, "DOUBLE PRECISION", "FLOAT8"),
            spelled(DataType.YEAR, "SQL_TSI_YEAR"),
            spelled(
                    DataType.VARCHAR,
                    "CHAR VARYING",
                    "CHARACTER VARYING",
                    "VARCHARACTER",
                    "NVARCHAR",
                    "NCHAR VARCHAR",
                    "NCHAR VARCHARACTER",
                    "NCHAR VARYING"),
            spelled(DataType.CHAR, "CHARACTER", "NCHAR"),
            spelled(DataType.MEDIUMBLOB, "LONG VARBINARY"),
            spelled(
                    DataType.MEDIUMTEXT,
                    "LONG VARCHAR",
                    "LONG VARCHARACTER",
                    "LONG CHAR VARYING",
                    "LONG CHARACTER VARYING",
                    "LONG"),
            spelled(DataType.GEOMETRYCOLLECTION, "GEOMCOLLECTION"));

    private final Tokens in;
    private final Rules rules;
    private final CollationChoice collation = new CollationChoice();

    TypeParser(Tokens in) {
        this.in = in;
        this.rules = in.rules();
    }

    private static Map.Entry<DataType, List<String>> spelled(DataType type, String... synonyms) {
        return Map.entry(type, List.of(synonyms));
    }

    TypeSpec type() {
        if (rules.mariaDb() && (rules.has(Rules.Mode.ORACLE) || rules.has(Rules.Mode.MAXDB))) {
            throw new DdlException("its sql_mode gives the types other meanings");
        }
        if (in.accept("NATIONAL") || in.atAny("NCHAR", "NVARCHAR")) {
            collation.setCharset("utf8mb3");
        }
        if (in.accept("BOOL", "BOOLEAN")) {
            return spec(ColumnType.of(DataType.TINYINT, 1, 0));
        }
        if (rules.mariaDb() && in.accept("JSON")) {
            collation.setCharset("utf8mb4");
            collation.compareBytes();
            return spec(ColumnType.of(DataType.LONGTEXT, 0, 0));
        }
        boolean serial = in.at("SERIAL");
        DataType base = base();
        if (base == DataType.ENUM || base == DataType.SET) {
            return new TypeSpec(ColumnType.of(base, 0, 0), collation, in.bracketedList(() -> Literal.parse(in)), false);
        }
        List<Integer> sizes = in.at("(") ? in.bracketedList(in::number) : List.of();
        int first = sizes.isEmpty() ? 0 : sizes.get(0);
        return switch (base.family()) {
            case INTEGER, DECIMAL, FLOAT, DOUBLE ->
                new TypeSpec(number(base, sizes, serial), collation, List.of(), serial);
            case BIT -> spec(ColumnType.of(base, Math.max(first, 1), 0));
            case TIME, DATETIME, TIMESTAMP -> spec(ColumnType.of(base, 0, first));
            case TEXT, BYTES -> spec(ColumnType.of(base, sizes.isEmpty() && !base.largeObject() ? 1 : first, 0));
            case VECTOR -> spec(ColumnType.of(base, sizes.isEmpty() ? 2048 : first, 0));
            default -> {
                if (base == DataType.YEAR && first == 2) {
                    throw new DdlException("YEAR(2) does not show its century");
                }
                yield spec(ColumnType.of(base, 0, 0));
            }
        };
    }

    private TypeSpec spec(ColumnType type) {
        return new TypeSpec(type, collation, List.of(), false);
    }

    private DataType base() {
        if (in.accept("REAL")) {
            return rules.has(Rules.Mode.REAL_AS_FLOAT) ? DataType.FLOAT : DataType.DOUBLE;
        }
        for (var type : SYNONYMS) {
            if (in.accept(type.getValue().toArray(String[]::new))) {
                return type.getKey();
            }
        }
        DataType named = Arrays.stream(DataType.values())
                .filter(type -> type.name().equals(in.keyword()))
                .findFirst()
                .orElseThrow(in::unexpected);
        in.next();
        return named;
    }

    private ColumnType number(DataType declared, List<Integer> sizes, boolean serial) {
        boolean unsigned = serial;
        boolean zerofill = false;
        while (in.atAny("SIGNED", "UNSIGNED", "ZEROFILL")) {
            zerofill |= in.at("ZEROFILL");
            unsigned |= !in.next().keyword().equals("SIGNED");
        }
        DataType base = declared;
        int length = sizes.isEmpty() ? 0 : sizes.get(0);
        if (base == DataType.DECIMAL) {
            length = length == 0 ? 10 : length;
        } else if (base.family() == DataType.Family.INTEGER) {
            length = displayWidth(base, length, unsigned, zerofill);
        } else if (sizes.size() == 1) {
            base = length > MOST_FLOAT_BITS ? DataType.DOUBLE : base;
            length = 0;
        }
        return new ColumnType(base, length, sizes.size() > 1 ? sizes.get(1) : 0, unsigned, zerofill, null, List.of());
    }

    /** A width is kept only where it means something: as padding, or as the mark of a boolean. */
    private int displayWidth(DataType base, int declared, boolean unsigned, boolean zerofill) {
        if (zerofill) {
            return declared > 0
                    ? declared
                    : BigInteger.ONE.shiftLeft(8 * base.width()).toString().length();
        }
        return base == DataType.TINYINT
                        && declared == 1
                        && !(unsigned && rules.server().mySqlAtLeast(80_019))
                ? 1
                : 0;
    }
}
