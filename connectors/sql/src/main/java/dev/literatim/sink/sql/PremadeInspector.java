package dev.literatim.sink.sql;

import dev.literatim.encode.PremadeColumn;
import dev.literatim.schema.Column;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Looks at tables that were made before the pipeline, in a server whose DDL takes part in transactions. */
public interface PremadeInspector {
    /** How a table's definition came about, as far as it shows. */
    enum Origin {
        /** It has an index that the job has made or worded. */
        JOB,
        /**
         * It has something that the job never gives a table: a default, a sequence, a constraint, a trigger or an
         * index.
         */
        APPLICATION,
        UNCLEAR
    }

    /** Of those of the tables that exist. */
    Map<TableName, Origin> origins(Collection<TableName> tables);

    /** Describes a column, unless it has the type that the job would give it or a wider one. */
    Optional<PremadeColumn> column(Table table, Column column, TargetTable.Field field);

    /** Describes a known column as it is now. */
    PremadeColumn again(PremadeColumn known, TargetTable.Field field);

    /**
     * The foreign keys from and to a table, its enabled triggers and its strict identities, as far as the job's user
     * may alter them.
     */
    List<Suspended> attachments(TableName table);

    List<TargetTable.Trigger> disabledTriggers(TableName table);

    /** The unique indexes that a copy could break while it runs, and that can be made again just as they are. */
    List<Suspended> uniqueIndexes(Table table);
}
