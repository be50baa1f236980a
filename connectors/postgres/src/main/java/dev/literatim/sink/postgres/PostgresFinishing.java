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
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** PostgreSQL's counterparts to MySQL's defaults, counters, ON UPDATE and foreign keys. */
record PostgresFinishing(SqlSession session, PostgresDialect dialect) implements SqlFinishing {

    /** The comment by which a translated constraint or trigger is known. */
    private static final String SIGNATURE = "'literatim'";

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
        return Way.only(alter(table) + "ALTER COLUMN " + dialect.quote(column) + " SET DEFAULT " + value);
    }

    @Override
    public Optional<List<Way>> computedDefault(
            Formula formula, Column column, Function<String, Optional<byte[]>> source) {
        return new PostgresFormula(dialect, formula, null, false)
                .valueOf(column)
                .filter(value -> source.apply(formula.sampled())
                        .flatMap(new PostgresFormula(dialect, formula, null, true)::gives)
                        .filter(this::isTrue)
                        .isPresent())
                .map(value -> defaulting(formula.mapped(), column, value));
    }

    private boolean isTrue(String condition) {
        try {
            return !session.strings("SELECT 1 WHERE " + condition).isEmpty();
        } catch (SqlSession.Rejected rejected) {
            session.rollBack();
            return false;
        }
    }

    /**
     * PostgreSQL cannot make a column generated once it exists, so a trigger computes it. Triggers fire in the order of
     * their names: these after on_update, and each after those of the columns that it may read.
     */
    @Override
    public Optional<List<Way>> generated(Formula formula, Automatic automatic) {
        Table table = formula.mapped();
        Column column = automatic.column();
        String name = dialect.quote(column);
        String trigger = dialect.quote(
                String.format(Locale.ROOT, "recompute_%04d_%s", table.columns().indexOf(column) + 1, column.name()));
        return PostgresFormula.onRows(dialect, formula, "")
                .valueOf(column)
                .filter(value -> SqlFinishing.holdsForNone(
                        session,
                        table,
                        name + "::" + typeOf(table, column) + "::text IS DISTINCT FROM " + value + "::text"))
                .flatMap(proven ->
                        PostgresFormula.onRows(dialect, formula, "NEW.").valueOf(column))
                .map(value -> triggering(
                        table,
                        trigger,
                        "INSERT OR UPDATE",
                        "",
                        "BEGIN NEW." + name + " := " + value + "; RETURN NEW; END"));
    }

    private String typeOf(Table table, Column column) {
        return dialect.type(table, column).replaceFirst("^varchar.*", "text");
    }

    @Override
    public Optional<List<Way>> check(Formula formula) {
        Table table = formula.mapped();
        String own = formula.clause().name();
        // MariaDB names a column's own constraint after it.
        String name = dialect.quote(
                formula.source().findColumn(own).isPresent() || own.endsWith("_values") ? own + "_check" : own);
        return PostgresFormula.onRows(dialect, formula, "")
                .condition()
                .filter(condition -> SqlFinishing.holdsForNone(session, table, "NOT " + condition))
                .map(condition -> Way.only(
                        alter(table) + "DROP CONSTRAINT IF EXISTS " + name + ", ADD CONSTRAINT " + name + " CHECK ("
                                + condition + ")",
                        "COMMENT ON CONSTRAINT " + name + " ON " + dialect.quote(table.name()) + " IS " + SIGNATURE));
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
        return triggering(table, dialect.quote("on_update"), "UPDATE", " WHEN (OLD *<> NEW)", body);
    }

    /** Its function is named after the table and the trigger, whose name is quoted. */
    private List<Way> triggering(Table table, String trigger, String events, String when, String body) {
        String function = dialect.quote(
                new TableName(table.name().database(), table.name().table() + "_" + unquoted(trigger)));
        String on = trigger + " ON " + dialect.quote(table.name());
        return Way.only(
                "CREATE OR REPLACE FUNCTION " + function + "() RETURNS trigger LANGUAGE plpgsql AS "
                        + dialect.text(body),
                "DROP TRIGGER IF EXISTS " + on,
                "CREATE TRIGGER " + trigger + " BEFORE " + events + " ON " + dialect.quote(table.name())
                        + " FOR EACH ROW" + when + " EXECUTE FUNCTION " + function + "()",
                "COMMENT ON TRIGGER " + on + " IS " + SIGNATURE);
    }

    private static String unquoted(String name) {
        return name.substring(1, name.length() - 1).replace("\"\"", "\"");
    }

    @Override
    public List<Way> counter(Table table, Automatic automatic, BigInteger next) {
        Column column = automatic.column();
        String name = dialect.quote(column);
        Optional<String> present = sequenceOf(table, column);
        String sequence = present.map(dialect::text)
                .orElse("pg_get_serial_sequence(%s, %s)"
                        .formatted(dialect.text(dialect.quote(table.name())), dialect.text(unquoted(name))));
        List<String> statements = new ArrayList<>();
        if (present.isEmpty()) {
            // Only the integer types can be identities, and BIGINT UNSIGNED becomes numeric.
            String own = dialect.quote(
                    new TableName(table.name().database(), table.name().table() + "_" + column.name() + "_seq"));
            statements.addAll(
                    dialect.type(table, column).contains("int")
                            ? List.of(alter(table) + "ALTER COLUMN " + name + " ADD GENERATED BY DEFAULT AS IDENTITY")
                            : List.of(
                                    "CREATE SEQUENCE " + own + " OWNED BY " + dialect.quote(table.name()) + "." + name,
                                    alter(table) + "ALTER COLUMN " + name + " SET DEFAULT nextval(" + dialect.text(own)
                                            + ")"));
        }
        // Other tables may count by the same sequence, so it never goes back.
        statements.add("SELECT setval(%s, GREATEST(%s, MAX(%s)::numeric + 1%s)::bigint, false) FROM %s"
                .formatted(
                        sequence,
                        next,
                        name,
                        present.map(one -> ", (SELECT last_value + is_called::integer FROM " + one + ")")
                                .orElse(""),
                        dialect.quote(table.name())));
        return List.of(new Way(statements, null));
    }

    /** The one that the column's default draws on, or else the one that it owns. */
    private Optional<String> sequenceOf(Table table, Column column) {
        return session.strings("""
                        SELECT name FROM pg_attribute a, LATERAL (
                          SELECT 1, format('%s.%I', s.relnamespace::regnamespace, s.relname) FROM pg_attrdef f
                            JOIN pg_depend d ON d.classid = 'pg_attrdef'::regclass AND d.objid = f.oid AND d.refclassid = 'pg_class'::regclass
                            JOIN pg_class s ON s.oid = d.refobjid AND s.relkind = 'S' WHERE f.adrelid = a.attrelid AND f.adnum = a.attnum
                          UNION ALL SELECT 2, pg_get_serial_sequence(a.attrelid::regclass::text, a.attname)) found (rank, name)
                        WHERE a.attrelid = to_regclass(?) AND a.attname = ? AND name IS NOT NULL ORDER BY rank""", dialect.quote(table.name()), unquoted(dialect.quote(column))).stream()
                .findFirst();
    }

    @Override
    public List<Way> checks(Table table) {
        return new PostgresChecks(dialect, table).ways();
    }

    @Override
    public Optional<List<Way>> foreignKey(Table table, ForeignKey key, Table parent) {
        Set<Column> referred = Set.copyOf(SqlFinishing.referred(key, parent));
        if (parent.indexes().stream()
                .noneMatch(index -> index.unique()
                        && index.ordinary()
                        && Set.copyOf(parent.columnsOf(index)).equals(referred))) {
            return Optional.empty();
        }
        String name = dialect.quote(key.name());
        String add = alter(table) + "DROP CONSTRAINT IF EXISTS " + name + ", "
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
                        + SIGNATURE
                        + " UNION ALL SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) FROM pg_constraint WHERE conrelid = to_regclass(?) AND obj_description(oid, 'pg_constraint') = "
                        + SIGNATURE,
                dialect.quote(name),
                dialect.quote(name)));
        table.triggers().removeIf(trigger -> trigger.title().matches("(?s)the trigger recompute_\\d{4}_.*"));
        statements.add("DROP TRIGGER IF EXISTS on_update ON " + dialect.quote(name));
        statements.add(table.columns().stream()
                .map(column -> "DROP CONSTRAINT IF EXISTS " + PostgresChecks.name(dialect, column.name()))
                .collect(joining(", ", "ALTER TABLE " + dialect.quote(name) + " ", "")));
        return statements;
    }

    private String alter(Table table) {
        return "ALTER TABLE " + dialect.quote(table.name()) + " ";
    }
}
