package dev.literatim.decode;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.change.Batch;
import dev.literatim.change.BatchHeader;
import dev.literatim.change.Layout;
import dev.literatim.change.LoggedRows;
import dev.literatim.change.Route;
import dev.literatim.encode.Format;
import dev.literatim.schema.Refusal;
import dev.literatim.text.CodePage;
import dev.literatim.text.Transcoders;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Decodes batches, with one decoder for each schema version that it has been given. */
public final class Decoders {
    private final Supplier<Format> formats;
    private @Nullable Format format;
    private final Map<Long, TableDecoder> byVersion = new HashMap<>();
    private final Transcoders transcoders = new Transcoders();

    public Decoders(Format format) {
        this(() -> format);
    }

    Decoders(Supplier<Format> formats) {
        this.formats = formats;
    }

    public void learn(List<CodePage> pages) {
        transcoders.learn(pages);
    }

    public void learn(Layout layout) {
        format = format == null ? formats.get() : format;
        Format known = format;
        Refusal.within(
                layout.table().name(),
                () -> byVersion.put(layout.version(), new TableDecoder(layout, known, transcoders)));
    }

    boolean knows(long version) {
        return byVersion.containsKey(version);
    }

    public void forgetLayouts() {
        byVersion.clear();
    }

    public void decode(Batch raw, Bytes out) {
        // Enough for base64, so that a large row is seldom copied for want of room.
        out.reserve(raw.length() / 5 * 7);
        if (raw.header() instanceof BatchHeader.LogBatch logBatch) {
            for (Cursor events = raw.cursor(); events.hasMore(); ) {
                LoggedRows event = LoggedRows.read(events);
                Route route = logBatch.routes().get(event.route());
                requireNonNull(byVersion.get(route.layout())).decodeLogged(event, route, out);
            }
        } else if (raw.header() instanceof BatchHeader.SnapshotBatch snapshotBatch) {
            requireNonNull(byVersion.get(snapshotBatch.layout())).decodeCopied(raw.cursor(), out);
        }
    }
}
