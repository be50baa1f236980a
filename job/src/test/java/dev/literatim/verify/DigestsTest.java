package dev.literatim.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.compare.Reading;
import dev.literatim.compare.Rows;
import dev.literatim.compare.View;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

class DigestsTest {
    private static final List<View> VIEWS = List.of(view(), view());

    private static View view() {
        return new View(
                List.of("id", "v"),
                List.of(Reading.Look.NUMBER, Reading.Look.TEXT),
                new int[] {0},
                false,
                "t",
                List.of("id", "v"),
                List.of(),
                rows -> rows);
    }

    private static byte[][] row(int id, String value) {
        return new byte[][] {Integer.toString(id).getBytes(UTF_8), value.getBytes(UTF_8)};
    }

    private static Digests holding(int buckets, int rows, IntFunction<String> joined) {
        Digests digests = new Digests(VIEWS, buckets);
        List<Rows> views = digests.adding(() -> {});
        for (int id = 0; id < rows; id++) {
            views.get(0).accept(row(id, "own"));
            views.get(1).accept(row(id, joined.apply(id)));
        }
        return digests;
    }

    @Test
    void aDifferenceLeadsToItsRowInItsOwnView() {
        Digests source = holding(Digests.BUCKETS, 100, id -> "right");
        BitSet differing = source.differingFrom(holding(Digests.BUCKETS, 100, id -> id == 7 ? "wrong" : "right"));

        List<String> passed = new ArrayList<>();
        List<Rows> views = source.within(differing, view -> row -> passed.add(view + ":" + new String(row[0], UTF_8)));
        for (int id = 0; id < 100; id++) {
            views.get(0).accept(row(id, ""));
            views.get(1).accept(row(id, ""));
        }
        assertThat(passed).containsExactly("1:7");
        assertThat(source.rows()).isEqualTo(100);
    }

    @Test
    void largeBucketsAreTakenInTurnsOnlyWhereTheyCanBeReadAgain() {
        Digests source = holding(4, 120_000, id -> "right");
        Digests target = holding(4, 120_000, id -> "wrong");

        BitSet left = source.differingFrom(target);
        assertThat(source.takeFitting(left, 1000, target).cardinality()).isEqualTo(2);
        assertThat(left.cardinality()).isEqualTo(2);
        assertThat(Digests.take(source.differingFrom(target), 1000).cardinality())
                .isEqualTo(4);
        assertThat(Digests.take(source.differingFrom(target), 3).cardinality()).isEqualTo(3);
    }
}
