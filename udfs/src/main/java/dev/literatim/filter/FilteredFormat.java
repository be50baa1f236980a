package dev.literatim.filter;

import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.Format;
import dev.literatim.encode.ForwardingFormat;
import dev.literatim.encode.RowEncoder;
import dev.literatim.schema.Column;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.text.Transcoder;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Tells the catalog what filters mean for a table: that its rows are needed whole, and when it must be copied again.
 * Its encoders leave out no row. A {@link Sieve} does, since that takes a connection to the source.
 */
record FilteredFormat(RowFilters filters, @Override Format format) implements ForwardingFormat {
    @Override
    public boolean needsWholeRows(TableName table) {
        return filters.filters(table) || format.needsWholeRows(table);
    }

    @Override
    public String choicesFor(Table table) {
        return (filters.filters(table.name()) ? "where " + filters.meaning(table) + " " : "")
                + format.choicesFor(table);
    }

    @Override
    public @Nullable String obstacle(Table before, Table after) {
        return filters.meaning(before).equals(filters.meaning(after))
                ? format.obstacle(before, after)
                : "its --where may now pass other rows";
    }

    @Override
    public Predicate<Column> reads(Table table) {
        return format.reads(table).or(column -> filters.reads(table, column));
    }

    @Override
    public CellEncoder cellEncoder(TableName table, Column column, Function<String, Transcoder> transcoders) {
        return format.cellEncoder(table, column, transcoders);
    }

    @Override
    public CellEncoder[] cellEncoders(Table table, Function<String, Transcoder> transcoders) {
        return format.cellEncoders(table, transcoders);
    }

    @Override
    public RowEncoder rowEncoder(Table table, Function<String, Transcoder> transcoders) {
        return format.rowEncoder(table, transcoders);
    }

    @Override
    public RowEncoder maskedRowEncoder(Table table, Function<String, Transcoder> transcoders) {
        return format.maskedRowEncoder(table, transcoders);
    }

    @Override
    public CellEncoder mask(TableName table, Column column, Function<String, Transcoder> transcoders) {
        return format.mask(table, column, transcoders);
    }

    @Override
    public boolean hides(TableName table, Column column) {
        return format.hides(table, column);
    }

    @Override
    public void requireFit(Table table) {
        format.requireFit(table);
    }
}
