package dev.literatim.filter;

import dev.literatim.schema.Collation;
import dev.literatim.schema.Collator;
import dev.literatim.text.Transcoder;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** All that one thread has learned of how the source compares text. It outlasts the schema versions. */
final class SourceText {
    private final Collator collator;
    private final Answers answers;
    private final Map<Collation, CollatedText> collations = new HashMap<>();

    SourceText(Collator collator) {
        this.collator = collator;
        answers = new Answers(collator);
    }

    Answers answers() {
        return answers;
    }

    CollatedText under(Collation collation, Function<String, Transcoder> transcoders) {
        return collations.computeIfAbsent(
                collation,
                unused -> new CollatedText(collation, transcoders.apply(collation.charset()), collator, answers));
    }

    void disconnect() {
        collator.close();
    }
}
