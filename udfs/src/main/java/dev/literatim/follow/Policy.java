package dev.literatim.follow;

import dev.literatim.catalog.TableFilter;
import dev.literatim.catalog.TableState;
import dev.literatim.encode.Format;
import dev.literatim.mapping.Mapping;
import java.io.Serializable;

/** The user's choices that bear on the catalog. */
public record Policy(TableFilter filter, OnDrop onDrop, Format format, Mapping mapping) implements Serializable {
    /** Whether these options choose other types for a table than its copy has. */
    public boolean retypes(TableState table) {
        return table.phase() != TableState.Phase.PENDING
                && table.definition() != null
                && !table.choices().equals(format.choicesFor(table.table()));
    }
}
