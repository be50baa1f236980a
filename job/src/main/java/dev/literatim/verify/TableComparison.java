package dev.literatim.verify;

import dev.literatim.schema.Column;
import dev.literatim.schema.Table;
import dev.literatim.sink.sql.Dialect;
import dev.literatim.sink.sql.SqlCopy;
import dev.literatim.sink.sql.SqlTarget;
import dev.literatim.source.server.SourceSql;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * Compares one table at one moment. One pass finds the buckets that differ, and further ones look at only their rows.
 */
final class TableComparison {
    private static final int CELLS_AT_ONCE = 200_000;

    private final AlignedSnapshots<SqlCopy> moment;
    private final Table table;
    private final Table mapped;
    private final List<Reading> readings;
    private final int[] key;
    private final TableScan scan;
    private final BucketDigests source;
    private final BucketDigests target;

    TableComparison(SqlTarget to, AlignedSnapshots<SqlCopy> moment, Table table, Part part) {
        this.moment = moment;
        this.table = table;
        mapped = to.mapping().table(table);
        readings = JsonTypeReadings.over(Reading.of(to, table, mapped), to, moment, table, mapped);
        key = mapped.positionsOf(mapped.keyColumns().isEmpty() ? mapped.columns() : mapped.keyColumns());
        scan = new TableScan(moment, table, mapped, readings, part.range());
        int buckets = part.tables().size() > 1 ? 1 : 1 << 17;
        source = new BucketDigests(key, readings.size(), buckets);
        target = new BucketDigests(key, readings.size(), buckets);
    }

    /** What keeps the two from being compared row by row. The source's own list of columns is the authority. */
    Optional<String> obstacle() {
        List<String> actual = moment
                .source()
                .rows(
                        "SELECT column_name, data_type FROM information_schema.columns WHERE table_schema = %s AND table_name = %s ORDER BY ordinal_position"
                                .formatted(
                                        SourceSql.text(table.name().database()),
                                        SourceSql.text(table.name().table())))
                .stream()
                .map(row -> row.get(0) + " " + row.get(1).replace("geomcollection", "geometrycollection"))
                .toList();
        List<String> known = table.columns().stream()
                .map(column -> column.name() + " " + column.type().base().sqlName())
                .toList();
        if (!actual.equals(known)) {
            return Optional.of(
                    actual.isEmpty()
                            ? "the source no longer has this table, though its binlog does not say so"
                            : "the source has the columns " + actual + ", and its binlog accounts for " + known);
        }
        Set<String> copied = moment.copy().columnsOf(mapped.name());
        Dialect dialect = moment.copy().session().dialect();
        List<String> lacking = mapped.columns().stream()
                .filter(column -> !copied.contains(dialect.quote(column).toLowerCase(Locale.ROOT)))
                .map(Column::name)
                .toList();
        return lacking.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        copied.isEmpty()
                                ? "the target has no table " + mapped.name()
                                : "the target lacks the columns " + lacking);
    }

    /** Says only whether there are differences. */
    Verdict tally(Runnable eachRow) {
        scan.values(
                row -> {
                    source.add(row);
                    eachRow.run();
                },
                target::add);
        return new Verdict(
                table.name(),
                source.rows(),
                List.of(),
                !source.differingFrom(target).isEmpty(),
                List.of());
    }

    Verdict explain(int most) {
        tally(() -> {});
        BitSet left = source.differingFrom(target);
        Verdict verdict = new Verdict(table.name(), source.rows(), List.of(), false, List.of());
        while (!left.isEmpty() && !verdict.more()) {
            BitSet some = take(left, most + 1);
            MismatchedRows suspects = new MismatchedRows(
                    table.name(),
                    mapped.columns().stream()
                            .map(column -> table.column(column.id()).name())
                            .toList(),
                    readings.stream().map(Reading::look).toList(),
                    key,
                    table.keyColumns().isEmpty());
            scan.valuesAndKeys(source.within(some, suspects::inSource), target.within(some, suspects::inTarget));
            verdict = verdict.and(suspects.verdict(), most);
        }
        return verdict;
    }

    private BitSet take(BitSet left, int mostBuckets) {
        BitSet some = new BitSet();
        long cells = 0;
        for (int taken = 0; !left.isEmpty() && taken < mostBuckets && cells < CELLS_AT_ONCE; taken++) {
            int bucket = left.nextSetBit(0);
            left.clear(bucket);
            some.set(bucket);
            cells += (source.rowsIn(bucket) + target.rowsIn(bucket)) * readings.size();
        }
        return some;
    }
}
