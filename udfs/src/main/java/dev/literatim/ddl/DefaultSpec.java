package dev.literatim.ddl;

import dev.literatim.schema.ColumnType;
import dev.literatim.schema.Fill;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The value of a DEFAULT clause. Its text is null for DEFAULT NULL, which is the same as none. */
record DefaultSpec(Literal value, @Nullable String text) {
    static DefaultSpec parse(Tokens in) {
        List<Literal> value = new ArrayList<>();
        String text = in.textOf(() -> value.add(Literal.parse(in)));
        return new DefaultSpec(value.get(0), value.get(0) instanceof Literal.Null ? null : text);
    }

    Fill fill(ColumnType type, Rules rules) {
        return value instanceof Literal.Null ? new Fill.Null() : new Fills(type, rules).of(value);
    }
}
