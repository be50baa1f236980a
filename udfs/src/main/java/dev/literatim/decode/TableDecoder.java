package dev.literatim.decode;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.change.Layout;
import dev.literatim.change.LoggedRows;
import dev.literatim.change.RangedChange;
import dev.literatim.change.Route;
import dev.literatim.change.Segment;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.Format;
import dev.literatim.encode.Row;
import dev.literatim.encode.RowEncoder;
import dev.literatim.filter.FilteredRows;
import dev.literatim.filter.Sieve;
import dev.literatim.schema.Table;
import dev.literatim.text.Transcoder;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Decodes and encodes the rows of one schema version, with every choice made beforehand. */
public final class TableDecoder {
    private final Table table;
    private final int[] key;
    private final RowReader reader;
    private final RowEncoder encoder;
    private final @Nullable FilteredRows filtered;

    public TableDecoder(Layout layout, Format format, Function<String, Transcoder> transcoders) {
        this(layout, format, transcoders, null);
    }

    TableDecoder(Layout layout, Format format, Function<String, Transcoder> transcoders, @Nullable Sieve sieve) {
        table = layout.table();
        key = table.positionsOf(table.keyColumns());
        reader = new RowReader(layout, column -> format.hides(table.name(), column), format.keepsJsonTypes());
        RowEncoder spelling =
                layout.masked() ? format.maskedRowEncoder(table, transcoders) : format.rowEncoder(table, transcoders);
        filtered = sieve == null
                ? null
                : sieve.before(spelling, layout, transcoders).orElse(null);
        encoder = filtered == null ? spelling : filtered;
    }

    /** Shows the table's row filter an event that is yet to be decoded. */
    void expect(LoggedRows event) {
        if (filtered != null) {
            reader.readLogged(event, (before, after) -> {
                filtered.expect(before);
                filtered.expect(after);
            });
        }
    }

    public void decodeCopied(Cursor rows, Bytes out) {
        encoder.from("", System.currentTimeMillis(), false);
        reader.readCopied(rows, row -> encoder.copied(row, out));
    }

    /** Appends the event's changes as a {@link Segment}. */
    public void decodeLogged(LoggedRows event, Route route, Bytes out) {
        begin(event, route);
        int mark = Segment.open(route.table(), route.copy(), event.gtid(), out);
        reader.readLogged(event, visitor(event, route, out));
        out.closeSized(mark);
    }

    private void begin(LoggedRows event, Route route) {
        encoder.from(event.gtid(), event.epochMillis(), route.role() == Route.Role.CASCADED);
    }

    private RowReader.Visitor visitor(LoggedRows event, Route route, Bytes out) {
        if (event.kind() == LoggedRows.Kind.COPY) {
            return (none, row) -> encoder.copiedInLog(requireNonNull(row), out);
        }
        if (route.role() == Route.Role.PARENT) {
            int[] columns =
                    table.positionsOf(table.columnsOf(table.foreignKeys().get(route.foreignKey())));
            return (before, after) ->
                    encoder.parentChanged(route.foreignKey(), columns, requireNonNull(before), after, out);
        }
        return route.ranged()
                ? (before, after) -> encodeWithKeys(event, before, after, route, out)
                : (before, after) -> encode(before, after, route, out);
    }

    /** Writes a {@link RangedChange}. */
    private void encodeWithKeys(LoggedRows event, @Nullable Row before, @Nullable Row after, Route route, Bytes out) {
        boolean moves = before != null && after != null && after.changed(key);
        out.put(moves ? 1 : 0);
        encodeWithKey(event, before, after, route, out);
        if (moves) {
            encodeWithKey(event, before, null, route, out);
            encodeWithKey(event, null, after, route, out);
        }
    }

    private void encodeWithKey(LoggedRows event, @Nullable Row before, @Nullable Row after, Route route, Bytes out) {
        Row keyed = before == null ? requireNonNull(after) : before;
        int mark = out.openSized();
        for (int column : key) {
            int cell = out.openSized();
            keyed.write(column, CellEncoder.VERBATIM, out);
            out.closeSized(cell);
        }
        out.closeSized(mark);
        // It may be replayed without the changes before it.
        begin(event, route);
        mark = out.openSized();
        encode(before, after, route, out);
        out.closeSized(mark);
    }

    private void encode(@Nullable Row before, @Nullable Row after, Route route, Bytes out) {
        if (before == null) {
            encoder.inserted(requireNonNull(after), out);
        } else if (after == null && route.role() == Route.Role.MAYBE_GONE) {
            encoder.deletedIfPresent(before, out);
        } else if (after == null) {
            encoder.deleted(before, out);
        } else {
            encoder.updated(before, after, out);
        }
    }
}
