package dev.literatim.encode;

import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A PostgreSQL type, under the name that the job uses for it, and without its schema.
 *
 * @param length its first parameter, or {@link #UNLIMITED}
 */
public record PostgresType(String name, int length, int scale) {
    static final int UNLIMITED = Integer.MAX_VALUE;
    static final List<String> INTEGERS = List.of("smallint", "integer", "bigint");

    private static final Pattern TYPE = Pattern.compile("([^(]*)(?:\\((\\d+)(?:,(-?\\d+))?\\))?(.*)");
    private static final int MICROSECONDS = 6;

    /** The digits that each of the integers holds in full. The largest numbers have one more. */
    private static final List<Integer> DIGITS = List.of(4, 9, 18);

    /** Takes the job's spelling, or that of format_type. */
    public static PostgresType parse(String text) {
        String bare = text.replaceFirst("^(?:\"(?:[^\"]|\"\")*\"|[^\".(]+)\\.", "")
                .replaceFirst("^\"([a-z_][a-z0-9_]*)\"$", "$1")
                .replace("character varying", "varchar")
                .replace("bit varying", "varbit")
                .replace(" without time zone", "")
                .replaceFirst("^timestamp(.*) with time zone", "timestamptz$1")
                .replaceFirst("^geometry\\(.*\\)$", "geometry");
        Matcher parts = TYPE.matcher(bare);
        if (!parts.matches()) {
            return new PostgresType(bare, UNLIMITED, 0);
        }
        return new PostgresType(
                parts.group(1) + parts.group(4),
                parts.group(2) == null ? UNLIMITED : Integer.parseInt(parts.group(2)),
                parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3)));
    }

    public boolean isLimited() {
        return length != UNLIMITED;
    }

    /** The types of one kind take values in the same spelling, and differ in how much they hold. */
    String kind() {
        return Set.of("varchar", "character").contains(name) ? "text" : name;
    }

    /** Whether it holds every value of the source's type, spelled for the type that the job would choose. */
    public boolean holds(String own, ColumnType source) {
        PostgresType ours = parse(own);
        if (ours.equals(this)) {
            return true;
        }
        return switch (ours.name) {
            case "smallint", "integer", "bigint" -> {
                int rank = INTEGERS.indexOf(ours.name);
                yield INTEGERS.indexOf(name) >= rank || holdsDigits(DIGITS.get(rank) + 1, 0);
            }
            case "numeric" -> holdsDigits(ours.length - ours.scale, ours.scale);
            case "real" -> name.equals("double precision");
            case "timestamp", "timestamptz", "time" -> name.equals(ours.name) && length >= source.scale();
            case "interval" ->
                name.equals(ours.name)
                        && length >= (source.family() == DataType.Family.INTEGER ? MICROSECONDS : source.scale());
            case "bit" -> name.equals("varbit") && length >= ours.length;
            case "varchar", "text" ->
                Set.of("varchar", "text", "citext").contains(name)
                        && length >= Math.min(ours.length, characters(source));
            case "jsonb" -> Set.of("json", "text").contains(name);
            case "json" -> name.equals("text");
            default -> false;
        };
    }

    private boolean holdsDigits(int whole, int places) {
        if (INTEGERS.contains(name)) {
            return places == 0 && whole <= DIGITS.get(INTEGERS.indexOf(name));
        }
        return name.equals("numeric") && (length == UNLIMITED || (scale >= places && length - scale >= whole));
    }

    private static long characters(ColumnType type) {
        return switch (type.family()) {
            case ENUM -> type.members().stream().mapToInt(String::length).max().orElse(0);
            case SET -> String.join(",", type.members()).length();
            case TEXT, BYTES ->
                type.base().largeObject() ? (1L << (Byte.SIZE * type.base().width())) - 1 : type.length();
            default -> UNLIMITED;
        };
    }

    /** Whether it reads values that are spelled for the job's type, so that only their size can be wrong. */
    boolean reads(String own) {
        PostgresType ours = parse(own);
        return kind().equals(ours.kind())
                || (name.equals("numeric") && INTEGERS.contains(ours.name))
                || (INTEGERS.contains(name) && ours.name.equals("numeric") && ours.scale == 0);
    }
}
