package dev.literatim.filter;

import java.util.List;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One fact about each character, which the source is asked for a block of characters at a time, and only once. */
final class Alphabet {
    private static final int BLOCK = 128;

    private final byte[] @Nullable [] @Nullable [] blocks = new byte[Character.MAX_CODE_POINT / BLOCK + 1][][];
    private final IntPredicate known;
    private final Function<List<Integer>, List<byte @Nullable []>> asking;

    /** @param known whether a character has such a fact */
    Alphabet(IntPredicate known, Function<List<Integer>, List<byte @Nullable []>> asking) {
        this.known = known;
        this.asking = asking;
    }

    byte @Nullable [] of(int character) {
        byte[] @Nullable [] block = blocks[character / BLOCK];
        if (block == null) {
            int first = character / BLOCK * BLOCK;
            List<Integer> characters =
                    IntStream.range(first, first + BLOCK).filter(known).boxed().toList();
            List<byte @Nullable []> facts = characters.isEmpty() ? List.of() : asking.apply(characters);
            block = new byte[BLOCK][];
            for (int i = 0; i < facts.size(); i++) {
                block[characters.get(i) - first] = facts.get(i);
            }
            blocks[character / BLOCK] = block;
        }
        return block[character % BLOCK];
    }
}
