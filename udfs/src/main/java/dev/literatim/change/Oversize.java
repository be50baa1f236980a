package dev.literatim.change;

import dev.literatim.bytes.Bytes;
import dev.literatim.schema.RetriableException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/**
 * The bytes of a batch that is too large to wait in memory. They wait in a temporary file, travel in fragments, and are
 * on the heap only while one stage works on them. The stages of a process take turns at that, so a heap needs room for
 * one large row, and not for one in every stage and buffer. No stage waits for the next during its turn.
 */
public final class Oversize implements AutoCloseable {
    public static final int FROM_BYTES = 8 << 20;

    private static final int FRAGMENT = 256 << 10;

    private static final ReentrantLock TURN = new ReentrantLock(true);

    private final TemporaryFile file = new TemporaryFile();
    private int size;

    /** Moves the bytes out of the buffer. */
    public static Oversize taking(Bytes bytes) {
        Oversize oversize = new Oversize();
        oversize.append(bytes.array(), bytes.size());
        bytes.clear();
        return oversize;
    }

    /** Waits until no other thread has large bytes on the heap. */
    public static void takeTurn() {
        try {
            if (!TURN.isHeldByCurrentThread()) {
                TURN.lockInterruptibly();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RetriableException("The job was stopped while it waited for memory.", e);
        }
    }

    /** Does nothing if it is not this thread's turn. */
    public static void endTurn() {
        if (TURN.isHeldByCurrentThread()) {
            TURN.unlock();
        }
    }

    void append(byte[] bytes, int length) {
        file.write(size, bytes, length);
        size += length;
    }

    byte[] load() {
        return file.read(0, size);
    }

    /** Sends the bytes as fragments, and then the header that they belong to. */
    public void send(BatchHeader header, Consumer<Batch> out) {
        try {
            Batch last = Batch.of(header, new byte[0]);
            for (int at = 0; at < size; at += FRAGMENT) {
                out.accept(Batch.of(
                        new BatchHeader.Fragment(last.key(), last.identity()),
                        file.read(at, Math.min(FRAGMENT, size - at))));
            }
            out.accept(last);
        } finally {
            close();
        }
    }

    @Override
    public void close() {
        file.close();
    }
}
