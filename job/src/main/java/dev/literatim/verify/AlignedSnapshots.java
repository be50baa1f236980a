package dev.literatim.verify;

import dev.literatim.catalog.TableState;
import dev.literatim.delivery.Snapshots;
import dev.literatim.source.server.ExactSnapshots;
import dev.literatim.source.server.SourceConnection;
import java.util.List;

/** A snapshot of the source and one of the target at the same position, with some tables as they were defined then. */
record AlignedSnapshots<C extends Snapshots>(SourceConnection source, C copy, String position, List<TableState> tables)
        implements AutoCloseable {
    @Override
    public void close() {
        copy.releaseSnapshot();
        ExactSnapshots.release(source);
    }
}
