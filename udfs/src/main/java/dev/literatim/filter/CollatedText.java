package dev.literatim.filter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Collator;
import dev.literatim.text.Transcoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What is known of one collation: its characters' weights, which of them LIKE takes for the same, and whom to ask. */
final class CollatedText {
    /** It also stands for bytes that are no UTF-8, so the source is asked about any text that has it. */
    private static final int REPLACEMENT = 0xFFFD;

    private final Collation collation;
    private final Transcoder transcoder;
    private final Collator collator;
    private final Answers answers;
    private final boolean utf8;
    private final Alphabet weights;
    private final Map<List<Integer>, Alphabet> matches = new HashMap<>();
    private final Bytes decoded = new Bytes();

    CollatedText(Collation collation, Transcoder transcoder, Collator collator, Answers answers) {
        this.collation = collation;
        this.transcoder = transcoder;
        this.collator = collator;
        this.answers = answers;
        utf8 = Transcoder.isUtf8(collation.charset());
        weights = new Alphabet(Contractions.standingAlone(collation).and(this::hasOneCode), this::weigh);
    }

    private boolean hasOneCode(int character) {
        return character != REPLACEMENT
                && Character.getType(character) != Character.SURROGATE
                && transcoder.encode(Character.toString(character)) != null;
    }

    private byte[] encode(String text) {
        return requireNonNull(transcoder.encode(text));
    }

    /** Null if the bytes hold something that has no Unicode character. */
    @Nullable
    String decode(byte[] text) {
        if (utf8) {
            return new String(text, UTF_8);
        }
        return transcoder.toUtf8(text, 0, text.length, decoded.clear()) ? decoded.toString() : null;
    }

    /** Each character's weights at the first level, where they do not depend on its neighbours. */
    Alphabet weights() {
        return weights;
    }

    /** The weights with which the shorter of two texts is filled up. Empty if the collation does not pad. */
    byte @Nullable [] padding() {
        return collation.padsSpaces() ? weights.of(' ') : new byte[0];
    }

    // A collator cuts the weights of spaces off the end, so each character is weighed with a letter behind it.
    private List<byte @Nullable []> weigh(List<Integer> characters) {
        List<byte[]> weighed = collator.weights(
                collation,
                Stream.concat(Stream.of(""), characters.stream().map(Character::toString))
                        .map(text -> encode(text + "x"))
                        .toList());
        byte[] letter = weighed.get(0);
        List<byte @Nullable []> own = new ArrayList<>();
        for (byte[] both : weighed.subList(1, weighed.size())) {
            int length = both.length - letter.length;
            // The source cuts a long expansion short.
            boolean whole = length >= 0 && Arrays.equals(both, length, both.length, letter, 0, letter.length);
            own.add(whole ? Arrays.copyOf(both, length) : null);
        }
        return own;
    }

    /** For each character, 1 in the place of each of the pattern's {@link LikePattern#characters} that it matches. */
    Alphabet matchesOf(LikePattern pattern) {
        return matches.computeIfAbsent(
                pattern.characters(),
                sought -> new Alphabet(this::hasOneCode, characters -> match(characters, sought)));
    }

    private List<byte @Nullable []> match(List<Integer> characters, List<Integer> sought) {
        int[] alike = collator.like(
                collation,
                characters.stream()
                        .flatMap(character -> sought.stream()
                                .map(one -> new Collator.Pair(
                                        new Cursor(encode(Character.toString(character))),
                                        new Cursor(encode(LikePattern.escaped(one))))))
                        .toList());
        List<byte @Nullable []> facts = new ArrayList<>();
        for (int i = 0; i < characters.size(); i++) {
            byte[] fact = new byte[sought.size()];
            for (int j = 0; j < fact.length; j++) {
                fact[j] = (byte) alike[i * fact.length + j];
            }
            facts.add(fact);
        }
        return facts;
    }

    /** Gives the source's own answer for each text. */
    ToIntFunction<byte[]> asking(TextQuestion.Kind kind, List<byte[]> literals) {
        TextQuestion question = new TextQuestion(kind, collation, literals);
        return text -> answers.to(question, text);
    }
}
