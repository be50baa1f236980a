package dev.literatim.sink.iceberg;

import dev.literatim.catalog.Catalog;
import dev.literatim.compare.TargetReader;
import dev.literatim.connector.ChunkWriter;
import dev.literatim.connector.Finding;
import dev.literatim.connector.Removal;
import dev.literatim.connector.Target;
import dev.literatim.connector.TargetCheck;
import dev.literatim.encode.Format;
import dev.literatim.keyvalue.DataWriter;
import dev.literatim.keyvalue.KeyValueRemoval;
import dev.literatim.keyvalue.KeyValueStore;
import dev.literatim.keyvalue.KeyValueTarget;
import dev.literatim.keyvalue.LeaseRecord;
import dev.literatim.mapping.Mapping;
import dev.literatim.schema.Collator;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;

/**
 * Iceberg tables as a target.
 *
 * @param exact the tables hold just the source's rows, so one that is missing is a fault
 */
record IcebergTarget(
        LakeAddress address,
        IcebergFormat spelling,
        @Override Mapping mapping,
        @Override String pipeline,
        Duration commitInterval,
        boolean overwrite,
        boolean exact)
        implements KeyValueTarget {
    @Override
    public Format format() {
        return mapping.over(spelling);
    }

    @Override
    public String description() {
        return address.toString();
    }

    @Override
    public ControlStore openStore() {
        return new ControlStore(address, pipeline);
    }

    @Override
    public void claim(KeyValueStore store, LeaseRecord seen, LeaseRecord next) {
        ControlStore control = (ControlStore) store;
        control.lake().run(() -> {
            try (Committer committer = new Committer(control, next.epoch(), exact)) {
                committer.finish(control.claim(seen, next));
            }
            new Orphans(control, next.epoch()).removeParts();
            Drift.requireNone(control, control.state(), mapping);
        });
    }

    @Override
    public DataWriter openDataWriter(KeyValueStore store, long epoch, Catalog catalog, Collator collator) {
        return new IcebergWriter(this, (ControlStore) store, epoch, catalog);
    }

    @Override
    public Optional<ChunkWriter.Opener> parallelLoad() {
        return Optional.of(epoch -> new IcebergChunkWriter(openStore(), epoch));
    }

    @Override
    public Optional<Supplier<TargetReader>> reader() {
        return Optional.of(() -> new IcebergReader(this));
    }

    @Override
    public Removal openRemoval() {
        ControlStore control = openStore();
        return new KeyValueRemoval(control, new LakeRemoval(this, control)::steps);
    }

    @Override
    public Target underRepair() {
        return new IcebergTarget(address, spelling, mapping, pipeline, commitInterval, overwrite, false);
    }

    /** The table of this one's name, if there is one. Refuses one that the pipeline may not fill. */
    Optional<TableMetadata> claimable(ControlStore control, Table table) {
        TableName name = table.name();
        Optional<TableMetadata> held = control.lake().metadata(name);
        held.ifPresent(metadata -> {
            Marks marks = new Marks(metadata.properties());
            boolean mayFill = (ShapedColumns.isMerged(table) && marks.merged())
                    || (control.owns(metadata.properties()) && !marks.hasShardsOfOthers(control));
            if (!overwrite && !mayFill) {
                throw new Refusal("There is an Iceberg table " + name
                        + " already, which is not this pipeline's.\nDrop it, or pass --overwrite to replace its rows.");
            } else if (metadata.formatVersion() != 2) {
                throw new Refusal("The Iceberg table " + name
                        + " has another format than 2.\nDrop it, and the job makes it anew.");
            }
        });
        return held;
    }

    @Override
    public void check(TargetCheck check) {
        try (ControlStore control = openStore()) {
            Stream.concat(check.tables().stream(), check.histories().stream())
                    .forEach(table -> Finding.collecting(
                            check.findings(),
                            () -> control.lake()
                                    .run(() -> claimable(control, table)
                                            .filter(unused -> !overwrite)
                                            .flatMap(held -> new Marks(held.properties()).union(control))
                                            .ifPresent(union -> ShapedColumns.shardOf(table)
                                                    .ifPresent(shard ->
                                                            union.requireFree(table.name(), shard, pipeline))))));
        }
    }
}
