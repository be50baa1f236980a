package dev.literatim.sink.iceberg;

import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.TableState;
import dev.literatim.encode.CommitTime;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.iceberg.Table;

/**
 * The changes since the last commit, of all tables. The largest buffer becomes a {@link Part} whenever they take too
 * much memory.
 */
final class PendingRows {
    private static final long MOST_BYTES =
            Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 10);

    private final class OfTable {
        final TableShape shape;
        final List<String> parts = new ArrayList<>();
        /** By the ids of the source's tables. */
        final Map<Long, UnaryOperator<Cursor>> widenings = new HashMap<>();

        RowBuffer buffer;

        OfTable(TableShape shape) {
            this.shape = shape;
            buffer = newBuffer();
        }

        private RowBuffer newBuffer() {
            return shape.versions()
                    ? new VersionBuffer(!exact)
                    : new ChangeBuffer(
                            (!exact || shape.keepsDeleted()) && !shape.key().isEmpty());
        }

        private String writeTo(Table table) {
            try (DataFileWriter files =
                    new DataFileWriter(table, shape.spec(), shape.order(), () -> control.newFileName(epoch))) {
                return control.store(epoch, buffer.write(files));
            } catch (Refusal refusal) {
                throw refusal.aboutTarget(shape.name());
            }
        }

        void spill() {
            if (buffer.bytes() > 0) {
                parts.add(control.lake().find(shape.name()).map(this::writeTo).orElseGet(control::lostPart));
                bytes -= buffer.bytes();
                buffer = newBuffer();
            }
        }
    }

    private final ControlStore control;
    private final long epoch;
    private final boolean exact;
    private final Map<TableName, OfTable> tables = new LinkedHashMap<>();

    private long bytes;

    PendingRows(ControlStore control, long epoch, boolean exact) {
        this.control = control;
        this.epoch = epoch;
        this.exact = exact;
    }

    void add(TableState state, Supplier<TableShape> shape, Cursor changes) {
        add(state.name(), state.id(), shape, changes, 0);
    }

    /**
     * Takes a source table's changes for the Iceberg table of this name. The time is that of {@link RowBuffer#take}.
     */
    void add(TableName name, long source, Supplier<TableShape> shape, Cursor changes, long time) {
        OfTable table = tables.computeIfAbsent(name, unused -> new OfTable(shape.get()));
        UnaryOperator<Cursor> widening = table.widenings.computeIfAbsent(source, unused -> Widening.to(shape.get()));
        while (changes.hasMore()) {
            if (CommitTime.read(changes).isPresent()) {
                continue;
            }
            bytes -= table.buffer.bytes();
            table.buffer.take(changes, widening, time);
            bytes += table.buffer.bytes();
            if (bytes > MOST_BYTES) {
                Collections.max(tables.values(), Comparator.comparingLong(one -> one.buffer.bytes()))
                        .spill();
            }
        }
    }

    List<TableName> names() {
        return List.copyOf(tables.keySet());
    }

    /** Writes a table's changes out, and returns the locations of their parts. */
    List<String> drain(TableName name) {
        OfTable table = tables.remove(name);

        if (table == null) {
            return List.of();
        }
        table.spill();
        return table.parts;
    }
}
