package dev.literatim.source.vitess;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.catalog.TableFilter;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StreamFilterTest {
    private static final String LETTERS = "ab_]^-é😀";

    private static String word(Random random, String letters) {
        int[] points = letters.codePoints().toArray();
        return random.ints(1 + random.nextInt(3), 0, points.length)
                .mapToObj(i -> Character.toString(points[i]))
                .collect(joining());
    }

    private static List<String> some(Random random, int count, String prefix, String letters) {
        return Stream.generate(() -> prefix + word(random, letters))
                .limit(count)
                .toList();
    }

    @Test
    void matchesEveryIncludedNameAndNoExistingTableThatIsNot() {
        Random random = new Random(17);
        for (int round = 0; round < 2000; round++) {
            TableFilter filter = new TableFilter(
                    some(random, 1 + random.nextInt(2), "k.", "ab^***"),
                    some(random, random.nextInt(3), "k.", "ab]-*"));
            List<String> existing = some(random, 12, "", LETTERS);
            Predicate<String> regex =
                    Pattern.compile(StreamFilter.of(filter, "k", existing)).asMatchPredicate();
            Predicate<String> included = table -> filter.includes(new TableName("k", table));

            assertThat(existing.stream().filter(regex))
                    .as("%s", filter)
                    .containsExactlyElementsOf(
                            existing.stream().filter(included).toList());
            assertThat(some(random, 30, "", LETTERS).stream().filter(included).filter(regex.negate()))
                    .as("%s", filter)
                    .isEmpty();
        }
    }

    @Test
    void leavesOutExcludedNamesThatDoNotExist() {
        TableFilter filter = new TableFilter(List.of("k.*"), List.of("k.audit", "k.tmp_*", "other.orders"));

        assertThat(Stream.of("audit", "audits", "aud", "tmp_", "tmp_1", "tmp", "orders")
                        .filter(Pattern.compile(StreamFilter.of(filter, "k", List.of()))
                                .asMatchPredicate()))
                .containsExactly("audits", "aud", "tmp", "orders");
    }
}
