package dev.literatim.connector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.schema.RetriableException;
import java.io.ByteArrayOutputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StandardOutputTest {
    private StandardOutput output;

    @ParameterizedTest
    @ValueSource(ints = {1, 100, (64 << 10) - 1, 64 << 10, 200_000})
    void anExitInTheMiddleOfAWriteEndsTheLineAndFailsTheRest(int width) {
        ByteArrayOutputStream printed = new ByteArrayOutputStream() {
            @Override
            public synchronized void write(byte[] bytes, int offset, int length) {
                super.write(bytes, offset, length);
                output.end();
            }
        };
        output = new StandardOutput(printed);
        String line = "x".repeat(width) + "\n";
        byte[] lines = ("-" + line.repeat(1_000_000 / width)).getBytes(UTF_8);

        assertThatThrownBy(() -> output.print(lines, 1, lines.length - 1)).isInstanceOf(RetriableException.class);
        assertThat(printed.size()).isPositive().isLessThan(lines.length - 1);
        assertThat(printed.size() % line.length()).isZero();
    }
}
