package dev.literatim.config;

import java.io.Serializable;
import java.util.List;
import java.util.Locale;

/**
 * How a Vitess keyspace is read.
 *
 * @param cells where vtgate may pick tablets for a stream; empty if the user has named none
 */
public record Vitess(TabletType tablets, ShardKeys keys, List<String> cells) implements Serializable {
    public Vitess {
        cells = List.copyOf(cells);
    }

    /**
     * Left alone, vtgate looks in its own cell. PlanetScale's tablets are under one alias, which its connectors send.
     */
    public List<String> cellsAt(String host) {
        return cells.isEmpty() && host.toLowerCase(Locale.ROOT).endsWith(".psdb.cloud")
                ? List.of("planetscale_operator_default")
                : cells;
    }

    public enum TabletType {
        PRIMARY,
        REPLICA,
        RDONLY
    }

    /** What is done about primary keys, which Vitess keeps unique only within a shard. */
    public enum ShardKeys {
        /** A table is refused unless its primary key decides its shard. */
        CHECK,
        /** The user says that no two shards have the same key. */
        UNIQUE,
        /** The shard's name becomes a column, and a part of the key. */
        ADD_SHARD
    }
}
