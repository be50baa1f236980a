package dev.literatim.source.vitess;

import binlogdata.Binlogdata;
import dev.literatim.position.GtidSet;
import dev.literatim.schema.RetriableException;
import io.vitess.proto.Topodata;
import io.vitess.proto.Vtgate;
import io.vitess.proto.grpc.VitessGrpc;
import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One VStream call, as a run of events. It tells a stream that is held back from one that is dead. */
final class VStreamCall implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(VStreamCall.class);
    private static final Duration POLL = Duration.ofMillis(100);
    private static final int HEARTBEAT_SECONDS = 1;
    private static final Duration STALL_CHECK_INTERVAL = Duration.ofSeconds(10);

    /** A heavily throttled vtgate has been reported to send nothing for this long. */
    private static final Duration LONGEST_SILENCE = Duration.ofMinutes(10);

    private final Keyspace keyspace;
    private final GtidSet applied;
    private final ResponseStream<Vtgate.VStreamResponse> answers;
    private Iterator<Binlogdata.VEvent> events = Collections.emptyIterator();
    private long receivedAt = System.nanoTime();
    private long checkedAt = receivedAt;
    private @Nullable GtidSet ahead;

    /**
     * @param matches each a table's name, or a slash and an expression from {@link StreamFilter}
     * @param applied the follower's own position, which goes on changing
     */
    VStreamCall(Keyspace keyspace, List<String> matches, List<Binlogdata.ShardGtid> from, GtidSet applied) {
        this.keyspace = keyspace;
        this.applied = applied;
        answers = keyspace.gateway.call(
                VitessGrpc.getVStreamMethod(),
                Vtgate.VStreamRequest.newBuilder()
                        .setTabletType(Topodata.TabletType.valueOf(
                                keyspace.options().tablets().name()))
                        .setVgtid(Binlogdata.VGtid.newBuilder().addAllShardGtids(from))
                        // Rows from before a change of definition then arrive without names, and do not end the stream
                        // for good.
                        .setFilter(Binlogdata.Filter.newBuilder()
                                .setFieldEventMode(Binlogdata.Filter.FieldEventMode.BEST_EFFORT)
                                .addAllRules(matches.stream()
                                        .map(match -> Binlogdata.Rule.newBuilder()
                                                .setMatch(match)
                                                .build())
                                        .toList()))
                        .setFlags(Vtgate.VStreamFlags.newBuilder()
                                .setHeartbeatInterval(HEARTBEAT_SECONDS)
                                .setCells(String.join(",", keyspace.cells())))
                        .build());
    }

    /**
     * With no last key in the request, no tablet that vtgate may turn to begins a copy, or leaves out a table's log.
     */
    static VStreamCall toLog(Keyspace keyspace, String tables, Vgtid from, GtidSet applied) {
        return new VStreamCall(
                keyspace,
                List.of("/" + tables),
                from.shards().keySet().stream()
                        .map(shard -> from.request(keyspace.name(), shard).build())
                        .toList(),
                applied);
    }

    /** Empty after a short wait. */
    Optional<Binlogdata.VEvent> next() {
        if (!events.hasNext()) {
            answers.next(POLL).ifPresent(response -> {
                events = response.getEventsList().iterator();
                receivedAt = System.nanoTime();
            });
            if (answers.ended()) {
                throw new RetriableException("Vitess ended the stream.", null);
            }
        }
        Optional<Binlogdata.VEvent> event = events.hasNext()
                ? Optional.of(events.next()).filter(one -> one.getType() != Binlogdata.VEventType.HEARTBEAT)
                : Optional.empty();
        if (event.isPresent()) {
            checkedAt = System.nanoTime();
            ahead = null;
        } else if (System.nanoTime() - checkedAt > STALL_CHECK_INTERVAL.toNanos()) {
            checkForStall();
        }
        return event;
    }

    /**
     * Asks the shards how far they are, to tell a throttled stream from an idle one. Heartbeats cannot tell: vtgate
     * makes its own, and drops those in which a tablet says that it is throttled. The query fails if vtgate is gone.
     */
    private void checkForStall() {
        if (System.nanoTime() - receivedAt > LONGEST_SILENCE.toNanos()) {
            throw new RetriableException(
                    "Vitess has sent neither changes nor heartbeats for " + LONGEST_SILENCE.toMinutes() + " minutes.",
                    null);
        }
        if (ahead != null && !applied.contains(ahead)) {
            LOG.warn(
                    "Vitess answers, but holds back {} transactions. Its tablet throttler is the likely cause. Waiting.",
                    applied.lacking(ahead));
        }
        ahead = GtidSet.parse("");
        keyspace.positions().values().forEach(ahead::addAll);
        checkedAt = System.nanoTime();
    }

    boolean hasInput() {
        return events.hasNext() || answers.waiting();
    }

    @Override
    public void close() {
        answers.close();
    }
}
