package dev.literatim.sink.search;

import dev.literatim.documents.DocumentFormat;
import dev.literatim.schema.Outage;
import dev.literatim.schema.Refusal;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Ends an epoch whose indexes have changed under it. The next takeover does the rest. It belongs to one thread. */
final class Watch {
    private static final Duration INTERVAL = Duration.ofSeconds(5);

    private final SearchTarget target;
    private final Fence fence;
    private @Nullable Survey last;
    private long lookedAt = System.nanoTime();

    Watch(SearchTarget target, Fence fence) {
        this.target = target;
        this.fence = fence;
    }

    void lookIfDue() {
        if (System.nanoTime() - lookedAt >= INTERVAL.toNanos()) {
            look();
        }
    }

    void look() {
        Survey survey = Survey.of(target, fence.control(), last);
        last = survey;
        lookedAt = System.nanoTime();
        fence.requireLatest();
        IndexState control = survey.indexes().get(fence.names().control());
        if (survey.restored() || control == null || ControlIndex.needsMending(control)) {
            throw new Outage("The index " + fence.names().control() + " has been restored or changed.", null);
        }
        survey.lost().forEach((use, reason) -> {
            if (!survey.knownLost(use)) {
                throw new Outage(use.name() + " cannot go on as it is: " + reason + ".", null);
            }
        });
        if (!survey.refusals().isEmpty()) {
            throw new Refusal(String.join("\n", survey.refusals()));
        }
        survey.astray().stream().findAny().ifPresent(use -> {
            throw new Outage("The alias " + DocumentFormat.alias(use.name()) + " has been changed.", null);
        });
    }
}
