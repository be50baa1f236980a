package dev.literatim.sink.sql;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.schema.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes and changes the target's tables. Where DDL takes part in transactions it runs at once. Elsewhere it is only
 * collected, to be recorded with the position and run after the commit.
 */
public interface TargetTables {
    /**
     * A statement that may have to be run again after a crash.
     *
     * @param marks null if running it twice does no harm; otherwise the table that has {@code mark} for its comment, or
     *     else {@code index} among its indexes, once the statement has run
     * @param task if there is one, it is run instead, and {@code sql} only describes it
     * @param updates the table whose rows it updates, and whose triggers it fires
     * @param together if present, these are run instead in one transaction, and {@code sql} only describes them
     */
    record Deferred(
            String sql,
            @Nullable TableName marks,
            @Nullable String mark,
            @Nullable String index,
            Replacement.@Nullable Task task,
            @Nullable TableName updates,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            List<String> together) {
        public Deferred(String sql, @Nullable TableName marks, @Nullable String mark) {
            this(sql, marks, mark, null, null, null, null);
        }

        public static Deferred indexing(TableName table, String index, String sql) {
            return new Deferred(sql, table, null, index, null, null, null);
        }

        public static Deferred task(String description, Replacement.Task task) {
            return new Deferred(description, null, null, null, task, null, null);
        }

        public static Deferred update(TableName table, String sql) {
            return new Deferred(sql, null, null, null, null, table, null);
        }

        public static Deferred together(List<String> statements) {
            return new Deferred(String.join("; ", statements), null, null, null, null, null, statements);
        }
    }

    /** When an index is built during a copy. */
    enum Stage {
        /** With the empty table. */
        CREATED,
        /** Once every chunk is in. */
        LOADED,
        /** Once the rows are those of one moment, which unique indexes need. */
        CONVERGED
    }

    boolean schemaExists(String name);

    boolean exists(TableName name);

    boolean hasRows(TableName name);

    /** Makes a table with the indexes of the first stage, and its schema if need be. */
    void create(PhysicalTable place);

    /** The statements that make a table with all its indexes, for someone else to run. */
    List<String> script(PhysicalTable place);

    /** Adds those of a stage's indexes that the table lacks. */
    void index(PhysicalTable place, Stage stage);

    /** The change's own name chooses the types, which a history takes from the table that it is of. */
    void alter(TableName table, SchemaOperation.Alter change);

    /** Runs statements on rows in one transaction, after the DDL so far. They must be harmless to run again. */
    void changeRows(List<String> statements);

    void rename(List<SchemaOperation.Rename.Move> moves);

    void truncate(TableName name);

    void dropIfExists(TableName name);

    Replacement replacement();

    /** Takes the statements that have been collected. */
    List<Deferred> deferred();

    /** Runs work while no other session of this pipeline, a zombie's included, is running DDL. */
    void exclusively(Runnable work);

    /** Runs a collected statement, unless it has been run. */
    void run(Deferred statement);

    String createSchema(String name);

    /** Returns false, or is rejected, unless the schema is sure to hold nothing. It takes effect at once. */
    boolean dropSchemaIfEmpty(String name);

    /** The statement that gives a control table's column its unbounded type. */
    String widen(TableName table, ControlTable.Column column);
}
