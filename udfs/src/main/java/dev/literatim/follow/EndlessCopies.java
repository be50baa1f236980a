package dev.literatim.follow;

import dev.literatim.catalog.TableState;
import dev.literatim.schema.Refusal;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * Stops a job whose copy can never end. Some changes cannot be resolved even with row state, and each calls for a new
 * copy. If they come faster than the table is read, the target would wait for ever.
 */
final class EndlessCopies {
    static final Duration PATIENCE = Duration.ofMinutes(5);
    private static final int MOST_TRIES = 10;

    private record Streak(int tries, long sinceMillis) {}

    private final Map<Long, Streak> streaks = new HashMap<>();

    /** The cause has its remedy on a second line. */
    void spoiled(TableState table, String cause, long epochMillis) {
        Streak streak = streaks.merge(
                table.id(),
                new Streak(1, epochMillis),
                (earlier, one) -> new Streak(earlier.tries() + 1, earlier.sinceMillis()));
        if (streak.tries() >= MOST_TRIES && epochMillis - streak.sinceMillis() >= PATIENCE.toMillis()) {
            throw new Refusal(
                            "The copy of %s cannot end: changes that the binlog does not show have spoiled it %d times in a row. %s"
                                    .formatted(table.name(), streak.tries(), cause))
                    .about(table.name());
        }
    }

    void ended(long table) {
        streaks.remove(table);
    }
}
