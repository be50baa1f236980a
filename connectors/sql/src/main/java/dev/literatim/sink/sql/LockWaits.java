package dev.literatim.sink.sql;

import java.sql.SQLException;

/** One family of servers' way to limit how long DDL waits for a lock, on one session. */
public interface LockWaits {
    /** Whether DDL runs within the transaction, and so can be undone. */
    boolean transactional();

    /** Begins a try, whose statements wait only briefly. */
    void begin();

    /** Ends a try that has done its work. */
    void end();

    /** Ends a try that has failed, and lets go of the locks that it took. */
    void undo();

    boolean timedOut(SQLException failure);

    /** Whether this session has locks from before the try which keep readers out. */
    boolean shutsOutReaders();

    /** Whether someone else's session waits for a lock that this one has. */
    boolean holdsOthersUp();

    /** Says who has the tables that the text names, or how to find out. */
    String holders(String statement);
}
