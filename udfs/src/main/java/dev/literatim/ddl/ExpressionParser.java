package dev.literatim.ddl;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.ddl.Expression.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads an expression as a server prints it, by MySQL's order of operators. It knows the common forms only. */
final class ExpressionParser {
    private static final int MOST_OPERANDS = 500;
    private static final int DEEPEST = 100;
    private static final List<String> COMPARISONS = List.of("< = >", "< =", "> =", "< >", "! =", "=", "<", ">");

    private final Tokens in;
    private int operands;
    private int depth;

    private ExpressionParser(Tokens in) {
        this.in = in;
    }

    /** Null if it is not understood. */
    static @Nullable Expression parse(String text, Rules rules) {
        try {
            Tokens in = new Tokens(text.getBytes(UTF_8), rules);
            Expression whole = new ExpressionParser(in).expression();
            return in.at(Token.Kind.END) ? whole : null;
        } catch (DdlException e) {
            return null;
        }
    }

    private Expression expression() {
        return chain(() -> chain(() -> chain(this::negation, "AND"), "XOR"), "OR");
    }

    private Expression chain(Supplier<Expression> operand, String... operators) {
        Expression left = operand.get();
        while (in.atAny(operators)) {
            left = Call.of(word(), left, operand.get());
        }
        return left;
    }

    private String word() {
        return in.next().keyword().toLowerCase(Locale.ROOT);
    }

    private Expression negation() {
        return in.accept("NOT") ? Call.of("not", nested(this::negation)) : comparison();
    }

    private Expression comparison() {
        Expression left = predicate();
        while (true) {
            Optional<String> operator = COMPARISONS.stream().filter(in::accept).findFirst();
            if (operator.isPresent()) {
                left = Call.of(operator.get().replace(" ", "").replace("!=", "<>"), left, predicate());
            } else if (in.accept("IS")) {
                boolean negated = in.accept("NOT");
                left = negatedIf(negated, Call.of("is " + word(), left));
            } else {
                return left;
            }
        }
    }

    private Expression predicate() {
        Expression left = sum();
        boolean negated = in.atAny("NOT IN", "NOT BETWEEN", "NOT LIKE", "NOT REGEXP") && in.accept("NOT");
        List<Expression> arguments = new ArrayList<>(List.of(left));
        if (in.accept("IN")) {
            arguments.addAll(in.bracketedList(() -> nested(this::expression)));
            return negatedIf(negated, new Call("in", arguments));
        } else if (in.accept("BETWEEN")) {
            Expression least = sum();
            in.expect("AND");
            return negatedIf(negated, Call.of("between", left, least, nested(this::predicate)));
        }
        return in.atAny("LIKE", "REGEXP") ? negatedIf(negated, Call.of(word(), left, sum())) : left;
    }

    private static Expression negatedIf(boolean negated, Expression condition) {
        return negated ? Call.of("not", condition) : condition;
    }

    private Expression sum() {
        Expression left = product();
        while (in.atAny("+", "-")) {
            String sign = word();
            left = in.accept("INTERVAL")
                    ? Call.of(sign + " interval", left, nested(this::expression), new Expression.Text(word()))
                    : Call.of(sign, left, product());
        }
        return left;
    }

    private Expression product() {
        return chain(this::signed, "*", "/", "%", "DIV", "MOD");
    }

    private Expression signed() {
        if (in.accept("-")) {
            return Call.of("-", new Expression.Numeral("0"), nested(this::signed));
        }
        return in.accept("!") ? Call.of("not", nested(this::signed)) : operand();
    }

    private Expression operand() {
        if (++operands > MOST_OPERANDS) {
            throw in.unexpected();
        }
        if (in.accept("(")) {
            Expression inner = nested(this::expression);
            in.expect(")");
            return inner;
        } else if (in.at(Token.Kind.QUOTED_NAME)) {
            return new Expression.Name(in.name());
        } else if (in.at(Token.Kind.NUMBER)) {
            return new Expression.Numeral(word());
        } else if (in.at(Token.Kind.STRING) || in.peek(1).kind() == Token.Kind.STRING) {
            return in.accept("CASE") ? choice() : text();
        } else if (in.atAny("TRUE", "FALSE")) {
            return new Expression.Numeral(word().equals("true") ? "1" : "0");
        } else if (in.accept("CASE")) {
            return choice();
        } else if (in.accept("CAST (")) {
            return cast();
        }
        return in.accept("NULL") ? Call.of("null") : call();
    }

    private Expression text() {
        boolean utf8 = in.at(Token.Kind.STRING) || in.accept("_UTF8MB4", "_UTF8MB3", "_UTF8", "DATE", "TIMESTAMP");
        if (!utf8) {
            in.expect("_LATIN1", "_ASCII");
        }
        byte[] bytes = in.next().bytes();
        String text = new String(bytes, UTF_8);
        if (text.contains("\uFFFD") || (!utf8 && text.length() != bytes.length)) {
            throw in.unexpected();
        }
        return new Expression.Text(text);
    }

    private Expression choice() {
        Expression subject = in.at("WHEN") ? null : nested(this::expression);
        List<Expression> arguments = new ArrayList<>();
        while (in.accept("WHEN")) {
            Expression condition = nested(this::expression);
            arguments.add(subject == null ? condition : Call.of("=", subject, condition));
            in.expect("THEN");
            arguments.add(nested(this::expression));
        }
        arguments.add(in.accept("ELSE") ? nested(this::expression) : Call.of("null"));
        in.expect("END");
        return new Call("case", arguments);
    }

    private Expression cast() {
        List<Expression> arguments = new ArrayList<>(List.of(nested(this::expression)));
        in.expect("AS");
        arguments.add(new Expression.Text(word()));
        if (in.at("(")) {
            arguments.addAll(in.bracketedList(this::operand));
        }
        in.accept("CHARSET UTF8MB4", "CHARSET UTF8MB3", "CHARSET UTF8");
        in.expect(")");
        return new Call("cast", arguments);
    }

    private Expression call() {
        String function = word();
        if (in.accept("( )")) {
            return Call.of(function);
        }
        return new Call(function, in.bracketedList(() -> nested(this::expression)));
    }

    private Expression nested(Supplier<Expression> part) {
        if (++depth > DEEPEST) {
            throw in.unexpected();
        }
        Expression parsed = part.get();
        depth--;
        return parsed;
    }
}
