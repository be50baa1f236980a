package dev.literatim.source.vitess;

import dev.literatim.catalog.TableState;
import dev.literatim.follow.DdlFollower;
import dev.literatim.position.GtidSet;
import dev.literatim.schema.Table;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gets the stream past rows that a tablet cannot read. From Vitess 20 on, a tablet labels a logged ENUM or SET by the
 * table's present definition. If the table has changed or gone since, the whole stream fails, whichever table it is. So
 * up to the shards' present the filter names only the tables known to be unchanged, and the others are copied again.
 */
final class UnreadableRowsBypass {
    private static final Logger LOG = LoggerFactory.getLogger(UnreadableRowsBypass.class);

    private final Keyspace keyspace;
    private final VitessTables definitions;
    private final DdlFollower follower;
    private @Nullable GtidSet until;

    UnreadableRowsBypass(Keyspace keyspace, VitessTables definitions, DdlFollower follower) {
        this.keyspace = keyspace;
        this.definitions = definitions;
        this.follower = follower;
    }

    boolean isActive() {
        return until != null;
    }

    /** Has the tables that may be the cause copied again. The stream's filter must then name only those still live. */
    void begin(VitessErrors.LabelsUnknown failure, Stream<TableState> live) {
        List<Table> labelled = live.map(TableState::table)
                .filter(table -> table.columns().stream()
                        .anyMatch(column -> !column.type().members().isEmpty()))
                .toList();
        List<Table> suspects = labelled.stream().filter(definitions::hasChanged).toList();
        if (suspects.isEmpty() && isActive()) {
            // One was changed, and then changed back.
            suspects = labelled;
            if (suspects.isEmpty()) {
                throw failure;
            }
        }
        LOG.warn(
                "Vitess cannot read the older rows of some table with an ENUM or SET, which has since been altered or dropped. Going around them.");
        suspects.forEach(table ->
                follower.readAfresh(table.name(), "Vitess cannot read its rows from before a change of definition"));
        until = keyspace.logged();
    }

    /** To be called after a reshard, when the log will never reach what the former shards had. */
    void resetWatermark() {
        until = isActive() ? keyspace.logged() : null;
    }

    /** Ends the bypass if the log has reached its watermark, and returns whether it did. */
    boolean endsAt(GtidSet applied) {
        if (until == null || !applied.contains(until)) {
            return false;
        }
        until = null;
        return true;
    }
}
