package dev.literatim.flink.source;

import dev.literatim.capture.signal.Signal;
import dev.literatim.connector.CommandInbox;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.StateStore;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.TableName;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Passes on to the log's follower what other commands leave in the state store. It belongs to the coordinator's thread.
 */
final class CommandPoller {
    static final Duration INTERVAL = Duration.ofMillis(200);
    private static final Duration LAPSE = Duration.ofSeconds(10);
    private static final int LOOKS_BETWEEN_REQUESTS = 5;

    private final StateStore stateStore;
    private final Consumer<Signal> follower;
    private final Set<TableName> setAside;
    private long lastRequest;
    private long looks;
    private long lookedAt = System.nanoTime();
    private Optional<ControlRecord.Hold> hold = Optional.empty();
    private long holdChangedAt;

    CommandPoller(StateStore stateStore, long lastRequest, Set<TableName> setAside, Consumer<Signal> follower) {
        this.stateStore = stateStore;
        this.lastRequest = lastRequest;
        this.follower = follower;
        this.setAside = setAside;
    }

    void passOn() {
        if (System.nanoTime() - lookedAt < INTERVAL.toNanos()) {
            return;
        }
        lookedAt = System.nanoTime();
        passOnHold();
        if (++looks % LOOKS_BETWEEN_REQUESTS == 0) {
            stateStore.lease().watch();
            stateStore.lease().requireOpen();
            // In this order: recopy brings a table back before it asks for the copy.
            List<CommandInbox.Request> requests = stateStore.inbox().requestsAfter(lastRequest);
            if (!setAside.isEmpty()
                    && !ControlRecord.SetAside.in(stateStore.inbox()).names().containsAll(setAside)) {
                throw new RetriableException("The job starts over, to take back a table that was set aside.", null);
            }
            for (CommandInbox.Request request : requests) {
                lastRequest = request.number();
                follower.accept(Signal.CopyRequested.of(request));
            }
        }
    }

    private void passOnHold() {
        Optional<ControlRecord.Hold> now = stateStore.inbox().note(ControlRecord.Hold.class);
        if (!now.equals(hold)) {
            hold = now;
            holdChangedAt = lookedAt;
            follower.accept(
                    new Signal.Hold(now.map(ControlRecord.Hold::position).orElse(null)));
        } else if (now.isPresent() && lookedAt - holdChangedAt > LAPSE.toNanos()) {
            stateStore.inbox().erase(ControlRecord.Hold.class);
        }
    }
}
