package dev.literatim.filter;

import dev.literatim.bytes.Cursor;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Collator;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the source is asked about a text that its characters do not settle. */
final class TextQuestion {
    enum Kind {
        /** The sign of its comparison with the literal. */
        ORDER,
        /** 1 if it matches the pattern. */
        LIKE,
        /** 1 if it equals any of the literals. */
        AMONG
    }

    private final Kind kind;
    private final Collation collation;
    private final List<byte[]> literals;

    /** A list of literals may be long, and is looked up for each row. */
    private final String identity;

    TextQuestion(Kind kind, Collation collation, List<byte[]> literals) {
        this.kind = kind;
        this.collation = collation;
        this.literals = literals;
        identity = (kind + " " + collation.name() + " "
                        + literals.stream().map(Printer::hex).toList())
                .intern();
    }

    int[] ask(Collator collator, List<byte[]> texts) {
        List<Collator.Pair> pairs = texts.stream()
                .map(text -> new Collator.Pair(new Cursor(text), new Cursor(literals.get(0))))
                .toList();
        return switch (kind) {
            case ORDER ->
                collator.compare(new ColumnType(DataType.VARCHAR, 0, 0, false, false, collation, List.of()), pairs);
            case LIKE -> collator.like(collation, pairs);
            case AMONG -> collator.among(collation, texts, literals);
        };
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TextQuestion question && identity.equals(question.identity);
    }

    @Override
    public int hashCode() {
        return identity.hashCode();
    }
}
