package dev.literatim.source.mysql.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.literatim.position.GtidSet;
import dev.literatim.query.SourceSql;
import dev.literatim.schema.RetriableException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * MariaDB's positions with the last transaction of every server in each domain. Only {@code gtid_binlog_state} has
 * those, and it runs ahead of what a snapshot sees, while a snapshot's own position has just one GTID for each domain.
 */
final class MariaDbPositions {
    private MariaDbPositions() {}

    static GtidSet logged(SourceConnection source) {
        List<String> row = source.rows("SELECT @@global.gtid_binlog_state, @@global.gtid_binlog_pos")
                .get(0);
        return GtidSet.parse(String.join(",", row));
    }

    static GtidSet atMostVisible(SourceConnection source) {
        GtidSet logged = logged(source);
        while (true) {
            SourcePositions.openSnapshot(source);
            GtidSet snapshot = ofSnapshot(source);
            source.execute("COMMIT");
            if (oneServerEach(logged)) {
                return snapshot;
            }
            if (reaches(snapshot, logged)) {
                return logged;
            }
        }
    }

    /** Empty, with no snapshot open, if several servers' transactions were being logged in one domain just then. */
    static Optional<GtidSet> tryExactSnapshot(SourceConnection source) {
        GtidSet before = logged(source);
        while (true) {
            SourcePositions.openSnapshot(source);
            GtidSet after = logged(source);
            GtidSet snapshot = ofSnapshot(source);
            if (oneServerEach(after)) {
                return Optional.of(snapshot);
            }
            boolean reached = reaches(snapshot, before);
            if (reached && certain(snapshot, before, after)) {
                return Optional.of(GtidSet.parse(before + "," + snapshot));
            }
            source.execute("COMMIT");
            if (reached) {
                return Optional.empty();
            }
        }
    }

    private static boolean oneServerEach(GtidSet position) {
        return position.lastOfEachServer().size() == position.lastOfEachDomain().size();
    }

    /** Whether a snapshot stands, in each domain, at the last transaction of an earlier reading or beyond it. */
    static boolean reaches(GtidSet snapshot, GtidSet earlier) {
        return earlier.lastOfEachDomain().stream()
                .allMatch(last -> snapshot.lastOfEachDomain().stream()
                        .anyMatch(seen ->
                                seen.domain() == last.domain() && (seen.equals(last) || !earlier.contains(seen))));
    }

    /** Whether the snapshot can hold no transaction of another server than its last one's, beyond those before it. */
    static boolean certain(GtidSet snapshot, GtidSet before, GtidSet after) {
        return snapshot.lastOfEachDomain().stream()
                .allMatch(last -> before.contains(last)
                        || after.lastOfEachServer().stream()
                                .allMatch(other -> other.domain() != last.domain()
                                        || other.server() == last.server()
                                        || before.contains(other)));
    }

    private static GtidSet ofSnapshot(SourceConnection source) {
        Map<String, String> status = new HashMap<>();
        source.rows("SHOW SESSION STATUS LIKE 'binlog\\_snapshot\\_%'")
                .forEach(row -> status.put(row.get(0).toLowerCase(Locale.ROOT), row.get(1)));
        String file = SourceSql.text(requireNonNull(status.get("binlog_snapshot_file")));
        byte[] position = source.cells("SELECT BINLOG_GTID_POS(" + file + ", "
                        + Long.parseLong(requireNonNull(status.get("binlog_snapshot_position"))) + ")")
                .get(0)
                .get(0);
        if (position == null) {
            throw new RetriableException("The source could not say at which GTID its snapshot stands.", null);
        }
        return GtidSet.parse(new String(position, UTF_8));
    }
}
