package dev.literatim.sink.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.literatim.ddl.Expression;
import dev.literatim.schema.Collation;
import dev.literatim.sink.postgres.Term.Kind;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** PostgreSQL's counterparts to MySQL's operators and functions, where the two can be made to agree. */
record PostgresOperators(PostgresDialect dialect) {
    /** Both servers' regular expressions read these alike. */
    private static final Pattern PLAIN_REGEXP =
            Pattern.compile("(?:(?!\\(\\?|[*+?}]\\+|&&|\\[[.=])[ -~&&[^\\\\]]|\\\\[dws.*+?()\\[\\]{}|^$/-])*");

    private static final Pattern JSON_STEP = Pattern.compile("\\.(\\w+)|\\.\"([^\"\\\\]*)\"|\\[([1-9]\\d{0,8}|0)]");
    private static final Set<String> DATE_UNITS = Set.of("day", "week", "month", "year");
    private static final Set<String> TIME_UNITS = Set.of("hour", "minute", "second");

    /** Some functions take only literals for some arguments, so those come both as they were written and translated. */
    Term apply(Expression.Call call, List<Term> terms) {
        String name = call.function();
        return switch (name + "/" + terms.size()) {
            case "and/2", "or/2" ->
                Term.of(
                        Kind.TRUTH,
                        "(%s " + name.toUpperCase(Locale.ROOT) + " %s)",
                        terms.get(0).truth(),
                        terms.get(1).truth());
            case "xor/2" ->
                Term.of(
                        Kind.TRUTH,
                        "(%s <> %s)",
                        terms.get(0).truth(),
                        terms.get(1).truth());
            case "not/1" -> Term.of(Kind.TRUTH, "(NOT %s)", terms.get(0).truth());
            case "is true/1", "is false/1" ->
                Term.of(
                        Kind.TRUTH,
                        "(%s " + name.toUpperCase(Locale.ROOT) + ")",
                        terms.get(0).truth());
            case "=/2", "<>/2" -> Term.joined(Kind.TRUTH, "(", " " + name + " ", ")", equatable(terms));
            case "<=>/2" -> Term.joined(Kind.TRUTH, "(", " IS NOT DISTINCT FROM ", ")", equatable(terms));
            case "</2", "<=/2", ">/2", ">=/2" -> Term.joined(Kind.TRUTH, "(", " " + name + " ", ")", ordered(terms));
            case "between/3" ->
                Term.of(Kind.TRUTH, "(%s BETWEEN %s AND %s)", ordered(terms).toArray(Term[]::new));
            case "like/2" -> like(call, terms);
            case "regexp/2", "regexp_like/2" -> regexp(terms.get(0).text(), literal(call, 1));
            case "+/2", "-/2", "*/2", "//2", "%/2", "mod/2", "div/2" ->
                arithmetic(name, terms.get(0).number(), terms.get(1).number());
            case "abs/1" -> Term.of(terms.get(0).number().kind(), "abs(%s)", wide(terms.get(0)));
            case "floor/1", "ceil/1", "ceiling/1" ->
                Term.of(
                        terms.get(0).kind() == Kind.FLOAT ? Kind.FLOAT : Kind.INTEGER,
                        name + "(%s)",
                        wide(terms.get(0)));
            case "round/1" -> rounded(terms.get(0), 0);
            case "round/2" -> rounded(terms.get(0), count(call, 1));
            case "if/3" -> choice(terms);
            case "nullif/2" ->
                choice(List.of(Term.joined(Kind.TRUTH, "(", " = ", ")", equatable(terms)), Term.NULL, terms.get(0)));
            case "+ interval/3", "- interval/3" ->
                shifted(name.charAt(0), terms.get(0).time(), terms.get(1), literal(call, 2));
            case "date/1" -> Term.of(Kind.DATE, "%s::date", terms.get(0).time());
            case "year/1", "month/1", "day/1", "dayofmonth/1" ->
                Term.of(
                        Kind.INTEGER,
                        "extract(" + name.replace("ofmonth", "") + " FROM %s)::integer",
                        terms.get(0).time());
            case "to_days/1" ->
                Term.of(
                        Kind.INTEGER,
                        "(%s::date - DATE '0001-01-01' + 366)",
                        terms.get(0).time());
            case "json_extract/2" -> extracted(terms.get(0), literal(call, 1));
            case "json_unquote/1" -> unquoted(terms.get(0));
            case "json_array/0" -> new Term("'[]'::jsonb", Kind.JSON);
            case "json_object/0" -> new Term("'{}'::jsonb", Kind.JSON);
            case "null/0" -> Term.NULL;
            default -> ofAnyLength(call, terms);
        };
    }

    private Term ofAnyLength(Expression.Call call, List<Term> terms) {
        Term.require(!terms.isEmpty());
        return switch (call.function()) {
            case "in" -> {
                List<Term> all = equatable(terms);
                yield Term.of(
                        Kind.TRUTH,
                        "(%s IN %s)",
                        all.get(0),
                        Term.joined(Kind.NULL, "(", ", ", ")", all.subList(1, all.size())));
            }
            case "case" -> choice(terms);
            case "coalesce", "ifnull" ->
                Term.joined(chosen(Term.alike(terms)), "COALESCE(", ", ", ")", Term.alike(terms));
            // PostgreSQL passes over a NULL among them.
            case "greatest", "least" -> {
                Term all = Term.joined(Kind.NULL, "", ", ", "", ordered(terms));
                yield Term.of(
                        chosen(ordered(terms)),
                        "(CASE num_nulls(%1$s) WHEN 0 THEN " + call.function() + "(%1$s) END)",
                        all);
            }
            case "concat" ->
                Term.joined(
                        Kind.TEXT,
                        "(",
                        " || ",
                        ")",
                        terms.stream().map(Term::text).toList());
            case "concat_ws" ->
                Term.joined(
                        Kind.TEXT,
                        "concat_ws(",
                        ", ",
                        ")",
                        terms.stream().map(Term::text).toList());
            case "cast" -> cast(call, terms.get(0));
            default -> onText(call, terms, terms.get(0).text());
        };
    }

    private Term onText(Expression.Call call, List<Term> terms, Term text) {
        String name = call.function();
        String charset = text.collation() == null ? "utf8mb4" : text.collation().charset();
        boolean utf8 = charset.startsWith("utf8") || charset.equals("ascii");
        return switch (name + "/" + terms.size()) {
            case "lower/1", "lcase/1" -> Term.of(Kind.TEXT, "lower(%s)", text);
            case "upper/1", "ucase/1" -> Term.of(Kind.TEXT, "upper(%s)", text);
            case "trim/1", "ltrim/1", "rtrim/1", "reverse/1" -> Term.of(Kind.TEXT, name + "(%s)", text);
            case "char_length/1", "character_length/1" -> Term.of(Kind.INTEGER, "char_length(%s)", text);
            case "length/1", "octet_length/1" -> {
                Term.require(utf8 || charset.equals("latin1"));
                yield Term.of(Kind.INTEGER, utf8 ? "octet_length(%s)" : "char_length(%s)", text);
            }
            case "md5/1" -> {
                Term.require(utf8);
                yield Term.of(Kind.TEXT, "md5(%s)", text);
            }
            case "left/2", "right/2" -> Term.of(Kind.TEXT, name + "(%s, " + count(call, 1) + ")", text);
            case "substr/2", "substr/3" -> {
                Term.require(count(call, 1) > 0);
                yield Term.of(
                        Kind.TEXT,
                        "substr(%s, " + count(call, 1) + (terms.size() > 2 ? ", " + count(call, 2) : "") + ")",
                        text);
            }
            case "replace/3" ->
                Term.of(
                        Kind.TEXT,
                        "replace(%s, %s, %s)",
                        text,
                        terms.get(1).text(),
                        terms.get(2).text());
            case "unhex/1" -> Term.of(Kind.BYTES, "decode(%s, 'hex')", text);
            case "uuid_to_bin/1" -> Term.of(Kind.BYTES, "uuid_send(%s::uuid)", text);
            default -> throw new Term.Untranslatable();
        };
    }

    private static String literal(Expression.Call call, int argument) {
        if (call.arguments().get(argument) instanceof Expression.Text text) {
            return text.value();
        }
        throw new Term.Untranslatable();
    }

    private static int count(Expression.Call call, int argument) {
        if (call.arguments().get(argument) instanceof Expression.Numeral numeral
                && numeral.digits().matches("\\d{1,9}")) {
            return Integer.parseInt(numeral.digits());
        }
        throw new Term.Untranslatable();
    }

    /** Text loses what its collation ignores, as far as that is case and spaces at the end. */
    private static List<Term> equatable(List<Term> terms) {
        List<Term> alike = Term.alike(terms);
        Term.require(Term.widest(alike) != Kind.JSON);
        Collation collation = Term.collation(alike);
        Term.require(collation != null || Term.widest(alike) != Kind.TEXT);
        return collation == null
                ? alike
                : alike.stream()
                        .map(term -> collation.padsSpaces() ? Term.of(Kind.TEXT, "rtrim(%s)", term) : term)
                        .map(term -> collation.ignoresCase() ? Term.of(Kind.TEXT, "lower(%s)", term) : term)
                        .toList();
    }

    /** No collation of PostgreSQL's has the order of one of MySQL's. */
    private static List<Term> ordered(List<Term> terms) {
        List<Term> alike = Term.alike(terms);
        Term.require(!Set.of(Kind.TEXT, Kind.JSON).contains(Term.widest(alike)));
        return alike;
    }

    /** A pattern that ends in its escape is an error in PostgreSQL. */
    private static Term like(Expression.Call call, List<Term> terms) {
        Collation collation = Term.collation(terms);
        Term.require(collation != null && !literal(call, 1).endsWith("\\"));
        return Term.of(
                Kind.TRUTH,
                requireNonNull(collation).ignoresCase() ? "(%s ILIKE %s)" : "(%s LIKE %s)",
                terms.get(0).text(),
                terms.get(1));
    }

    private Term regexp(Term text, String pattern) {
        Collation collation = text.collation();
        Term.require(collation != null
                && pattern.length() < 1000
                && PLAIN_REGEXP.matcher(pattern).matches());
        return Term.of(
                Kind.TRUTH,
                requireNonNull(collation).ignoresCase() ? "(%s ~* %s)" : "(%s ~ %s)",
                text,
                new Term(dialect.text(pattern), Kind.TEXT));
    }

    private static Term wide(Term number) {
        return number.kind() == Kind.FLOAT ? number : number.exact();
    }

    /** MySQL divides integers exactly, and by zero to NULL. */
    private static Term arithmetic(String operator, Term left, Term right) {
        Kind kind = Term.widest(List.of(left, right));
        return switch (operator) {
            case "/" ->
                kind == Kind.FLOAT ? Term.of(kind, "(%s / NULLIF(%s, 0))", wide(left), right) : quotient(left, right);
            case "%", "mod" -> Term.of(kind, "mod(%s, NULLIF(%s, 0))", left.exact(), right.exact());
            case "div" -> Term.of(Kind.INTEGER, "div(%s, NULLIF(%s, 0))", left.exact(), right.exact());
            default ->
                left.sql().equals("0") && operator.equals("-") && right.sql().matches("[\\d.]+")
                        ? Term.of(kind, "(-%s)", right)
                        : Term.of(kind, "(%s " + operator + " %s)", wide(left), right);
        };
    }

    private static Term rounded(Term number, int places) {
        return Term.of(places == 0 ? Kind.INTEGER : Kind.QUOTIENT, "round(%s, " + places + ")", number.exact());
    }

    /** Takes pairs of a condition and a result, and then the result for any other row. */
    private static Term choice(List<Term> terms) {
        List<Term> results = Term.alike(IntStream.range(0, terms.size())
                .filter(i -> i % 2 == 1 || i == terms.size() - 1)
                .mapToObj(terms::get)
                .toList());
        String whens = IntStream.range(0, results.size() - 1)
                .mapToObj(i -> " WHEN " + terms.get(2 * i).truth().sql() + " THEN "
                        + results.get(i).sql())
                .collect(joining());
        return new Term(
                "(CASE" + whens + " ELSE " + results.get(results.size() - 1).sql() + " END)",
                chosen(results),
                Term.collation(results));
    }

    /** MySQL gives whichever is chosen the places of the longest. */
    private static Kind chosen(List<Term> results) {
        return Term.widest(results) == Kind.DECIMAL ? Kind.QUOTIENT : Term.widest(results);
    }

    private static Term shifted(char sign, Term time, Term count, String unit) {
        Term.require(count.kind() == Kind.INTEGER && (DATE_UNITS.contains(unit) || TIME_UNITS.contains(unit)));
        Term shifted = Term.of(Kind.DATETIME, "(%s " + sign + " %s * INTERVAL '1 " + unit + "')", time, count);
        return time.kind() == Kind.DATE && DATE_UNITS.contains(unit)
                ? Term.of(Kind.DATE, "%s::date", shifted)
                : shifted;
    }

    private static Term cast(Expression.Call call, Term value) {
        int parameters = call.arguments().size() - 2;
        return switch (literal(call, 1) + "/" + parameters) {
            case "signed/0" -> rounded(value, 0);
            case "decimal/2" ->
                Term.of(Kind.DECIMAL, "%s::numeric(" + count(call, 2) + ", " + count(call, 3) + ")", value.exact());
            case "date/0" -> Term.of(Kind.DATE, "%s::date", value.time());
            case "char/0" -> new Term(value.text().sql(), Kind.TEXT);
            default -> throw new Term.Untranslatable();
        };
    }

    private static Term unquoted(Term value) {
        Term.require(value.kind() == Kind.JSON);
        return value.unquoted();
    }

    /** To MySQL a value that is no array is its own first item. */
    private Term extracted(Term document, String path) {
        Term.require(path.startsWith("$"));
        String sql = document.json().sql();
        Matcher step = JSON_STEP.matcher(path);
        for (int at = 1; at < path.length(); at = step.end()) {
            Term.require(step.region(at, path.length()).lookingAt());
            sql = "0".equals(step.group(3))
                    ? "jsonb_path_query_first(" + sql + ", '$[0]')"
                    : "(" + sql + " -> "
                            + (step.group(3) != null
                                    ? step.group(3)
                                    : dialect.text(step.group(step.group(1) != null ? 1 : 2)))
                            + ")";
        }
        return new Term(sql, Kind.JSON);
    }

    /** MySQL cuts a quotient off after a whole number of words of nine digits, where PostgreSQL would round it. */
    private static Term quotient(Term left, Term right) {
        String places = left.kind() == Kind.INTEGER && right.kind() == Kind.INTEGER
                ? "9"
                : "CASE WHEN LEAST(scale(%1$s), scale(%2$s)) = 0 AND scale(%1$s) + scale(%2$s) <= 5 THEN 9 ELSE 18 END";
        return Term.of(
                Kind.QUOTIENT, "trunc(round(%1$s, 40) / NULLIF(%2$s, 0), " + places + ")", left.exact(), right.exact());
    }
}
