package dev.literatim.schema;

import java.util.Set;

/** How a storage engine's tables stand to the rows that the binlog shows for them. */
public enum Engine {
    /** A table holds just those rows. */
    ORDINARY,
    /** It holds none of them. */
    BLACKHOLE,
    /** It shows the rows of other tables, and a change is logged under only one of the names. */
    MERGE,
    /** Its rows lie on another server, in a file or in a cluster, or nothing is known of it. */
    OTHER;

    private static final Set<String> ORDINARY_NAMES =
            Set.of("innodb", "myisam", "aria", "memory", "archive", "csv", "rocksdb", "tokudb");

    /** The name is in lower case. */
    public static Engine of(String name) {
        return switch (name) {
            case "blackhole" -> BLACKHOLE;
            case "mrg_myisam", "merge" -> MERGE;
            default -> ORDINARY_NAMES.contains(name) ? ORDINARY : OTHER;
        };
    }

    public boolean followed() {
        return this == ORDINARY || this == BLACKHOLE;
    }
}
