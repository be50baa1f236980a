package dev.literatim.bytes;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class PermitTest {
    private final Semaphore semaphore = new Semaphore(1);
    private final Bytes buffer = new Bytes();

    @Test
    void clearingItsBufferOnAnotherThreadGivesItBack() throws InterruptedException {
        buffer.own(Permit.acquire(semaphore));
        assertThat(semaphore.availablePermits()).isZero();

        CompletableFuture.runAsync(buffer::clear).join();

        assertThat(buffer.hasPermit()).isFalse();
        assertThat(semaphore.availablePermits()).isOne();
    }

    @Test
    void closingAgainLeavesTheNextHoldersPermit() throws InterruptedException {
        Permit first = Permit.acquire(semaphore);
        buffer.own(first);
        buffer.clear();
        Permit second = Permit.acquire(semaphore);

        first.close();
        buffer.clear();

        assertThat(second.isHeld()).isTrue();
        assertThat(semaphore.availablePermits()).isZero();
    }

    @Test
    void outlastsTheBufferThatItWasTakenFrom() throws InterruptedException {
        buffer.own(Permit.acquire(semaphore));
        Permit taken = buffer.takePermit();

        buffer.clear();
        assertThat(semaphore.availablePermits()).isZero();
        taken.close();
        assertThat(semaphore.availablePermits()).isOne();
    }
}
