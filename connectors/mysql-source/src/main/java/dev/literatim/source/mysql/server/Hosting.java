package dev.literatim.source.mysql.server;

import static java.util.stream.Collectors.joining;

import dev.literatim.schema.ServerVersion;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Who runs the source. A managed service withholds SET GLOBAL and the configuration file, so its remedies are its own.
 */
public enum Hosting {
    OWN,
    RDS,
    AURORA,
    AZURE;

    public static Hosting of(SourceConnection source) {
        Map<String, String> variables =
                source.variables("basedir", "aurora_version", "azure_server_name", "aad_auth_only");
        if (variables.containsKey("aurora_version")) {
            return AURORA;
        }
        if (variables.containsKey("azure_server_name") || variables.containsKey("aad_auth_only")) {
            return AZURE;
        }
        return variables.getOrDefault("basedir", "").startsWith("/rdsdbbin/")
                        || rdsConfiguration(source).isPresent()
                ? RDS
                : OWN;
    }

    /**
     * The names and values that {@code mysql.rds_show_configuration} shows. Empty if there is no such table or the user
     * may not read it, which a server does not tell apart.
     */
    static Optional<List<List<String>>> rdsConfiguration(SourceConnection source) {
        try {
            return Optional.of(source.rows("SELECT name, value FROM mysql.rds_configuration"));
        } catch (SourceError e) {
            if (!e.denied() && !e.noSuchTable()) {
                throw e;
            }
            return Optional.empty();
        }
    }

    String toKeepABinlog() {
        return switch (this) {
            case OWN -> "Start it with log_bin=binlog and a server_id.";
            case AZURE ->
                "On a flexible server the binlog is always on and in rows. Point --source at one, or ask Azure's support.";
            case RDS ->
                "Turn on automated backups for the DB instance, by a backup retention period of one day or more.";
            case AURORA ->
                "Set binlog_format to ROW in " + parameters()
                        + ", reboot the writer, and point --source at the writer.";
        };
    }

    String toLogRows() {
        return switch (this) {
            case OWN ->
                "Run SET GLOBAL binlog_format = 'ROW', put that in its configuration too, and reconnect its clients.";
            case RDS ->
                "Set binlog_format to ROW in " + parameters()
                        + ", and reconnect the source's clients. A group that is newly attached needs a reboot.";
            case AURORA, AZURE -> toKeepABinlog();
        };
    }

    public String toKeepAWeek(ServerVersion version) {
        return switch (this) {
            case OWN ->
                version.mySqlAtLeast(80_000)
                        ? "SET PERSIST binlog_expire_logs_seconds = 604800;"
                        : "SET GLOBAL expire_logs_days = 7;";
            case RDS, AURORA -> "CALL mysql.rds_set_configuration('binlog retention hours', 168);";
            case AZURE -> "Set binlog_expire_logs_seconds to 604800 in " + parameters() + ".";
        };
    }

    /** A part of a sentence. */
    public String toMakeReadOnly() {
        return this == OWN ? "run there: SET GLOBAL read_only = ON" : "turn read_only on in " + parameters();
    }

    /** The steps that remain from this {@code gtid_mode}. */
    public String toTurnOnGtids(String mode) {
        List<String> modes = List.of("OFF", "OFF_PERMISSIVE", "ON_PERMISSIVE");
        List<String> steps = modes.subList(modes.indexOf(mode) + 1, modes.size());
        String wait =
                "wait until Ongoing_anonymous_transaction_count is 0 and the replicas and pipelines have caught up";
        return switch (this) {
            case OWN ->
                (mode.equals("OFF")
                                ? "SET GLOBAL enforce_gtid_consistency = WARN; and watch the error log for a while. Then: "
                                : "")
                        + "SET GLOBAL enforce_gtid_consistency = ON; "
                        + steps.stream()
                                .map(step -> "SET GLOBAL gtid_mode = " + step + "; ")
                                .collect(joining()) + wait
                        + "; SET GLOBAL gtid_mode = ON; Take each step on every server, and put both settings in the configuration. None needs a restart.";
            case AZURE ->
                "In " + parameters()
                        + ", set enforce_gtid_consistency to ON. Then take gtid_mode one step at a time through "
                        + Stream.concat(steps.stream(), Stream.of("ON")).collect(joining(", "))
                        + ". Before the last step, " + wait + ". Azure does not let them be turned off again.";
            case RDS, AURORA ->
                "In " + parameters() + ", set enforce_gtid_consistency to ON and gtid-mode to "
                        + (steps.isEmpty() ? "" : "ON_PERMISSIVE, and reboot. Then " + wait + ", set gtid-mode to ")
                        + "ON, and reboot.";
        };
    }

    /** Amazon's default groups cannot be changed. */
    private String parameters() {
        return switch (this) {
            case OWN -> "its configuration";
            case RDS -> "a custom DB parameter group";
            case AURORA -> "a custom DB cluster parameter group";
            case AZURE -> "the server parameters";
        };
    }
}
