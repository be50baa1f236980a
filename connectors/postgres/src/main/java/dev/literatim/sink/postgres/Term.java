package dev.literatim.sink.postgres;

import static java.util.stream.Collectors.joining;

import dev.literatim.schema.Collation;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A part of a translated expression, with what MySQL would take it for. It turns into another kind as it would there.
 *
 * @param sql binds at least as tightly as a cast
 * @param collation that of a text's columns; null for any other value, and for literals
 */
record Term(String sql, Kind kind, @Nullable Collation collation) {
    static final Term NULL = new Term("NULL", Kind.NULL);

    private static final Pattern TIME_LITERAL =
            Pattern.compile("'\\d{4}-\\d\\d-\\d\\d( \\d\\d:\\d\\d:\\d\\d(\\.\\d{1,6})?)?'");

    /** Among numbers, a later kind takes in the earlier ones. */
    enum Kind {
        NULL,
        TRUTH,
        INTEGER,
        DECIMAL,
        /** An exact number whose places the two servers count differently, so that it cannot become text. */
        QUOTIENT,
        FLOAT,
        TEXT,
        DATE,
        DATETIME,
        JSON,
        BYTES
    }

    /** The two servers would not agree, or are not known to. */
    static final class Untranslatable extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    Term(String sql, Kind kind) {
        this(sql, kind, null);
    }

    static void require(boolean condition) {
        if (!condition) {
            throw new Untranslatable();
        }
    }

    /** Puts terms into a pattern. Text takes the collation that its parts agree on. */
    static Term of(Kind kind, String pattern, Term... parts) {
        return new Term(
                pattern.formatted(Stream.of(parts).map(Term::sql).toArray()),
                kind,
                kind == Kind.TEXT ? collation(List.of(parts)) : null);
    }

    static Term joined(Kind kind, String start, String between, String end, List<Term> parts) {
        return new Term(
                parts.stream().map(Term::sql).collect(joining(between, start, end)),
                kind,
                kind == Kind.TEXT ? collation(parts) : null);
    }

    /** A binary collation wins over one that ignores case. */
    static @Nullable Collation collation(List<Term> terms) {
        return terms.stream()
                .map(Term::collation)
                .filter(Objects::nonNull)
                .min(Comparator.comparing(Collation::ignoresCase))
                .orElse(null);
    }

    static Kind widest(List<Term> terms) {
        return Collections.max(terms.stream().map(Term::kind).toList());
    }

    boolean isNumber() {
        return kind.compareTo(Kind.FLOAT) <= 0;
    }

    Term truth() {
        return kind == Kind.TRUTH ? this : of(Kind.TRUTH, "(%s <> 0)", number());
    }

    Term number() {
        require(isNumber());
        return kind.compareTo(Kind.INTEGER) < 0 ? of(Kind.INTEGER, "%s::integer", this) : this;
    }

    /** As a numeric, in which nothing overflows. */
    Term exact() {
        require(kind != Kind.FLOAT);
        return of(number().kind, "%s::numeric", number());
    }

    Term text() {
        return switch (kind) {
            case TEXT -> this;
            case NULL, INTEGER, DECIMAL, JSON -> of(Kind.TEXT, "%s::text", this);
            case TRUTH -> number().text();
            case DATE -> of(Kind.TEXT, "to_char(%s, 'YYYY-MM-DD')", this);
            default -> throw new Untranslatable();
        };
    }

    Term time() {
        if (kind == Kind.DATE || kind == Kind.DATETIME) {
            return this;
        }
        require(kind == Kind.NULL || TIME_LITERAL.matcher(sql).matches());
        return sql.contains(":") ? of(Kind.DATETIME, "%s::timestamp", this) : of(Kind.DATE, "%s::date", this);
    }

    /** MariaDB keeps JSON as text. */
    Term json() {
        require(kind == Kind.JSON || kind == Kind.TEXT || kind == Kind.NULL);
        return kind == Kind.JSON ? this : of(Kind.JSON, "%s::jsonb", this);
    }

    /** A JSON string without its quotes, and any other JSON value as it is printed. */
    Term unquoted() {
        return new Term(
                "(CASE jsonb_typeof(%1$s) WHEN 'string' THEN %1$s #>> '{}' ELSE %1$s::text END)".formatted(json().sql),
                Kind.TEXT,
                Collation.named("utf8mb4_bin"));
    }

    /** Gives values that are to be compared, or chosen among, one kind. */
    static List<Term> alike(List<Term> terms) {
        Kind widest = widest(terms);
        UnaryOperator<Term> becoming =
                switch (widest) {
                    case NULL, TRUTH, INTEGER, DECIMAL, QUOTIENT, FLOAT -> Term::number;
                    case DATE, DATETIME -> Term::time;
                    case TEXT, JSON, BYTES ->
                        term -> {
                            require(term.kind == widest || term.kind == Kind.NULL);
                            return term;
                        };
                };
        return terms.stream().map(becoming).toList();
    }
}
