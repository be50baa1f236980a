package dev.literatim.sink.search;

import dev.literatim.catalog.Catalog;
import dev.literatim.documents.DocumentFormat;
import dev.literatim.encode.Format;
import dev.literatim.mapping.Mapping;
import dev.literatim.sink.stored.Claim;
import dev.literatim.sink.stored.Outlet;
import dev.literatim.sink.stored.Store;
import dev.literatim.sink.stored.StoredTarget;
import java.util.stream.Stream;

/**
 * Elasticsearch or OpenSearch as a target.
 *
 * @param trustsPipelines the user vouches that the indexes' ingest pipelines only add fields
 */
public record SearchTarget(
        Cluster cluster,
        DocumentFormat documents,
        @Override Mapping mapping,
        @Override String pipeline,
        boolean overwrite,
        boolean trustsPipelines)
        implements StoredTarget {
    @Override
    public Format format() {
        return mapping.over(documents);
    }

    @Override
    public String description() {
        return "the search cluster at " + cluster;
    }

    Names names() {
        return Names.of(pipeline);
    }

    boolean refuses(Hazard hazard) {
        return !(trustsPipelines && hazard.kind() == Hazard.Kind.PIPELINE);
    }

    @Override
    public Store openStore() {
        return openControl();
    }

    ControlIndex openControl() {
        return new ControlIndex(new Client(cluster), names());
    }

    public SearchCopy openCopy() {
        return new SearchCopy(openControl());
    }

    /** Versions rise with the epoch, and the documents keep theirs when the record is deleted or restored. */
    @Override
    public long lastEpoch(Store store, Claim seen) {
        long traced = Survey.lastEpoch(
                names(),
                ((ControlIndex) store)
                        .indexes().behind(names().all()).entrySet().stream()
                                .flatMap(index -> Stream.concat(Stream.of(index.getKey()), index.getValue().stream())));
        // If another job has claimed it meanwhile, the trace is that job's, and this claim must lose.
        return traced > seen.epoch() && Claim.of(store).equals(seen) ? traced : seen.epoch();
    }

    private Fence fence(Store store, long epoch, Claim claim) {
        return new Fence(pipeline, (ControlIndex) store, epoch, claim.epoch() == epoch && claim.byStandIn());
    }

    @Override
    public void claim(Store store, Claim seen, Claim next) {
        new Takeover(this, fence(store, next.epoch(), next)).run(next);
    }

    @Override
    public Runnable watch(Store store, Claim claim) {
        return new Watch(this, fence(store, claim.epoch(), claim))::lookIfDue;
    }

    @Override
    public Outlet openOutlet(Store store, long epoch, Catalog catalog) {
        return new SearchOutlet(this, fence(store, epoch, Claim.of(store)), catalog);
    }

    @Override
    public String toString() {
        return description();
    }
}
