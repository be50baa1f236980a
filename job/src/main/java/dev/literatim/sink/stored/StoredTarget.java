package dev.literatim.sink.stored;

import dev.literatim.catalog.Catalog;
import dev.literatim.delivery.ChunkWriter;
import dev.literatim.delivery.Ledger;
import dev.literatim.delivery.LogWriter;
import dev.literatim.delivery.Target;

/** A target whose record is in a {@link Store}. One writer takes both its copied rows and its log. */
public interface StoredTarget extends Target {

    Store openStore();

    /** The highest epoch that has been used. It is above the claim's if the record has been lost or restored. */
    default long lastEpoch(Store store, Claim seen) {
        return seen.epoch();
    }

    /** Replaces the claim that was seen, and fences off every earlier writer. */
    void claim(Store store, Claim seen, Claim next);

    /** What {@link Ledger#watch} does for as long as this claim is the ledger's. */
    default Runnable watch(Store store, Claim claim) {
        return () -> {};
    }

    /** The catalog is the writer's own, and changes just before each {@link Outlet#take}. */
    Outlet openOutlet(Store store, long epoch, Catalog catalog);

    @Override
    default Ledger openLedger() {
        return new StoredLedger(this);
    }

    @Override
    default LogWriter openLogWriter(long epoch) {
        return new StoredWriter(this, epoch);
    }

    @Override
    default boolean loadsInOrder() {
        return true;
    }

    @Override
    default ChunkWriter openChunkWriter(long epoch) {
        throw new IllegalStateException("The log's writer takes the chunks");
    }
}
