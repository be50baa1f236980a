package dev.literatim.sink.sql;

import dev.literatim.history.ChangeClock;
import java.util.Map;

/** A {@link ChangeClock} in the pipeline's notes. */
final class StoredClock {
    private static final String LAST = "clock";
    private static final String COPIES = "copies began";

    private record Copies(Map<Long, Long> began) {}

    private final ControlRecords notes;
    private final ChangeClock clock;
    private long last;
    private Map<Long, Long> copies;

    /** @param used if not, the notes are not read */
    StoredClock(Control control, boolean used) {
        notes = new ControlRecords(control);
        copies = used ? notes.read(COPIES, Copies.class).map(Copies::began).orElse(Map.of()) : Map.of();
        clock = new ChangeClock(used ? notes.read(LAST, Long.class).orElse(0L) : 0, copies);
        last = clock.now();
    }

    ChangeClock clock() {
        return clock;
    }

    void store() {
        if (clock.now() != last) {
            last = clock.now();
            notes.write(LAST, last);
        }
        if (!clock.copiesBegan().equals(copies)) {
            copies = clock.copiesBegan();
            notes.write(COPIES, new Copies(copies));
        }
    }
}
