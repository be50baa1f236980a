package dev.literatim.sink.sql;

import dev.literatim.schema.TableName;
import java.util.List;

/** One family of servers' way to put a new copy in a table's place. */
public interface Replacement {
    /** Recorded work that is more than one statement, and finds out for itself how far it has come. */
    record Task(List<String> statements) {}

    /** Puts the shadow's rows in the named table's place, so that readers see the old rows or the new. */
    void swapIn(Place shadow, TableName name);
}
