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
import dev.literatim.filter.Sieve;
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
    private final @Nullable Sieve sieve;
    private @Nullable Format format;
    private final Map<Long, TableDecoder> byVersion = new HashMap<>();
    private final Transcoders transcoders = new Transcoders();

    public Decoders(Format format) {
        this(() -> format, null);
    }

    Decoders(Supplier<Format> formats, @Nullable Sieve sieve) {
        this.sieve = sieve;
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
                () -> byVersion.put(layout.version(), new TableDecoder(layout, known, transcoders, sieve)));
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
            decodeLogged(raw.cursor(), logBatch.routes(), out);
        } else if (raw.header() instanceof BatchHeader.SnapshotBatch snapshotBatch) {
            requireNonNull(byVersion.get(snapshotBatch.layout())).decodeCopied(raw.cursor(), out);
        }
    }

    private void decodeLogged(Cursor events, List<Route> routes, Bytes out) {
        long misses = sieve == null ? 0 : sieve.misses();
        boolean lookedAhead = false;
        while (events.hasMore()) {
            // Once a filter has had to ask the source, the rest of the batch shares one round of questions.
            if (sieve != null && !lookedAhead && sieve.misses() > misses) {
                sieve.lookAhead(() -> expect(events.copy(), routes));
                lookedAhead = true;
            }
            LoggedRows event = LoggedRows.read(events);
            Route route = routes.get(event.route());
            requireNonNull(byVersion.get(route.layout())).decodeLogged(event, route, out);
        }
    }

    private void expect(Cursor events, List<Route> routes) {
        while (events.hasMore()) {
            LoggedRows event = LoggedRows.read(events);
            requireNonNull(byVersion.get(routes.get(event.route()).layout())).expect(event);
        }
    }
}
