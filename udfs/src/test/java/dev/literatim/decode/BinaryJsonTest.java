package dev.literatim.decode;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Damaged;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class BinaryJsonTest {
    /** An object whose one member is an array of an inlined number, a string, a double and an opaque decimal. */
    private static final byte[] DOCUMENT = HexFormat.of()
            .parseHex("00" + "01002d00" + "0b000100" + "020c00" + "6b" + "04002100" + "05ffff" + "0c1000" + "0b1300"
                    + "0f1b00" + "02610a" + "000000000000f03f" + "f60402018105");

    private static String printed(byte[] binary) {
        Bytes out = new Bytes();
        BinaryJson.CURRENT.print(binary, 0, binary.length, out);
        return out.toString();
    }

    @Test
    void printsAsMySqlDoes() {
        assertThat(printed(DOCUMENT)).isEqualTo("{\"k\": [-1, \"a\\n\", 1.0, 1.5]}");
    }

    @Test
    void refusesAnArrayThatHoldsItself() {
        assertThatThrownBy(() -> printed(HexFormat.of().parseHex("02" + "01000700" + "020000")))
                .hasMessageContaining("without end");
    }

    @Test
    @Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void damagedBytesGiveBoundedTextOrARefusal() {
        Random random = new Random(1);
        int refused = 0;
        for (int round = 0; round < 300_000; round++) {
            byte[] damaged = Arrays.copyOf(DOCUMENT, DOCUMENT.length - (round % 10 == 0 ? random.nextInt(20) : 0));
            for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
                damaged[random.nextInt(damaged.length)] = (byte) random.nextInt(random.nextBoolean() ? 16 : 256);
            }
            try {
                assertThat(printed(damaged).length()).isLessThan(50 * DOCUMENT.length);
            } catch (Damaged refusal) {
                refused++;
            }
        }
        assertThat(refused).isBetween(1000, 299_000);
    }
}
