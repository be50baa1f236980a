package dev.literatim.source.binlog;

import com.github.shyiko.mysql.binlog.GtidSet;
import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogCommand;
import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogGtidCommand;
import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.change.Oversize;
import dev.literatim.config.Endpoint;
import dev.literatim.schema.Outage;
import dev.literatim.schema.Refusal;
import dev.literatim.source.server.SourceConnection;
import dev.literatim.source.server.SourceError;
import dev.literatim.source.server.SourceSql;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;

/** The stream of events after a position. Heartbeats keep it from ever being silent for long. */
final class Dump implements AutoCloseable {
    /** Short, because it is also how soon an idle follower looks at its other work. */
    private static final Duration HEARTBEAT = Duration.ofMillis(50);

    private static final Duration SILENCE = Duration.ofSeconds(20);
    private static final int CANNOT_SEND = 1236;
    private static final Pattern GONE =
            Pattern.compile("purged|Could not find GTID state|too old", Pattern.CASE_INSENSITIVE);

    private final SourceConnection source;
    private final Endpoint server;
    private final Bytes packet = new Bytes(1 << 16);

    /** The source no longer has the log that follows the position. */
    static final class Purged extends Refusal {
        private static final long serialVersionUID = 1;

        Purged(Throwable cause) {
            super(
                    "The source has purged binlog that this pipeline has not applied, so those changes are lost to it.\n"
                            + "Pass --on-purge recopy to copy every table again, and keep the binlog longer (binlog_expire_logs_seconds).",
                    cause);
        }
    }

    Dump(Endpoint server) {
        this.server = server;
        source = SourceConnection.open(server);
    }

    void start(String position) {
        // The server drops an earlier reader with the same id, so each takes its own.
        long serverId = ThreadLocalRandom.current().nextInt(1 << 24, Integer.MAX_VALUE);
        source.execute(
                "SET @master_binlog_checksum = @@global.binlog_checksum, @source_binlog_checksum = @@global.binlog_checksum,"
                        + " @master_heartbeat_period = %1$d, @source_heartbeat_period = %1$d"
                                .formatted(HEARTBEAT.toNanos()));
        if (source.version().mariaDb()) {
            source.execute("SET @mariadb_slave_capability = 4, @slave_gtid_strict_mode = 0, @slave_connect_state = "
                    + SourceSql.text(position));
            source.send(new DumpBinaryLogCommand(serverId, "", 4));
        } else {
            source.send(new DumpBinaryLogGtidCommand(serverId, "", 4, new GtidSet(position)));
        }
        source.expectAnswersWithin(SILENCE);
    }

    Cursor next() {
        packet.clear();
        Oversize.endTurn();
        try {
            if (!source.receive(packet)) {
                throw new Outage("The source at " + server + " ended the log's stream.", null);
            }
            return new Cursor(packet.array(), 1, packet.size() - 1);
        } catch (SourceError e) {
            if (e.denied()) {
                throw new Refusal(
                        "The user %s may not read the source's binlog.%nRun there: GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO %s;"
                                .formatted(server.user(), SourceSql.name(server.user())),
                        e);
            }
            if (e.code() == CANNOT_SEND && GONE.matcher(e.answer()).find()) {
                throw new Purged(e);
            }
            throw new Refusal(
                    e.getMessage()
                            + "\nThe source may be another database. Point --source at a server that has this pipeline's history, or start again under another --name with --overwrite.",
                    e);
        }
    }

    boolean hasInput() {
        return source.hasInput();
    }

    @Override
    public void close() {
        source.close();
    }
}
