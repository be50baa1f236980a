package dev.literatim.verify;

import dev.literatim.catalog.TableState;
import dev.literatim.compare.SourceSnapshots;
import dev.literatim.compare.TargetReader;
import dev.literatim.position.Position;
import dev.literatim.schema.Table;
import java.util.List;
import java.util.Optional;

/** A snapshot of the source and one of the target at the same position, with some tables as they were defined then. */
record AlignedSnapshots(SourceSnapshots source, TargetReader target, Position position, List<TableState> tables)
        implements AutoCloseable {
    /** Empty if it has been dropped meanwhile. */
    Optional<Table> table(long id) {
        return tables.stream().filter(table -> table.id() == id).findFirst().map(TableState::table);
    }

    @Override
    public void close() {
        target.releaseSnapshot();
        source.release();
    }
}
