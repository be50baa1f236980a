package dev.literatim.vitess;

import binlogdata.Binlogdata;
import dev.literatim.testbed.Wait;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ServerCallStreamObserver;
import io.vitess.proto.Vtgate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * vtgate's side of a VStream call. It keeps the VGTID, passes on whole transactions, and when a tablet fails goes to
 * another without telling the client.
 */
final class StandInStream implements Runnable {
    private static final int EVENTS_IN_RESPONSE = 30;

    private final StandInVitess vitess;
    private final Vtgate.VStreamRequest request;
    private final ServerCallStreamObserver<Vtgate.VStreamResponse> client;
    private final Map<String, Binlogdata.ShardGtid.Builder> vgtid = new LinkedHashMap<>();
    private final Map<String, StandInTablet> tablets = new HashMap<>();
    private final Set<String> completed = new HashSet<>();
    private int reparents;

    StandInStream(
            StandInVitess vitess,
            Vtgate.VStreamRequest request,
            ServerCallStreamObserver<Vtgate.VStreamResponse> client) {
        this.vitess = vitess;
        this.request = request;
        this.client = client;
        reparents = vitess.reparents.get();
        request.getVgtid().getShardGtidsList().forEach(from -> vgtid.put(from.getShard(), from.toBuilder()));
    }

    @Override
    public void run() {
        try {
            for (long beatAt = System.currentTimeMillis(); !client.isCancelled(); ) {
                Status failure = vitess.failure.getAndSet(null);
                if (failure != null) {
                    throw failure.asRuntimeException();
                }
                long sent = vitess.responses.get();
                if (!vitess.throttled && !step()) {
                    followReshard();
                }
                if (sent == vitess.responses.get()) {
                    if (System.currentTimeMillis() - beatAt
                            > 1000L * request.getFlags().getHeartbeatInterval()) {
                        beatAt = System.currentTimeMillis();
                        respond(List.of(Binlogdata.VEvent.newBuilder()
                                .setType(Binlogdata.VEventType.HEARTBEAT)
                                .setTimestamp(1)
                                .build()));
                    }
                    Wait.pause(Duration.ofMillis(5));
                }
            }
        } catch (RuntimeException | AssertionError e) {
            client.onError(
                    e instanceof StatusRuntimeException
                            ? e
                            : Status.UNKNOWN.withDescription(e.toString()).asException());
        }
    }

    private boolean step() {
        if (reparents != vitess.reparents.get()) {
            reparents = vitess.reparents.get();
            tablets.clear();
        }
        boolean busy = false;
        for (String shard : vgtid.keySet()) {
            try {
                busy |= tablets.computeIfAbsent(shard, this::pick).step();
            } catch (StatusRuntimeException e) {
                if (e.getStatus().getCode() != Status.Code.UNAVAILABLE) {
                    throw e;
                }
                tablets.remove(shard);
                busy = true;
            }
        }
        return busy;
    }

    /** A tablet that lacks the position is passed over, and the client hears only that none was found. */
    private StandInTablet pick(String name) {
        Binlogdata.ShardGtid.Builder from = vgtid.get(name);
        StandInShard shard = vitess.shard(name);
        if (shard == null && !vitess.keepsShardRecords) {
            throw Status.FAILED_PRECONDITION
                    .withDescription(
                            "failed to determine if keyspace %1$s has been resharded: shard provided in VGTID, %2$s, not found in the %1$s keyspace"
                                    .formatted(vitess.keyspace, name))
                    .asRuntimeException();
        }
        if (shard == null
                || !(vitess.cell.isEmpty()
                        || List.of(request.getFlags().getCells().split(",")).contains(vitess.cell))
                || (from.getGtid().startsWith("MySQL56/") && !shard.serves(from.getGtid()))) {
            throw Status.CANCELLED
                    .withDescription(
                            "failed to find a %s tablet for VStream in %s/%s within the zone1 cell(s): context has expired"
                                    .formatted(request.getTabletType(), vitess.keyspace, name))
                    .asRuntimeException();
        }
        boolean stale = from.getTablePKsCount() > 0 && vitess.staleSchemas.getAndDecrement() > 0;
        for (Binlogdata.Rule rule : request.getFilter().getRulesList()) {
            String match = rule.getMatch();
            if (from.getTablePKsCount() > 0
                    && !match.startsWith("/")
                    && (stale || !shard.tables().contains(match))) {
                throw Status.UNKNOWN
                        .withDescription("table " + match + " is not present in the database")
                        .asRuntimeException();
            }
        }
        return new StandInTablet(
                vitess,
                stale ? from.clone().clearTablePKs() : from,
                Pattern.compile(request.getFilter().getRules(0).getMatch().substring(1))
                        .asPredicate(),
                this::pass);
    }

    private void followReshard() {
        List<StandInShard> serving = vitess.serving;
        if (serving.stream().noneMatch(shard -> vgtid.containsKey(shard.name))) {
            vgtid.clear();
            serving.forEach(shard -> vgtid.put(
                    shard.name,
                    Binlogdata.ShardGtid.newBuilder()
                            .setKeyspace(vitess.keyspace)
                            .setShard(shard.name)
                            .setGtid("MySQL56/" + shard.gtids(0))));
        }
    }

    private void pass(List<Binlogdata.VEvent> transaction) {
        List<Binlogdata.VEvent> events = new ArrayList<>();
        for (Binlogdata.VEvent event : transaction) {
            Binlogdata.ShardGtid.Builder own = vgtid.get(event.getShard());
            if (event.getType() == Binlogdata.VEventType.GTID) {
                own.setGtid(event.getGtid());
                events.add(position(event));
            } else if (event.getType() == Binlogdata.VEventType.LASTPK) {
                Binlogdata.TableLastPK reached = event.getLastPKEvent().getTableLastPK();
                List<Binlogdata.TableLastPK> others = own.getTablePKsList().stream()
                        .filter(one -> !one.getTableName().equals(reached.getTableName()))
                        .toList();
                own.clearTablePKs()
                        .addAllTablePKs(others)
                        .addAllTablePKs(event.getLastPKEvent().getCompleted() ? List.of() : List.of(reached));
                events.add(position(event));
            } else {
                events.add(event);
            }
            if (event.getType() == Binlogdata.VEventType.COPY_COMPLETED
                    && completed.add(event.getShard())
                    && completed.containsAll(vgtid.keySet())) {
                events.add(Binlogdata.VEvent.newBuilder()
                        .setType(Binlogdata.VEventType.COPY_COMPLETED)
                        .build());
            }
        }
        for (int from = 0; from < events.size(); from += EVENTS_IN_RESPONSE) {
            respond(events.subList(from, Math.min(events.size(), from + EVENTS_IN_RESPONSE)));
        }
    }

    private Binlogdata.VEvent position(Binlogdata.VEvent cause) {
        Binlogdata.VEvent.Builder event = Binlogdata.VEvent.newBuilder()
                .setType(Binlogdata.VEventType.VGTID)
                .setKeyspace(cause.getKeyspace())
                .setShard(cause.getShard());
        vgtid.values().forEach(shard -> event.getVgtidBuilder().addShardGtids(shard.build()));
        return event.build();
    }

    private void respond(List<Binlogdata.VEvent> events) {
        while (!client.isReady() && !client.isCancelled()) {
            Wait.pause(Duration.ofMillis(1));
        }
        if (!client.isCancelled()) {
            events.stream()
                    .filter(Binlogdata.VEvent::hasRowEvent)
                    .forEach(event -> vitess.tablesSent.add(event.getRowEvent().getTableName()));
            vitess.responses.incrementAndGet();
            client.onNext(
                    Vtgate.VStreamResponse.newBuilder().addAllEvents(events).build());
        }
    }
}
