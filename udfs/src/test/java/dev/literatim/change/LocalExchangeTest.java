package dev.literatim.change;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LocalExchangeTest {
    private static final int SIZE = 100_000;

    private final BatchSerializer serializer = new BatchSerializer();
    private final DataOutputSerializer buffers = new DataOutputSerializer(1);

    @AfterEach
    void forbid() {
        LocalExchange.allow(0);
    }

    /** Returns the bytes that it has taken in Flink's buffers. */
    private int send(byte[] reused, int number) throws IOException {
        Arrays.fill(reused, (byte) number);
        int before = buffers.length();
        serializer.serialize(new Batch(new BatchHeader.Fragment(0, number, false), reused, SIZE), buffers);
        return buffers.length() - before;
    }

    @Test
    void batchesArriveInOrderAndFillBuffersOnceTooManyAreWaiting() throws IOException {
        LocalExchange.allow(2 * SIZE);
        byte[] reused = new byte[SIZE + 1];
        assertThat(List.of(send(reused, 1), send(reused, 2))).allMatch(bytes -> bytes < 20);
        assertThat(send(reused, 3)).isGreaterThan(SIZE);

        DataInputDeserializer in = new DataInputDeserializer(buffers.getCopyOfBuffer());
        for (int number = 1; number <= 3; number++) {
            Batch batch = new BatchSerializer().deserialize(in);
            assertThat(batch.header()).isEqualTo(new BatchHeader.Fragment(0, number, false));
            assertThat(batch.bytes()).hasSize(SIZE).containsOnly(number);
        }
        assertThat(send(reused, 4)).isLessThan(20);
    }

    @Test
    void onAClusterEveryBatchTravelsWhole() throws IOException {
        assertThat(send(new byte[SIZE], 1)).isGreaterThan(SIZE);
    }
}
