package dev.literatim.schema;

import static java.util.stream.Collectors.joining;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A data type with its parameters.
 *
 * @param length the characters of CHAR and VARCHAR, the bytes of BINARY and VARBINARY, the bits of BIT, the precision
 *     of DECIMAL, the M of FLOAT(M,D) and DOUBLE(M,D), the dimensions of VECTOR, or the display width of ZEROFILL and
 *     TINYINT(1); 0 where there is none
 * @param scale the digits after the point in DECIMAL, FLOAT(M,D), DOUBLE(M,D) and the temporal types
 * @param collation present for text, ENUM and SET
 * @param members the labels of an ENUM or SET, in order
 */
public record ColumnType(
        DataType base,
        int length,
        int scale,
        boolean unsigned,
        boolean zerofill,
        @Nullable Collation collation,
        List<String> members) {
    public ColumnType {
        members = List.copyOf(members);
    }

    public static ColumnType of(DataType base, int length, int scale) {
        return new ColumnType(base, length, scale, false, false, null, List.of());
    }

    public DataType.Family family() {
        return base.family();
    }

    /** Characters or bytes, of which an index may take a prefix. */
    public boolean holdsString() {
        return family() == DataType.Family.TEXT || family() == DataType.Family.BYTES;
    }

    public String charset() {
        return collation == null ? "binary" : collation.charset();
    }

    public ColumnType withMembers(List<String> labels) {
        return new ColumnType(base, length, scale, unsigned, zerofill, collation, labels);
    }

    /** Such as {@code decimal(12,2) unsigned} or {@code enum('a','b')}. */
    public String declared() {
        String size =
                switch (family()) {
                    case ENUM, SET ->
                        members().stream()
                                .map(label -> "'" + label.replace("'", "''") + "'")
                                .collect(joining(",", "(", ")"));
                    case DECIMAL -> "(" + length() + "," + scale() + ")";
                    case TIME, DATETIME, TIMESTAMP -> scale() == 0 ? "" : "(" + scale() + ")";
                    default ->
                        length() == 0 || family() == DataType.Family.FLOAT || family() == DataType.Family.DOUBLE
                                ? ""
                                : "(" + length() + ")";
                };
        return base().sqlName() + size + (unsigned() ? " unsigned" : "");
    }
}
