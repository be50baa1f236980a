package dev.literatim.sink.search;

import dev.literatim.documents.DocumentFormat;
import dev.literatim.schema.RetriableException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Ends an epoch whose indexes have changed under it. The next takeover does the rest. It belongs to one thread. */
final class IndexMonitor {
    private static final Duration INTERVAL = Duration.ofSeconds(5);

    private final SearchTarget target;
    private final Fence fence;
    private @Nullable IndexInventory last;
    private long lookedAt = System.nanoTime();

    IndexMonitor(SearchTarget target, Fence fence) {
        this.target = target;
        this.fence = fence;
    }

    void lookIfDue() {
        if (System.nanoTime() - lookedAt >= INTERVAL.toNanos()) {
            look();
        }
    }

    void look() {
        IndexInventory inventory = IndexInventory.of(target, fence.control(), last);
        last = inventory;
        lookedAt = System.nanoTime();
        fence.requireLatest();
        IndexState control = inventory.indexes().get(fence.names().control());
        if (inventory.restored() || control == null || ControlIndex.needsMending(control)) {
            throw new RetriableException(
                    "The index " + fence.names().control() + " has been restored or changed.", null);
        }
        inventory.lost().forEach((use, reason) -> {
            if (!inventory.knownLost(use)) {
                throw new RetriableException(use.name() + " cannot go on as it is: " + reason + ".", null);
            }
        });
        inventory.requireNoRefusal(fence.control());
        inventory.astray().stream().findAny().ifPresent(use -> {
            throw new RetriableException("The alias " + DocumentFormat.alias(use.name()) + " has been changed.", null);
        });
    }
}
