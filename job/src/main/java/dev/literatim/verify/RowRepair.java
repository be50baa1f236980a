package dev.literatim.verify;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.TableState;
import dev.literatim.change.Layout;
import dev.literatim.change.Oversize;
import dev.literatim.decode.TableDecoder;
import dev.literatim.encode.Fields;
import dev.literatim.position.Position;
import dev.literatim.schema.Column;
import dev.literatim.schema.Table;
import dev.literatim.sink.sql.PhysicalTable;
import dev.literatim.sink.sql.SqlCopy;
import dev.literatim.sink.sql.SqlSession;
import dev.literatim.sink.sql.SqlTarget;
import dev.literatim.source.server.SourceCharacterSets;
import dev.literatim.source.snapshot.Selects;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;

/**
 * Replaces spoiled rows with the source's, in one transaction during which the pipeline stands at the snapshot's
 * position.
 */
final class RowRepair {
    private static final int KEYS_AT_ONCE = 200;
    private static final int BYTES_AT_ONCE = 1 << 20;

    private final AlignedSnapshots<SqlCopy> moment;
    private final Table table;
    private final PhysicalTable place;
    private final TableDecoder decoder;
    private final Function<Column, String> cells;

    RowRepair(SqlTarget target, SourceCharacterSets charsets, AlignedSnapshots<SqlCopy> moment, Table table) {
        this.moment = moment;
        this.table = table;
        cells = Selects.cellsFor(table, target.format(), moment.source().version());
        Table mapped = target.mapping().table(table);
        place = new PhysicalTable(mapped.name(), mapped);
        decoder = new TableDecoder(
                new Layout(0, table, List.of(), false, moment.source().version()),
                target.format(),
                charsets::transcoder);
    }

    /** Rows cannot be found without a key, and replacing one would lose the columns that only the target has. */
    static boolean suffices(TableState table, Verdict verdict) {
        return !verdict.more()
                && !table.table().keyColumns().isEmpty()
                && table.kept().isEmpty()
                && verdict.differences().stream().noneMatch(difference -> difference.kind() == Difference.Kind.TABLE);
    }

    /** Returns false if the job has gone on meanwhile. */
    boolean mend(List<Verdict.Spoiled> rows) {
        if (moment.copy()
                .lock()
                .filter(Position.parse(moment.position())::contains)
                .isEmpty()) {
            return false;
        }
        moment.copy().replacingRows(place, () -> replace(rows));
        moment.copy().session().commit();
        return true;
    }

    private void replace(List<Verdict.Spoiled> rows) {
        delete(rows.stream()
                .map(Verdict.Spoiled::inTarget)
                .filter(Objects::nonNull)
                .toList());
        List<List<String>> wanted = rows.stream()
                .map(Verdict.Spoiled::inSource)
                .filter(Objects::nonNull)
                .toList();
        Bytes read = new Bytes();
        for (int i = 0; i < wanted.size(); i += KEYS_AT_ONCE) {
            moment.source().stream(
                    Selects.withKeys(table, cells, wanted.subList(i, Math.min(wanted.size(), i + KEYS_AT_ONCE))),
                    read,
                    start -> {
                        if (read.size() >= BYTES_AT_ONCE) {
                            write(read);
                        }
                    });
        }
        write(read);
    }

    private void write(Bytes read) {
        Bytes lines = new Bytes();
        decoder.decodeCopied(new Cursor(read.array(), 0, read.size()), lines);
        read.clear();
        Oversize.endTurn();
        // A row that was missing may have been written since.
        int[] key = place.table().positionsOf(place.table().keyColumns());
        List<List<Fields.Field>> keys = new ArrayList<>();
        for (Cursor in = new Cursor(lines.array(), 0, lines.size()); in.hasMore(); ) {
            keys.add(Arrays.stream(key).mapToObj(Fields.readLine(in)::get).toList());
        }
        delete(keys);
        if (lines.size() > 0) {
            moment.copy().rows().load(place, lines.array(), lines.size());
        }
    }

    private void delete(List<List<Fields.Field>> keys) {
        SqlSession session = moment.copy().session();
        for (int i = 0; i < keys.size(); i += KEYS_AT_ONCE) {
            session.execute(
                    "delete from " + place.name(),
                    "DELETE FROM " + session.dialect().quote(place.name()) + " WHERE "
                            + moment.copy()
                                    .rows()
                                    .among(
                                            place,
                                            place.table().keyColumns(),
                                            keys.subList(i, Math.min(keys.size(), i + KEYS_AT_ONCE))));
        }
    }
}
