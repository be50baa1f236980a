package dev.literatim.sink.json;

import static java.util.Objects.requireNonNull;

import dev.literatim.schema.Refusal;
import java.io.Closeable;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Somewhere to append events: an unfinished file, or standard output. */
final class Lines implements Closeable {
    private static final FileOutputStream STANDARD_OUTPUT = new FileOutputStream(FileDescriptor.out);

    /** The JDK copies each write into a buffer outside the heap, of the same size. */
    private static final int AT_ONCE = 256 << 10;

    /** The disk is set to work after this much, so that a commit finds little left to wait for. */
    private static final int FORCE_EVERY = 8 << 20;

    private final Records records;
    private final String name;
    private @Nullable FileChannel file;
    private long unforced;
    private CompletableFuture<Optional<IOException>> forcing = CompletableFuture.completedFuture(Optional.empty());

    /** The file is made by the first write. */
    Lines(Records records, String name) {
        this.records = records;
        this.name = name;
    }

    /** Takes whole lines, so that two writers to standard output never mix theirs. */
    void append(byte[] lines, int offset, int length) throws IOException {
        if (records.toStandardOutput()) {
            print(lines, offset, length);
            return;
        }
        for (int at = 0; at < length; ) {
            if (file == null) {
                file = FileChannel.open(
                        records.file(name),
                        StandardOpenOption.CREATE,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.TRUNCATE_EXISTING);
            }
            at += file.write(ByteBuffer.wrap(lines, offset + at, Math.min(AT_ONCE, length - at)));
        }
        unforced += length;
        if (unforced >= FORCE_EVERY && forcing.isDone()) {
            awaitForcing();
            unforced = 0;
            FileChannel written = requireNonNull(file);
            forcing = CompletableFuture.supplyAsync(
                    () -> force(written), work -> new Thread(work, "Literatim force").start());
        }
    }

    private static Optional<IOException> force(FileChannel written) {
        try {
            written.force(false);
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of(e);
        }
    }

    // The system reports a failed write only once, so a later force would not show it.
    private void awaitForcing() throws IOException {
        Optional<IOException> failure = forcing.join();
        if (failure.isPresent()) {
            throw failure.get();
        }
    }

    private static synchronized void print(byte[] lines, int offset, int length) {
        try {
            for (int at = 0; at < length; at += AT_ONCE) {
                STANDARD_OUTPUT.write(lines, offset + at, Math.min(AT_ONCE, length - at));
            }
        } catch (IOException e) {
            throw new Refusal(
                    "Standard output cannot be written to: " + e.getMessage()
                            + ". The next run goes on from the last commit.",
                    e);
        }
    }

    boolean begun() {
        return file != null;
    }

    /** Makes the lines durable. Returns the file's name, or null if there is nothing to publish. */
    @Nullable
    String finish() throws IOException {
        if (file == null) {
            return null;
        }
        file.force(false);
        awaitForcing();
        close();
        return name;
    }

    @Override
    public void close() throws IOException {
        if (file != null) {
            file.close();
        }
    }
}
