package dev.literatim.keyvalue;

import dev.literatim.connector.Finding;
import dev.literatim.connector.Removal;
import java.util.List;
import java.util.function.Supplier;

/** A removal whose steps are the target's own. The store is closed with it. */
public record KeyValueRemoval(KeyValueStore store, Supplier<List<Step>> plan) implements Removal {
    @Override
    public boolean isRunning() {
        return Heartbeat.felt(store);
    }

    @Override
    public List<Step> steps(List<Finding> left) {
        return plan.get();
    }

    @Override
    public void close() {
        store.close();
    }
}
