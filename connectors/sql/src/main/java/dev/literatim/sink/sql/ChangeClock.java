package dev.literatim.sink.sql;

import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.TableState;
import dev.literatim.mapping.Shaping;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * Gives each transaction its commit time in microseconds, later than that of every one before it. The log's own times
 * can be equal, or fall. The last is stored with the position.
 */
final class ChangeClock {
    /** Stands for a time before anything that the pipeline knows. MySQL's TIMESTAMP has none much earlier. */
    static final long BEGINNING = Duration.ofDays(1).toMillis() * 1000;

    private static final String NOTE = "clock";
    private static final String COPY_BEGAN = "copy began ";

    /** No transaction is committed after it is read, whatever a session's SET TIMESTAMP has made the log say. */
    private static final Duration MOST_AHEAD = Duration.ofMinutes(5);

    private final ControlRecords notes;
    private final Shaping shaping;
    private long last = BEGINNING;
    private long stored = BEGINNING;

    ChangeClock(Control control) {
        notes = new ControlRecords(control);
        shaping = control.mapped().mapping().shaping();
    }

    /** To be called before any other. It may be left out where there is no history and there are no soft deletes. */
    void load() {
        stored = notes.read(NOTE, Long.class).orElse(BEGINNING);
        last = stored;
    }

    long tick(long epochMillis) {
        last = Math.max(last + 1, Math.min(epochMillis, System.currentTimeMillis() + MOST_AHEAD.toMillis()) * 1000);
        return last;
    }

    long now() {
        return last;
    }

    /**
     * When the rows of a copy that is being finished are known to have held. The log may have been idle, or purged,
     * since long before the copy. And whatever it has yet to bring was committed after the copy began.
     */
    long afterCopy(long table) {
        last = Math.max(last + 1, notes.read(COPY_BEGAN + table, Long.class).orElse(0L) * 1000);
        return last;
    }

    /** Takes a change that has not been mapped, once its operations have been taken. */
    void follow(CatalogChange change) {
        for (SchemaOperation operation : change.operations()) {
            if (operation instanceof SchemaOperation.BeginCopy begin) {
                timed(begin.tables()).forEach(note -> notes.write(note, System.currentTimeMillis()));
            } else if (operation instanceof SchemaOperation.FinishCopy finish) {
                timed(finish.tables()).forEach(notes::erase);
            } else if (operation instanceof SchemaOperation.AbandonCopy abandon) {
                timed(abandon.tables()).forEach(notes::erase);
            }
        }
    }

    private Stream<String> timed(List<TableState> tables) {
        return tables.stream()
                .filter(table -> shaping.hasHistory(table.name()) || shaping.softDeletes(table.name()))
                .map(table -> COPY_BEGAN + table.id());
    }

    void store() {
        if (last != stored) {
            notes.write(NOTE, last);
            stored = last;
        }
    }
}
