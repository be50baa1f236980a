package dev.literatim.source.snapshot;

import dev.literatim.delivery.Ledger;
import dev.literatim.delivery.Note;
import dev.literatim.source.signal.Signal;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/** Passes on to the log's follower what other commands leave in the ledger. It belongs to the coordinator's thread. */
final class Mail {
    static final Duration INTERVAL = Duration.ofMillis(200);
    private static final Duration LAPSE = Duration.ofSeconds(10);
    private static final int LOOKS_BETWEEN_REQUESTS = 5;

    private final Ledger ledger;
    private final Consumer<Signal> follower;
    private long lastRequest;
    private long looks;
    private long lookedAt = System.nanoTime();
    private Optional<Note.Hold> hold = Optional.empty();
    private long holdChangedAt;

    Mail(Ledger ledger, long lastRequest, Consumer<Signal> follower) {
        this.ledger = ledger;
        this.lastRequest = lastRequest;
        this.follower = follower;
    }

    void passOn() {
        if (System.nanoTime() - lookedAt < INTERVAL.toNanos()) {
            return;
        }
        lookedAt = System.nanoTime();
        passOnHold();
        if (++looks % LOOKS_BETWEEN_REQUESTS == 0) {
            ledger.watch();
            ledger.requireOpen();
            for (Ledger.Request request : ledger.requestsAfter(lastRequest)) {
                lastRequest = request.number();
                follower.accept(Signal.CopyRequested.of(request));
            }
        }
    }

    private void passOnHold() {
        Optional<Note.Hold> now = ledger.note(Note.Hold.class);
        if (!now.equals(hold)) {
            hold = now;
            holdChangedAt = lookedAt;
            follower.accept(new Signal.Hold(now.map(Note.Hold::position).orElse(null)));
        } else if (now.isPresent() && lookedAt - holdChangedAt > LAPSE.toNanos()) {
            ledger.erase(Note.Hold.class);
        }
    }
}
