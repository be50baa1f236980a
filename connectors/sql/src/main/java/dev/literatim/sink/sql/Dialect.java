package dev.literatim.sink.sql;

import static java.util.stream.Collectors.joining;

import dev.literatim.compare.Reading;
import dev.literatim.compare.SourceCells;
import dev.literatim.config.Endpoint;
import dev.literatim.config.TlsRefusals;
import dev.literatim.connector.Finding;
import dev.literatim.connector.Formula;
import dev.literatim.encode.Format;
import dev.literatim.encode.PremadeTable;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.io.Serializable;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.flink.connector.jdbc.JdbcConnectionOptions;
import org.jspecify.annotations.Nullable;

/** One family of SQL servers. */
public interface Dialect extends Serializable {
    String product();

    Format format();

    JdbcConnectionOptions.JdbcConnectionOptionsBuilder connectionOptions(Endpoint server);

    /** Pins every setting on which the meaning of our SQL depends. */
    void pinSettings(SqlSession session);

    /** More settings, for a session that only loads chunks. */
    List<String> bulkSettings();

    /** Whether a connection failed only because the server has no TLS. */
    boolean lacksTls(SQLException failure);

    /** Empty unless a login failed because the server asked for the password in a form that others could read. */
    Optional<Refusal> withheldPassword(SQLException failure, TlsRefusals refusals);

    /** Whether trying again later can help. */
    boolean passes(SQLException failure);

    /** The kind of a failure that does not pass. */
    Rejection rejection(SQLException failure);

    /** A name as the target has it, without quotes. */
    String adapt(String name);

    default String adapt(Column column) {
        return adapt(column.name());
    }

    String quote(String name);

    /** Whether two keys of this type are the same to the target only if they are spelled the same. */
    boolean comparesAsSpelled(ColumnType type);

    /** Whether the table's column would take every value that is spelled for the narrower one, unchanged. */
    boolean holds(Table table, Column wide, Column narrow);

    /** Whether a write may have to change the table's indexes, which it could not do beside other writers. */
    default boolean mayOutgrowIndexes(Table table) {
        return false;
    }

    /** A string literal. */
    String text(String value);

    String controlType(ControlTable.Type type);

    /** What follows the columns of a control table. */
    String tableOptions();

    /** Ends a SELECT so that it keeps its rows from changing, without keeping out others that do the same. */
    String shareLock();

    /** Ends an INSERT so that it sets these columns of a row that has its key already. */
    String orUpdate(List<String> key, List<String> columns);

    /** Gives something that tells this server from others, if it could be the source itself. */
    Optional<String> identityQuery();

    Sessions sessions();

    LockWaits lockWaits(SqlSession session);

    Inspector inspector(SqlSession session);

    /** The assignments that keep an UPDATE of these columns from changing any of the table's others. */
    default List<String> keepingOthers(Table table, Collection<Column> assigned) {
        return List.of();
    }

    TargetRows rows(SqlSession session);

    SqlFinishing finishing(SqlSession session);

    /** As {@link dev.literatim.connector.ApplicationDatabase#translates}. */
    boolean translates(Formula formula, @Nullable Column generated);

    TargetTables tables(SqlSession session, String pipelineTag);

    /** Empty if the tables that the user has made are taken only with the job's own types, and as they are. */
    default Optional<PremadeInspector> premade(SqlSession session) {
        return Optional.empty();
    }

    /** Whether {@link #premade} is present. */
    default boolean convertsForPremade() {
        return false;
    }

    /** The same, but converting values to the types of these tables, and no others. */
    default Dialect into(Collection<PremadeTable> tables) {
        return this;
    }

    /** Refuses a rename after which the user's choices would read a column's values in another way. */
    default void requireSameMeaning(Table before, Table after) {}

    /**
     * The user's choices that name none of these tables' columns. One is a problem if values would be misread without
     * it.
     */
    default List<Finding> idleRules(Supplier<List<Table>> tables) {
        return List.of();
    }

    /** Whether the table is one of those, and of an application's own schema. */
    default boolean isApplications(TableName table) {
        return false;
    }

    /**
     * Adds the checks that are particular to this server. The new tables are those that the pipeline has yet to create.
     */
    void review(SqlReview review, Set<String> schemas, List<Table> tables, List<Table> newTables);

    /** How verify reads each mapped column on both sides, before any mask. */
    List<Reading> readings(SqlSession session, Table table, Table mapped, SourceCells source);

    default String quote(TableName table) {
        return quote(table.database()) + "." + quote(table.table());
    }

    default String quote(Column column) {
        return quote(column.name());
    }

    default String columnList(List<Column> columns) {
        return columns.stream().map(this::quote).collect(joining(", "));
    }
}
