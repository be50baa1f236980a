package dev.literatim.mapping;

import dev.literatim.catalog.GhostNames;
import dev.literatim.schema.TableName;
import java.util.List;

/** The sinks' way to {@link GhostNames}. */
public final class GhostTables {
    private GhostTables() {}

    public static List<TableName> originals(TableName ghost) {
        return GhostNames.originals(ghost);
    }
}
