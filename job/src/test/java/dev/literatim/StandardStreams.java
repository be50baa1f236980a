package dev.literatim;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.function.Function;

/** Gives a command that runs in this JVM, and the threads that it starts, a standard error and output of their own. */
public final class StandardStreams implements AutoCloseable {
    private static final InheritableThreadLocal<StandardStreams> CURRENT = new InheritableThreadLocal<>();

    static {
        System.setErr(routed(System.err, streams -> streams.error));
        System.setOut(routed(System.out, streams -> streams.output));
    }

    private final OutputStream error;
    private final OutputStream output;
    private volatile boolean closed;

    public StandardStreams(OutputStream error, OutputStream output) {
        this.error = error;
        this.output = output;
        CURRENT.set(this);
    }

    private static PrintStream routed(PrintStream otherwise, Function<StandardStreams, OutputStream> own) {
        return new PrintStream(
                new OutputStream() {
                    @Override
                    public void write(int one) throws IOException {
                        write(new byte[] {(byte) one}, 0, 1);
                    }

                    @Override
                    public void write(byte[] bytes, int from, int length) throws IOException {
                        StandardStreams streams = CURRENT.get();
                        (streams == null || streams.closed ? otherwise : own.apply(streams)).write(bytes, from, length);
                    }
                },
                true,
                UTF_8);
    }

    @Override
    public void close() {
        closed = true;
        CURRENT.remove();
    }
}
