package dev.literatim.history;

import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.mapping.Shaping;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Gives each transaction its commit time in microseconds, later than that of every one before it. The log's own times
 * can be equal, or fall. The last is stored with the position.
 */
public final class ChangeClock {
    /** Stands for a time before anything that the pipeline knows. MySQL's TIMESTAMP has none much earlier. */
    public static final long BEGINNING = Duration.ofDays(1).toMillis() * 1000;

    /** No transaction is committed after it is read, whatever a session's SET TIMESTAMP has made the log say. */
    private static final Duration MOST_AHEAD = Duration.ofMinutes(5);

    private final Map<Long, Long> copiesBegan;
    private long last;
    private @Nullable String transaction;

    /** Takes what {@link #now} and {@link #copiesBegan} gave at the last commit. */
    public ChangeClock(long last, Map<Long, Long> copiesBegan) {
        this.last = Math.max(BEGINNING, last);
        this.copiesBegan = new TreeMap<>(copiesBegan);
    }

    /** The time of a transaction, which may come in several pieces. */
    public long timeOf(String gtid, long epochMillis) {
        if (!gtid.equals(transaction)) {
            tick(epochMillis);
            transaction = gtid;
        }
        return last;
    }

    /** For a change to the catalog. */
    public long tick(long epochMillis) {
        return advance(Math.min(epochMillis, System.currentTimeMillis() + MOST_AHEAD.toMillis()));
    }

    private long advance(long epochMillis) {
        transaction = null;
        last = Math.max(last + 1, epochMillis * 1000);
        return last;
    }

    public long now() {
        return last;
    }

    /**
     * When the rows of a copy that is being finished are known to have held. The log may have been idle, or purged,
     * since long before the copy. And whatever it has yet to bring was committed after the copy began.
     */
    public long afterCopy(long table) {
        return advance(copiesBegan.getOrDefault(table, 0L));
    }

    /**
     * From when a history that begins now is complete. A pipeline that makes no copy has no time from the log at its
     * start, and its own must not move the clock, since the log may be read from long ago.
     */
    public long completeFrom() {
        return last < 2 * BEGINNING ? System.currentTimeMillis() * 1000 : last;
    }

    /** In milliseconds, by the ids of the tables. */
    public Map<Long, Long> copiesBegan() {
        return new TreeMap<>(copiesBegan);
    }

    /** Takes a change that has not been mapped, once its operations have been taken. */
    public void follow(CatalogChange change, Shaping shaping) {
        for (SchemaOperation operation : change.operations()) {
            if (operation instanceof SchemaOperation.BeginCopy begin) {
                begin.tables().stream()
                        .filter(table -> shaping.hasHistory(table.name()) || shaping.softDeletes(table.name()))
                        .forEach(table -> copiesBegan.put(table.id(), System.currentTimeMillis()));
            } else if (operation instanceof SchemaOperation.FinishCopy finish) {
                finish.tables().forEach(table -> copiesBegan.remove(table.id()));
            } else if (operation instanceof SchemaOperation.AbandonCopy abandon) {
                abandon.tables().forEach(table -> copiesBegan.remove(table.id()));
            }
        }
    }
}
