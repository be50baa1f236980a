package dev.literatim.capture.log;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Permit;
import dev.literatim.capture.signal.BatchOutput;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.RowState;
import dev.literatim.change.BatchHeader;
import dev.literatim.change.DecoderKeys;
import dev.literatim.change.LoggedRows;
import dev.literatim.change.Route;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Packs routed rows into log batches, and sends them on in order. */
public final class LogBatcher {

    /** Large enough to make Flink's cost for each record vanish, and small enough to keep every stage busy. */
    private static final int FULL = 512 << 10;

    /** The size at which a log batch is sent although its transaction goes on. */
    private static final int OVERFULL = 2 * FULL;

    private final long epoch;
    private final boolean replay;
    private final DecoderKeys decoderKeys;
    private final BatchOutput output;
    private final Bytes rows = new Bytes(FULL);
    private final List<Route> routes = new ArrayList<>();
    private final IdentityHashMap<Route, Integer> routeNumbers = new IdentityHashMap<>();
    private final List<BatchHeader.SchemaVersion> schemas = new ArrayList<>();
    private long sequence;
    private long count;
    private long countBeforeTransaction;
    private boolean open;

    /**
     * Once one batch has gone to the resolver all do, since the writer could not hold those that overtook a large
     * cascade.
     */
    private boolean resolving;

    /** Where the current transaction's rows start; -1 if some of them have been sent. */
    private int transactionAt;

    /** In a replay the batches go no further than the resolver. */
    LogBatcher(long epoch, boolean replay, DecoderKeys decoderKeys, BatchOutput output) {
        this.replay = replay;
        resolving = replay;
        this.epoch = epoch;
        this.decoderKeys = decoderKeys;
        this.output = output;
    }

    public void add(Route route, List<BatchHeader.SchemaVersion> needed, LoggedRows event, int changes) {
        count += changes;
        Integer number = routeNumbers.get(route);
        if (number == null) {
            number = routes.size();
            routeNumbers.put(route, number);
            routes.add(route);
            schemas.addAll(needed);
            resolving |= !route.steps().isEmpty();
        }
        new LoggedRows(number, event.kind(), event.gtid(), event.epochMillis(), event.body()).write(rows);
    }

    /** Takes over the permit for rows that are about to be added, so that sending gives it back before it waits. */
    public void own(Permit permit) {
        rows.own(permit);
    }

    /** Separate from {@link #add}, so that the caller can first release a large event. */
    public void sendIfOverfull() {
        if (rows.size() >= OVERFULL) {
            send(null, null, null, false, null);
            transactionAt = -1;
        }
    }

    public void endTransaction() {
        transactionAt = rows.size();
        countBeforeTransaction = count;
    }

    public boolean transactionHasRows() {
        return transactionAt != rows.size();
    }

    /** Whether rows are waiting here, or have been sent without the end of their transaction. */
    boolean awaitsCommit() {
        return rows.size() > 0 || open;
    }

    boolean full() {
        return rows.size() >= FULL;
    }

    /** Sends the whole transactions that are waiting, if they can still be committed, and then the reason to stop. */
    void refuse(@Nullable Progress progress, BatchHeader.Refused reason) {
        rows.setSize(Math.max(transactionAt, 0));
        count = countBeforeTransaction;
        send(null, null, transactionAt < 0 ? null : progress, true, reason);
    }

    void send(@Nullable CatalogChange change, @Nullable List<RowState> rowStates, Progress progress, boolean quiet) {
        send(change, rowStates, progress, quiet, null);
    }

    private void send(
            @Nullable CatalogChange change,
            @Nullable List<RowState> rowStates,
            @Nullable Progress progress,
            boolean quiet,
            BatchHeader.@Nullable Refused refusal) {
        resolving |= rowStates != null;
        long key = decoderKeys.key(routes.isEmpty() ? 0 : routes.get(0).table(), sequence);
        BatchHeader header = new BatchHeader.LogBatch(
                key,
                epoch,
                sequence++,
                count,
                List.copyOf(routes),
                change,
                progress,
                quiet,
                refusal,
                resolving ? new BatchHeader.Resolving(replay, rowStates) : null,
                false);
        output.send(header, rows, List.copyOf(schemas));
        routes.clear();
        routeNumbers.clear();
        schemas.clear();
        transactionAt = 0;
        count = 0;
        countBeforeTransaction = 0;
        open = progress == null;
    }
}
