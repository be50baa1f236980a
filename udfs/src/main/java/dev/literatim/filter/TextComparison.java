package dev.literatim.filter;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Compares text with literals under a collation. Where the weights of the first level are known and differ, they
 * decide. That leaves the source the other spellings of a literal, and texts that may hold a contraction.
 */
final class TextComparison implements Predicate<byte[]> {
    /** How many bytes of a text's weights are read beyond those of the longest literal. Only padding needs any. */
    private static final int SPARE = 16;

    private final CollatedText text;
    private final Operator operator;

    private final List<byte[]> spellings;
    private final ToIntFunction<byte[]> asking;
    private final Bytes weights = new Bytes();
    private byte[] padding = {};

    /** The literals' weights, in order. It is empty if one has none, and null until the first text comes. */
    private @Nullable List<Cursor> weighed;

    private int enough;

    TextComparison(CollatedText text, Operator operator, List<byte[]> literals) {
        this.text = text;
        this.operator = operator;
        spellings = literals.stream().sorted(Arrays::compareUnsigned).toList();
        asking = literals.size() == 1
                ? text.asking(TextQuestion.Kind.ORDER, literals)
                : differing(text.asking(TextQuestion.Kind.AMONG, literals));
    }

    private static ToIntFunction<byte[]> differing(ToIntFunction<byte[]> among) {
        return value -> among.applyAsInt(value) == 1 ? 0 : 1;
    }

    @Override
    public boolean test(byte[] value) {
        return operator.holds(sign(value));
    }

    /** How the value compares with a sole literal, and 0 if it is among several. */
    private int sign(byte[] value) {
        if (Collections.binarySearch(spellings, value, Arrays::compareUnsigned) >= 0) {
            return 0;
        }
        weighed = weighed == null ? weighLiterals() : weighed;
        int byWeights = !weighed.isEmpty() && weigh(value, enough)
                ? ValueTest.sign(
                        Collections.binarySearch(weighed, new Cursor(weights.array(), 0, weights.size()), this::order))
                : 0;
        return byWeights == 0 ? asking.applyAsInt(value) : byWeights;
    }

    private List<Cursor> weighLiterals() {
        byte[] space = text.padding();
        if (space == null) {
            return List.of();
        }
        padding = space;
        List<Cursor> all = new ArrayList<>();
        for (byte[] literal : spellings) {
            if (!weigh(literal, Integer.MAX_VALUE)) {
                return List.of();
            }
            enough = Math.max(enough, weights.size() + SPARE);
            all.add(new Cursor(weights.toArray()));
        }
        all.sort(this::order);
        return all;
    }

    /** Leaves at least so many bytes of the value's weights, if it has them. False if they are not known. */
    private boolean weigh(byte[] value, int wanted) {
        String characters = text.decode(value);
        weights.clear();
        for (int at = 0; characters != null && at < characters.length(); ) {
            int character = characters.codePointAt(at);
            byte[] own = text.weights().of(character);
            // The character after the last one that counts must not join that one either.
            if (own == null || weights.size() >= wanted) {
                return own != null;
            }
            weights.put(own);
            at += Character.charCount(character);
        }
        return characters != null;
    }

    private int order(Cursor left, Cursor right) {
        for (int i = 0; i < Math.max(left.remaining(), right.remaining()); i++) {
            int sign = padded(left, i) - padded(right, i);
            if (sign != 0) {
                return sign;
            }
        }
        return 0;
    }

    private int padded(Cursor own, int at) {
        if (at < own.remaining()) {
            return Byte.toUnsignedInt(own.array()[at]);
        }
        return padding.length == 0 ? -1 : Byte.toUnsignedInt(padding[(at - own.remaining()) % padding.length]);
    }
}
