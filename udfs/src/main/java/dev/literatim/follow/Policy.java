package dev.literatim.follow;

import dev.literatim.catalog.Cascade;
import dev.literatim.catalog.TableFilter;
import dev.literatim.catalog.TableState;
import dev.literatim.encode.Format;
import dev.literatim.filter.RowFilters;
import dev.literatim.mapping.Mapping;
import dev.literatim.schema.Column;
import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** The user's choices that bear on the catalog. */
public record Policy(
        TableFilter filter, OnDrop onDrop, Format format, Mapping mapping, RowFilters rowFilters, OnBadTable onBadTable)
        implements Serializable {
    public Policy {
        format = rowFilters.over(format);
    }

    public Policy(TableFilter filter, OnDrop onDrop, Format format, Mapping mapping) {
        this(filter, onDrop, format, mapping, RowFilters.NONE, OnBadTable.STOP);
    }

    /** For an attempt that leaves out the tables which are set aside. */
    public Policy without(Set<TableName> tables) {
        return new Policy(filter.without(tables), onDrop, format, mapping, rowFilters, onBadTable);
    }

    /** Whether these options choose other types for a table than its copy has. */
    public boolean retypes(TableState table) {
        return table.phase() != TableState.Phase.PENDING
                && table.definition() != null
                && !table.choices().equals(format.choicesFor(table.table()));
    }

    /** Whether its chunks record their positions, so that a stream need not repeat a change that a copied row has. */
    public boolean ranges(TableState table) {
        return table.phase() == TableState.Phase.COPYING && !table.exact() && !format.holdsTables();
    }

    /**
     * Whether its copy was begun under format version 1, with other tables or with a spool that cannot be replayed
     * exactly.
     */
    public boolean outdates(TableState table) {
        return table.phase() == TableState.Phase.COPYING
                && !table.tracked()
                && (table.exact()
                        || ranges(table)
                        || !Cascade.into(table).stream().allMatch(cascade -> targetFollows(cascade, table)));
    }

    boolean targetFollows(Cascade cascade, TableState child) {
        return format.followsCascades()
                && !format.needsWholeRows(child.name())
                && cascade.plain(child.table())
                && spelledAsInParent(cascade.reference().key(), child.table());
    }

    /** The target looks for the children by the parent's values, which it is given in the parent's types. */
    private boolean spelledAsInParent(ForeignKey key, Table child) {
        List<Column> own = child.columnsOf(key);
        List<Column> referred = IntStream.range(0, own.size())
                .mapToObj(i -> own.get(i).withName(key.parentColumns().get(i)))
                .toList();
        Format spelling = RowFilters.beneath(format);
        return spelling.choicesFor(child.withColumns(own))
                .equals(spelling.choicesFor(child.withName(key.parent()).withColumns(referred)));
    }

    /** Whether the target's own rows make up for what the log leaves out of a change, or says twice. */
    boolean targetCompletes(TableState table) {
        return format.holdsTables() && !format.needsWholeRows(table.name());
    }

    public Policy withFormat(Format changed) {
        return new Policy(filter, onDrop, changed, mapping, rowFilters, onBadTable);
    }
}
