package dev.literatim.compare;

import dev.literatim.query.SourceSql;
import dev.literatim.schema.Column;
import dev.literatim.schema.ServerVersion;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.text.Transcoder;
import java.util.Optional;

/** How a source is asked for a cell, and how its answer is to be read. */
public interface SourceCells {
    /** The expression that gives a column as the copy reads it. */
    String cell(Column column);

    /** As {@link #cell}, for one of {@link dev.literatim.mapping.Mapping#compared}'s columns. */
    default String cell(Table table, Column compared) {
        return ShapedColumns.constantOf(compared)
                .map(text -> unconverted(SourceSql.text(text)))
                .orElseGet(() -> cell(table.column(compared.id())));
    }

    /** An expression for text, such that its bytes arrive in the character set that they have. */
    String unconverted(String expression);

    Transcoder transcoder(String characterSet);

    /** Empty if no one server answers, as behind vtgate. */
    Optional<ServerVersion> version();

    /** What stands after FROM for the rows of a table that the pipeline takes. */
    String from(Table table);
}
