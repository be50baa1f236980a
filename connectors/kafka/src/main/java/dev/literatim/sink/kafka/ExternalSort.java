package dev.literatim.sink.kafka;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.change.TemporaryFile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sorts any number of sightings in bounded memory, by merging sorted runs from temporary files. */
final class ExternalSort implements AutoCloseable {
    private static final int MEMORY = 8 << 20;
    private static final int OVERHEAD = 64;
    private static final int BLOCK = 32 << 10;

    /** So many runs of one size are merged into one, which bounds the number of open files and their buffers. */
    private static final int FAN_IN = 32;

    private final Comparator<RowObservation> order;
    private final int memory;
    private final List<RowObservation> unsorted = new ArrayList<>();
    private final List<Run> runs = new ArrayList<>();
    private long held;
    private long spills;

    ExternalSort(Comparator<RowObservation> order) {
        this(order, MEMORY);
    }

    ExternalSort(Comparator<RowObservation> order, int memory) {
        this.order = order;
        this.memory = memory;
    }

    void add(RowObservation sighting) {
        unsorted.add(sighting);
        held += OVERHEAD + sighting.row().length;
        if (held >= memory) {
            spill();
        }
    }

    private void spill() {
        Run run = new Run();
        runs.add(run);
        unsorted.sort(order);
        unsorted.forEach(run::append);
        unsorted.clear();
        held = 0;
        for (long count = ++spills; count % FAN_IN == 0; count /= FAN_IN) {
            Run merged = new Run();
            runs.add(merged);
            List<Run> last = runs.subList(runs.size() - 1 - FAN_IN, runs.size() - 1);
            merge(last, merged::append);
            last.forEach(Run::close);
            last.clear();
        }
    }

    /** Passes on all that was added, in order. It can be called once. */
    void drain(Consumer<RowObservation> sorted) {
        if (runs.isEmpty()) {
            unsorted.sort(order);
            unsorted.forEach(sorted);
            unsorted.clear();
        } else {
            spill();
            merge(runs, sorted);
        }
    }

    private void merge(List<Run> some, Consumer<RowObservation> sorted) {
        record Front(RowObservation sighting, Run run) {}
        PriorityQueue<Front> fronts = new PriorityQueue<>(Comparator.comparing(Front::sighting, order));
        Consumer<Run> advance = run -> {
            RowObservation next = run.next();
            if (next != null) {
                fronts.add(new Front(next, run));
            }
        };
        some.forEach(advance);
        for (Front least = fronts.poll(); least != null; least = fronts.poll()) {
            sorted.accept(least.sighting());
            advance.accept(least.run());
        }
    }

    @Override
    public void close() {
        runs.forEach(Run::close);
    }

    /** Written whole and then read, in blocks that each begin with their size. */
    private static final class Run {
        private final TemporaryFile file = new TemporaryFile();
        private final Bytes unwritten = new Bytes();
        private Cursor block = new Cursor(new byte[0]);
        private long written;
        private long read;

        void append(RowObservation sighting) {
            if (unwritten.size() == 0) {
                unwritten.openSized();
            }
            sighting.write(unwritten);
            if (unwritten.size() >= BLOCK) {
                flush();
            }
        }

        private void flush() {
            if (unwritten.size() > 0) {
                unwritten.closeSized(Integer.BYTES);
                file.write(written, unwritten.array(), unwritten.size());
                written += unwritten.size();
                unwritten.clear();
            }
        }

        @Nullable
        RowObservation next() {
            flush();
            if (!block.hasMore() && read < written) {
                int size = (int) new Cursor(file.read(read, Integer.BYTES)).fixed(Integer.BYTES);
                block = new Cursor(file.read(read + Integer.BYTES, size));
                read += Integer.BYTES + size;
            }
            return block.hasMore() ? RowObservation.read(block) : null;
        }

        void close() {
            file.close();
        }
    }
}
