package dev.literatim.filter;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.literatim.schema.Collator;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The right side of LIKE. Under every collation the source matches it one character at a time, and pads nothing.
 *
 * @param parts code points and wildcards
 * @param at how many characters of the condition come before it
 */
record LikePattern(List<Integer> parts, int at) implements Serializable {
    private static final int ONE = -1;
    private static final int ANY = -2;

    static LikePattern of(Term string, int escape) {
        int[] points = string.text().codePoints().toArray();
        List<Integer> parts = new ArrayList<>();
        for (int i = 0; i < points.length; i++) {
            if (points[i] == escape && i + 1 == points.length) {
                throw string.misfit("the pattern ends in its escape character", "Double that character.");
            }
            parts.add(points[i] == escape ? points[++i] : points[i] == '_' ? ONE : points[i] == '%' ? ANY : points[i]);
        }
        return new LikePattern(List.copyOf(parts), string.at());
    }

    /** The same for a binary column, where each byte of a character's UTF-8 is a part. */
    LikePattern inBytes() {
        return new LikePattern(
                parts.stream()
                        .flatMap(part -> part < 0
                                ? Stream.of(part)
                                : new String(Character.toString(part).getBytes(UTF_8), ISO_8859_1)
                                        .chars()
                                        .boxed())
                        .toList(),
                at);
    }

    /** Spelled with {@link Collator#LIKE_ESCAPE}. */
    String text() {
        return parts.stream()
                .map(part -> part == ONE ? "_" : part == ANY ? "%" : escaped(part))
                .collect(joining());
    }

    static String escaped(int character) {
        boolean special = character == '_' || character == '%' || character == Collator.LIKE_ESCAPE;
        return (special ? String.valueOf(Collator.LIKE_ESCAPE) : "") + Character.toString(character);
    }

    /** Those that are no wildcard, each once. */
    List<Integer> characters() {
        return parts.stream().filter(part -> part >= 0).distinct().toList();
    }

    Matching matching() {
        List<Integer> characters = characters();
        return new Matching(parts.stream()
                .mapToInt(part -> part < 0 ? part : characters.indexOf(part))
                .toArray());
    }

    /** The pattern, with each character as its place among {@link #characters}. */
    static final class Matching {
        private final int[] parts;

        private Matching(int[] parts) {
            this.parts = parts;
        }

        /**
         * Null if it comes to a character that is not known.
         *
         * @param alike for a character of the text, 1 in the place of each of the pattern's that it matches
         */
        @Nullable
        Boolean matches(String text, IntFunction<byte @Nullable []> alike) {
            int part = 0;
            int afterAny = -1;
            int anyTookUpTo = 0;
            for (int at = 0; at < text.length(); ) {
                int character = text.codePointAt(at);
                byte[] matched = alike.apply(character);
                if (matched == null) {
                    return null;
                } else if (part < parts.length && parts[part] == ANY) {
                    afterAny = ++part;
                    anyTookUpTo = at;
                    if (part == parts.length) {
                        return true;
                    }
                } else if (part < parts.length && (parts[part] == ONE || matched[parts[part]] == 1)) {
                    part++;
                    at += Character.charCount(character);
                } else if (afterAny >= 0) {
                    part = afterAny;
                    anyTookUpTo += Character.charCount(text.codePointAt(anyTookUpTo));
                    at = anyTookUpTo;
                } else {
                    return false;
                }
            }
            while (part < parts.length && parts[part] == ANY) {
                part++;
            }
            return part == parts.length;
        }
    }
}
