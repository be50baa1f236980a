package dev.literatim.change;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Permit;
import dev.literatim.schema.RetriableException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class OversizeTest {
    private static final int LARGE = Oversize.FROM_BYTES + 1;

    @AfterEach
    void thePermitIsBack() {
        assertThat(Oversize.ON_HEAP.availablePermits()).isOne();
    }

    @Test
    void smallBytesDoNotWait() {
        try (Permit large = Oversize.permitFor(LARGE)) {
            assertThat(Oversize.permitFor(Oversize.FROM_BYTES).isHeld()).isFalse();
            assertThat(large.isHeld()).isTrue();
        }
    }

    @Test
    void aStageWaitsUntilTheBytesBeforeItAreInTheirFile() {
        Bytes buffer = largeBuffer();
        CompletableFuture<Permit> next = CompletableFuture.supplyAsync(() -> Oversize.permitFor(LARGE));
        while (!Oversize.ON_HEAP.hasQueuedThreads() && !next.isDone()) {
            Thread.onSpinWait();
        }
        assertThat(next).isNotDone();

        Oversize.taking(buffer).close();

        next.join().close();
    }

    @Test
    void workHoldsThePermitUntilItFails() {
        Oversize oversize = Oversize.taking(largeBuffer());

        assertThatThrownBy(() -> oversize.use(bytes -> {
                    assertThat(bytes.length).isEqualTo(LARGE);
                    assertThat(Oversize.ON_HEAP.availablePermits()).isZero();
                    throw new IllegalStateException("refused");
                }))
                .hasMessage("refused");
    }

    @Test
    void aCancelledStageGivesBackNothingOfAnothers() {
        Oversize waiting = Oversize.taking(largeBuffer());
        Bytes other = largeBuffer();

        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> waiting.use(bytes -> {})).isInstanceOf(RetriableException.class);

        assertThat(Thread.interrupted()).isTrue();
        assertThat(Oversize.ON_HEAP.availablePermits()).isZero();
        other.clear();
    }

    private static Bytes largeBuffer() {
        Bytes buffer = new Bytes();
        buffer.own(Oversize.permitFor(LARGE));
        return buffer.put(new byte[LARGE]);
    }
}
