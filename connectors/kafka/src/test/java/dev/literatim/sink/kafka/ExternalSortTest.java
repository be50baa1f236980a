package dev.literatim.sink.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExternalSortTest {
    @ParameterizedTest
    @CsvSource({"0, 100", "500, 1000000", "31, 1", "32, 1", "1100, 1", "9000, 100000"})
    void sortsInMemoryAndThroughEachLevelOfMerging(int count, int memory) {
        Random random = new Random(count);
        Comparator<RowObservation> order = RowObservation.BY_ROW.thenComparingLong(RowObservation::offset);
        List<RowObservation> given = new ArrayList<>();
        List<String> sorted = new ArrayList<>();
        try (ExternalSort sort = new ExternalSort(order, memory)) {
            for (int i = 0; i < count; i++) {
                byte[] row = new byte[random.nextInt(40)];
                random.nextBytes(row);
                given.add(new RowObservation(random.nextInt(3), random.nextBoolean(), row, random.nextLong(), i - 5));
                sort.add(given.get(i));
            }
            sort.drain(sighting -> sorted.add(text(sighting)));
        }
        assertThat(sorted)
                .isEqualTo(
                        given.stream().sorted(order).map(ExternalSortTest::text).toList());
    }

    private static String text(RowObservation one) {
        return List.of(one.partition(), one.keyed(), Arrays.toString(one.row()), one.offset(), one.copies())
                .toString();
    }
}
