package dev.literatim.filter;

import static java.util.Objects.requireNonNull;

import dev.literatim.encode.Unfit;
import dev.literatim.schema.Collator;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Asks the source about whole texts, many in one query where it can, and remembers what it said. */
final class Answers {
    /** A query spells a text twice, in hex, and must fit the smallest {@code max_allowed_packet} that is a default. */
    private static final int LONGEST_TEXT = 512 << 10;

    private static final long MOST_BYTES = 8 << 20;
    private static final int BYTES_OF_AN_ENTRY = 120;

    private record Question(TextQuestion topic, ByteBuffer text) {}

    private final Collator collator;
    private final Map<Question, Integer> known = new HashMap<>();
    private final Set<Question> open = new LinkedHashSet<>();
    private long bytes;
    private long misses;
    private boolean gathering;

    Answers(Collator collator) {
        this.collator = collator;
    }

    /** How often it has had to ask about one text by itself. */
    long misses() {
        return misses;
    }

    /** Runs tests whose results do not matter, and then asks all of their questions together. */
    void gather(Runnable tests) {
        forgetIfFull();
        gathering = true;
        try {
            tests.run();
        } finally {
            gathering = false;
        }
        askOpen();
    }

    /** Within {@link #gather}, -1 stands for an answer that is yet to come. */
    int to(TextQuestion topic, byte[] text) {
        Question question = new Question(topic, ByteBuffer.wrap(text));
        Integer answer = known.get(question);
        if (answer != null) {
            return answer;
        }
        if (text.length > LONGEST_TEXT) {
            throw new Unfit(
                    "a text of over 512 KB that only the source can compare, and that no query can take",
                    "Let --where test a shorter column, such as a stored generated one.");
        }
        // What does not fit is asked for later, by itself.
        if ((!gathering || bytes < 4 * MOST_BYTES) && open.add(question)) {
            bytes += BYTES_OF_AN_ENTRY + text.length;
        }
        if (gathering) {
            return -1;
        }
        misses++;
        askOpen();
        answer = requireNonNull(known.get(question));
        forgetIfFull();
        return answer;
    }

    private void forgetIfFull() {
        if (bytes > MOST_BYTES) {
            known.clear();
            bytes = 0;
        }
    }

    private void askOpen() {
        open.stream().collect(Collectors.groupingBy(Question::topic)).forEach((topic, questions) -> {
            int[] answers = topic.ask(
                    collator, questions.stream().map(one -> one.text().array()).toList());
            IntStream.range(0, answers.length).forEach(i -> known.put(questions.get(i), answers[i]));
        });
        open.clear();
    }
}
