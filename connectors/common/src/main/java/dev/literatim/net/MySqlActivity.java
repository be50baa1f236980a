package dev.literatim.net;

import java.util.Set;

/** How to ask a MySQL or MariaDB server about one of the user's own sessions. */
public final class MySqlActivity {
    /** Too many connections, in all or for this user. The server is there, and cannot be asked. */
    public static final Set<Integer> FULL = Set.of(1040, 1203, 1226);

    private MySqlActivity() {}

    /** Gives a row if the session is running a statement, and is not itself waiting for the network. */
    public static String working(long session) {
        return "SELECT id FROM information_schema.processlist WHERE id = " + session + " AND command <> 'Sleep'"
                + " AND COALESCE(state, '') NOT IN ('Sending to client', 'Receiving from client', 'Writing to net', 'Reading from net')";
    }
}
