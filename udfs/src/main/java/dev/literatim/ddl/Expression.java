package dev.literatim.ddl;

import java.util.List;

/** An expression in the source's SQL. Operators are calls too, under their words or signs in lower case. */
public sealed interface Expression {
    record Name(String column) implements Expression {}

    /** Without a sign. */
    record Numeral(String digits) implements Expression {}

    record Text(String value) implements Expression {}

    /**
     * NULL is a call without arguments. {@code case} takes pairs of a condition and a result, and then the result for
     * any other row. {@code + interval} and {@code - interval} take a time, a number and a unit as text, and
     * {@code cast} a value, a type as text and its parameters.
     */
    record Call(String function, List<Expression> arguments) implements Expression {
        static Call of(String function, Expression... arguments) {
            return new Call(function, List.of(arguments));
        }
    }
}
