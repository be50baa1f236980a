package dev.literatim.sink.mysql;

import dev.literatim.sink.sql.SqlSession;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives a new table something that only one table of a schema can have under its name. It can be done twice.
 *
 * @param what describes it
 * @param unless a query that has rows once it is done
 * @param settings assignments to the session's variables, under which it was first made
 */
record DeferredAttachment(
        String what,
        List<String> statements,
        @Nullable String unless,
        @Nullable String settings) {
    void run(SqlSession session) {
        if (unless != null && !session.strings(unless).isEmpty()) {
            return;
        }
        if (settings == null) {
            statements.forEach(session::execute);
            return;
        }
        session.execute("SET @literatim_mode = @@sql_mode, @literatim_collation = @@collation_connection, " + settings);
        try {
            statements.forEach(session::execute);
        } finally {
            session.execute("SET sql_mode = @literatim_mode, collation_connection = @literatim_collation");
        }
    }
}
