package dev.literatim.connector;

import dev.literatim.schema.RetriableException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.slf4j.LoggerFactory;

/** The process's standard output, for lines of events. Two writers never mix theirs, and an exit never cuts one. */
public final class StandardOutput {
    public static final StandardOutput OF_PROCESS = new StandardOutput(new FileOutputStream(FileDescriptor.out));

    /** The JDK copies each write into a buffer outside the heap, and an exit waits for the reader to take this much. */
    private static final int AT_ONCE = 64 << 10;

    private final OutputStream out;
    private volatile boolean ending;
    private volatile boolean printing;

    StandardOutput(OutputStream out) {
        this.out = out;
    }

    /** Takes whole lines. It fails unless it has printed them all, so that nothing is committed that was not. */
    public synchronized void print(byte[] lines, int offset, int length) throws IOException {
        int end = offset + length;
        for (int at = offset; at < end; ) {
            int next = Math.min(end, at + AT_ONCE);
            if (ending) {
                if (at == offset || lines[at - 1] == '\n') {
                    throw new RetriableException("The job was stopped while it printed.", null);
                }
                next = endOfLine(lines, at, next);
            }
            printing = true;
            try {
                out.write(lines, at, next - at);
            } finally {
                printing = false;
            }
            at = next;
        }
    }

    private static int endOfLine(byte[] lines, int from, int limit) {
        int at = from;
        while (at < limit - 1 && lines[at] != '\n') {
            at++;
        }
        return at + 1;
    }

    /** Lets no further line begin, and waits until the reader has taken the one that has, or has gone. */
    public void end() {
        ending = true;
        if (printing) {
            LoggerFactory.getLogger(StandardOutput.class)
                    .info("Waiting for the reader of standard output to take the last line.");
        }
        awaitLine();
    }

    private synchronized void awaitLine() {
        // Having the lock is all that it takes.
    }
}
