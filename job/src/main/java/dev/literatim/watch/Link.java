package dev.literatim.watch;

import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A connection to a server, which is opened when it is needed and knows whether the server answers. One thread asks and
 * closes, and any may call {@link #trouble}.
 */
final class Link<T> implements AutoCloseable {
    /** A link that has gone silent fails no query, or only after minutes. */
    static final Duration PATIENCE = Duration.ofSeconds(30);

    private static final Logger LOG = LoggerFactory.getLogger(Link.class);

    private final String server;
    private final Supplier<T> opener;
    private final Consumer<T> closer;
    private @Nullable T connection;
    private volatile @Nullable Long askedAt;
    private volatile @Nullable String error;

    Link(String server, Supplier<T> opener, Consumer<T> closer) {
        this.server = server;
        this.opener = opener;
        this.closer = closer;
    }

    /** Empty if the server has failed, or the question has no answer. */
    <R> Optional<R> ask(Function<T, Optional<R>> question) {
        askedAt = System.nanoTime();
        try {
            while (true) {
                boolean fresh = connection == null;
                try {
                    connection = connection == null ? opener.get() : connection;
                    Optional<R> answer = question.apply(connection);
                    error = null;
                    return answer;
                } catch (RuntimeException e) {
                    LOG.debug("The {} cannot be asked", server, e);
                    close();
                    // An old connection may have been cut while the server is well.
                    if (fresh) {
                        error = e instanceof Refusal || e instanceof RetriableException
                                ? e.getMessage()
                                : "The " + server + " cannot be asked. --verbose shows why.";
                        return Optional.empty();
                    }
                }
            }
        } finally {
            askedAt = null;
        }
    }

    /** Why the server counts as out of reach at this time of {@link System#nanoTime}. */
    Optional<String> trouble(long nanos) {
        Long since = askedAt;
        return Optional.ofNullable(error)
                .or(() -> since == null || nanos - since < PATIENCE.toNanos()
                        ? Optional.empty()
                        : Optional.of("The " + server + " has not answered for "
                                + Duration.ofNanos(nanos - since).toSeconds() + " s."));
    }

    @Override
    public void close() {
        T open = connection;
        connection = null;
        try {
            if (open != null) {
                closer.accept(open);
            }
        } catch (RuntimeException e) {
            LOG.debug("A connection to the {} did not close in order", server, e);
        }
    }
}
