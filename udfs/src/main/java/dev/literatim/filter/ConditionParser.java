package dev.literatim.filter;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reads the part of MySQL's expressions that a row filter may use, and throws a {@link Misfit} at anything else. */
final class ConditionParser {
    private static final int DEEPEST = 50;

    private static final String SUBSET =
            "Use columns and literals with =, <>, <, <=, >, >=, <=>, IN, BETWEEN, LIKE, IS NULL, AND, OR and NOT.";

    private static final Set<String> CLOCK_WORDS = Set.of(
            "CURRENT_DATE",
            "CURRENT_TIME",
            "CURRENT_TIMESTAMP",
            "LOCALTIME",
            "LOCALTIMESTAMP",
            "UTC_DATE",
            "UTC_TIME",
            "UTC_TIMESTAMP");

    private static final Set<String> CLOCK_FUNCTIONS = Set.of("NOW", "CURDATE", "CURTIME", "SYSDATE", "UNIX_TIMESTAMP");

    /** The server's reserved words that could be mistaken for a column here. */
    private static final Set<String> RESERVED = Set.of(
            "AND",
            "OR",
            "XOR",
            "NOT",
            "IN",
            "IS",
            "LIKE",
            "BETWEEN",
            "SELECT",
            "WHERE",
            "CASE",
            "BINARY",
            "INTERVAL",
            "EXISTS",
            "DEFAULT",
            "CURRENT_USER");

    private final Words words;
    private int depth;

    private ConditionParser(String text) {
        words = new Words(text);
    }

    static Condition parse(String text) {
        ConditionParser parser = new ConditionParser(text);
        parser.requireTimeless();
        Condition condition = parser.disjunction();
        if (!parser.words.atEnd()) {
            throw parser.unexpected("AND, OR or the end");
        }
        return condition;
    }

    // Before all else, since the clock is usually wrapped in something that would be refused for a lesser reason.
    private void requireTimeless() {
        List<Words.Word> all = words.rest();
        for (int i = 0; i + 1 < all.size(); i++) {
            String keyword = all.get(i).keyword();
            if (CLOCK_WORDS.contains(keyword)
                    || (CLOCK_FUNCTIONS.contains(keyword)
                            && all.get(i + 1).keyword().equals("("))) {
                throw new Misfit(
                        all.get(i).at(),
                        keyword
                                + " depends on the time, so rows would cross the filter without any change in the binlog",
                        "Write a fixed date.");
            }
        }
    }

    private Condition disjunction() {
        return Condition.any(separated("OR", () -> Condition.all(separated("AND", this::negation))));
    }

    private <T> List<T> separated(String separator, Supplier<T> item) {
        List<T> items = new ArrayList<>();
        do {
            items.add(item.get());
        } while (words.accept(separator));
        return items;
    }

    private Condition negation() {
        if (++depth > DEEPEST) {
            throw new Misfit(
                    words.peek().at(), "brackets and NOT nest more than " + DEEPEST + " deep", "Write it more flatly.");
        }
        Condition condition;
        if (words.accept("NOT")) {
            condition = new Condition.Not(negation());
        } else if (words.accept("(")) {
            condition = disjunction();
            expect(")");
        } else {
            condition = predicate();
        }
        depth--;
        return condition;
    }

    private Condition predicate() {
        boolean constant = words.at("TRUE") || words.at("FALSE");
        Term left = term();
        Optional<Operator> operator = Operator.spelled(words.peek().keyword());
        if (operator.isPresent()) {
            words.take();
            return comparison(left, operator.get(), term());
        } else if (words.accept("<=>")) {
            return sameAs(left, term());
        } else if (words.accept("IS")) {
            return words.accept("NOT") ? new Condition.Not(test(column(left))) : test(column(left));
        } else if (words.accept("NOT")) {
            return new Condition.Not(membership(left));
        } else if (!words.atEnd() && Stream.of("AND", "OR", ")").noneMatch(words::at)) {
            return membership(left);
        }
        return constant
                ? new Condition.Constant(Truth.of(left.text().equals("1")))
                : withZero(column(left), Operator.UNEQUAL);
    }

    private static Condition.Comparison comparison(Term left, Operator operator, Term right) {
        return right.is(Term.Kind.NAME) && !left.is(Term.Kind.NAME)
                ? new Condition.Comparison(right, operator.mirrored(), List.of(left))
                : new Condition.Comparison(column(left), operator, List.of(right));
    }

    private static Condition.Comparison withZero(Term column, Operator operator) {
        return comparison(column, operator, new Term(Term.Kind.FALSITY, "0", column.at()));
    }

    private static Condition sameAs(Term left, Term right) {
        Condition.Comparison equal = comparison(left, Operator.EQUAL, right);
        Term other = equal.terms().get(0);
        if (other.is(Term.Kind.NAME)) {
            throw other.misfit("<=> compares two columns", "Write it with = and IS NULL.");
        }
        return other.is(Term.Kind.NULL) ? new Condition.IsNull(equal.column()) : new Condition.NullSafe(equal);
    }

    /** What follows IS. */
    private Condition test(Term column) {
        if (words.accept("NULL")) {
            return new Condition.IsNull(column);
        } else if (words.accept("TRUE")) {
            return new Condition.NullSafe(withZero(column, Operator.UNEQUAL));
        } else if (words.accept("FALSE")) {
            return new Condition.NullSafe(withZero(column, Operator.EQUAL));
        }
        throw unexpected("NULL, TRUE or FALSE");
    }

    private Condition membership(Term left) {
        if (words.accept("IN")) {
            expect("(");
            List<Term> members = separated(",", this::literal);
            expect(")");
            return new Condition.Comparison(column(left), Operator.EQUAL, List.copyOf(members));
        } else if (words.accept("BETWEEN")) {
            Condition from = new Condition.Bound(comparison(left, Operator.AT_LEAST, bound()));
            expect("AND");
            return Condition.all(List.of(from, new Condition.Bound(comparison(left, Operator.AT_MOST, bound()))));
        } else if (words.accept("LIKE")) {
            Term pattern = string();
            return new Condition.Like(column(left), LikePattern.of(pattern, words.accept("ESCAPE") ? escape() : '\\'));
        }
        throw unexpected("a comparison");
    }

    private Term bound() {
        Term bound = term();
        if (bound.is(Term.Kind.NULL)) {
            throw bound.misfit("a bound of BETWEEN is NULL", "For a range with one end, write <= or >=.");
        }
        return bound;
    }

    private int escape() {
        Term escape = string();
        if (!escape.text().matches("[\\p{Graph}&&[^%_]]")) {
            throw escape.misfit("ESCAPE is not one ASCII character that is no wildcard", "Write ESCAPE '!', for one.");
        }
        return escape.text().charAt(0);
    }

    private static Term column(Term term) {
        if (!term.is(Term.Kind.NAME)) {
            throw term.misfit("a literal stands where a column must", "Write a column's name bare, or in backticks.");
        }
        return term;
    }

    private Term string() {
        Term term = words.peek().term();
        if (term == null || !term.is(Term.Kind.STRING)) {
            throw unexpected("a string");
        }
        words.take();
        return term;
    }

    private Term literal() {
        Term term = term();
        if (term.is(Term.Kind.NAME)) {
            throw term.misfit("a column stands in the list of IN", "Put text in quotes, and compare columns with =.");
        }
        return term;
    }

    private Term term() {
        int at = words.peek().at();
        String sign = words.accept("-") ? "-" : words.accept("+") ? "+" : "";
        Words.Word word = words.peek();
        Term term = word.term();
        if (term == null
                || RESERVED.contains(word.keyword())
                || !(sign.isEmpty() || term.is(Term.Kind.NUMBER, Term.Kind.APPROXIMATE))) {
            throw unexpected(sign.isEmpty() ? "a column or a literal" : "a number");
        }
        words.take();
        if (term.is(Term.Kind.NAME) && words.at("(")) {
            throw term.misfit(
                    term.text() + "(…) is a function", SUBSET + " For more, filter on a stored generated column.");
        }
        Term following = words.peek().term();
        return switch (word.keyword()) {
            case "NULL" -> new Term(Term.Kind.NULL, "", at);
            case "TRUE" -> new Term(Term.Kind.NUMBER, "1", at);
            case "FALSE" -> new Term(Term.Kind.NUMBER, "0", at);
            case "DATE", "TIME", "TIMESTAMP" ->
                following != null && following.is(Term.Kind.STRING)
                        ? new Term(Term.Kind.valueOf(word.keyword()), string().text(), at)
                        : term;
            default -> new Term(term.kind(), sign + term.text(), at);
        };
    }

    private void expect(String keyword) {
        if (!words.accept(keyword)) {
            throw unexpected("'" + keyword + "'");
        }
    }

    private Misfit unexpected(String wanted) {
        Words.Word word = words.peek();
        String found = words.atEnd()
                ? "the text ends"
                : word.keyword().isEmpty() ? "something else stands" : "'" + word.keyword() + "' stands";
        return new Misfit(word.at(), found + " where " + wanted + " must come", SUBSET);
    }
}
