package dev.literatim.sink.postgres;

import dev.literatim.schema.ColumnType;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells whether a PostgreSQL type holds every value of the one that the job would choose, spelled as the job does. */
final class PostgresTypeFit {
    private static final Pattern TYPE = Pattern.compile("([^(]*)(?:\\((\\d+)(?:,(-?\\d+))?\\))?(.*)");
    private static final int UNLIMITED = Integer.MAX_VALUE;
    private static final List<String> INTEGERS = List.of("smallint", "integer", "bigint");

    /** The digits that each of those holds in full. The largest numbers have one more. */
    private static final List<Integer> DIGITS = List.of(4, 9, 18);

    private record Type(String name, int length, int scale) {
        static Type parse(String text) {
            Matcher parts = TYPE.matcher(text.replace("character varying", "varchar")
                    .replace("bit varying", "varbit")
                    .replace(" without time zone", "")
                    .replaceFirst("^timestamp(.*) with time zone", "timestamptz$1")
                    .replaceFirst("^(?:.*\\.)?(geometry|citext)(?:\\(.*\\))?$", "$1"));
            if (!parts.matches()) {
                return new Type(text, UNLIMITED, 0);
            }
            return new Type(
                    parts.group(1) + parts.group(4),
                    parts.group(2) == null ? UNLIMITED : Integer.parseInt(parts.group(2)),
                    parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3)));
        }
    }

    private PostgresTypeFit() {}

    /** The job's type is as {@link PostgresDialect#type} gives it, and the other as format_type does. */
    static boolean holds(ColumnType source, String own, String found) {
        Type ours = Type.parse(own);
        Type theirs = Type.parse(found);
        if (ours.equals(theirs)) {
            return true;
        }
        boolean same = ours.name().equals(theirs.name());
        return switch (ours.name()) {
            case "smallint", "integer", "bigint" -> {
                int rank = INTEGERS.indexOf(ours.name());
                yield INTEGERS.indexOf(theirs.name()) >= rank || holdsDigits(theirs, DIGITS.get(rank) + 1, 0);
            }
            case "numeric" -> holdsDigits(theirs, ours.length() - ours.scale(), ours.scale());
            case "real" -> theirs.name().equals("double precision");
            case "timestamp", "timestamptz", "interval" -> same && theirs.length() >= source.scale();
            case "bit" -> theirs.name().equals("varbit") && theirs.length() >= ours.length();
            case "varchar", "text" ->
                Set.of("varchar", "text", "citext").contains(theirs.name())
                        && theirs.length() >= Math.min(ours.length(), characters(source));
            case "jsonb" -> Set.of("json", "text").contains(theirs.name());
            case "json" -> theirs.name().equals("text");
            default -> false;
        };
    }

    static boolean same(String own, String found) {
        return Type.parse(own).equals(Type.parse(found));
    }

    private static boolean holdsDigits(Type type, int whole, int scale) {
        if (INTEGERS.contains(type.name())) {
            return scale == 0 && whole <= DIGITS.get(INTEGERS.indexOf(type.name()));
        }
        return type.name().equals("numeric")
                && (type.length() == UNLIMITED || (type.scale() >= scale && type.length() - type.scale() >= whole));
    }

    private static long characters(ColumnType type) {
        return switch (type.family()) {
            case ENUM -> type.members().stream().mapToInt(String::length).max().orElse(0);
            case SET -> String.join(",", type.members()).length();
            case TEXT ->
                type.base().largeObject() ? (1L << (Byte.SIZE * type.base().width())) - 1 : type.length();
            default -> UNLIMITED;
        };
    }
}
