package dev.literatim.filter;

import java.io.Serializable;
import java.util.List;

/** A condition as it was written, with BETWEEN, {@code <=>} and IS TRUE spelled out. It knows no table yet. */
sealed interface Condition extends Serializable {
    /** Throws a {@link Misfit} if it has no exact meaning for the binder's table. */
    Criterion bind(Binder binder);

    record Constant(Truth truth) implements Condition {
        @Override
        public Criterion bind(Binder binder) {
            return new Criterion.Constant(truth);
        }
    }

    record Not(Condition operand) implements Condition {
        @Override
        public Criterion bind(Binder binder) {
            return new Criterion.Not(operand.bind(binder));
        }
    }

    /**
     * AND or OR.
     *
     * @param deciding the value of one part that settles the whole: FALSE for AND, and TRUE for OR
     */
    record Junction(Truth deciding, List<Condition> parts) implements Condition {
        @Override
        public Criterion bind(Binder binder) {
            return new Criterion.Junction(
                    deciding, parts.stream().map(part -> part.bind(binder)).toList());
        }
    }

    record IsNull(Term column) implements Condition {
        @Override
        public Criterion bind(Binder binder) {
            return binder.isNull(column);
        }
    }

    /** It holds if the comparison with any of the terms does. Only IN has several, and they are literals. */
    record Comparison(Term column, Operator operator, List<Term> terms) implements Condition {
        @Override
        public Criterion bind(Binder binder) {
            return binder.comparison(column, operator, terms);
        }
    }

    /** A comparison that is FALSE, and not unknown, where the column is NULL. */
    record NullSafe(Comparison comparison) implements Condition {
        @Override
        public Criterion bind(Binder binder) {
            return binder.nullSafe(comparison.column(), comparison.bind(binder));
        }
    }

    /** One half of a BETWEEN. */
    record Bound(Comparison comparison) implements Condition {
        @Override
        public Criterion bind(Binder binder) {
            binder.requireSignFits(comparison.column(), comparison.terms().get(0));
            return comparison.bind(binder);
        }
    }

    record Like(Term column, LikePattern pattern) implements Condition {
        @Override
        public Criterion bind(Binder binder) {
            return binder.like(column, pattern);
        }
    }

    static Condition all(List<Condition> parts) {
        return parts.size() == 1 ? parts.get(0) : new Junction(Truth.FALSE, List.copyOf(parts));
    }

    static Condition any(List<Condition> parts) {
        return parts.size() == 1 ? parts.get(0) : new Junction(Truth.TRUE, List.copyOf(parts));
    }
}
