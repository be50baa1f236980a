package dev.literatim.testbed;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Stands between Literatim and a server on loopback, and does to their connections what a test asks for. */
public final class TcpProxy implements AutoCloseable {
    /** Sees each run of bytes on its way to the server, with one character for each byte. */
    @FunctionalInterface
    public interface Interceptor {
        /** Returns what the server gets. */
        String pass(String request, Link link);
    }

    private final ServerSocket listener;
    private final Random dealer = new Random(1);
    private final int[] serverPorts;
    private final ScheduledExecutorService late = Executors.newSingleThreadScheduledExecutor();
    private final Set<Link> links = ConcurrentHashMap.newKeySet();
    private volatile Interceptor interceptor = (request, link) -> request;

    private volatile Duration delay = Duration.ZERO;

    public TcpProxy(Server server) {
        this(server.port());
    }

    /** Several servers get new connections at random, as from a load balancer. */
    public TcpProxy(int... serverPorts) {
        this.serverPorts = serverPorts.clone();
        try {
            listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        inBackground(this::accept);
    }

    public int port() {
        return listener.getLocalPort();
    }

    public void intercept(Interceptor next) {
        interceptor = next;
    }

    /**
     * Makes each request arrive this much later. Those behind it are not held up, as they would not be on a long link.
     */
    public void delay(Duration length) {
        delay = length;
    }

    /** The open connections stay open, and carry nothing more. New ones work. */
    public void silence() {
        links.forEach(Link::silence);
    }

    private void accept() {
        while (!listener.isClosed()) {
            try {
                new Link(listener.accept()).open();
            } catch (IOException e) {
                // The proxy is being closed.
            }
        }
    }

    private static void inBackground(Runnable work) {
        Thread thread = new Thread(work, "proxy");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() {
        closeQuietly(listener);
        late.shutdownNow();
        links.forEach(Link::close);
    }

    private static void closeQuietly(Closeable socket) {
        try {
            socket.close();
        } catch (IOException e) {
            // It carries nothing more either way.
        }
    }

    /** One client's connection. */
    public final class Link {
        private final Socket client;
        private final Socket server = new Socket();
        private volatile boolean silent;
        private volatile @Nullable Runnable inPlaceOfAnswer;

        private Link(Socket client) {
            this.client = client;
        }

        public void silence() {
            silent = true;
        }

        /** Once the server answers, the action runs and the connection ends. The client never hears the answer. */
        public void loseAnswer(Runnable action) {
            inPlaceOfAnswer = action;
        }

        private void open() {
            links.add(this);
            try {
                server.connect(new InetSocketAddress(
                        InetAddress.getLoopbackAddress(), serverPorts[dealer.nextInt(serverPorts.length)]));
                server.setTcpNoDelay(true);
                client.setTcpNoDelay(true);
                inBackground(() -> pump(client, server, this::request));
                inBackground(() -> pump(server, client, this::answer));
            } catch (IOException e) {
                close();
            }
        }

        private String request(String bytes) {
            String passed = interceptor.pass(bytes, this);
            if (delay.isZero()) {
                return passed;
            }
            var unused = late.schedule(
                    () -> {
                        server.getOutputStream().write(passed.getBytes(ISO_8859_1));
                        return true;
                    },
                    delay.toNanos(),
                    TimeUnit.NANOSECONDS);
            return "";
        }

        private String answer(String bytes) {
            Runnable action = inPlaceOfAnswer;
            if (action != null) {
                action.run();
                close();
            }
            return bytes;
        }

        private void pump(Socket from, Socket to, UnaryOperator<String> filter) {
            byte[] buffer = new byte[1 << 16];
            try {
                for (int length = from.getInputStream().read(buffer);
                        length >= 0;
                        length = from.getInputStream().read(buffer)) {
                    if (!silent) {
                        to.getOutputStream()
                                .write(filter.apply(new String(buffer, 0, length, ISO_8859_1))
                                        .getBytes(ISO_8859_1));
                    }
                }
            } catch (IOException e) {
                // One side has gone, and the other follows.
            }
            if (!silent) {
                close();
            }
        }

        private void close() {
            links.remove(this);
            closeQuietly(client);
            closeQuietly(server);
        }
    }
}
