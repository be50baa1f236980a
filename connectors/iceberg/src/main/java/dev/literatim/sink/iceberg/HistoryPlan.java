package dev.literatim.sink.iceberg;

import dev.literatim.keyvalue.Histories;
import dev.literatim.mapping.Shaping;
import dev.literatim.mapping.Share;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.union.UnionTable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Plans the commits to histories and their gaps. Each is worked out from the tables only when it is made. */
record HistoryPlan(CommitPlan plan) implements Histories.Store {
    @Override
    public Optional<UnionTable> union(TableName table) {
        return plan.union(table);
    }

    @Override
    public void end(Share share, long time) {
        plan.addToHistory(
                plan.shape(share.history().table()), new TableCommit.Renewal(share.shard(), time, null), null);
    }

    @Override
    public void begin(Table table, long time) {
        Share share = Share.of(table);
        plan.addToHistory(
                plan.shapeFor(share.history()),
                new TableCommit.Renewal(share.shard(), time, plan.shapeFor(share)),
                null);
    }

    @Override
    public void putGap(Share share, long from, @Nullable Long to) {
        plan.addToHistory(
                plan.shape(Shaping.gapsOf(share.table())), null, new TableCommit.Gap(share.shard(), from, to));
    }
}
