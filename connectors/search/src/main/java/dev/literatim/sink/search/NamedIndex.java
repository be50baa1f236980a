package dev.literatim.sink.search;

import dev.literatim.schema.TableName;
import java.util.List;

/** An index, with what a message calls it. */
record NamedIndex(String index, String label, List<TableName> tables) {
    NamedIndex(String index, TableName table) {
        this(index, table.toString(), List.of(table));
    }
}
