package dev.literatim.filter;

import java.util.Optional;
import java.util.stream.Stream;

/** A comparison. */
enum Operator {
    EQUAL("="),
    UNEQUAL("<>"),
    LESS("<"),
    AT_MOST("<="),
    GREATER(">"),
    AT_LEAST(">=");

    private final String sql;

    Operator(String sql) {
        this.sql = sql;
    }

    static Optional<Operator> spelled(String symbol) {
        return Stream.of(values())
                .filter(operator -> operator.sql.equals(symbol.equals("!=") ? "<>" : symbol))
                .findFirst();
    }

    String sql() {
        return sql;
    }

    /** @param sign negative if the left side is the lesser, and 0 if the two are equal */
    boolean holds(int sign) {
        return switch (this) {
            case EQUAL -> sign == 0;
            case UNEQUAL -> sign != 0;
            case LESS -> sign < 0;
            case AT_MOST -> sign <= 0;
            case GREATER -> sign > 0;
            case AT_LEAST -> sign >= 0;
        };
    }

    /** The one that says the same with the sides swapped. */
    Operator mirrored() {
        return switch (this) {
            case EQUAL, UNEQUAL -> this;
            case LESS -> GREATER;
            case AT_MOST -> AT_LEAST;
            case GREATER -> LESS;
            case AT_LEAST -> AT_MOST;
        };
    }
}
