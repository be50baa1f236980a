package dev.literatim.sink.sql;

import dev.literatim.config.Endpoint;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Supplier;

/** The SQL that finds and ends other sessions. One that has lost its client keeps its locks until someone does. */
public interface Sessions {
    String ownId();

    /** Gives something that tells this server from its replicas and clones. */
    String server();

    /** Fails if this session may not write. It is given the quoted name of a table, which need not exist. */
    String tryWriting(String table);

    /** Gives a row if the session is running a statement, and is not itself waiting for the network. */
    String working(long id);

    /** Whether a connection failed because the server has no room for another. */
    boolean full(SQLException failure);

    /** Marks this session, for as long as it lasts, as one that writes for a pipeline. */
    void enlist(SqlSession session, String pipelineTag);

    /** The ids of the sessions that bear the mark. */
    List<String> enlisted(SqlSession session, String pipelineTag);

    String end(long id);

    /**
     * Refuses a pooler that hands one server session to several clients. It comes before any setting is made, which
     * would reach them. The connection commits each statement, and the supplier opens another like it.
     */
    default void requireUnshared(Connection own, Supplier<Connection> another, Endpoint server) throws SQLException {}
}
