package dev.literatim.sink.mysql;

import static java.util.stream.Collectors.joining;

import dev.literatim.net.MySqlActivity;
import dev.literatim.net.ServerIdentity;
import dev.literatim.sink.sql.Sessions;
import dev.literatim.sink.sql.SqlSession;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;

/** A writer's mark is one of a row of named locks, whose holders any user may look up. */
final class MySqlSessions implements Sessions {
    private static final int MARKS = 128;

    @Override
    public String ownId() {
        return "SELECT CONNECTION_ID()";
    }

    @Override
    public String server() {
        return ServerIdentity.QUERY;
    }

    @Override
    public String tryWriting(String table) {
        // Whether read_only applies depends on the user's privileges.
        return "DELETE FROM " + table + " WHERE FALSE";
    }

    @Override
    public String working(long id) {
        return MySqlActivity.working(id);
    }

    @Override
    public boolean full(SQLException failure) {
        return MySqlActivity.FULL.contains(failure.getErrorCode());
    }

    @Override
    public void enlist(SqlSession session, String pipelineTag) {
        for (int i = 0; i < MARKS; i++) {
            if (session.query("SELECT GET_LOCK(" + mark(session, pipelineTag, i) + ", 0)", row -> row.getBoolean(1))
                    .get(0)) {
                return;
            }
        }
    }

    @Override
    public List<String> enlisted(SqlSession session, String pipelineTag) {
        return session
                .strings(IntStream.range(0, MARKS)
                        .mapToObj(i -> "SELECT COALESCE(IS_USED_LOCK(" + mark(session, pipelineTag, i) + "), 0)")
                        .collect(joining(" UNION ")))
                .stream()
                .filter(id -> !id.equals("0"))
                .toList();
    }

    private static String mark(SqlSession session, String pipelineTag, int number) {
        return session.dialect().text("literatim_" + pipelineTag + "_writer_" + number);
    }

    @Override
    public String end(long id) {
        return "KILL " + id;
    }
}
