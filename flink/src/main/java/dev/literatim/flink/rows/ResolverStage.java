package dev.literatim.flink.rows;

import dev.literatim.capture.SourceSettings;
import dev.literatim.change.Batch;
import dev.literatim.change.BatchHeader;
import dev.literatim.change.FragmentAssembler;
import dev.literatim.change.Oversize;
import dev.literatim.resolve.Resolver;
import dev.literatim.resolve.RowStore;
import dev.literatim.schema.Collator;
import dev.literatim.schema.Generator;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Runs the {@link Resolver} over the batches that are meant for it, with the connections that it needs. */
public final class ResolverStage implements AutoCloseable {
    private final Collator collator;
    private final Generator generator;
    private final Resolver resolver;
    private final FragmentAssembler assembler = new FragmentAssembler();

    public ResolverStage(SourceSettings settings, RowStore store) {
        collator = settings.collator();
        generator = settings.generator();
        resolver = new Resolver(settings.policy().format(), settings.policy().rowFilters(), store, collator, generator);
    }

    /** Takes every batch of the source, and answers only those that are {@link Batch#resolving}. */
    public void take(Batch batch, Consumer<Batch> out) {
        if (batch.header() instanceof BatchHeader.SchemaVersion schema) {
            resolver.learn(schema);
        } else if (batch.resolving()) {
            assembler.accept(batch).ifPresent(whole -> resolve(whole, out));
        }
    }

    /** While an oversize batch is on the heap nothing may wait for the decoders, so its parts wait on disk. */
    private void resolve(FragmentAssembler.Arrival arrival, Consumer<Batch> out) {
        List<Map.Entry<BatchHeader, Oversize>> waiting = new ArrayList<>();
        try {
            arrival.use(whole -> resolver.resolve(whole, (header, rows) -> {
                if (arrival.bytes() != null) {
                    waiting.add(Map.entry(header, Oversize.taking(rows)));
                } else if (rows.size() > Oversize.FROM_BYTES) {
                    Oversize.taking(rows).send(header, out);
                } else {
                    out.accept(new Batch(header, rows.array(), rows.size()));
                    rows.clear();
                }
            }));
            waiting.forEach(part -> part.getValue().send(part.getKey(), out));
        } finally {
            waiting.forEach(part -> part.getValue().close());
        }
    }

    /** The source announces again the schema versions that are still in use. */
    public void barrier() {
        resolver.forgetLayouts();
        // The source might drop a connection that is idle for long.
        collator.close();
        generator.close();
    }

    @Override
    public void close() {
        assembler.close();
        collator.close();
        generator.close();
    }
}
