package dev.literatim.filter;

import dev.literatim.bytes.Bytes;
import dev.literatim.encode.Row;
import dev.literatim.encode.RowEncoder;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Hands an encoder the changes to those rows that meet a criterion. An update across it is an insert or a delete. */
public final class FilteredRows implements RowEncoder {
    private final RowEncoder encoder;
    private final Function<Row, Truth> criterion;
    private final List<Function<Row, Truth>> leaves;
    private final UnaryOperator<Row> first;
    private final UnaryOperator<Row> second;

    /** @param outcomes for each column, how many outcomes of tests stand in front of its value */
    FilteredRows(RowEncoder encoder, Criterion criterion, Criterion.Readers readers, int[] outcomes) {
        this.encoder = encoder;
        this.criterion = criterion.evaluator(readers);
        leaves = criterion.leaves().map(leaf -> leaf.evaluator(readers)).toList();
        boolean plain = IntStream.of(outcomes).sum() == 0;
        first = plain ? UnaryOperator.identity() : new WithoutOutcomes(outcomes)::of;
        second = plain ? UnaryOperator.identity() : new WithoutOutcomes(outcomes)::of;
    }

    /** Within {@link Sieve#lookAhead}: says that the row is to come. */
    public void expect(@Nullable Row row) {
        for (int i = 0; row != null && i < leaves.size(); i++) {
            Truth unused = leaves.get(i).apply(row);
        }
    }

    private boolean passes(Row row) {
        return criterion.apply(row) == Truth.TRUE;
    }

    @Override
    public void from(String gtid, long epochMillis, boolean cascaded) {
        encoder.from(gtid, epochMillis, cascaded);
    }

    /** The query that read it had the filter. */
    @Override
    public void copied(Row row, Bytes out) {
        encoder.copied(first.apply(row), out);
    }

    @Override
    public void copiedInLog(Row row, Bytes out) {
        if (passes(row)) {
            encoder.copiedInLog(first.apply(row), out);
        }
    }

    @Override
    public void inserted(Row row, Bytes out) {
        if (passes(row)) {
            encoder.inserted(first.apply(row), out);
        }
    }

    @Override
    public void updated(Row before, Row after, Bytes out) {
        if (!passes(before)) {
            inserted(after, out);
        } else if (passes(after)) {
            encoder.updated(first.apply(before), second.apply(after), out);
        } else {
            encoder.deleted(first.apply(before), out);
        }
    }

    @Override
    public void deleted(Row row, Bytes out) {
        if (passes(row)) {
            encoder.deleted(first.apply(row), out);
        }
    }

    @Override
    public void deletedIfPresent(Row row, Bytes out) {
        if (passes(row)) {
            encoder.deletedIfPresent(first.apply(row), out);
        }
    }
}
