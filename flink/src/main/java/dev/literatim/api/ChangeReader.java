package dev.literatim.api;

import dev.literatim.bytes.Cursor;
import dev.literatim.flink.sequence.ChangeOutput;
import dev.literatim.schema.TableName;
import java.util.function.Consumer;

/** Makes a {@link Change} of each that {@link ChangeFormat} has spelled. */
record ChangeReader(Consumer<Change> out) implements ChangeOutput {
    @Override
    public void changes(Cursor encoded) {
        while (encoded.hasMore()) {
            out.accept(new Change(encoded.sized().rest()));
        }
    }

    @Override
    public void emptied(TableName table, long epochMillis, String cause) {
        out.accept(ChangeFormat.truncation(table, epochMillis));
    }
}
