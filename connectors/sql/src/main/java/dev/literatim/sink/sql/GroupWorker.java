package dev.literatim.sink.sql;

import static java.util.Objects.requireNonNull;

import dev.literatim.apply.NetChanges;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.Progress;
import dev.literatim.change.Segment;
import dev.literatim.mapping.Share;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A connection that applies one group of whole transactions after another, on a thread of its own. It writes the rows
 * that the group before does not touch at once, and the others when that has committed. After a group that has not
 * committed it is of no more use.
 */
final class GroupWorker implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(GroupWorker.class);
    private static final Duration LEAST_PATIENCE = Duration.ofSeconds(2);

    /**
     * Some whole transactions.
     *
     * @param committed false if it is sure that they have not been. It fails if that is not known
     */
    record Group(List<Segment> segments, WriteSet rows, Future<Boolean> committed) {}

    private final Supplier<Control> connecting;
    private final Catalog catalog;
    private final NetChanges.Baseline baseline;
    private final long epoch;
    private final ExecutorService thread =
            Executors.newSingleThreadExecutor(work -> new Thread(work, "Literatim writer"));
    private final Set<Share> known = new HashSet<>();
    private volatile @Nullable Control control;
    private volatile boolean closed;
    private @Nullable RowChanges changes;
    private long longestNanos;

    GroupWorker(Supplier<Control> connecting, Catalog catalog, NetChanges.Baseline baseline, long epoch) {
        this.connecting = connecting;
        this.catalog = catalog;
        this.baseline = baseline;
        this.epoch = epoch;
    }

    /** The earlier group is null if it is known to have committed. */
    Group start(List<Segment> segments, WriteSet rows, Progress end, @Nullable Group earlier) {
        return new Group(segments, rows, thread.submit(() -> apply(segments, rows, end, earlier)));
    }

    private boolean apply(List<Segment> segments, WriteSet touched, Progress end, @Nullable Group earlier)
            throws InterruptedException {
        try {
            if (!write(segments, touched, end, earlier)) {
                disconnect();
                return false;
            }
        } catch (Refusal | RetriableException | ExecutionException | TimeoutException e) {
            LOG.debug("A group of transactions is left to the writer's own connection", e);
            disconnect();
            return false;
        }
        requireNonNull(control).session().commit();
        return true;
    }

    private boolean write(List<Segment> segments, WriteSet touched, Progress end, @Nullable Group earlier)
            throws InterruptedException, ExecutionException, TimeoutException {
        Control own = connected();
        RowChanges rows = requireNonNull(changes);
        List<PhysicalTable> places = segments.stream()
                .map(Segment::table)
                .distinct()
                .map(catalog::get)
                .map(own::place)
                .toList();
        own.guard()
                .read(places.stream().filter(place -> known.add(place.share())).toList());
        long began = System.nanoTime();
        List<Segment> dependent = new ArrayList<>();
        // A trigger may read any row, and must see all that came before its own.
        boolean serial = places.stream().anyMatch(own.guard()::hasHadTriggers);
        touched.part(
                segments,
                earlier == null ? WriteSet.EMPTY : earlier.rows(),
                serial ? dependent::add : rows::add,
                dependent::add);
        rows.flush();
        if (!serial && places.stream().anyMatch(own.guard()::hasHadTriggers)) {
            return false;
        }
        long working = System.nanoTime() - began;
        // The earlier group may be waiting for a lock of this one's, in a circle that the server cannot see.
        long patience = LEAST_PATIENCE.toNanos() + 3 * Math.max(longestNanos, working);
        if (earlier != null && !earlier.committed().get(patience, TimeUnit.NANOSECONDS)) {
            return false;
        }
        began = System.nanoTime();
        dependent.forEach(rows::add);
        rows.flush();
        own.recordInTurn(epoch, end);
        longestNanos = Math.max(longestNanos / 2, working + System.nanoTime() - began);
        return true;
    }

    private Control connected() throws InterruptedException {
        Control own = control;
        if (own == null) {
            own = connecting.get();
            control = own;
            changes = new RowChanges(
                    own, own.session().dialect().rows(own.session()).besideOtherWriters(), catalog, baseline);
        }
        if (closed) {
            disconnect();
            throw new InterruptedException();
        }
        return own;
    }

    private void disconnect() {
        Optional.ofNullable(control).ifPresent(own -> own.session().close());
    }

    /** For a worker whose groups have all ended. */
    void retire() {
        thread.shutdown();
        disconnect();
    }

    @Override
    public void close() {
        closed = true;
        thread.shutdownNow();
        Optional.ofNullable(control).ifPresent(own -> own.session().abort());
    }
}
