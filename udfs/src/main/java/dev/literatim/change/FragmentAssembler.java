package dev.literatim.change;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gathers the fragments of {@link Oversize} batches. */
public final class FragmentAssembler implements AutoCloseable {
    private final Map<Long, Oversize> begun = new HashMap<>();

    /** A whole batch. If it is oversize, its bytes are still in their file. */
    public record Arrival(Batch batch, @Nullable Oversize bytes) {
        /** Runs work on the batch, once. The work must not hold on to oversize bytes, or wait for another stage. */
        public void use(Consumer<Batch> work) {
            if (bytes == null) {
                work.accept(batch);
            } else {
                bytes.use(loaded -> work.accept(Batch.of(batch.header(), loaded)));
            }
        }
    }

    /** Empty for a fragment. */
    public Optional<Arrival> accept(Batch batch) {
        if (batch.header() instanceof BatchHeader.Fragment fragment) {
            begun.computeIfAbsent(fragment.of(), unused -> new Oversize()).append(batch.bytes(), batch.length());
            return Optional.empty();
        }
        return Optional.of(new Arrival(batch, begun.remove(batch.identity())));
    }

    @Override
    public void close() {
        begun.values().forEach(Oversize::close);
    }
}
