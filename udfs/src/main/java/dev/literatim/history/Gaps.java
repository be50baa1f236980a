package dev.literatim.history;

import dev.literatim.mapping.Shaping;
import dev.literatim.mapping.Share;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Index;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import java.util.List;
import java.util.stream.Stream;

/** The table that says for which times a history knows nothing. */
public final class Gaps {
    private Gaps() {}

    /** For the history of this share of a table. The gaps of all its shards are in one. */
    public static Table table(Share share) {
        Index key = new Index(
                "PRIMARY",
                Index.Kind.PRIMARY,
                List.of(new Index.Part(ShapedColumns.GAP_FROM.id(), 0, false)),
                false,
                false);
        Table table = new Table(
                Shaping.gapsOf(share.table()),
                List.of(ShapedColumns.GAP_FROM, ShapedColumns.GAP_TO),
                List.of(key),
                List.of(),
                Collation.BINARY,
                "",
                null);
        return share.isWhole()
                ? table
                : ShapedColumns.inKey(
                        table, ShapedColumns.shard(share.shard()), (own, shard) -> Stream.concat(shard, own));
    }
}
