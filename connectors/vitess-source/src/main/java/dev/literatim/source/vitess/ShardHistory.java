package dev.literatim.source.vitess;

import dev.literatim.capture.log.Gap;
import dev.literatim.position.GtidSet;
import dev.literatim.schema.RetriableException;
import java.util.List;
import java.util.stream.Stream;

/** Finds out whether the shards' logs still lead on from a position. vtgate does not say why they do not. */
final class ShardHistory {
    private ShardHistory() {}

    /** One replica's purge proves nothing yet, since vtgate would try the others. */
    public static void require(Keyspace keyspace, Vgtid position) {
        requireNothingLost(keyspace, position);
        if (keyspace.options().tablets() == VitessSource.TabletType.PRIMARY) {
            begun(keyspace, position)
                    .forEach(shard -> requireNothingPurged(
                            keyspace, shard, GtidSet.parse(position.shard(shard).gtid())));
        }
    }

    static void requireNothingLost(Keyspace keyspace, Vgtid position) {
        begun(keyspace, position).forEach(shard -> requireNothingLost(keyspace, shard, position.shown(shard)));
    }

    private static Stream<String> begun(Keyspace keyspace, Vgtid position) {
        return keyspace.shards().stream()
                .filter(shard -> position.shards().containsKey(shard)
                        && !position.shard(shard).gtid().isEmpty());
    }

    /** Throws the gap that lies behind a stream's failure, if there is one. */
    static void explain(RetriableException outage, Keyspace keyspace, Vgtid position) {
        if (VitessErrors.foundNoTablet(outage)) {
            List<String> serving = keyspace.shards();
            for (String shard : position.shards().keySet()) {
                if (!String.valueOf(outage.getMessage()).contains(keyspace.name() + "/" + shard + " ")) {
                    continue;
                }
                if (!serving.contains(shard)) {
                    throw VitessErrors.formerShardGone(shard);
                }
                GtidSet applied = GtidSet.parse(position.shard(shard).gtid());
                requireNothingLost(keyspace, shard, applied);
                requireNothingPurged(keyspace, shard, applied);
            }
        }
    }

    private static void requireNothingPurged(Keyspace keyspace, String shard, GtidSet applied) {
        if (!applied.contains(GtidSet.parse(keyspace.shard(shard).value("SELECT @@global.gtid_purged")))) {
            throw new Gap("The shard " + shard + " has purged binlog that this pipeline has not applied.");
        }
    }

    /** A replica may merely be behind. */
    private static void requireNothingLost(Keyspace keyspace, String shard, GtidSet applied) {
        if (Stream.of(keyspace.shard(shard), keyspace.primary(shard))
                .noneMatch(tablet -> GtidSet.parse(tablet.value("SELECT @@global.gtid_executed"))
                        .contains(applied))) {
            throw new Gap(
                    "The shard " + shard
                            + " lacks transactions that this pipeline has applied, as after a restore or a failover that lost them.");
        }
    }
}
