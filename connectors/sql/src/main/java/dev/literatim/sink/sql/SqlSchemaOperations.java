package dev.literatim.sink.sql;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.TableState;
import dev.literatim.connector.InitialRows;
import dev.literatim.engine.SchemaChange;
import dev.literatim.engine.SchemaOperationHandler;
import dev.literatim.engine.SpoolReplay;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;

/** Takes the operations of a change to the catalog. */
final class SqlSchemaOperations implements SchemaOperationHandler {
    private final Control control;
    private final TargetTables tables;
    private final Catalog catalog;

    private final SqlTarget target;
    private final UserObjects userObjects;
    private final PremadeTables premade;

    /** The catalog is as it was before the change. */
    SqlSchemaOperations(Control control, Catalog catalog, SqlTarget target, PremadeTables premade) {
        this.premade = premade;
        this.control = control;
        this.tables = control.tables();
        this.catalog = catalog;

        this.target = target;
        userObjects = new UserObjects(control, target);
    }

    void take(SchemaChange change) {
        userObjects.around(change.edits(), catalog, operation -> change.take(operation, this));
    }

    @Override
    public void create(SchemaOperation.Create operation) {
        PhysicalTable place = new PhysicalTable(operation.table().name(), operation.table());
        if (target.rows() != InitialRows.ADOPTED || !tables.exists(place.name())) {
            claim(place);
        }
        tables.index(place, TargetTables.Stage.LOADED);
        tables.index(place, TargetTables.Stage.CONVERGED);
    }

    @Override
    public void alter(SchemaOperation.Alter operation) {
        tables.alter(operation.after().name(), operation);
    }

    @Override
    public void rename(SchemaOperation.Rename operation) {
        tables.rename(operation.moves());
        premade.renamed(operation.moves());
    }

    @Override
    public void truncate(SchemaOperation.Truncate operation) {
        tables.truncate(operation.name());
    }

    @Override
    public void drop(SchemaOperation.Drop operation) {
        tables.dropIfExists(operation.name());
        premade.dropped(operation.name());
    }

    @Override
    public void beginCopy(SchemaOperation.BeginCopy operation) {
        operation.tables().forEach(table -> claim(control.place(table)));
    }

    @Override
    public void abandonCopy(SchemaOperation.AbandonCopy operation) {
        operation.tables().stream()
                .filter(TableState::shadow)
                .forEach(table -> tables.dropIfExists(control.place(table).name()));
    }

    /** An empty table that the user has made is used as it is. */
    private void claim(PhysicalTable place) {
        if (tables.exists(place.name())) {
            if (target.overwrite() && !place.name().equals(place.table().name())) {
                // Another pipeline of this name has left its shadow.
                tables.dropIfExists(place.name());
            } else if (tables.hasRows(place.name())) {
                throw foreignRows(place.name());
            } else {
                return;
            }
        }
        tables.create(place);
    }

    @Override
    public void finishCopy(SchemaOperation.FinishCopy operation, SpoolReplay replay) {
        RowChanges.replay(control, catalog, operation, replay);
        for (TableState table : operation.tables()) {
            PhysicalTable place = control.place(table);
            if (!table.shadow()) {
                new Suspensions(control).afterCopy(table.name());
            }
            tables.index(place, TargetTables.Stage.CONVERGED);
            if (table.shadow()) {
                // Waiting for this lock must not undo the replay and the indexes.
                control.session().lockRetry().undoing(() -> userObjects.swapIn(table));
                new Suspensions(control).afterCopy(table.name());
            }
        }
    }

    static Refusal foreignRows(TableName name) {
        return new Refusal(
                "The target's table " + name
                        + " has rows that this pipeline did not write.\nEmpty or drop it, leave it out with --exclude, or pass --overwrite to replace it. To resume an earlier pipeline, give its --name.");
    }
}
