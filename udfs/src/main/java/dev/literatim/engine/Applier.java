package dev.literatim.engine;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.TableState;
import dev.literatim.change.Segment;
import dev.literatim.encode.Format;
import dev.literatim.schema.Collator;
import dev.literatim.schema.Refusal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Applies the log to a target, in order. */
public final class Applier {
    /** Spooled changes are gathered up to this size, since each run costs the target a row, a document or a message. */
    private static final int RUN_BYTES = 512 << 10;

    private final TargetWriter writer;
    private final Format format;
    private final Collator collator;
    private final TransactionEnds ends;
    private final Map<Long, Bytes> unspooled = new LinkedHashMap<>();

    public Applier(TargetWriter writer, Format format, Collator collator) {
        this.writer = writer;
        this.format = format;
        this.collator = collator;
        ends = new TransactionEnds(format);
    }

    /**
     * The target may hold on to the bytes until the next commit.
     *
     * @param complete they end with the end of a transaction
     */
    public void write(Cursor segments, boolean complete) {
        List<Segment> live = new ArrayList<>();
        while (segments.hasMore()) {
            Segment segment = Segment.read(segments);
            if (segment.copy() == 0) {
                live.add(segment);
            } else {
                segment.write(unspooled.computeIfAbsent(segment.copy(), unused -> new Bytes()));
            }
        }
        writer.apply(ends.mark(live, complete));
        if (unspooled.values().stream().mapToLong(Bytes::size).sum() >= RUN_BYTES) {
            spool();
        }
    }

    /** See {@link TargetWriter#offerCommit}. */
    public boolean offerCommit(Progress progress) {
        return unspooled.isEmpty() && writer.offerCommit(progress);
    }

    /** To be called between source transactions. */
    public void commit(Progress progress, @Nullable CatalogChange change) {
        spool();
        if (change == null) {
            writer.commit(progress);
        } else {
            try {
                writer.commit(progress, new SchemaChange(change, writer.spools(), format, collator));
            } catch (Refusal refusal) {
                throw refusal.amid(
                        change.changed().stream().map(TableState::name).toList());
            }
        }
    }

    private void spool() {
        unspooled.forEach((copy, run) -> writer.spools().append(copy, run));
        unspooled.clear();
    }
}
