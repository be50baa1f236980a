package dev.literatim.sink.search;

import dev.literatim.catalog.Catalog;
import dev.literatim.compare.TargetReader;
import dev.literatim.connector.Removal;
import dev.literatim.connector.TargetCheck;
import dev.literatim.documents.DocumentFormat;
import dev.literatim.documents.Relation;
import dev.literatim.encode.Format;
import dev.literatim.keyvalue.DataWriter;
import dev.literatim.keyvalue.KeyValueRemoval;
import dev.literatim.keyvalue.KeyValueStore;
import dev.literatim.keyvalue.KeyValueTarget;
import dev.literatim.keyvalue.LeaseRecord;
import dev.literatim.mapping.Mapping;
import dev.literatim.schema.Collator;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Elasticsearch or OpenSearch as a target.
 *
 * @param trustsPipelines the user vouches that the indexes' ingest pipelines only add fields
 */
record SearchTarget(
        Cluster cluster,
        DocumentFormat documents,
        @Override Mapping mapping,
        @Override String pipeline,
        boolean overwrite,
        boolean trustsPipelines)
        implements KeyValueTarget {
    @Override
    public Format format() {
        return mapping.over(documents);
    }

    @Override
    public String description() {
        return "the search cluster at " + cluster;
    }

    @Override
    public List<TableName> holdersOf(TableName table) {
        return documents.relations().stream()
                .filter(relation -> relation.related().equals(table))
                .map(Relation::host)
                .toList();
    }

    @Override
    public Removal openRemoval() {
        ControlIndex control = openControl();
        return new KeyValueRemoval(control, new IndexRemoval(this, control)::steps);
    }

    Names names() {
        return Names.of(pipeline);
    }

    boolean refuses(UnsafeSetting hazard) {
        return !(trustsPipelines && hazard.kind() == UnsafeSetting.Kind.PIPELINE);
    }

    @Override
    public KeyValueStore openStore() {
        return openControl();
    }

    ControlIndex openControl() {
        return openControlOf(pipeline);
    }

    ControlIndex openControlOf(String name) {
        return new ControlIndex(new Client(cluster), Names.of(name));
    }

    @Override
    public Optional<Supplier<TargetReader>> reader() {
        return Optional.of(() -> new SearchReader(this));
    }

    @Override
    public void check(TargetCheck check) {
        SearchReview.review(
                this,
                Stream.concat(check.tables().stream(), check.histories().stream())
                        .toList(),
                check.findings());
    }

    /** Versions rise with the epoch, and the documents keep theirs when the record is deleted or restored. */
    @Override
    public long lastEpoch(KeyValueStore store, LeaseRecord seen) {
        long traced = IndexInventory.lastEpoch(
                names(),
                ((ControlIndex) store)
                        .indexes().behind(names().all()).entrySet().stream()
                                .flatMap(index -> Stream.concat(Stream.of(index.getKey()), index.getValue().stream())));
        // If another job has claimed it meanwhile, the trace is that job's, and this claim must lose.
        return traced > seen.epoch() && LeaseRecord.of(store).equals(seen) ? traced : seen.epoch();
    }

    private Fence fence(KeyValueStore store, long epoch, LeaseRecord claim) {
        return new Fence(pipeline, (ControlIndex) store, epoch, claim.epoch() == epoch && claim.byStandIn());
    }

    @Override
    public void claim(KeyValueStore store, LeaseRecord seen, LeaseRecord next) {
        new Takeover(this, fence(store, next.epoch(), next)).run(next);
    }

    @Override
    public Runnable watch(KeyValueStore store, LeaseRecord claim) {
        return new IndexMonitor(this, fence(store, claim.epoch(), claim))::lookIfDue;
    }

    @Override
    public DataWriter openDataWriter(KeyValueStore store, long epoch, Catalog catalog, Collator collator) {
        return new SearchWriter(this, fence(store, epoch, LeaseRecord.of(store)), catalog, collator);
    }

    @Override
    public String toString() {
        return description();
    }
}
