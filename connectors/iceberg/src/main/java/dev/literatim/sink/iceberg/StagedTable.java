package dev.literatim.sink.iceberg;

import java.util.function.UnaryOperator;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * Gathers changes to one version of a table, and commits them only if that is still the newest. Iceberg's own updates
 * would go on top of whatever has come between, which the positions in a delete file may not fit.
 */
final class StagedTable implements TableOperations {
    private final TableOperations real;
    private final TableMetadata base;
    private final Table table;
    private TableMetadata current;

    StagedTable(Table loaded) {
        real = ((HasTableOperations) loaded).operations();
        base = real.current();
        current = base;
        table = new BaseTable(this, loaded.name(), report -> {});
    }

    /** Its updates are staged. */
    Table table() {
        return table;
    }

    void change(UnaryOperator<TableMetadata> change) {
        current = change.apply(current);
    }

    /** False if another commit has come first. A REST catalog tells that only by the snapshot and the schema. */
    boolean publish() {
        try {
            real.commit(base, current);
            return true;
        } catch (CommitFailedException e) {
            // A JDBC catalog sends its UPDATE again when the answer is lost, and then takes its own commit for
            // another's.
            Snapshot own = current.currentSnapshot();
            return own != null
                    && base.snapshot(own.snapshotId()) == null
                    && real.refresh().snapshot(own.snapshotId()) != null;
        }
    }

    @Override
    public TableMetadata current() {
        return current;
    }

    @Override
    public TableMetadata refresh() {
        return current;
    }

    @Override
    public void commit(TableMetadata before, TableMetadata after) {
        current = after;
    }

    @Override
    public FileIO io() {
        return real.io();
    }

    @Override
    public String metadataFileLocation(String name) {
        return real.metadataFileLocation(name);
    }

    @Override
    public LocationProvider locationProvider() {
        return real.locationProvider();
    }
}
