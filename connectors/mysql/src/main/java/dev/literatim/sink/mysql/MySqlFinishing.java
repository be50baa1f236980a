package dev.literatim.sink.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.literatim.connector.Formula;
import dev.literatim.ddl.GeneratedColumns;
import dev.literatim.encode.Fields;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.ServerVersion;
import dev.literatim.schema.Table;
import dev.literatim.sink.sql.Dialect;
import dev.literatim.sink.sql.SqlFinishing;
import dev.literatim.sink.sql.SqlSession;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Gives MySQL's tables back what was left off them. Their types are the source's, so they need no checks. */
final class MySqlFinishing implements SqlFinishing {
    /**
     * A string, or a name without its backticks. MariaDB loses the escapes in a string that names its character set.
     */
    private static final Pattern QUOTED =
            Pattern.compile("(?:_utf8mb4)?'(?:[^'\\\\]++|\\\\.|'')*+'|`((?:[^`]++|``)*+)`", Pattern.DOTALL);

    private static final int LONGEST_NAME = 64;

    private final SqlSession session;
    private final Dialect dialect;
    private final MySqlTypes types;
    private final MySqlValues values;

    MySqlFinishing(SqlSession session) {
        this.session = session;
        dialect = session.dialect();
        types = new MySqlTypes(session);
        values = new MySqlValues(session);
    }

    @Override
    public Optional<List<Way>> initial(Table table, Automatic automatic) {
        return Optional.of(automatic.stamped() ? List.of() : Way.only(alter(table) + modify(automatic)));
    }

    @Override
    public List<Way> stamps(Table table, List<Automatic> stamped) {
        return Way.only(alter(table) + stamped.stream().map(this::modify).collect(joining(", ")));
    }

    private String modify(Automatic automatic) {
        Column column = automatic.column();
        return "MODIFY " + types.definition(column, column.nullable())
                + (automatic.constant() != null
                        ? " DEFAULT " + constant(column.type(), automatic.constant())
                        : column.defaultText() != null ? " DEFAULT " + computed(column) : "")
                + (automatic.stamped() ? " ON UPDATE " + now(column) : "") + attributes(automatic);
    }

    /** What every MODIFY of the column must repeat. */
    private String attributes(Automatic automatic) {
        return (hides(automatic.column()) ? " INVISIBLE" : "")
                + (automatic.comment().isEmpty() ? "" : " COMMENT " + dialect.text(automatic.comment()));
    }

    /** MariaDB wants an INSERT to be able to leave such a column out. */
    @Override
    public boolean hides(Column column) {
        ServerVersion version = MySqlValues.versionOf(session);
        return column.invisible()
                && (version.mariaDb()
                        ? column.nullable() || column.autoIncrement() || column.defaultText() != null
                        : version.mySqlAtLeast(80_023));
    }

    /** A stand-in for a collation, and that of a column in --encoding, minds case. */
    @Override
    public List<Way> ignoringCase(Table table, List<Column> columns) {
        String minding = columns.stream()
                .filter(column -> types.collation(column.type()).endsWith("_bin`"))
                .map(Column::name)
                .collect(joining(", "));
        return minding.isEmpty()
                ? List.of()
                : List.of(new Way(
                        List.of(),
                        "These columns have a binary collation, so look-ups and keys mind their case: " + minding
                                + ". Give them a _ci one with ALTER TABLE … MODIFY."));
    }

    /** A MODIFY replaces all of a column's definition, so the others' comments come with their own. */
    @Override
    public List<Way> comments(Table table, String comment, List<Automatic> columns) {
        String clauses = Stream.concat(
                        Stream.of(comment).filter(text -> !text.isEmpty()).map(text -> "COMMENT " + dialect.text(text)),
                        columns.stream()
                                .filter(one -> !attributes(one).isEmpty()
                                        && one.constant() == null
                                        && one.column().defaultText() == null
                                        && !one.stamped()
                                        && !one.column().autoIncrement())
                                .filter(one -> !isGenerated(table, one.column()))
                                .map(this::modify))
                .collect(joining(", "));
        return clauses.isEmpty() ? List.of() : Way.only(alter(table) + clauses);
    }

    private boolean isGenerated(Table table, Column column) {
        return column.generatedFrom() != null
                && has(table, "columns", "extra LIKE '% GENERATED%' AND column_name", column.name());
    }

    /**
     * The source's expression, with the target's names for its columns. Empty if the target lacks their values, or a
     * question mark may stand for a character that the source's catalog cannot show.
     */
    static Optional<String> renamed(Dialect dialect, Formula formula) {
        StringBuilder renamed = new StringBuilder();
        Matcher quoted = QUOTED.matcher(formula.clause().text());
        while (quoted.find()) {
            Optional<String> replacement = quoted.group(1) == null
                    ? Optional.of(withoutCharset(quoted.group())).filter(text -> !text.contains("?"))
                    : formula.column(quoted.group(1).replace("``", "`")).map(dialect::quote);
            if (replacement.isEmpty()) {
                return Optional.empty();
            }
            quoted.appendReplacement(renamed, Matcher.quoteReplacement(replacement.get()));
        }
        return Optional.of(quoted.appendTail(renamed).toString());
    }

    /**
     * No foreign key may cascade into a column that a stored one reads. MariaDB's generated columns can always be null.
     */
    @Override
    public Optional<List<Way>> generated(Formula formula, Automatic automatic) {
        Table table = formula.mapped();
        Column column = automatic.column();
        List<Column> inputs =
                GeneratedColumns.inputsOf(formula.source(), formula.source().column(column.id()));
        if (table.foreignKeys().stream()
                .anyMatch(key -> key.cascades()
                        && (key.columns().contains(column.id())
                                || inputs.stream()
                                        .anyMatch(input -> key.columns().contains(input.id()))))) {
            return Optional.empty();
        }
        boolean notNull = !column.nullable() && !MySqlValues.versionOf(session).mariaDb();
        return renamed(dialect, formula)
                .filter(value -> SqlFinishing.holdsForNone(
                        session, table, "NOT (" + dialect.quote(column) + " <=> " + stored(value, column.type()) + ")"))
                .map(value ->
                        Way.only(alter(table) + "MODIFY " + dialect.quote(column) + " " + types.type(column.type())
                                + " AS " + value + " STORED" + (notNull ? " NOT NULL" : "") + attributes(automatic)));
    }

    private String stored(String value, ColumnType type) {
        return switch (type.family()) {
            case INTEGER, DECIMAL -> "ROUND(" + value + ", " + type.scale() + ")";
            case DATE -> "DATE(" + value + ")";
            case TEXT, ENUM ->
                "CONVERT(" + (type.base() == DataType.CHAR ? "RTRIM(" + value + ")" : value) + " USING "
                        + type.charset() + ") COLLATE " + types.collation(type);
            default -> value;
        };
    }

    /** MySQL 5.7 reads a CHECK and forgets it. MySQL 8 wants its name to be the only one in the database. */
    @Override
    public Optional<List<Way>> check(Formula formula) {
        Table table = formula.mapped();
        String name = formula.clause().name();
        ServerVersion version = MySqlValues.versionOf(session);
        if (!version.mariaDb() && !version.mySqlAtLeast(80_016)) {
            return Optional.empty();
        }
        return renamed(dialect, formula)
                .filter(condition -> SqlFinishing.holdsForNone(session, table, "NOT " + condition))
                .map(condition -> has(table, "table_constraints", "constraint_type = 'CHECK' AND constraint_name", name)
                        ? List.of()
                        : List.of(
                                new Way(
                                        List.of(alter(table) + "ADD CONSTRAINT " + dialect.quote(name) + " CHECK "
                                                + condition),
                                        null),
                                new Way(List.of(alter(table) + "ADD CHECK " + condition), null),
                                new Way(
                                        List.of(),
                                        "The target does not take it. Add what it can of: CHECK " + condition)));
    }

    private String constant(ColumnType type, Fields.Field field) {
        if (type.members().isEmpty()) {
            // MySQL takes a large object's default only as an expression.
            return type.base().largeObject() ? "(" + values.literal(type, field) + ")" : values.literal(type, field);
        }
        long number = Long.parseUnsignedLong(field.text());
        return dialect.text(IntStream.range(0, type.members().size())
                .filter(i -> type.base() == DataType.ENUM ? i + 1 == number : ((number >>> i) & 1) == 1)
                .mapToObj(type.members()::get)
                .collect(joining(",")));
    }

    private static String computed(Column column) {
        String text = QUOTED.matcher(requireNonNull(column.defaultText()))
                .replaceAll(quoted -> Matcher.quoteReplacement(withoutCharset(quoted.group())));
        boolean temporal =
                column.type().base() == DataType.TIMESTAMP || column.type().base() == DataType.DATETIME;
        if (temporal && NOW.matcher(text).matches()) {
            return now(column);
        }
        return text.matches("(?s)'.*'|-?[\\d.e]+") && !column.type().base().largeObject() ? text : "(" + text + ")";
    }

    private static String withoutCharset(String quoted) {
        return quoted.replaceFirst("^_utf8mb4", "");
    }

    private static String now(Column column) {
        return "CURRENT_TIMESTAMP(" + column.type().scale() + ")";
    }

    @Override
    public List<Way> counter(Table table, Automatic automatic, BigInteger next) {
        Column column = automatic.column();
        return Way.only(alter(table) + "MODIFY " + types.definition(column, column.nullable()) + " AUTO_INCREMENT"
                + attributes(automatic) + ", AUTO_INCREMENT = " + next);
    }

    @Override
    public List<Way> checks(Table table) {
        return List.of();
    }

    @Override
    public Optional<List<Way>> foreignKey(Table table, ForeignKey key, Table parent) {
        List<String> names = List.of(key.name(), nameForSchema(table, key));
        if (names.stream()
                .anyMatch(name ->
                        has(table, "table_constraints", "constraint_type = 'FOREIGN KEY' AND constraint_name", name))) {
            return Optional.of(List.of());
        }
        return Optional.of(names.stream()
                .map(name -> new Way(
                        List.of(alter(table) + SqlFinishing.clause(dialect, table, key.named(name), parent)), null))
                .toList());
    }

    /**
     * For a key whose own name is taken. Most servers want a name that is unique in the schema, while MariaDB 12.1
     * calls the first key of every table 1, and --rename can merge databases.
     */
    private static String nameForSchema(Table table, ForeignKey key) {
        String name = table.name().table() + "_" + key.name();
        return name.length() <= LONGEST_NAME ? name : "fk_" + UUID.nameUUIDFromBytes(name.getBytes(UTF_8));
    }

    @Override
    public List<Way> tidy(Table table) {
        return table.rowKey().isEmpty() && has(table, "statistics", "index_name", MySqlIndex.ROWS)
                ? Way.only(alter(table) + "DROP INDEX " + MySqlIndex.ROWS)
                : List.of();
    }

    private boolean has(Table table, String view, String column, String name) {
        return !session.strings(
                        "SELECT table_name FROM information_schema." + view
                                + " WHERE table_schema = ? AND table_name = ? AND " + column + " = ?",
                        table.name().database(),
                        table.name().table(),
                        name)
                .isEmpty();
    }

    private String alter(Table table) {
        return "ALTER TABLE " + dialect.quote(table.name()) + " ";
    }
}
