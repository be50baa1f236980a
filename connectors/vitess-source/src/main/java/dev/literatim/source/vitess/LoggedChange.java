package dev.literatim.source.vitess;

import dev.literatim.change.LoggedRows;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One row's change, in cell form. An insert has no row before, and a delete none after. */
record LoggedChange(
        @Nullable List<byte @Nullable []> before, @Nullable List<byte @Nullable []> after) {
    Stream<List<byte @Nullable []>> rows() {
        return Stream.concat(Stream.ofNullable(before), Stream.ofNullable(after));
    }

    LoggedRows.Kind kind() {
        return before == null
                ? LoggedRows.Kind.INSERT
                : after == null ? LoggedRows.Kind.DELETE : LoggedRows.Kind.UPDATE;
    }
}
