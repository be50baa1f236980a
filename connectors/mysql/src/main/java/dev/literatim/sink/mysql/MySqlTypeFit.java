package dev.literatim.sink.mysql;

import dev.literatim.schema.Collation;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Tells whether a column of MySQL or MariaDB holds every value of the source's, spelled as the job sends them. */
final class MySqlTypeFit {
    private static final Pattern TYPE = Pattern.compile("(\\w+)(?:\\((\\d+)(?:,(\\d+))?\\))?( unsigned)?");
    private static final Pattern LABEL = Pattern.compile("(x?)'((?:[^']++|'')*+)'");

    /** The catalog garbles these, so such a label cannot be compared. */
    private static final Pattern GARBLED = Pattern.compile("[?\\\\\\p{Cntrl}\\x{FFFD}]");

    private static final int LONGEST_ADDRESS = 45;
    private static final int UUID_LENGTH = 36;

    private MySqlTypeFit() {}

    /** From {@code information_schema.columns}. Empty for a type that the job does not know. */
    static Optional<ColumnType> parse(String columnType, String collation) {
        Matcher parts = TYPE.matcher(columnType);
        String name = parts.lookingAt() ? parts.group(1).replace("geomcollection", "geometrycollection") : "";
        return Arrays.stream(DataType.values())
                .filter(base -> base.sqlName().equals(name))
                .findFirst()
                .map(base -> {
                    int first = parts.group(2) == null ? 0 : Integer.parseInt(parts.group(2));
                    boolean temporal = Set.of(DataType.TIME, DataType.DATETIME, DataType.TIMESTAMP)
                            .contains(base);
                    return new ColumnType(
                            base,
                            temporal ? 0 : first,
                            temporal ? first : parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3)),
                            parts.group(4) != null,
                            false,
                            collation.isEmpty() ? null : Collation.named(collation),
                            LABEL.matcher(columnType)
                                    .results()
                                    .map(label -> label.group(1).isEmpty()
                                            ? label.group(2).replace("''", "'")
                                            : "?")
                                    .toList());
                });
    }

    static boolean holds(ColumnType source, ColumnType target) {
        boolean akin = source.family() == target.family();
        boolean signed = source.unsigned() || !target.unsigned();
        return switch (source.family()) {
            case INTEGER ->
                signed
                        && (akin
                                ? bits(target) >= bits(source)
                                : holdsDigits(
                                        target,
                                        BigInteger.ONE
                                                .shiftLeft(bits(source))
                                                .toString()
                                                .length(),
                                        0));
            case DECIMAL -> signed && holdsDigits(target, source.length() - source.scale(), source.scale());
            case FLOAT, DOUBLE ->
                signed
                        && (target.length() == 0
                                ? akin || target.base() == DataType.DOUBLE
                                : akin
                                        && target.scale() == source.scale()
                                        && source.length() > 0
                                        && target.length() >= source.length());
            case BIT -> akin && target.length() >= source.length();
            case YEAR, DATE, TIME, DATETIME, TIMESTAMP -> akin && target.scale() >= source.scale();
            case TEXT -> akin && takesBytesOf(source, target) && hasRoom(source, target);
            case BYTES -> akin && hasRoom(source, target);
            // They are written by number.
            case ENUM, SET ->
                akin
                        && target.members().size() >= source.members().size()
                        && IntStream.range(0, source.members().size())
                                .allMatch(i -> sameLabel(
                                        source,
                                        source.members().get(i),
                                        target.members().get(i)));
            case JSON ->
                akin || (target.base() == DataType.LONGTEXT && target.charset().equals("utf8mb4"));
            case GEOMETRY -> target.base() == source.base() || target.base() == DataType.GEOMETRY;
            case VECTOR ->
                akin
                        ? target.length() >= source.length()
                        : target.family() == DataType.Family.BYTES
                                && target.base().width() > 1;
            case UUID -> akin || holdsText(target, UUID_LENGTH);
            case INET -> target.base() == source.base() || holdsText(target, LONGEST_ADDRESS);
        };
    }

    /** Those of the largest value. */
    private static int bits(ColumnType integer) {
        return Byte.SIZE * integer.base().width() - (integer.unsigned() ? 0 : 1);
    }

    private static boolean holdsDigits(ColumnType target, int whole, int scale) {
        return target.base() == DataType.DECIMAL
                && target.scale() >= scale
                && target.length() - target.scale() >= whole;
    }

    private static boolean holdsText(ColumnType target, int length) {
        return target.family() == DataType.Family.TEXT && (target.base().largeObject() || target.length() >= length);
    }

    /** Text is sent as its bytes, with no conversion. */
    private static boolean takesBytesOf(ColumnType source, ColumnType target) {
        return source.charset().equals(target.charset())
                || (target.charset().equals("utf8mb4")
                        && Set.of("ascii", "utf8mb3", "gb18030").contains(source.charset()))
                || (target.charset().equals("utf8mb3") && source.charset().equals("ascii"));
    }

    private static boolean hasRoom(ColumnType source, ColumnType target) {
        if (target.base() == DataType.BINARY) {
            return source.base() == DataType.BINARY && source.length() == target.length();
        }
        if (target.base() == DataType.CHAR && source.base() != DataType.CHAR) {
            // It drops trailing spaces.
            return false;
        }
        int perCharacter = !target.base().largeObject()
                        || source.base().largeObject()
                        || source.charset().matches("binary|ascii|latin\\d")
                ? 1
                : source.charset().equals("utf8mb3") ? 3 : 4;
        return room(target) >= room(source) * perCharacter;
    }

    private static long room(ColumnType type) {
        return type.base().largeObject() ? (1L << (Byte.SIZE * type.base().width())) - 1 : type.length();
    }

    private static boolean sameLabel(ColumnType source, String label, String found) {
        boolean plain = label.chars().allMatch(c -> c >= ' ' && c <= '~' && c != '\\');
        return label.equals(found)
                || (!plain && source.charset().equals("binary"))
                || ((!plain || source.charset().equals("binary"))
                        && GARBLED.matcher(found).find());
    }

    /** Whether two values that differ under the first collation also differ under the second. */
    static boolean tellsApart(Collation source, Collation target) {
        return alike(source, target) || (target.name().endsWith("_bin") && (pads(source) || !pads(target)));
    }

    static boolean alike(Collation source, Collation target) {
        return source.name().replace("utf8mb3", "utf8mb4").equals(target.name().replace("utf8mb3", "utf8mb4"));
    }

    static boolean pads(Collation collation) {
        return !collation.name().contains("_0900_") && !collation.name().contains("_nopad");
    }
}
