package dev.literatim.source;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.Scope;
import dev.literatim.catalog.Step;
import dev.literatim.change.Batch;
import dev.literatim.change.Header;
import dev.literatim.source.signal.Signal;
import dev.literatim.text.CodePage;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.SourceOutput;
import org.jspecify.annotations.Nullable;

/**
 * Emits batches on the task's thread. The log's checkpointed state moves here and not where the log is read, so that it
 * holds only what is ahead of the next barrier.
 */
final class Emitter {
    private final Consumer<Signal> enumerator;
    private final Set<Long> announced = new HashSet<>();
    private final Set<String> codePagesSent = new HashSet<>();
    private Catalog catalog = new Catalog(Scope.UNKNOWN, List.of());
    private @Nullable Progress progress;

    Emitter(Consumer<Signal> enumerator) {
        this.enumerator = enumerator;
    }

    void startFrom(@Nullable PipelineState state) {
        catalog = state == null ? new Catalog(Scope.UNKNOWN, List.of()) : new Catalog(state.scope(), state.tables());
        progress = state == null ? null : state.progress();
    }

    void emit(Handover.Item item, SourceOutput<Batch> output) {
        for (Header.Announcement schema : item.schemas()) {
            if (announced.add(schema.layout().version())) {
                List<CodePage> fresh = new ArrayList<>(schema.codePages());
                fresh.removeIf(page -> !codePagesSent.add(page.charset()));
                output.collect(Batch.of(new Header.Announcement(schema.layout(), fresh), new byte[0]));
            }
        }
        if (item.oversize() == null) {
            output.collect(item.batch());
        } else {
            item.oversize().send(item.batch().header(), output::collect);
        }
        if (item.batch().header() instanceof Header.Span span) {
            progress = span.progress() == null ? progress : span.progress();
            if (span.change() != null) {
                catalog.apply(span.change());
                span.change().steps().forEach(this::report);
            }
        }
    }

    private void report(Step step) {
        if (step instanceof Step.BeginCopy begun) {
            enumerator.accept(new Signal.CopyBegun(begun.copy()));
        } else if (step instanceof Step.AbandonCopy abandoned) {
            enumerator.accept(new Signal.CopyAbandoned(abandoned.copy()));
        }
    }

    @Nullable
    String position() {
        return progress == null ? null : progress.position();
    }

    /** The decoders forget every schema at a barrier. */
    List<Split> barrier() {
        announced.clear();
        return progress == null ? List.of() : List.of(new Split.Log(0, catalog.stateAt(progress), List.of()));
    }
}
