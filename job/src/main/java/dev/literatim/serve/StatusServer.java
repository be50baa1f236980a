package dev.literatim.serve;

import dev.literatim.schema.Refusal;
import dev.literatim.watch.History;
import dev.literatim.watch.Report;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.eclipse.jetty.compression.server.CompressionHandler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The HTTP server of {@code --serve}. */
public final class StatusServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StatusServer.class);
    private static final int MOST_THREADS = 8;

    /** An open page asks again within this time. */
    private static final Duration PAGE_UPDATE = Duration.ofSeconds(4);

    private final Server server;
    private final ServerConnector connector;
    private volatile long pageSeenAt = System.nanoTime() - PAGE_UPDATE.toNanos();

    /** @param names that it answers to, besides localhost and addresses */
    public StatusServer(ListenAddress address, List<String> names, Supplier<Report> report, History history) {
        QueuedThreadPool threads = new QueuedThreadPool(MOST_THREADS, 2);
        threads.setName("Literatim serve");
        threads.setDaemon(true);
        server = new Server(threads);
        HttpConfiguration http = new HttpConfiguration();
        http.setSendServerVersion(false);
        connector = new ServerConnector(server, 0, 1, new HttpConnectionFactory(http));
        connector.setPort(address.port());
        server.addConnector(connector);
        server.setHandler(new CompressionHandler(
                new Routes(new HostGuard(address, names), report, history, () -> pageSeenAt = System.nanoTime())));
        InetAddress host;
        try {
            host = InetAddress.getByName(address.host());
            connector.setHost(host.getHostAddress());
            server.start();
        } catch (Exception e) {
            close();
            throw new Refusal(
                    "Cannot listen on %s: %s.%nGive --serve a free port, and an address of this machine."
                            .formatted(
                                    address,
                                    e instanceof UnknownHostException
                                            ? "the name is not known"
                                            : Objects.requireNonNullElse(e.getCause(), e)
                                                    .getMessage()),
                    e);
        }
        LOG.info(
                "The status page is at http://{}:{}/", host.isAnyLocalAddress() ? "127.0.0.1" : address.host(), port());
        if (!host.isLoopbackAddress()) {
            LOG.warn(
                    "Whoever can reach {} can read the status, with the tables' names and the errors. It has no login.",
                    address);
        }
    }

    int port() {
        return connector.getLocalPort();
    }

    /** Gives an open page the time to fetch the last news. Without one it returns at once. */
    public void awaitPages() throws InterruptedException {
        if (System.nanoTime() - pageSeenAt < PAGE_UPDATE.toNanos()) {
            Thread.sleep(PAGE_UPDATE.toMillis());
        }
    }

    @Override
    public void close() {
        try {
            server.stop();
        } catch (Exception e) {
            LOG.debug("The server did not stop in order", e);
        }
    }
}
