package dev.literatim.sink.sql;

import dev.literatim.apply.NetChanges;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.TableState;
import dev.literatim.position.Position;
import dev.literatim.schema.Refusal;

/** Takes the operations of a change to the catalog. */
final class SqlSchemaOperations {
    private final Control control;
    private final TargetTables tables;
    private final Catalog catalog;
    private final SqlSpool spool;
    private final SqlTarget target;
    private final UserObjects userObjects;

    /** The catalog is as it was before the change. */
    SqlSchemaOperations(Control control, Catalog catalog, SqlSpool spool, SqlTarget target) {
        this.control = control;
        this.tables = control.tables();
        this.catalog = catalog;
        this.spool = spool;
        this.target = target;
        userObjects = new UserObjects(control, target);
    }

    void take(CatalogChange change) {
        userObjects.around(change, catalog, this::take);
    }

    private void take(SchemaOperation operation) {
        if (operation instanceof SchemaOperation.Create create) {
            PhysicalTable place = new PhysicalTable(create.table().name(), create.table());
            if (target.rows() != SqlTarget.Rows.ADOPTED || !tables.exists(place.name())) {
                claim(place);
            }
            tables.index(place, TargetTables.Stage.LOADED);
            tables.index(place, TargetTables.Stage.CONVERGED);
        } else if (operation instanceof SchemaOperation.Alter alter) {
            tables.alter(alter);
        } else if (operation instanceof SchemaOperation.Rename rename) {
            tables.rename(rename.moves());
        } else if (operation instanceof SchemaOperation.Truncate truncate) {
            tables.truncate(truncate.name());
        } else if (operation instanceof SchemaOperation.Drop drop) {
            tables.dropIfExists(drop.name());
        } else if (operation instanceof SchemaOperation.BeginCopy begin) {
            begin.tables().forEach(table -> claim(control.place(table)));
        } else if (operation instanceof SchemaOperation.AbandonCopy abandon) {
            spool.discard(abandon.copy());
            abandon.tables().stream()
                    .filter(TableState::shadow)
                    .forEach(table -> tables.dropIfExists(control.place(table).name()));
        } else {
            finish((SchemaOperation.FinishCopy) operation);
        }
    }

    /** An empty table that the user has made is used as it is. */
    private void claim(PhysicalTable place) {
        if (tables.exists(place.name())) {
            if (target.overwrite() && !place.name().equals(place.table().name())) {
                // Another pipeline of this name has left its shadow.
                tables.dropIfExists(place.name());
            } else if (tables.hasRows(place.name())) {
                throw new Refusal(
                        "The target's table " + place.name()
                                + " has rows that this pipeline did not write.\nEmpty or drop it, leave it out with --exclude, or pass --overwrite to replace it. To resume an earlier pipeline, give its --name.");
            } else {
                return;
            }
        }
        tables.create(place);
    }

    private void finish(SchemaOperation.FinishCopy operation) {
        Position snapshot = operation.snapshot();
        RowChanges replay = new RowChanges(
                control,
                target.dialect().rows(control.session()),
                catalog,
                snapshot == null ? NetChanges.Baseline.UNCERTAIN : NetChanges.Baseline.EXACT);
        spool.replay(operation.copy(), segment -> {
            if (!segment.heldBy(snapshot)) {
                replay.add(segment);
            }
        });
        replay.flush();
        spool.discard(operation.copy());
        for (TableState table : operation.tables()) {
            PhysicalTable place = control.place(table);
            tables.index(place, TargetTables.Stage.CONVERGED);
            if (table.shadow()) {
                // Waiting for this lock must not undo the replay and the indexes.
                control.session().lockRetry().undoing(() -> userObjects.swapIn(table));
            }
        }
    }
}
