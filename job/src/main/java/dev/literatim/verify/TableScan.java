package dev.literatim.verify;

import static java.util.Objects.requireNonNull;

import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.sink.sql.Dialect;
import dev.literatim.sink.sql.PhysicalTable;
import dev.literatim.sink.sql.SqlCopy;
import dev.literatim.source.server.SourceSql;
import dev.literatim.source.snapshot.Selects;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one table, or a range of it, from the two snapshots at once. */
final class TableScan {
    /** Takes one row, with the cells of the readings in their common form. */
    interface Rows extends Consumer<byte[] @Nullable []> {}

    private final AlignedSnapshots<SqlCopy> moment;
    private final Table table;
    private final PhysicalTable place;
    private final List<Reading> readings;
    private final Part.Range range;

    TableScan(AlignedSnapshots<SqlCopy> moment, Table table, Table mapped, List<Reading> readings, Part.Range range) {
        this.moment = moment;
        this.table = table;
        this.place = new PhysicalTable(mapped.name(), mapped);
        this.readings = readings;
        this.range = range;
    }

    void values(Rows fromSource, Rows fromTarget) {
        read(Stream.empty(), Stream.empty(), fromSource, fromTarget);
    }

    /** Each row ends with its key, in the form by which its own server finds it again. */
    void valuesAndKeys(Rows fromSource, Rows fromTarget) {
        read(
                table.keyColumns().stream().map(Selects::cell),
                place.table().keyColumns().stream().map(moment.copy().rows()::field),
                fromSource,
                fromTarget);
    }

    private void read(Stream<String> sourceKey, Stream<String> targetKey, Rows fromSource, Rows fromTarget) {
        Dialect dialect = moment.copy().session().dialect();
        CompletableFuture<@Nullable Void> target = CompletableFuture.runAsync(
                () -> moment.copy()
                        .rows()
                        .scan(
                                place,
                                expressions(Reading::target, targetKey),
                                range.condition(place.table(), dialect::quote),
                                spelled(readings, Reading::target, fromTarget)),
                work -> new Thread(work, "Literatim verify target").start());
        try {
            readSource(expressions(Reading::source, sourceKey), spelled(readings, Reading::source, fromSource));
        } finally {
            // The target's session must be free again, whatever became of the source's.
            target.exceptionally(failure -> null).join();
        }
        try {
            target.join();
        } catch (CompletionException e) {
            throw Refusal.unlessPassing(requireNonNull(e.getCause()));
        }
    }

    private void readSource(List<String> expressions, Rows rows) {
        String select = "SELECT " + String.join(", ", expressions) + " FROM " + SourceSql.name(table.name()) + " WHERE "
                + range.condition(table, column -> SourceSql.name(column.name()));
        moment.source().scan(select, cells -> rows.accept(cells.toArray(byte[][]::new)));
    }

    private List<String> expressions(Function<Reading, Reading.Side> side, Stream<String> more) {
        return Stream.concat(readings.stream().map(side).map(Reading.Side::expression), more)
                .toList();
    }

    static Rows spelled(List<Reading> readings, Function<Reading, Reading.Side> side, Rows next) {
        Spelling[] spellings =
                readings.stream().map(side).map(Reading.Side::spelling).toArray(Spelling[]::new);
        return row -> {
            for (int i = 0; i < spellings.length; i++) {
                row[i] = row[i] == null ? null : spellings[i].of(row[i]);
            }
            next.accept(row);
        };
    }
}
