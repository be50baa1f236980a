package dev.literatim.flink.sequence;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.Progress;
import dev.literatim.change.Batch;
import dev.literatim.change.BatchHeader;
import dev.literatim.change.FragmentAssembler;
import dev.literatim.change.TemporarySpool;
import dev.literatim.decode.Decoders;
import dev.literatim.engine.Applier;
import dev.literatim.flink.rows.ResolverStage;
import dev.literatim.resolve.RowStore;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import java.util.Optional;

/**
 * Turns one reader's batches into changes: it resolves cascades, decodes the log, and keeps a table's logged changes
 * back until its copy has ended. The start of a large transaction waits in a temporary file until its end. That is not
 * checkpointed, since a restart reads the transaction again.
 */
public final class Sequencer implements AutoCloseable {
    private final Rewording rewording;
    private final ResolverStage resolver;
    private final Decoders decoders;
    private final OutputWriter writer;
    private final Applier applier;
    private final FragmentAssembler assembler = new FragmentAssembler();
    private final Bytes decoded = new Bytes();
    private final TemporarySpool unfinished = new TemporarySpool();

    /** Both stores must be checkpointed with the reader. */
    public Sequencer(Subscription subscription, RowStore rowStates, RowStore spools, ChangeOutput out) {
        SourceSettings settings = subscription.settings();
        rewording = subscription.rewording();
        resolver = new ResolverStage(settings, rowStates);
        decoders = new Decoders(settings.policy().format());
        writer = new OutputWriter(out, new StoredSpools(spools));
        applier = new Applier(writer, settings.policy().format(), settings.collator());
    }

    /** A failure of the user's own operators passes as it is, so that their job can restart. */
    public void take(Batch batch) {
        try {
            resolver.take(batch, this::decode);
            if (batch.header() instanceof BatchHeader.SchemaVersion schema) {
                decoders.learn(schema.codePages());
                decoders.learn(schema.layout());
            } else if (!batch.resolving()) {
                decode(batch);
            }
        } catch (Refusal | RetriableException e) {
            throw rewording.of(e);
        }
    }

    private void decode(Batch batch) {
        Optional<FragmentAssembler.Arrival> whole = assembler.accept(batch);
        if (batch.header() instanceof BatchHeader.SnapshotBatch copied) {
            // Its chunk reader has decoded it.
            whole.orElseThrow().use(rows -> decoded.put(rows.cursor()));
            writer.load(copied.chunk().copy(), new Cursor(decoded.array(), 0, decoded.size()));
        } else if (batch.header() instanceof BatchHeader.LogBatch logged) {
            whole.orElseThrow().use(raw -> decoders.decode(raw, decoded));
            apply(logged, new Cursor(decoded.array(), 0, decoded.size()));
        }
        decoded.clear();
    }

    private void apply(BatchHeader.LogBatch logBatch, Cursor segments) {
        Progress progress = logBatch.progress();
        if (progress == null) {
            unfinished.add(segments);
        } else {
            unfinished.replay(run -> applier.write(run, false));
            unfinished.close();
            applier.write(segments, true);
            applier.commit(progress, logBatch.change());
        }
        if (logBatch.refusal() != null) {
            throw logBatch.refusal().refusal();
        }
    }

    /** The source announces again the schema versions that are still in use. */
    public void barrier() {
        resolver.barrier();
        decoders.forgetLayouts();
    }

    @Override
    public void close() {
        resolver.close();
        assembler.close();
        unfinished.close();
    }
}
