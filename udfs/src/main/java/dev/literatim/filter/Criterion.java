package dev.literatim.filter;

import static java.util.stream.Collectors.joining;

import dev.literatim.encode.Row;
import dev.literatim.schema.Column;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A condition that is bound to the columns of one version of a table. */
sealed interface Criterion {
    String sql(Printer printer);

    /** The result belongs to one thread. */
    Function<Row, Truth> evaluator(Readers readers);

    /** Itself, or the parts that have no parts, from left to right. */
    default Stream<Criterion> leaves() {
        return Stream.of(this);
    }

    /** Those that a leaf reads. */
    default List<Column> columns() {
        return List.of();
    }

    /** Gets at the columns of one kind of row. */
    interface Readers {
        Predicate<Row> isNull(Column column);

        /** For a row in which the column is not NULL. */
        Predicate<Row> passes(Tested test);

        /** For a row in which the column is not NULL. */
        Function<Row, BigDecimal> key(Column column, Scale scale);
    }

    record Constant(Truth truth) implements Criterion {
        @Override
        public String sql(Printer printer) {
            return truth == Truth.UNKNOWN ? "NULL" : truth.name();
        }

        @Override
        public Function<Row, Truth> evaluator(Readers readers) {
            return row -> truth;
        }
    }

    record Not(Criterion operand) implements Criterion {
        @Override
        public String sql(Printer printer) {
            return "NOT (" + operand.sql(printer) + ")";
        }

        @Override
        public Function<Row, Truth> evaluator(Readers readers) {
            return operand.evaluator(readers).andThen(Truth::not);
        }

        @Override
        public Stream<Criterion> leaves() {
            return operand.leaves();
        }
    }

    /**
     * AND or OR.
     *
     * @param deciding the value of one part that settles the whole: FALSE for AND, and TRUE for OR
     */
    record Junction(Truth deciding, List<Criterion> parts) implements Criterion {
        @Override
        public String sql(Printer printer) {
            return parts.stream()
                    .map(part -> part.sql(printer))
                    .collect(joining(deciding == Truth.TRUE ? " OR " : " AND ", "(", ")"));
        }

        @Override
        public Function<Row, Truth> evaluator(Readers readers) {
            List<Function<Row, Truth>> evaluators =
                    parts.stream().map(part -> part.evaluator(readers)).toList();
            return row -> {
                Truth whole = deciding.not();
                for (int i = 0; i < evaluators.size() && whole != deciding; i++) {
                    Truth part = evaluators.get(i).apply(row);
                    whole = part == deciding.not() ? whole : part;
                }
                return whole;
            };
        }

        @Override
        public Stream<Criterion> leaves() {
            return parts.stream().flatMap(Criterion::leaves);
        }
    }

    record IsNull(Column column) implements Criterion {
        @Override
        public String sql(Printer printer) {
            return printer.name(column) + " IS NULL";
        }

        @Override
        public Function<Row, Truth> evaluator(Readers readers) {
            Predicate<Row> isNull = readers.isNull(column);
            return row -> Truth.of(isNull.test(row));
        }

        @Override
        public List<Column> columns() {
            return List.of(column);
        }
    }

    record Tested(Column column, ValueTest test) implements Criterion {
        @Override
        public String sql(Printer printer) {
            return printer.name(column) + " " + test.sql(printer);
        }

        @Override
        public Function<Row, Truth> evaluator(Readers readers) {
            Predicate<Row> isNull = readers.isNull(column);
            Predicate<Row> passes = readers.passes(this);
            return row -> isNull.test(row) ? Truth.UNKNOWN : Truth.of(passes.test(row));
        }

        @Override
        public List<Column> columns() {
            return List.of(column);
        }
    }

    record Compared(Column left, Operator operator, Column right, Scale scale) implements Criterion {
        @Override
        public String sql(Printer printer) {
            return printer.name(left) + " " + operator.sql() + " " + printer.name(right);
        }

        @Override
        public Function<Row, Truth> evaluator(Readers readers) {
            Predicate<Row> unknown = readers.isNull(left).or(readers.isNull(right));
            Function<Row, BigDecimal> one = readers.key(left, scale);
            Function<Row, BigDecimal> other = readers.key(right, scale);
            return row -> unknown.test(row)
                    ? Truth.UNKNOWN
                    : Truth.of(operator.holds(one.apply(row).compareTo(other.apply(row))));
        }

        @Override
        public List<Column> columns() {
            return List.of(left, right);
        }
    }
}
