package dev.literatim;

import dev.literatim.testbed.TcpProxy;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;

/** Holds back the requests that match a pattern, which stops the job at a chosen point for as long as a test needs. */
public final class Gate {
    private final CompletableFuture<Boolean> opened = new CompletableFuture<>();
    private volatile boolean reached;

    public Gate(TcpProxy proxy, String pattern) {
        this(proxy, pattern, 0);
    }

    /** Lets so many of them pass first. */
    public Gate(TcpProxy proxy, String pattern, int passing) {
        AtomicInteger seen = new AtomicInteger();
        Pattern held = Pattern.compile(pattern);
        proxy.intercept((request, link) -> {
            if (held.matcher(request).find() && seen.incrementAndGet() > passing) {
                reached = true;
                opened.join();
            }
            return request;
        });
    }

    public boolean reached() {
        return reached;
    }

    public void open() {
        opened.complete(true);
    }
}
