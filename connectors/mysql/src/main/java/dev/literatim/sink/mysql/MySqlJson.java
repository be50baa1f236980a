package dev.literatim.sink.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.literatim.bytes.Floats;
import dev.literatim.encode.MySqlFormat;
import dev.literatim.encode.Unfit;
import dev.literatim.schema.ServerVersion;
import dev.literatim.sink.sql.Dialect;
import dev.literatim.sink.sql.SqlSession;
import dev.literatim.text.JsonTree;
import dev.literatim.text.JsonTypes;
import java.math.BigInteger;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Builds a JSON document from SQL values, so that each has the type that it has in the source, and prints the same. */
final class MySqlJson {
    private static final Pattern BYTES = Pattern.compile("base64:type(\\d+):(.*)", Pattern.DOTALL);
    private static final Pattern TIME = Pattern.compile("(-?)(\\d+)(:.*)");
    private static final BigInteger FIRST_UNSIGNED = BigInteger.valueOf(JsonTypes.FIRST_UNSIGNED);
    private static final int MOST_REMEMBERED = 1000;

    private final SqlSession session;
    private final Dialect dialect;
    private final ServerVersion server;

    /** For bytes of one type and length, which of the expressions this server has been seen to get right. */
    private final Map<List<Integer>, Integer> proven = new HashMap<>();

    MySqlJson(SqlSession session, ServerVersion server) {
        this.session = session;
        this.dialect = session.dialect();
        this.server = server;
    }

    /** Throws {@link Unfit} for a value that this server cannot make. */
    String expression(JsonTree tree) {
        if (tree instanceof JsonTree.Members object) {
            return object.members().entrySet().stream()
                    .map(member -> dialect.text(member.getKey()) + ", " + expression(member.getValue()))
                    .collect(joining(", ", "JSON_OBJECT(", ")"));
        }
        if (tree instanceof JsonTree.Items array) {
            return array.items().stream().map(this::expression).collect(joining(", ", "JSON_ARRAY(", ")"));
        }
        if (tree instanceof JsonTree.Typed typed) {
            if (typed.printed() instanceof JsonTree.Literal number) {
                return number(typed.type(), MySqlValues.number(number.spelling()));
            }
            if (typed.printed() instanceof JsonTree.Text text) {
                return printedAsString(typed.type(), text.value());
            }
            throw unmade(typed.type());
        }
        return tree instanceof JsonTree.Text text
                ? dialect.text(text.value())
                : literal(((JsonTree.Literal) tree).spelling());
    }

    /** A source that tells no types may still have printed a DECIMAL. */
    private String literal(String spelling) {
        if (Character.isLetter(spelling.charAt(0))) {
            return "CAST(" + dialect.text(spelling) + " AS JSON)";
        }
        String number = MySqlValues.number(spelling);
        if (number.contains("e")) {
            return number;
        }
        if (number.contains(".")) {
            String asDouble = Floats.text(Double.parseDouble(number));
            return number.equals(asDouble) || number.equals(asDouble + ".0") ? number + "e0" : number;
        }
        BigInteger whole = new BigInteger(number);
        return whole.compareTo(FIRST_UNSIGNED) >= 0 && whole.bitLength() <= Long.SIZE
                ? number(JsonTypes.UNSIGNED, number)
                : number;
    }

    private static String number(String type, String digits) {
        return switch (type) {
            case JsonTypes.SIGNED -> digits;
            case JsonTypes.UNSIGNED -> "CAST(" + digits + " AS UNSIGNED)";
            case JsonTypes.DOUBLE -> digits + "e0";
            case JsonTypes.DECIMAL -> digits.contains(".") ? digits : digits + ".";
            default -> throw unmade(type);
        };
    }

    private String printedAsString(String type, String printed) {
        return switch (type) {
            case "DATE" -> "CAST(" + dialect.text(printed) + " AS DATE)";
            case "DATETIME" -> "CAST(" + dialect.text(printed) + " AS DATETIME(6))";
            case "TIME" -> time(printed);
            case "TIMESTAMP" -> timestamp(printed);
            default -> bytes(type, printed);
        };
    }

    /** When a document is stored, each 32 hours of a TIME become 24. */
    private String time(String printed) {
        Matcher parts = TIME.matcher(printed);
        if (!parts.matches()) {
            throw unmade("TIME");
        }
        int hours = Integer.parseInt(parts.group(2));
        List<String> ways = IntStream.of(hours, hours / 24 * 32 + hours % 24, (hours / 24 - 1) * 32 + hours % 24 + 24)
                .mapToObj(given -> "CAST(" + dialect.text(parts.group(1) + given + parts.group(3)) + " AS TIME(6))")
                .toList();
        return ways.get(hours < 32 ? 0 : firstThatPrints(printed, "TIME", ways));
    }

    /** The source may have made it in another time zone, and so beyond the type's range in ours. */
    private String timestamp(String printed) {
        List<String> ways = fromColumn("TIMESTAMP(6)", dialect.text(printed));
        boolean inRange = printed.compareTo("1971") > 0 && printed.compareTo("2038") < 0;
        return ways.get(inRange && !ways.isEmpty() ? 0 : firstThatPrints(printed, "TIMESTAMP", ways));
    }

    /** Bytes print with the code of the column type that they came from. */
    private String bytes(String type, String printed) {
        Matcher parts = BYTES.matcher(printed);
        if (!parts.matches()) {
            throw unmade(type);
        }
        int code = Integer.parseInt(parts.group(1));
        byte[] bytes = Base64.getMimeDecoder().decode(parts.group(2));
        String hex = MySqlValues.hex(bytes);
        List<String> ways =
                switch (code) {
                    case 16 ->
                        fromColumn(
                                "BIT(" + Math.max(1, Byte.SIZE * bytes.length) + ")",
                                new BigInteger(1, bytes).toString());
                    case 249 -> fromColumn("TINYBLOB", hex);
                    case 250 -> fromColumn("MEDIUMBLOB", hex);
                    case 251 -> fromColumn("LONGBLOB", hex);
                    case 252 -> fromColumn("BLOB", hex);
                    case 254 -> fromColumn("BINARY(" + bytes.length + ")", hex);
                    default -> List.of("_binary " + hex, hex, "CAST(" + hex + " AS BINARY)");
                };
        if (proven.size() >= MOST_REMEMBERED) {
            proven.clear();
        }
        return ways.get(
                proven.computeIfAbsent(List.of(code, bytes.length), unused -> firstThatPrints(printed, type, ways)));
    }

    /** Some types are had only from a column. Empty if the server cannot make one without a table. */
    private List<String> fromColumn(String type, String value) {
        return server.mySqlAtLeast(80_004)
                ? List.of("(SELECT CAST(v AS JSON) FROM JSON_TABLE(JSON_ARRAY(%s), '$[0]' COLUMNS (v %s PATH '$')) t)"
                        .formatted(value, type))
                : List.of();
    }

    /** A value may change when it is stored, which the derived table does. */
    private int firstThatPrints(String printed, String type, List<String> ways) {
        return IntStream.range(0, ways.size())
                .filter(i -> session
                        .query(
                                "SELECT CAST(j AS BINARY) FROM (SELECT CAST(" + ways.get(i)
                                        + " AS JSON) j LIMIT 1) made",
                                row -> Objects.requireNonNullElse(row.getBytes(1), new byte[0]))
                        .stream()
                        .anyMatch(made ->
                                new String(made, UTF_8).replace("\\n", "\n").equals('"' + printed + '"')))
                .findFirst()
                .orElseThrow(() -> unmade(type));
    }

    private static Unfit unmade(String type) {
        return new Unfit(
                "a " + type + " inside JSON, which the target's version of MySQL cannot make as the source has it",
                MySqlFormat.JSON_AS_TEXT);
    }
}
