package dev.literatim.keyvalue;

import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.TableState;
import dev.literatim.connector.ControlRecord;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A change to the catalog is recorded before its steps are taken, so a step that the target refuses would stop every
 * later attempt too. This takes the tables that have since been set aside out of such a change. Each operation keeps
 * its place, since a target may have recorded how many it has taken.
 */
public final class SetAsideChange {
    private static final SchemaOperation NOTHING = new SchemaOperation.Rename(List.of());

    private final KeyValueStore store;
    private final Set<TableName> aside;

    private SetAsideChange(KeyValueStore store) {
        this.store = store;
        aside = tablesIn(store);
    }

    /** The source's names of the tables that are set aside. */
    public static Set<TableName> tablesIn(KeyValueStore store) {
        return ControlRecord.SetAside.in(new KeyValueCommandInbox(store)).names();
    }

    /** The stored head, with what is left to do of its unfinished change. */
    static CommitRecord headOf(KeyValueStore store) {
        CommitRecord head = CommitRecord.of(store);
        CatalogChange change = head.unfinished();
        return change == null
                ? head
                : new CommitRecord(
                        head.version(),
                        head.progress(),
                        head.scope(),
                        head.spools(),
                        new SetAsideChange(store).of(change),
                        head.changes(),
                        head.clock());
    }

    private CatalogChange of(CatalogChange change) {
        return new CatalogChange(
                change.operations().stream().map(this::of).toList(),
                change.changed().stream().map(table -> of(table, change)).toList(),
                change.removed(),
                change.scope(),
                change.reread());
    }

    private SchemaOperation of(SchemaOperation operation) {
        if (operation instanceof SchemaOperation.Rename rename) {
            return givesUp(rename)
                    ? new SchemaOperation.Drop(rename.moves().get(0).from())
                    : rename;
        } else if (!aside.containsAll(operation.subjects())) {
            return operation;
        } else if (operation instanceof SchemaOperation.BeginCopy begin) {
            return new SchemaOperation.AbandonCopy(begin.copy(), begin.tables());
        } else if (operation instanceof SchemaOperation.FinishCopy finish) {
            return new SchemaOperation.AbandonCopy(finish.copy(), finish.tables());
        }
        return operation instanceof SchemaOperation.Drop || operation instanceof SchemaOperation.AbandonCopy
                ? operation
                : NOTHING;
    }

    private boolean givesUp(SchemaOperation.Rename rename) {
        return rename.moves().size() == 1
                && aside.contains(rename.moves().get(0).to());
    }

    private TableState of(TableState table, CatalogChange change) {
        if (!aside.contains(table.name()) || table.definition() == null) {
            return table;
        }
        Optional<TableState> before =
                store.get(RecordKeys.TABLES + table.id(), TableState.class).filter(TableState::owned);
        boolean owned = before.isPresent()
                && change.operations().stream()
                        .noneMatch(operation -> operation instanceof SchemaOperation.Rename rename
                                && givesUp(rename)
                                && rename.subjects().contains(before.get().name()));
        // The definition stays for the follower, which must remember what it hides.
        return (owned ? table : TableState.unknown(table.id(), table.name(), TableState.Phase.PENDING))
                .pending(table.definition(), table.exact());
    }
}
