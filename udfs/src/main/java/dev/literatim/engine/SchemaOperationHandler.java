package dev.literatim.engine;

import dev.literatim.catalog.SchemaOperation;
import dev.literatim.schema.TableName;

/** What a target does to its tables for each kind of operation. {@link SchemaChange} sees to the spools. */
public interface SchemaOperationHandler {
    void create(SchemaOperation.Create operation);

    void alter(SchemaOperation.Alter operation);

    void rename(SchemaOperation.Rename operation);

    void truncate(SchemaOperation.Truncate operation);

    void drop(SchemaOperation.Drop operation);

    void beginCopy(SchemaOperation.BeginCopy operation);

    void abandonCopy(SchemaOperation.AbandonCopy operation);

    /** Must apply the replay, once. */
    void finishCopy(SchemaOperation.FinishCopy operation, SpoolReplay replay);

    /** For a stream of events, which has no tables to change. Its consumers are told when a name's rows are gone. */
    interface OfEvents extends SchemaOperationHandler {
        void emptied(TableName table);

        @Override
        default void create(SchemaOperation.Create operation) {}

        @Override
        default void alter(SchemaOperation.Alter operation) {}

        /** The rows are copied again under their new name. */
        @Override
        default void rename(SchemaOperation.Rename operation) {
            operation.moves().forEach(move -> emptied(move.from()));
        }

        @Override
        default void truncate(SchemaOperation.Truncate operation) {
            emptied(operation.name());
        }

        @Override
        default void drop(SchemaOperation.Drop operation) {
            emptied(operation.name());
        }

        /** Right where copied rows reach the consumers as they are read. */
        @Override
        default void beginCopy(SchemaOperation.BeginCopy operation) {
            SchemaOperation.replacedBy(operation.tables()).forEach(this::emptied);
        }

        @Override
        default void abandonCopy(SchemaOperation.AbandonCopy operation) {}
    }
}
