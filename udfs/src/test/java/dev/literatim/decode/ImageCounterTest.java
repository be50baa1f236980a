package dev.literatim.decode;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ImageCounterTest {
    @Test
    void countsRandomImagesAndGivesUpOnThoseThatAreCutShort() {
        Random random = new Random(1);
        for (int round = 0; round < 500; round++) {
            int[] widths = random.ints(1 + random.nextInt(20), ~4, 9)
                    .filter(width -> width != ~0)
                    .toArray();
            Bytes images = new Bytes();
            List<Integer> ends = new ArrayList<>(List.of(0));
            for (int left = widths.length == 0 ? 0 : 4; left > 0; left--) {
                ends.add(putImage(widths, random, images).size());
            }
            for (int length = 0; length <= images.size(); length++) {
                assertThat(ImageCounter.count(new Cursor(Arrays.copyOf(images.array(), length)), widths))
                        .isEqualTo(ends.indexOf(length));
            }
        }
    }

    private static Bytes putImage(int[] widths, Random random, Bytes out) {
        byte[] nulls = new byte[(widths.length + 7) / 8];
        random.nextBytes(nulls);
        out.put(nulls);
        for (int i = 0; i < widths.length; i++) {
            if (!BitSet.valueOf(nulls).get(i)) {
                int length = widths[i] < 0 ? random.nextInt(5) : widths[i];
                out.putFixed(length, widths[i] < 0 ? ~widths[i] : 0).put(new byte[length]);
            }
        }
        return out;
    }
}
