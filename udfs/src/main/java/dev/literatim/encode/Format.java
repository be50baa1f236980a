package dev.literatim.encode;

import dev.literatim.schema.Column;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.text.Transcoder;
import java.io.Serializable;
import java.util.function.Function;

/** How one kind of target spells rows. */
public interface Format extends Serializable {
    /** Chooses how to spell a column's values. The transcoders are looked up by character set. */
    CellEncoder cellEncoder(TableName table, Column column, Function<String, Transcoder> transcoders);

    RowEncoder rowEncoder(Table table, Function<String, Transcoder> transcoders);

    /** Whether the target holds tables, in which the effects of foreign keys can be reproduced. */
    boolean holdsTables();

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
