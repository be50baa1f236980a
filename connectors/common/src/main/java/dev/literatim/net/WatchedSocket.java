package dev.literatim.net;

import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * A socket that closes itself when its link has died. A statement may rightly take hours, so silence alone proves
 * nothing: after a while the server is asked, on another connection, whether it is at work for this one.
 */
public final class WatchedSocket extends Socket {
    private static final Duration SUSPICIOUS = Duration.ofSeconds(10);
    private static final Duration IN_FLIGHT = Duration.ofSeconds(2);
    private static final int SLICE = 1 << 16;

    /** PostgreSQL's driver connects on a thread of its own. */
    private static final InheritableThreadLocal<AtomicReference<@Nullable WatchedSocket>> MADE =
            new InheritableThreadLocal<>();

    private final CountDownLatch closed = new CountDownLatch(1);

    /** When the read or write that is under way began; 0 if there is none. */
    private volatile long waitingSince;

    private volatile boolean silent;

    /** Starts to watch. The question is asked on another thread. */
    public void watch(BooleanSupplier serverIsWorking) {
        Thread watcher = new Thread(
                () -> {
                    try {
                        while (!silent && !closed.await(IN_FLIGHT.toMillis(), TimeUnit.MILLISECONDS)) {
                            check(serverIsWorking);
                        }
                        close();
                    } catch (InterruptedException | IOException e) {
                        // There is nothing left to watch.
                    }
                },
                "Literatim link watcher");
        watcher.setDaemon(true);
        watcher.start();
    }

    private void check(BooleanSupplier serverIsWorking) throws InterruptedException {
        long since = waitingSince;
        if (since != 0 && System.nanoTime() - since > SUSPICIOUS.toNanos()) {
            boolean working = serverIsWorking.getAsBoolean();
            closed.await((working ? SUSPICIOUS : IN_FLIGHT).toMillis(), TimeUnit.MILLISECONDS);
            silent = !working && waitingSince == since;
        }
    }

    /** Whether it closed itself. */
    public boolean wentSilent() {
        return silent;
    }

    @Override
    public InputStream getInputStream() throws IOException {
        return new FilterInputStream(super.getInputStream()) {
            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
            }

            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                waitingSince = System.nanoTime();
                try {
                    return in.read(bytes, offset, length);
                } finally {
                    waitingSince = 0;
                }
            }
        };
    }

    @Override
    public OutputStream getOutputStream() throws IOException {
        return new FilterOutputStream(super.getOutputStream()) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                try {
                    for (int at = 0; at < length; at += SLICE) {
                        waitingSince = System.nanoTime();
                        out.write(bytes, offset + at, Math.min(SLICE, length - at));
                    }
                } finally {
                    waitingSince = 0;
                }
            }
        };
    }

    @Override
    public synchronized void close() throws IOException {
        closed.countDown();
        super.close();
    }

    /** Runs a driver's connecting, and puts the last socket that it had {@link Factory} make into the holder. */
    public static <T> T catching(AtomicReference<@Nullable WatchedSocket> holder, Supplier<T> connecting) {
        MADE.set(holder);
        try {
            return connecting.get();
        } finally {
            MADE.remove();
        }
    }

    /** The drivers are given this class's name. They ask only for sockets that are not connected yet. */
    public static final class Factory extends SocketFactory {
        @Override
        public Socket createSocket() {
            WatchedSocket socket = new WatchedSocket();
            Optional.ofNullable(MADE.get()).ifPresent(holder -> holder.set(socket));
            return socket;
        }

        @Override
        public Socket createSocket(String host, int port) throws IOException {
            return getDefault().createSocket(host, port);
        }

        @Override
        public Socket createSocket(String host, int port, InetAddress local, int localPort) throws IOException {
            return getDefault().createSocket(host, port, local, localPort);
        }

        @Override
        public Socket createSocket(InetAddress host, int port) throws IOException {
            return getDefault().createSocket(host, port);
        }

        @Override
        public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort) throws IOException {
            return getDefault().createSocket(host, port, local, localPort);
        }
    }
}
