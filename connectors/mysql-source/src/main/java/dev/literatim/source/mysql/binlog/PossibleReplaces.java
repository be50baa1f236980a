package dev.literatim.source.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.bytes.Bytes;
import dev.literatim.catalog.Catalog;
import dev.literatim.change.LoggedRows;
import dev.literatim.decode.Presence;
import dev.literatim.decode.RowReader;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.Row;
import dev.literatim.query.Selects;
import dev.literatim.schema.Column;
import dev.literatim.schema.Fill;
import dev.literatim.schema.Index;
import dev.literatim.schema.KeyEquality;
import dev.literatim.schema.Table;
import dev.literatim.source.mysql.server.Lookups;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tries to rule out that updates which {@link PartialReplaces} doubts are those of a REPLACE. */
record PossibleReplaces(Catalog catalog, StoredRoutines routines, Lookups lookups) {
    /**
     * Whether a REPLACE could have been logged as one of these updates. It always writes an AUTO_INCREMENT column, and
     * it must have met the row in a unique index. In a table that a foreign key refers to, it deletes and inserts.
     */
    boolean among(Table table, RowReader reader, Presence presence, PartialReplaces.Doubt doubt, LoggedRows rows) {
        boolean needsFunction = doubt != PartialReplaces.Doubt.UNEXPLAINED;
        BitSet written = presence.second();
        if ((needsFunction && routines.knownToSpare(table.name()))
                || IntStream.range(0, table.columns().size())
                        .anyMatch(i -> !written.get(i) && table.columns().get(i).autoIncrement())
                || (table.engine().equals("innodb")
                        && !catalog.referencesTo(table.name()).isEmpty())) {
            return false;
        }
        List<int[]> indexes = table.indexes().stream()
                .filter(Index::unique)
                .map(index -> table.positionsOf(table.columnsOf(index)))
                .toList();
        int[] key = table.positionsOf(table.keyColumns());
        AtomicBoolean trusted = new AtomicBoolean(doubt == PartialReplaces.Doubt.FUNCTION_AFTER_FIRST_ROW);
        Set<List<String>> suspects = new HashSet<>();
        reader.readLogged(rows, (before, after) -> {
            if (!trusted.getAndSet(false)
                    && before != null
                    && indexes.stream().anyMatch(index -> mayHaveMet(table, index, written, before, after))) {
                suspects.add(Selects.key(IntStream.of(key)
                        .filter(i -> before.content(i) == Row.Content.VALUE)
                        .mapToObj(i -> cell(before, i))));
            }
        });
        return !suspects.isEmpty()
                && !(needsFunction && (routines.spare(table.name()) || keptTheirKeys(table, written, suspects)));
    }

    /** Continues a sentence. */
    String remedy(PartialReplaces.Doubt doubt) {
        return "set binlog_row_image = FULL on the source"
                + (doubt != PartialReplaces.Doubt.UNEXPLAINED && routines.denied()
                        ? ", or let the job see its stored functions: GRANT SELECT ON mysql.proc TO "
                                + lookups.account()
                        : "");
    }

    /** Whether a unique index may have found the row under the values that a REPLACE was inserting. */
    private static boolean mayHaveMet(Table table, int[] index, BitSet written, Row before, @Nullable Row after) {
        return IntStream.of(index).allMatch(position -> {
            Column column = table.columns().get(position);
            if (!written.get(position)) {
                return mayHoldFill(before, position, column);
            }
            return after == null
                    || before.content(position) != Row.Content.VALUE
                    || column.type().holdsString()
                    || (after.content(position) == Row.Content.VALUE
                            && Arrays.equals(
                                    KeyEquality.identity(column.type(), cell(before, position)),
                                    KeyEquality.identity(column.type(), cell(after, position))));
        });
    }

    /** Whether the row may have the value that a REPLACE gives to a column which it leaves out. */
    private static boolean mayHoldFill(Row row, int position, Column column) {
        if (!(column.fill() instanceof Fill.Constant constant)) {
            return column.fill() instanceof Fill.Computed;
        } else if (row.content(position) != Row.Content.VALUE) {
            return row.content(position) == Row.Content.ABSENT;
        }
        byte[] cell = cell(row, position);
        // A collation may take other bytes for a default, or spaces for the empty string.
        return column.type().holdsString()
                ? constant.cell().length > 0 || new String(cell, UTF_8).trim().isEmpty()
                : Arrays.equals(cell, constant.cell());
    }

    private static byte[] cell(Row row, int position) {
        Bytes cell = new Bytes();
        row.write(position, CellEncoder.VERBATIM, cell);
        return cell.toArray();
    }

    /**
     * A REPLACE that leaves out the whole key gives its row the default key. So there was none if the source has no
     * such row, and still has these. Had later changes undone both, the log would put them right, or stop the job at a
     * row that the target lacks.
     */
    private boolean keptTheirKeys(Table table, BitSet written, Set<List<String>> keys) {
        List<Column> key = table.keyColumns();
        List<String> defaults = Selects.key(key.stream()
                .filter(column -> !written.get(table.columns().indexOf(column)))
                .flatMap(column ->
                        column.fill() instanceof Fill.Constant constant ? Stream.of(constant.cell()) : Stream.empty()));
        return !key.isEmpty()
                && defaults.size() == key.size()
                && keys.stream().allMatch(cells -> cells.size() == key.size())
                && lookups.count(table.name(), key, List.of(defaults)).equals(OptionalLong.of(0))
                && lookups.count(table.name(), key, List.copyOf(keys)).equals(OptionalLong.of(keys.size()));
    }
}
