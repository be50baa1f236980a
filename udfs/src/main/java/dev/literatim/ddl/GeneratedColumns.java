package dev.literatim.ddl;

import static java.util.Objects.requireNonNull;

import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Table;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the generated columns whose value depends on the session that computes it. If such a column is virtual, the
 * binlog has the writer's value and a copy has the reader's, and the source itself holds neither.
 */
public final class GeneratedColumns {
    private static final Pattern TOKEN =
            Pattern.compile("`(?:[^`]|``)*+`|'(?:[^'\\\\]|\\\\.)*+'|[\\p{L}\\p{N}_$]++|\\S", Pattern.DOTALL);
    /** The name of a day or a month. */
    private static final Pattern NAME_IN_FORMAT = Pattern.compile("%[abMW]");
    /** MariaDB allows these in a virtual column. */
    private static final Set<String> OF_THE_MOMENT = Set.of(
            "now",
            "sysdate",
            "curdate",
            "curtime",
            "current_date",
            "current_time",
            "current_timestamp",
            "localtime",
            "localtimestamp",
            "utc_date",
            "utc_time",
            "utc_timestamp",
            "rand",
            "uuid",
            "uuid_short",
            "sys_guid",
            "random_bytes",
            "user",
            "current_user",
            "current_role",
            "session_user",
            "system_user",
            "database",
            "schema",
            "connection_id");
    /** These give one of their arguments unchanged. */
    private static final Set<String> CHOOSING =
            Set.of("coalesce", "ifnull", "greatest", "least", "null", "(", ")", ",");

    private static final Pattern REPEATABLE = Pattern.compile(
            "\\d{1,18}|'.*'|_(?:utf8\\w*|latin1|ascii)|[-+*%=<>(),]|is|not|null|and|or|in|true|false|div|mod|if|ifnull|nullif|isnull|coalesce"
                    + "|case|when|then|else|end|greatest|least|abs|concat|concat_ws|upper|lower|ucase|lcase|left|right|char_length");

    private final Table table;

    private GeneratedColumns(Table table) {
        this.table = table;
    }

    /** For each such column, what it depends on. Only the virtual ones count as inputs to others. */
    public static Map<Column, String> unsteady(Table table, Predicate<Column> virtual) {
        Map<Column, String> found = new LinkedHashMap<>();
        for (Column column : table.columns()) {
            if (column.generatedFrom() != null && !column.generatedFrom().regionMatches(true, 0, "ROW ", 0, 4)) {
                String cause = new GeneratedColumns(table).cause(column, tokens(column.generatedFrom()), found);
                if (cause != null && virtual.test(column)) {
                    found.put(column, cause);
                }
            }
        }
        return found;
    }

    /** The generated columns that may be computed from these, directly or not, in the order of their computing. */
    public static List<Column> readers(Table table, List<Column> inputs) {
        List<Column> reached = new ArrayList<>(inputs);
        for (Column column : table.columns()) {
            if (!reached.contains(column) && inputsOf(table, column).stream().anyMatch(reached::contains)) {
                reached.add(column);
            }
        }
        return reached.subList(inputs.size(), reached.size());
    }

    /** The columns that it may be computed from, directly or through other generated ones. */
    public static List<Column> allInputsOf(Table table, Column column) {
        List<Column> reached = new ArrayList<>(List.of(column));
        for (int i = 0; i < reached.size(); i++) {
            inputsOf(table, reached.get(i)).stream()
                    .filter(input -> !reached.contains(input))
                    .forEachOrdered(reached::add);
        }
        return reached.subList(1, reached.size());
    }

    /** The columns that its expression may name; none if it is not generated. */
    public static List<Column> inputsOf(Table table, Column column) {
        String expression = column.generatedFrom();
        return table.columns().stream()
                .filter(input ->
                        expression != null && mayName(expression, input.name().toLowerCase(Locale.ROOT)))
                .toList();
    }

    /**
     * Whether a query over the values of its inputs is sure to give what the column holds. That is so for simple
     * expressions over integers and text, which no setting affects and which need no rounding.
     */
    public static boolean repeatable(Table table, Column column) {
        String expression = requireNonNull(column.generatedFrom());
        List<Column> inputs = inputsOf(table, column);
        return isIntegerOrText(column)
                && expression.matches("[ -~&&[^\\\\]]*")
                && inputs.stream()
                        .allMatch(input -> isIntegerOrText(input)
                                && (input.generatedFrom() == null
                                        || table.columns().indexOf(input)
                                                < table.columns().indexOf(column)))
                && tokens(expression).stream()
                        .allMatch(token -> REPEATABLE.matcher(token).matches()
                                || new GeneratedColumns(table).column(token).isPresent());
    }

    private static boolean isIntegerOrText(Column column) {
        ColumnType type = column.type();
        return type.family() == DataType.Family.INTEGER
                ? !type.zerofill()
                : type.base() == DataType.VARCHAR
                        || (type.base() == DataType.CHAR
                                && !Set.of("ucs2", "utf16", "utf16le", "utf32").contains(type.charset()));
    }

    static boolean mayName(String expression, String name) {
        // Where such strings and names end depends on the session's sql_mode.
        if (!name.matches("\\w+") || expression.contains("\\") || expression.contains("\"")) {
            return unquoted(expression).contains(unquoted(name));
        }
        return tokens(expression).stream().anyMatch(token -> token.equals(name) || token.equals("`" + name + "`"));
    }

    private static String unquoted(String text) {
        return text.toLowerCase(Locale.ROOT).replaceAll("[`\"]", "");
    }

    private static List<String> tokens(String expression) {
        return TOKEN.matcher(expression)
                .results()
                .map(MatchResult::group)
                .map(token -> token.startsWith("'") ? token : token.toLowerCase(Locale.ROOT))
                .toList();
    }

    private @Nullable String cause(Column column, List<String> tokens, Map<Column, String> known) {
        String zone = "the time zone of the session";
        boolean instant = column.type().base() == DataType.TIMESTAMP;
        if (instant && !tokens.stream().allMatch(token -> CHOOSING.contains(token) || isTimestamp(token))) {
            return zone;
        }
        for (int i = 0; i < tokens.size(); i++) {
            String token = tokens.get(i);
            boolean call = at(tokens, i + 1).equals("(");
            Optional<Column> input = call ? Optional.empty() : column(token);
            if (input.filter(known::containsKey).isPresent()) {
                return known.get(input.get());
            }
            if ((input.isEmpty() && OF_THE_MOMENT.contains(token))
                    || (token.equals("unix_timestamp") && at(tokens, i + 2).equals(")"))) {
                return "the moment or the session in which it is read";
            }
            String setting = call ? settingOf(token, arguments(tokens, i + 1)) : null;
            if (setting != null) {
                return "the session's " + setting;
            }
            boolean wholeArgument =
                    at(tokens, i - 1).equals("(") && at(tokens, i + 1).equals(")");
            boolean zoneFree = at(tokens, i + 1).equals("is")
                    || (wholeArgument && Set.of("isnull", "unix_timestamp").contains(at(tokens, i - 2)));
            if ((!instant && !call && isTimestamp(token) && !zoneFree)
                    || (call && token.equals("from_unixtime"))
                    || (call
                            && token.equals("unix_timestamp")
                            && !(isTimestamp(at(tokens, i + 2))
                                    && at(tokens, i + 3).equals(")")))) {
                return zone;
            }
        }
        return null;
    }

    /** The session's variable that a call takes notice of, besides the time zone. */
    private static @Nullable String settingOf(String function, List<String> arguments) {
        return switch (function) {
            case "dayname", "monthname" -> "lc_time_names";
            // MariaDB takes a locale as a third argument.
            case "date_format" ->
                arguments.size() == 2
                                && NAME_IN_FORMAT.matcher(arguments.get(1)).find()
                        ? "lc_time_names"
                        : null;
            case "week" -> arguments.size() == 1 ? "default_week_format" : null;
            default -> null;
        };
    }

    /** The texts between the commas of the bracket that opens there. */
    private static List<String> arguments(List<String> tokens, int opening) {
        List<StringBuilder> arguments = new ArrayList<>(List.of(new StringBuilder()));
        int depth = 0;
        for (String token : tokens.subList(opening + 1, tokens.size())) {
            depth += token.equals("(") ? 1 : token.equals(")") ? -1 : 0;
            if (depth < 0) {
                break;
            } else if (depth == 0 && token.equals(",")) {
                arguments.add(new StringBuilder());
            } else {
                arguments.get(arguments.size() - 1).append(token);
            }
        }
        return arguments.stream().map(StringBuilder::toString).toList();
    }

    private static String at(List<String> tokens, int index) {
        return index < 0 || index >= tokens.size() ? "" : tokens.get(index);
    }

    private boolean isTimestamp(String token) {
        return column(token)
                .filter(column -> column.type().base() == DataType.TIMESTAMP)
                .isPresent();
    }

    private Optional<Column> column(String token) {
        return table.findColumn(
                token.length() > 1 && token.startsWith("`")
                        ? token.substring(1, token.length() - 1).replace("``", "`")
                        : token);
    }
}
