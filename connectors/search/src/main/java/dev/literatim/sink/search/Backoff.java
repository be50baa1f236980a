package dev.literatim.sink.search;

import dev.literatim.schema.RetriableException;
import java.time.Duration;

/** Ever longer pauses for a cluster that says it is busy. */
final class Backoff {
    private static final Duration LONGEST = Duration.ofMinutes(1);
    private long millis = 50;

    void pause(String reason) {
        if (millis > LONGEST.toMillis()) {
            throw new RetriableException("The search cluster goes on turning requests away: " + reason, null);
        }
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RetriableException("The job was stopped while the search cluster was busy.", e);
        }
        millis *= 2;
    }
}
