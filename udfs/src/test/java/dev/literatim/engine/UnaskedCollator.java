package dev.literatim.engine;

import dev.literatim.schema.Collation;
import dev.literatim.schema.Collator;
import dev.literatim.schema.ColumnType;
import java.util.List;

/** For tests whose keys need no question to the source. */
public final class UnaskedCollator implements Collator {
    @Override
    public List<byte[]> weights(Collation collation, List<byte[]> texts) {
        throw new AssertionError("The source was asked for weights");
    }

    @Override
    public int[] compare(ColumnType type, List<Pair> pairs) {
        throw new AssertionError("The source was asked to compare");
    }

    @Override
    public int[] like(Collation collation, List<Pair> pairs) {
        throw new AssertionError("The source was asked to match");
    }

    @Override
    public int[] among(Collation collation, List<byte[]> texts, List<byte[]> members) {
        throw new AssertionError("The source was asked to search a list");
    }

    @Override
    public Collator fromUtf8() {
        return this;
    }

    @Override
    public void close() {}
}
