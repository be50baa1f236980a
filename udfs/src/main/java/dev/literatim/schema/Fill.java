package dev.literatim.schema;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What the server puts in a column for which it is given no value: in an INSERT that leaves the column out, and in the
 * existing rows when the column is added. For a NOT NULL column without a DEFAULT that is the type's implicit value.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
    @JsonSubTypes.Type(value = Fill.Null.class, name = "null"),
    @JsonSubTypes.Type(value = Fill.Constant.class, name = "constant"),
    @JsonSubTypes.Type(value = Fill.Computed.class, name = "computed")
})
public sealed interface Fill {
    record Null() implements Fill {}

    /** A value that is known exactly, in its cell form (see the {@code decode} package). */
    record Constant(byte[] cell) implements Fill {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Constant constant && Arrays.equals(cell, constant.cell);
        }

        @Override
        public int hashCode() {
            return Arrays.hashCode(cell);
        }
    }

    /** Only the server knows: an expression, a counter, a generated column, or a literal that it would convert. */
    record Computed() implements Fill {}
}
