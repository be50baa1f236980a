package dev.literatim.sink.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.literatim.connector.Finding;
import dev.literatim.connector.Formula;
import dev.literatim.encode.Conversion;
import dev.literatim.schema.Column;
import dev.literatim.schema.DataType;
import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.SqlFinishing;
import dev.literatim.sink.sql.SqlSession;
import dev.literatim.sink.sql.TargetTable;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** PostgreSQL's counterparts to MySQL's defaults, counters, ON UPDATE and foreign keys. */
record PostgresFinishing(SqlSession session, PostgresDialect dialect) implements SqlFinishing {

    /** A number, or text that needs no escape and in which the catalog can have lost no character. */
    private static final Pattern LITERAL =
            Pattern.compile("-?[\\d.]+(?:e-?\\d+)?|(?:_(?:utf8\\w*|latin1|ascii))?('[^'\\\\?]*')");

    @Override
    public Optional<List<Way>> initial(Table table, Automatic automatic) {
        Column column = automatic.column();
        return (automatic.constant() != null
                        ? Optional.of(dialect.literal(automatic.constant()))
                        : translated(table, column))
                .map(value -> defaulting(table, column, value));
    }

    private List<Way> defaulting(Table table, Column column, String value) {
        return Way.only(
                dialect.altering(table.name()) + "ALTER COLUMN " + dialect.quote(column) + " SET DEFAULT " + value);
    }

    /** One that the user has written in the target stays. */
    @Override
    public List<Way> comments(Table table, String comment, List<Automatic> columns) {
        Map<String, String> comments = new LinkedHashMap<>(Map.of("TABLE " + dialect.quote(table.name()), comment));
        columns.forEach(one -> comments.put(
                "COLUMN " + dialect.quote(table.name()) + "." + dialect.quote(one.column()), one.comment()));
        comments.values().removeIf(String::isEmpty);
        if (!comments.isEmpty()) {
            session.query(
                            "SELECT attname FROM pg_description LEFT JOIN pg_attribute ON attrelid = objoid AND attnum = objsubid WHERE classoid = 'pg_class'::regclass AND objoid = to_regclass(?)",
                            row -> row.getString(1) == null
                                    ? "TABLE " + dialect.quote(table.name())
                                    : "COLUMN " + dialect.quote(table.name()) + "." + dialect.quote(row.getString(1)),
                            dialect.quote(table.name()))
                    .forEach(comments::remove);
        }
        return comments.isEmpty()
                ? List.of()
                : Way.only(comments.entrySet().stream()
                        .map(one -> "COMMENT ON " + one.getKey() + " IS "
                                + dialect.text(one.getValue().replace('\0', '\uFFFD')))
                        .toArray(String[]::new));
    }

    @Override
    public List<Way> ignoringCase(Table table, List<Column> columns) {
        return new PostgresCase(session, dialect, table).ways(columns);
    }

    @Override
    public List<Finding> advice(List<Table> tables, boolean caseSensitive) {
        return new PostgresAdvice(session, dialect).afterCutover(tables, caseSensitive);
    }

    private Optional<String> translated(Table table, Column column) {
        String text = requireNonNull(column.defaultText()).replaceFirst("(?s)^\\((.*)\\)$", "$1");
        Matcher literal = LITERAL.matcher(text);
        if (literal.matches()
                && dialect.format()
                        .conversion(table.name(), column)
                        .filter(Conversion::changesMeaning)
                        .isEmpty()
                && !Set.of(DataType.Family.BYTES, DataType.Family.BIT, DataType.Family.ENUM, DataType.Family.SET)
                        .contains(column.type().family())) {
            return Optional.of(literal.group(1) == null ? "'" + text + "'" : literal.group(1));
        }
        return NOW.matcher(text).matches()
                        || (text.equalsIgnoreCase("utc_timestamp()")
                                && dialect.type(table, column).equals("timestamptz"))
                ? Optional.of(now(table, column))
                : Optional.empty();
    }

    // MySQL cuts the time short where PostgreSQL would round it up into the future.
    private String now(Table table, Column column) {
        int scale = column.type().scale();
        String now = dialect.type(table, column).equals("timestamptz")
                ? "statement_timestamp()"
                : "statement_timestamp()::timestamp";
        return scale > 3 ? now : "date_trunc('" + (scale == 0 ? "second" : "milliseconds") + "', " + now + ")";
    }

    @Override
    public List<Way> stamps(Table table, List<Automatic> stamped) {
        String body = stamped.stream()
                .map(Automatic::column)
                .map(column -> "IF NEW.%1$s IS NOT DISTINCT FROM OLD.%1$s THEN NEW.%1$s := %2$s; END IF;"
                        .formatted(dialect.quote(column), now(table, column)))
                .collect(joining(" ", "BEGIN ", " RETURN NEW; END"));
        return new PostgresTrigger(dialect, table.name(), "on_update").ways("UPDATE", " WHEN (OLD *<> NEW)", body);
    }

    @Override
    public List<Way> counter(Table table, Automatic automatic, BigInteger next) {
        return new PostgresCounter(session, dialect).ways(table, automatic.column(), next);
    }

    @Override
    public List<Way> namesake(Table table, Column key, BigInteger next) {
        return new PostgresCounter(session, dialect).onlyMoving(table, key, next);
    }

    @Override
    public List<Finding> gaps(List<Table> applications, List<Table> others) {
        return new PostgresAdvice(session, dialect).gaps(applications, others);
    }

    @Override
    public Optional<List<Way>> computedDefault(
            Formula formula, Column column, Function<String, Optional<byte[]>> source) {
        return new PostgresTranslations(session, dialect)
                .initial(formula, column, source)
                .map(value -> defaulting(formula.mapped(), column, value));
    }

    @Override
    public Optional<List<Way>> generated(Formula formula, Automatic automatic) {
        return new PostgresTranslations(session, dialect).generated(formula, automatic.column());
    }

    @Override
    public Optional<List<Way>> check(Formula formula) {
        return new PostgresTranslations(session, dialect).check(formula);
    }

    @Override
    public List<Way> checks(Table table) {
        return new PostgresChecks(dialect, table).ways();
    }

    @Override
    public Optional<List<Way>> foreignKey(Table table, ForeignKey key, Table parent) {
        Set<String> referred =
                SqlFinishing.referred(key, parent).stream().map(dialect::adapt).collect(Collectors.toSet());
        // The source's key may be unique here only by digests of its long values.
        if (session.inspector().read(List.of(parent.name())).values().stream()
                .flatMap(found -> found.uniqueKeys().stream())
                .noneMatch(unique -> Set.copyOf(unique.columns()).equals(referred))) {
            return Optional.empty();
        }
        String name = dialect.quote(key.name());
        String add = dialect.altering(table.name()) + "DROP CONSTRAINT IF EXISTS " + name + ", "
                + SqlFinishing.clause(dialect, table, key, parent);
        return Optional.of(List.of(
                new Way(List.of("SET LOCAL enable_seqscan = on", add), null),
                new Way(List.of(add + " NOT VALID"), SqlFinishing.unvalidated(dialect, table.name(), key.name()))));
    }

    @Override
    public List<Way> tidy(Table table) {
        List<String> drops = session.strings(
                "SELECT 'DROP INDEX IF EXISTS ' || indexrelid::regclass::text FROM pg_index WHERE indrelid = to_regclass(?) AND obj_description(indexrelid, 'pg_class') ~ ?",
                dialect.quote(table.name()),
                dialect.isApplications(table.name()) ? "^literatim " : "^literatim (ROWS|FOLDED)");
        return drops.isEmpty() ? List.of() : List.of(new Way(drops, null));
    }

    @Override
    public List<String> undoing(TableName name, TargetTable table) {
        List<String> statements = new ArrayList<>(session.strings(
                "SELECT format('DROP TRIGGER %I ON %s', tgname, tgrelid::regclass) FROM pg_trigger WHERE tgrelid = to_regclass(?) AND tgname <> 'on_update' AND obj_description(oid, 'pg_trigger') = "
                        + PostgresTrigger.SIGNATURE
                        + " UNION ALL SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) FROM pg_constraint WHERE conrelid = to_regclass(?) AND obj_description(oid, 'pg_constraint') = "
                        + PostgresTrigger.SIGNATURE,
                dialect.quote(name),
                dialect.quote(name)));
        table.triggers().removeIf(trigger -> trigger.title().matches("(?s)the trigger recompute_\\d{4}_.*"));
        statements.add("DROP TRIGGER IF EXISTS on_update ON " + dialect.quote(name));
        statements.add(table.columns().stream()
                .map(column -> "DROP CONSTRAINT IF EXISTS " + PostgresChecks.name(dialect, column.name()))
                .collect(joining(", ", "ALTER TABLE " + dialect.quote(name) + " ", "")));
        return statements;
    }
}
