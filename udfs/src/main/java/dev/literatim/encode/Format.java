package dev.literatim.encode;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.schema.Column;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.text.Transcoder;
import java.io.Serializable;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** How one kind of target spells rows. */
public interface Format extends Serializable {
    /** Chooses how to spell a column's values. The transcoders are looked up by character set. */
    CellEncoder cellEncoder(TableName table, Column column, Function<String, Transcoder> transcoders);

    RowEncoder rowEncoder(Table table, Function<String, Transcoder> transcoders);

    /** For rows whose cells have been through {@link #mask} already. */
    default RowEncoder maskedRowEncoder(Table table, Function<String, Transcoder> transcoders) {
        return rowEncoder(table, transcoders);
    }

    /** Gives the cell that takes the place of a column's own. */
    default CellEncoder mask(TableName table, Column column, Function<String, Transcoder> transcoders) {
        return CellEncoder.VERBATIM;
    }

    /**
     * Whether the target holds rows by their keys, and so can take part of a row, or a change that it has already. A
     * stream of events cannot.
     */
    boolean holdsTables();

    /** Whether the target can find the rows that a cascade changes, where their keys compare plainly. */
    default boolean followsCascades() {
        return false;
    }

    /**
     * Whether the table's encoder must be handed every change, with whole rows before and after it. Then neither a
     * partial row image nor a cascade is left for the target to work out.
     */
    default boolean needsWholeRows(TableName table) {
        return false;
    }

    /** For a stream: appends some encoded changes, of which the last now says that it ends its transaction. */
    default void endTransaction(Cursor changes, Bytes out) {
        out.put(changes);
    }

    /** Whether the target can apply the log's edits to a JSON value that it holds. */
    default boolean editsJson() {
        return holdsTables();
    }

    /**
     * Whether JSON cells should come with their {@link dev.literatim.text.JsonTypes}, where the source can tell them.
     */
    default boolean keepsJsonTypes() {
        return false;
    }

    /**
     * Whether a column that the source drops would take its values out of the target, even under {@code --on-drop
     * keep}.
     */
    default boolean losesDroppedColumns() {
        return false;
    }

    /** Whether changes wait so long for their commit that a command which holds the job should not wait with them. */
    default boolean commitsRarely() {
        return false;
    }

    /** Whether a table's rows can take a new name without being copied again. */
    default boolean followsRenames() {
        return true;
    }

    /** Why the target cannot follow an ALTER that loses no value; null if it can. */
    default @Nullable String obstacle(Table before, Table after) {
        return null;
    }

    /** Whether the user keeps a column's values from the target, which is also where a refusal's message is stored. */
    default boolean hides(TableName table, Column column) {
        return false;
    }

    /** Which of a table's columns it looks at. A copy need not fetch the others. */
    default Predicate<Column> reads(Table table) {
        return column -> true;
    }

    /** The tables that the user's choices name, by their names in the target. Each key says where, for a message. */
    default Map<String, TableName> tablesNamed() {
        return Map.of();
    }

    /** Refuses a table that the target cannot keep in step at all. */
    default void requireFit(Table table) {}

    /** The user's choices that shape this table in the target. When they change, the table is copied again. */
    default String choicesFor(Table table) {
        return "";
    }

    default CellEncoder[] cellEncoders(Table table, Function<String, Transcoder> transcoders) {
        return table.columns().stream()
                .map(column -> cellEncoder(table.name(), column, transcoders))
                .toArray(CellEncoder[]::new);
    }
}
