package dev.literatim.engine;

import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.encode.Format;
import dev.literatim.mapping.MappedCatalog;
import dev.literatim.schema.Collator;
import dev.literatim.schema.Refusal;
import java.util.function.Predicate;

/**
 * A change to the catalog on its way into a target. It begins and ends the copies' spools as their operations are
 * taken.
 */
public record SchemaChange(
        CatalogChange edits, CatalogChange unmapped, SpoolStore spools, Format format, Collator collator) {
    public SchemaChange(CatalogChange edits, SpoolStore spools, Format format, Collator collator) {
        this(edits, edits, spools, format, collator);
    }

    /** One of the operations as it was before the mapping, which gives all the shards of a table one name. */
    public SchemaOperation inSource(int operation) {
        return unmapped.operations().get(operation);
    }

    /** The same change in the target's names and columns. */
    public SchemaChange mappedBy(MappedCatalog catalog) {
        return new SchemaChange(catalog.of(edits), edits, spools, format, collator);
    }

    /** For a change that has not been mapped. */
    public SchemaChange taking(Predicate<SchemaOperation> wanted) {
        return new SchemaChange(edits.taking(wanted), spools, format, collator);
    }

    public void takeAll(SchemaOperationHandler handler) {
        edits.operations().forEach(operation -> take(operation, handler));
    }

    public void take(SchemaOperation operation, SchemaOperationHandler handler) {
        try {
            dispatch(operation, handler);
        } catch (Refusal refusal) {
            throw unmapped.operations().contains(operation)
                    ? refusal.about(operation.subjects())
                    : refusal.aboutTarget(operation.subjects());
        }
    }

    private void dispatch(SchemaOperation operation, SchemaOperationHandler handler) {
        if (operation instanceof SchemaOperation.Create create) {
            handler.create(create);
        } else if (operation instanceof SchemaOperation.Alter alter) {
            handler.alter(alter);
        } else if (operation instanceof SchemaOperation.Rename rename) {
            handler.rename(rename);
        } else if (operation instanceof SchemaOperation.Truncate truncate) {
            handler.truncate(truncate);
        } else if (operation instanceof SchemaOperation.Drop drop) {
            handler.drop(drop);
        } else if (operation instanceof SchemaOperation.BeginCopy begin) {
            spools.begin(begin.copy());
            handler.beginCopy(begin);
        } else if (operation instanceof SchemaOperation.AbandonCopy abandon) {
            spools.discard(abandon.copy());
            handler.abandonCopy(abandon);
        } else {
            SchemaOperation.FinishCopy finish = (SchemaOperation.FinishCopy) operation;
            SpoolReplay replay = new SpoolReplay(finish, this);
            handler.finishCopy(finish, replay);
            if (!replay.isDone()) {
                throw new IllegalStateException("The target has finished a copy without its spool");
            }
        }
    }

    /** For an operation whose effects the target has committed before a crash, ahead of the rest of the change. */
    public void passOver(SchemaOperation operation) {
        if (operation instanceof SchemaOperation.BeginCopy begin) {
            spools.begin(begin.copy());
        } else if (operation instanceof SchemaOperation.AbandonCopy abandon) {
            spools.discard(abandon.copy());
        } else if (operation instanceof SchemaOperation.FinishCopy finish) {
            spools.discard(finish.copy());
        }
    }
}
