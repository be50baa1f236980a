package dev.literatim.decode;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.change.Layout;
import dev.literatim.change.LoggedRows;
import dev.literatim.change.Route;
import dev.literatim.change.Segment;
import dev.literatim.encode.Format;
import dev.literatim.encode.Row;
import dev.literatim.encode.RowEncoder;
import dev.literatim.text.Transcoder;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Decodes and encodes the rows of one schema version, with every choice made beforehand. */
public final class TableDecoder {
    private final RowReader reader;
    private final RowEncoder encoder;

    public TableDecoder(Layout layout, Format format, Function<String, Transcoder> transcoders) {
        reader = new RowReader(layout, column -> format.hides(layout.table().name(), column), format.keepsJsonTypes());
        encoder = format.rowEncoder(layout.table(), transcoders);
    }

    public void decodeCopied(Cursor rows, Bytes out) {
        encoder.from("", System.currentTimeMillis());
        reader.readCopied(rows, row -> encoder.copied(row, out));
    }

    /** Appends the event's changes as {@link Segment}s, each row followed by its cascades. */
    public void decodeLogged(LoggedRows event, Route route, Bytes out) {
        encoder.from(event.gtid(), event.epochMillis());
        if (route.cascades().isEmpty()) {
            int mark = open(route.table(), route.copy(), event, out);
            reader.readLogged(
                    event,
                    event.kind() == LoggedRows.Kind.COPY
                            ? (none, row) -> encoder.copiedInLog(requireNonNull(row), out)
                            : (before, after) -> encode(before, after, route, out));
            out.closeSized(mark);
            return;
        }
        reader.readLogged(event, (before, after) -> {
            int mark = open(route.table(), route.copy(), event, out);
            encode(before, after, route, out);
            out.closeSized(mark);
            for (Route.Onward cascade : route.cascades()) {
                if (before != null
                        && (after == null
                                ? cascade.onDelete()
                                : !cascade.onDelete() && after.changed(cascade.columns()))) {
                    mark = open(cascade.table(), cascade.copy(), event, out);
                    encoder.cascaded(cascade.foreignKey(), cascade.columns(), before, after, out);
                    out.closeSized(mark);
                }
            }
        });
    }

    private static int open(long table, long copy, LoggedRows event, Bytes out) {
        return Segment.open(table, copy, event.gtid(), out);
    }

    private void encode(@Nullable Row before, @Nullable Row after, Route route, Bytes out) {
        if (before == null) {
            encoder.inserted(requireNonNull(after), out);
        } else if (after == null && route.mayBeGone()) {
            encoder.deletedIfPresent(before, out);
        } else if (after == null) {
            encoder.deleted(before, out);
        } else {
            encoder.updated(before, after, out);
        }
    }
}
