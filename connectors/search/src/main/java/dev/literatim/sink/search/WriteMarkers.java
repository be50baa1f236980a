package dev.literatim.sink.search;

import dev.literatim.catalog.StateJson;
import dev.literatim.catalog.TableState;
import dev.literatim.keyvalue.DirtyTables;
import dev.literatim.keyvalue.KeyValueStore;
import dev.literatim.schema.RetriableException;
import java.util.Set;
import java.util.TreeSet;

/** What the writer notes before it changes documents, for whoever looks at them before the next commit. */
final class WriteMarkers {
    /** Its version is above the head's while the indexes may be ahead of that. */
    static final String WRITING = "writing";

    private final Bulk bulk;
    private final Set<Long> inherited;
    private final Set<Long> dirty = new TreeSet<>();
    private boolean writing;

    WriteMarkers(Bulk bulk, KeyValueStore store) {
        this.bulk = bulk;
        inherited = DirtyTables.of(store).tables();
        dirty.addAll(inherited);
    }

    void writing() {
        if (!writing) {
            bulk.record(WRITING, new byte[0]);
            bulk.drain();
            writing = true;
        }
    }

    /** The table is about to get a change that rests on what its index holds, and that a replay might get wrong. */
    void dirty(TableState table) {
        if (dirty.add(table.id())) {
            bulk.record(DirtyTables.KEY, StateJson.write(new DirtyTables(dirty)));
            bulk.drain();
        }
    }

    /** Restarts the job, unless the table is known to need a new copy. */
    void lost(TableState table, String id) {
        if (!inherited.contains(table.id())) {
            dirty(table);
            throw new RetriableException(
                    "The index of " + table.name() + " lacks the document '" + id
                            + "', of which the binlog has only a part, so the table will be copied again.",
                    null);
        }
    }

    void committed() {
        writing = false;
        if (!dirty.isEmpty()) {
            dirty.clear();
            bulk.record(DirtyTables.KEY, null);
            bulk.drain();
        }
    }
}
