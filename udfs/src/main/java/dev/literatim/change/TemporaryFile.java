package dev.literatim.change;

import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;

/** Room on disk for what memory should not hold. It is gone once it is closed, or the process ends. */
public final class TemporaryFile implements AutoCloseable {
    /** The JDK copies each read and write through a buffer outside the heap, of the same size. */
    private static final int AT_ONCE = 256 << 10;

    private final FileChannel file;

    public TemporaryFile() {
        try {
            file = FileChannel.open(
                    Files.createTempFile("literatim-", null),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        } catch (IOException e) {
            throw failed(e);
        }
    }

    public void write(long position, byte[] bytes, int length) {
        try {
            for (int at = 0; at < length; ) {
                at += file.write(ByteBuffer.wrap(bytes, at, Math.min(AT_ONCE, length - at)), position + at);
            }
        } catch (IOException e) {
            throw failed(e);
        }
    }

    public byte[] read(long position, int length) {
        byte[] bytes = new byte[length];
        try {
            for (int at = 0; at < length; ) {
                int got = file.read(ByteBuffer.wrap(bytes, at, Math.min(AT_ONCE, length - at)), position + at);
                if (got < 0) {
                    throw new EOFException();
                }
                at += got;
            }
            return bytes;
        } catch (IOException e) {
            throw failed(e);
        }
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException e) {
            throw failed(e);
        }
    }

    private static RuntimeException failed(IOException cause) {
        if (cause instanceof ClosedChannelException) {
            return new RetriableException("The job was stopped while it used a temporary file.", cause);
        }
        return new Refusal(
                        "A large row or transaction cannot be held in " + System.getProperty("java.io.tmpdir") + ": "
                                + cause
                                + "\nMake room there, or name another folder with -Djava.io.tmpdir=FOLDER in JAVA_OPTS, or on a cluster in env.java.opts.taskmanager.",
                        cause)
                .aboutPipeline();
    }
}
