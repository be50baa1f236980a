package dev.literatim.sink.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.connector.Formula;
import dev.literatim.ddl.Expression;
import dev.literatim.encode.Conversion;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.sink.postgres.Term.Kind;
import java.util.HexFormat;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Translates one of the source's expressions. Each result is empty if that is outside the subset which both have.
 *
 * @param row what stands before a column's name; null where there are no columns
 * @param sampled the clock and chance give the formula's samples
 */
record PostgresFormula(
        PostgresDialect dialect, Formula formula, @Nullable String row, boolean sampled) {
    /** A few calls repeat their arguments, so nesting them multiplies the text. */
    private static final int LONGEST = 100_000;

    static PostgresFormula onRows(PostgresDialect dialect, Formula formula, String row) {
        return new PostgresFormula(dialect, formula, row, false);
    }

    private Optional<String> translated(Function<Expression, String> translation) {
        try {
            return Optional.ofNullable(formula.clause().parsed()).map(translation);
        } catch (Term.Untranslatable e) {
            return Optional.empty();
        }
    }

    Optional<String> condition() {
        return translated(
                whole -> validJson(whole).orElseGet(() -> term(whole).truth().sql()));
    }

    /**
     * Before PostgreSQL 16 only a cast can tell, and it fails rather than say no. That will do for a whole constraint.
     */
    private Optional<String> validJson(Expression whole) {
        return whole instanceof Expression.Call call
                        && call.function().equals("json_valid")
                        && call.arguments().size() == 1
                ? Optional.of(
                        "(json_typeof(" + term(call.arguments().get(0)).text().sql() + "::json) <> '')")
                : Optional.empty();
    }

    /** A condition that the expression gives what the source has printed for it. */
    Optional<String> gives(byte[] printed) {
        return translated(whole -> {
            Term value = term(whole);
            return value.sql() + " = "
                    + dialect.text(
                            value.kind() == Kind.BYTES
                                    ? "\\x" + HexFormat.of().formatHex(printed)
                                    : new String(printed, UTF_8));
        });
    }

    /** The value as the source would store it in a column, in the type that the target has for that. */
    Optional<String> valueOf(Column column) {
        String type = dialect.type(formula.mapped(), column);
        return translated(
                whole -> stored(term(whole), column, type).sql() + "::" + type.replaceFirst("^varchar.*", "text"));
    }

    private Term stored(Term value, Column column, String own) {
        ColumnType type = column.type();
        boolean converted =
                dialect.format().conversion(formula.mapped().name(), column).isPresent();
        if (own.equals("boolean")) {
            return value.truth();
        }
        Term.require(!converted
                || own.matches("smallint|integer|bigint|uuid|jsonb")
                || (own.matches("(ci)?text") && type.collation() != null));
        return switch (type.family()) {
            case INTEGER, DECIMAL, DOUBLE, FLOAT ->
                value.isNumber()
                        ? value.number()
                        : value.kind() == Kind.JSON
                                ? Term.of(
                                        Kind.DECIMAL,
                                        "(CASE %s WHEN 'true' THEN 1 WHEN 'false' THEN 0 ELSE %s::numeric END)",
                                        value,
                                        value.unquoted())
                                : Term.of(Kind.DECIMAL, "%s::numeric", value.text());
            case TEXT, ENUM, UUID ->
                type.base() == DataType.CHAR ? Term.of(Kind.TEXT, "rtrim(%s)", value.text()) : value.text();
            case DATE -> value.time();
            case DATETIME, TIMESTAMP -> Term.of(Kind.DATETIME, "%s::timestamp(" + type.scale() + ")", value.time());
            case JSON -> value.json();
            case BYTES -> {
                Term.require(value.kind() == Kind.BYTES);
                yield converted ? Term.of(Kind.TEXT, "encode(%s, 'hex')", value) : value;
            }
            default -> throw new Term.Untranslatable();
        };
    }

    private Term term(Expression expression) {
        if (expression instanceof Expression.Name name) {
            return column(name);
        } else if (expression instanceof Expression.Numeral numeral) {
            String digits = numeral.digits();
            return digits.contains("e")
                    ? new Term(digits + "::float8", Kind.FLOAT)
                    : new Term(digits, digits.contains(".") ? Kind.DECIMAL : Kind.INTEGER);
        } else if (expression instanceof Expression.Text text) {
            Term.require(!text.value().contains("\0"));
            return new Term(dialect.text(text.value()), Kind.TEXT);
        }
        Expression.Call call = (Expression.Call) expression;
        Term term = ofTheMoment(call)
                .or(() -> nullTest(call))
                .orElseGet(() -> new PostgresOperators(dialect)
                        .apply(
                                call,
                                call.arguments().stream()
                                        .map(argument -> argument(call, argument))
                                        .toList()));
        Term.require(term.sql().length() < LONGEST);
        return term;
    }

    /**
     * The source's catalog shows a question mark for a character of four bytes. In a pattern it is more likely meant.
     */
    private Term argument(Expression.Call call, Expression argument) {
        Term.require(!(argument instanceof Expression.Text text && text.value().contains("?"))
                || call.function().startsWith("regexp"));
        return term(argument);
    }

    /** It holds for a column of any type. */
    private Optional<Term> nullTest(Expression.Call call) {
        if (!Set.of("is null", "isnull").contains(call.function())
                || call.arguments().size() != 1) {
            return Optional.empty();
        }
        Expression subject = call.arguments().get(0);
        return Optional.of(new Term(
                "("
                        + (subject instanceof Expression.Name name
                                ? reference(bound(name))
                                : term(subject).sql()) + " IS NULL)",
                Kind.TRUTH));
    }

    private Optional<Term> ofTheMoment(Expression.Call call) {
        String function = call.function();
        String instant = sampled ? "TIMESTAMPTZ '" + Formula.SAMPLE_TIME + "+00'" : "statement_timestamp()";
        String time =
                function.startsWith("utc_") ? "(" + instant + " AT TIME ZONE 'UTC')" : "(" + instant + ")::timestamp";
        if (Set.of("now", "current_timestamp", "utc_timestamp").contains(function)) {
            String digits = !call.arguments().isEmpty() && call.arguments().get(0) instanceof Expression.Numeral numeral
                    ? numeral.digits()
                    : "0";
            String unit = digits.equals("0") ? "second" : digits.matches("[123]") ? "milliseconds" : "microseconds";
            return Optional.of(new Term("date_trunc('" + unit + "', " + time + ")", Kind.DATETIME));
        }
        return Optional.ofNullable(
                !call.arguments().isEmpty()
                        ? null
                        : switch (function) {
                            case "curdate", "utc_date" -> new Term(time + "::date", Kind.DATE);
                            case "unix_timestamp" ->
                                new Term("floor(extract(epoch FROM " + instant + "))::bigint", Kind.INTEGER);
                            case "uuid" ->
                                new Term(
                                        (sampled ? dialect.text(Formula.SAMPLE_UUID) : "gen_random_uuid()") + "::text",
                                        Kind.TEXT);
                            case "rand" ->
                                new Term(sampled ? Formula.SAMPLE_CHANCE + "::float8" : "random()", Kind.FLOAT);
                            default -> null;
                        });
    }

    private Column bound(Expression.Name name) {
        return formula.column(name.column()).orElseThrow(Term.Untranslatable::new);
    }

    private String reference(Column column) {
        Term.require(row != null);
        return row + dialect.quote(column);
    }

    private Term column(Expression.Name name) {
        Column column = bound(name);
        String sql = reference(column);
        ColumnType type = column.type();
        Optional<Conversion> conversion =
                dialect.format().conversion(formula.mapped().name(), column);
        Term.require(!type.zerofill()
                && conversion.filter(Conversion::changesMeaning).isEmpty());
        Term lossless =
                switch (type.family()) {
                    case INTEGER, YEAR -> new Term(sql, Kind.INTEGER);
                    case DECIMAL -> new Term(sql, Kind.DECIMAL);
                    case FLOAT, DOUBLE -> new Term(sql + "::float8", Kind.FLOAT);
                    case TEXT, ENUM -> new Term(sql + "::text", Kind.TEXT, type.collation());
                    case DATE -> new Term(sql, Kind.DATE);
                    case DATETIME, TIMESTAMP -> new Term(sql + "::timestamp", Kind.DATETIME);
                    case JSON -> new Term(sql + "::jsonb", Kind.JSON);
                    default -> throw new Term.Untranslatable();
                };
        return conversion
                .map(one -> switch (one.kind()) {
                    case BOOLEAN -> new Term(sql, Kind.TRUTH);
                    case JSON, JSONB -> new Term(sql + "::jsonb", Kind.JSON);
                    case TIMESTAMPTZ -> new Term("(" + sql + " AT TIME ZONE 'UTC')", Kind.DATETIME);
                    case SMALLINT, INTEGER, BIGINT, CITEXT, ENUM -> lossless;
                    default -> {
                        Term.require(one.kind() == Conversion.Kind.TEXT && lossless.kind() == Kind.TEXT);
                        yield lossless;
                    }
                })
                .orElse(lossless);
    }
}
