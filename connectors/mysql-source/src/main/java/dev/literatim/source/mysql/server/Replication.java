package dev.literatim.source.mysql.server;

import dev.literatim.position.GtidSet;
import dev.literatim.position.Position;
import dev.literatim.query.SourceSql;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ServerVersion;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The source as a replica of another server. */
public final class Replication {
    private Replication() {}

    /**
     * One stream of changes into the source.
     *
     * @param secondsBehind as the source itself reckons; null if it cannot tell, as when the channel is stopped
     * @param drained it has applied all that it has received
     */
    public record Channel(
            String primary,
            boolean receiving,
            boolean applying,
            @Nullable Long secondsBehind,
            boolean drained) {
        public boolean running() {
            return receiving && applying;
        }

        public boolean level() {
            return running() && drained && secondsBehind != null && secondsBehind == 0;
        }

        @Override
        public String toString() {
            return "a replica of " + primary
                    + (!running()
                            ? ", and its replication is stopped"
                            : level()
                                    ? ", and has applied all that it has received"
                                    : secondsBehind == null || secondsBehind == 0
                                            ? ", and is behind it"
                                            : ", and is " + secondsBehind + " s behind it");
        }
    }

    /** Empty if the source is no replica. It refuses where the source may be one and the user may not see. */
    public static List<Channel> channels(SourceConnection source) {
        ServerVersion version = source.version();
        try {
            return source
                    .named(
                            version.mariaDb()
                                    ? "SHOW ALL SLAVES STATUS"
                                    : version.mySqlAtLeast(80_022) ? "SHOW REPLICA STATUS" : "SHOW SLAVE STATUS")
                    .stream()
                    .map(Replication::channel)
                    .toList();
        } catch (SourceError e) {
            if (!e.denied()) {
                throw e;
            }
            if (version.mariaDb() && !applying(source) && replicated(source).equals(Position.EMPTY)) {
                return List.of();
            }
            throw new Refusal(
                    "The source %s a replica, and this user may not see how far behind it is.%nRun there: GRANT %s ON *.* TO %s;"
                            .formatted(
                                    version.mariaDb() ? "is or was" : "may be",
                                    version.mariaDb() ? "SLAVE MONITOR" : "REPLICATION CLIENT",
                                    SourceSql.account(source)),
                    e);
        }
    }

    /** Reads a row of the replica's status. Without GTIDs it has their columns too, and they are empty. */
    static Channel channel(Map<String, String> shown) {
        Map<String, String> row = new HashMap<>();
        shown.forEach((name, value) -> row.put(name.replace("Master", "Source").replace("Slave", "Replica"), value));
        UnaryOperator<String> cell = name -> row.getOrDefault(name, "");
        String behind = cell.apply("Seconds_Behind_Source");
        boolean byGtid = !cell.apply("Retrieved_Gtid_Set").isEmpty()
                || cell.apply("Auto_Position").equals("1");
        return new Channel(
                cell.apply("Source_Host") + ":" + cell.apply("Source_Port"),
                cell.apply("Replica_IO_Running").equals("Yes"),
                cell.apply("Replica_SQL_Running").equals("Yes"),
                behind.isEmpty() ? null : Long.valueOf(behind),
                byGtid
                        ? Position.of(cell.apply("Executed_Gtid_Set"))
                                .contains(Position.of(cell.apply("Retrieved_Gtid_Set")))
                        : cell.apply("Source_Log_File").equals(cell.apply("Relay_Source_Log_File"))
                                && cell.apply("Read_Source_Log_Pos").equals(cell.apply("Exec_Source_Log_Pos")));
    }

    /** Whether it is applying another server's changes. MariaDB tells that without a privilege. */
    public static boolean applying(SourceConnection source) {
        return source.version().mariaDb()
                ? !source.rows(
                                "SHOW GLOBAL STATUS WHERE (Variable_name = 'Slaves_running' AND Value > 0) OR (Variable_name = 'Slave_running' AND Value = 'ON')")
                        .isEmpty()
                : channels(source).stream().anyMatch(Channel::applying);
    }

    /** What MariaDB has applied as a replica, whether it logged it or not. Empty on MySQL. */
    public static Position replicated(SourceConnection source) {
        return source.version().mariaDb()
                ? GtidSet.parse(source.value("SELECT @@global.gtid_slave_pos")).toPosition()
                : Position.EMPTY;
    }

    /** Whether MariaDB passes over some of its primary's transactions, which then leave no trace in its own log. */
    public static boolean filtered(SourceConnection source) {
        return !source.rows(
                        "SHOW GLOBAL VARIABLES WHERE Variable_name REGEXP '^replicate_(wild_)?(do|ignore)_' AND Value <> ''")
                .isEmpty();
    }

    /**
     * Whether other servers write to its tables: in a Galera cluster, in a replication group, or under a reader of
     * Aurora.
     */
    public static boolean clustered(SourceConnection source) {
        Map<String, String> variables =
                source.variables("wsrep_on", "group_replication_group_name", "aurora_version", "innodb_read_only");
        return "ON".equals(variables.get("wsrep_on"))
                || !variables.getOrDefault("group_replication_group_name", "").isEmpty()
                || (variables.containsKey("aurora_version") && "ON".equals(variables.get("innodb_read_only")));
    }

    /** For MariaDB. */
    public static boolean logsUpdates(SourceConnection source) {
        return !source.value("SELECT @@global.log_slave_updates").equals("0");
    }
}
