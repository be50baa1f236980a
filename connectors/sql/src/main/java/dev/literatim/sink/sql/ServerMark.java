package dev.literatim.sink.sql;

import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The server on which a takeover was made. One host name can lead to several, and a connection that reached another
 * would read an older position or write rows that the rest never see.
 */
record ServerMark(long epoch, String server) {
    private static final String NOTE = "server";
    private static final int SAMPLES = 6;

    /** Belongs in the transaction of the takeover. */
    static void write(Control control, long epoch) {
        new ControlRecords(control).write(NOTE, new ServerMark(epoch, serverOf(control.session())));
    }

    /** Returns the control if its session is on the server of that takeover, and otherwise closes it. */
    static Control require(Control control, long epoch, SqlTarget target) {
        try {
            String here = serverOf(control.session());
            // A later takeover is for the fence to report.
            if (read(control)
                    .filter(mark -> mark.epoch() > epoch || mark.equals(new ServerMark(epoch, here)))
                    .isEmpty()) {
                requireOneServer(target);
                throw new RetriableException(
                        "The target at " + target.server()
                                + " has failed over or restarted since the job connected to it.",
                        null);
            }
            control.session().commit();
            return control;
        } catch (RuntimeException e) {
            control.session().close();
            throw e;
        }
    }

    private static Optional<ServerMark> read(Control control) {
        try {
            return new ControlRecords(control).read(NOTE, ServerMark.class);
        } catch (SqlSession.Rejected withoutControlTables) {
            return Optional.empty();
        }
    }

    /** Connects several times, and refuses if the answers go back and forth. A failover changes them only once. */
    static void requireOneServer(SqlTarget target) {
        List<String> turns = new ArrayList<>();
        for (int i = 0; i < SAMPLES || (turns.size() == 2 && i < 4 * SAMPLES); i++) {
            try (SqlSession session = new SqlSession(target.server(), target.dialect())) {
                String server = serverOf(session);
                if (turns.isEmpty() || !turns.get(turns.size() - 1).equals(server)) {
                    turns.add(server);
                }
            }
        }
        if (turns.size() > 2) {
            throw new Refusal("The target's address " + target.server()
                    + " leads to several servers, and all the job's connections must reach the same one.\n"
                    + "In --target, name one server, or an address that always leads to the primary.");
        }
    }

    private static String serverOf(SqlSession session) {
        return session.strings(session.dialect().sessions().server()).get(0);
    }
}
