package dev.literatim.source.vitess;

import dev.literatim.capture.SourceSettings;
import org.jspecify.annotations.Nullable;

/** A keyspace whose channel is opened when it is first needed, and again after it has been closed. */
final class LazyKeyspace implements AutoCloseable {
    private final SourceSettings settings;
    private @Nullable Keyspace open;

    LazyKeyspace(SourceSettings settings) {
        this.settings = settings;
    }

    synchronized Keyspace get() {
        if (open == null) {
            open = new Keyspace(settings);
        }
        return open;
    }

    @Override
    public synchronized void close() {
        if (open != null) {
            open.close();
            open = null;
        }
    }
}
