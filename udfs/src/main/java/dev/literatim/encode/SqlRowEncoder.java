package dev.literatim.encode;

import dev.literatim.bytes.Bytes;
import dev.literatim.schema.Table;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes copied rows as plain lines of {@link Fields}, and logged changes as {@link Operation}s. */
final class SqlRowEncoder implements RowEncoder {
    private final CellEncoder[] encoders;
    private final int[] all;
    private final int[] key;
    private final boolean keyless;

    /** The columns that are written whatever the log says of their former values. */
    private final BitSet alwaysWritten = new BitSet();

    /** Those that rule out an {@link Amendment} if they change. */
    private final int[] loadedOnly;

    SqlRowEncoder(Table table, CellEncoder[] encoders) {
        this.encoders = encoders;
        all = IntStream.range(0, encoders.length).toArray();
        keyless = table.keyColumns().isEmpty();
        key = keyless ? all : table.positionsOf(table.keyColumns());
        IntStream.of(all)
                .filter(i -> table.columns().get(i).generatedFrom() != null)
                .forEach(alwaysWritten::set);
        // Only removing every row first lets unique values move between rows.
        loadedOnly = table.positionsOf(table.indexes().stream()
                .filter(index -> index.unique() && index.onColumnsOnly())
                .flatMap(index -> table.columnsOf(index).stream())
                .distinct()
                .toList());
    }

    @Override
    public void from(String gtid, long epochMillis, boolean cascaded) {}

    @Override
    public void copied(Row row, Bytes out) {
        fields(row, all, out);
        out.put('\n');
    }

    @Override
    public void copiedInLog(Row row, Bytes out) {
        inserted(row, out);
    }

    @Override
    public void inserted(Row row, Bytes out) {
        change(Operation.INSERT, row, keyless ? null : row, out);
    }

    @Override
    public void updated(Row before, Row after, Bytes out) {
        if (!after.complete()) {
            change(Operation.PATCH, before, after, out);
        } else if (keyless || after.changed(key)) {
            change(Operation.SUPERSEDE, before, null, out);
            inserted(after, out);
        } else {
            replaced(before, after, out);
        }
    }

    private void replaced(Row before, Row after, Bytes out) {
        int code = out.size();
        identify(Operation.UPDATE, before, out);
        int mark = out.openSized();
        int start = out.size();
        fields(after, all, out);
        out.put('\n');
        if (out.size() - start >= Amendment.SHORTEST_LINE
                && !after.changed(loadedOnly)
                && Amendment.append(out, start, column -> alwaysWritten.get(column) || after.changed(column))) {
            out.array()[code] = (byte) Operation.AMEND.code();
        }
        out.closeSized(mark);
    }

    @Override
    public void deleted(Row row, Bytes out) {
        change(Operation.DELETE, row, null, out);
    }

    @Override
    public void deletedIfPresent(Row row, Bytes out) {
        change(Operation.DELETE_IF_PRESENT, row, null, out);
    }

    @Override
    public void parentChanged(int foreignKey, int[] columns, Row before, @Nullable Row after, Bytes out) {
        int mark = out.put((after == null ? Operation.PARENT_DELETED : Operation.PARENT_UPDATED).code())
                .openSized();
        fields(before, columns, out.putFixed(foreignKey, 2));
        out.closeSized(mark);
        line(after, columns, out);
    }

    private void change(Operation operation, Row identity, @Nullable Row row, Bytes out) {
        identify(operation, identity, out);
        line(row, all, out);
    }

    private void identify(Operation operation, Row identity, Bytes out) {
        int mark = out.put(operation.code()).openSized();
        fields(identity, key, out);
        out.closeSized(mark);
    }

    private void line(@Nullable Row row, int[] columns, Bytes out) {
        int mark = out.openSized();
        if (row != null) {
            fields(row, columns, out);
            out.put('\n');
        }
        out.closeSized(mark);
    }

    private void fields(Row row, int[] columns, Bytes out) {
        for (int i = 0; i < columns.length; i++) {
            if (i > 0) {
                out.put('\t');
            }
            int column = columns[i];
            switch (row.content(column)) {
                case VALUE -> row.write(column, encoders[column], out);
                case NULL -> Fields.mark(Fields.NULL, out);
                case ABSENT -> Fields.mark(Fields.ABSENT, out);
                case EDITS -> Fields.putEdits(row.edits(column), out);
            }
        }
    }
}
