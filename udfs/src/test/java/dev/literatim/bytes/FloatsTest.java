package dev.literatim.bytes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FloatsTest {
    private static String printed(double value) {
        Bytes out = new Bytes();
        Floats.putDouble(value, out);
        return out.toString();
    }

    @ParameterizedTest
    @CsvSource({
        "0, 0",
        "-0.0, -0",
        "1, 1",
        "0.1, 0.1",
        "1e14, 100000000000000",
        "1e15, 1e15",
        "1.5e-7, 0.00000015",
        "1e-16, 1e-16",
        "2e23, 2e23",
        "4.9e-324, 5e-324",
        "1.7976931348623157e308, 1.7976931348623157e308"
    })
    void laysNumbersOutAsMySqlDoes(double value, String text) {
        assertThat(printed(value)).isEqualTo(text);
    }

    @Test
    void findsTheSameDigitsAsJackson() {
        Random random = new Random(1);
        for (int i = 0; i < 200_000; i++) {
            long fraction = i % 8 == 0 ? 0 : random.nextLong(1L << 52);
            double wide = Double.longBitsToDouble((random.nextLong(1, 0x7FF) << 52) | fraction);
            float narrow = Float.intBitsToFloat((random.nextInt(1, 0xFF) << 23) | (int) (fraction >> 29));
            Bytes out = new Bytes();
            Floats.putFloat(narrow, out);
            assertThat(new BigDecimal(printed(wide))).isEqualByComparingTo(NumberOutput.toString(wide, true));
            assertThat(new BigDecimal(out.toString())).isEqualByComparingTo(NumberOutput.toString(narrow, true));
        }
    }

    @Test
    void refusesWhatNoColumnCanHold() {
        assertThatThrownBy(() -> printed(Double.NaN)).isInstanceOf(Damaged.class);
    }
}
