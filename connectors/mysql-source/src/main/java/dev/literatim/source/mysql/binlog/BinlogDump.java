package dev.literatim.source.mysql.binlog;

import static java.util.stream.Collectors.joining;

import com.github.shyiko.mysql.binlog.GtidSet;
import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogCommand;
import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogGtidCommand;
import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.config.Endpoint;
import dev.literatim.position.BinlogOffset;
import dev.literatim.position.Position;
import dev.literatim.query.SourceSql;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import dev.literatim.source.mysql.server.SourceConnection;
import dev.literatim.source.mysql.server.SourceError;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The stream of events after a position. Heartbeats keep it from ever being silent for long. */
final class BinlogDump implements AutoCloseable {
    /** Short, because an idle follower handles signals only when an event arrives. */
    private static final Duration HEARTBEAT = Duration.ofMillis(50);

    private static final Duration SILENCE = Duration.ofSeconds(20);
    /** With this server id, the server ends the dump at the end of its log. */
    private static final long TO_THE_END = 0;

    private static final Logger LOG = LoggerFactory.getLogger(BinlogDump.class);
    private static final long RESTARTS_WORTH_A_WARNING = 1000;
    private static final int CANNOT_SEND = 1236;
    private static final Pattern GONE = Pattern.compile(
            "purged|Could not find GTID state|Could not find first log file|too old", Pattern.CASE_INSENSITIVE);

    private volatile SourceConnection source;
    private volatile boolean closed;
    private long serverId;
    /** Null for a dump by GTID. */
    private @Nullable WithheldEvents withheld;

    private long restarts;
    private final Endpoint server;
    private final Bytes packet = new Bytes(1 << 16);

    /** The source cannot send its log from where it was asked to. */
    static final class LogUnavailable extends Refusal {
        private static final long serialVersionUID = 1;

        LogUnavailable(SourceError cause) {
            super(
                    cause.getMessage()
                            + "\nThe source may be another database. Point --source at a server that has this pipeline's history, or start again under another --name with --overwrite.",
                    cause);
        }
    }

    BinlogDump(Endpoint server) {
        this.server = server;
        source = SourceConnection.open(server);
    }

    void start(Position position) {
        start(position, false);
    }

    /** MariaDB can send the text of each statement before its rows. */
    void start(Position position, boolean annotated) {
        // The server drops an earlier reader with the same id, so each takes its own.
        start(position, ThreadLocalRandom.current().nextInt(1 << 24, Integer.MAX_VALUE), annotated);
    }

    /** The stream ends where the log does. */
    void startToEnd(Position position) {
        start(position, TO_THE_END, false);
    }

    private void start(Position position, long id, boolean annotated) {
        serverId = id;
        prepare();
        BinlogOffset place = position.offset();
        if (place != null) {
            // From the file's start, the reader passes over what it has.
            long offset = place.offset() > BinlogOffset.LAST_START ? BinlogOffset.FIRST_EVENT : place.offset();
            withheld = new WithheldEvents(source.version());
            source.send(new DumpBinaryLogCommand(serverId, place.file(), offset));
        } else if (source.version().mariaDb()) {
            source.execute("SET @slave_gtid_strict_mode = 0, @slave_connect_state = "
                    + SourceSql.text(position.toGtidSet().lastOfEachDomain().stream()
                            .map(Object::toString)
                            .collect(joining(","))));
            source.send(new DumpBinaryLogCommand(serverId, "", BinlogOffset.FIRST_EVENT, annotated));
        } else {
            source.send(new DumpBinaryLogGtidCommand(
                    serverId, "", BinlogOffset.FIRST_EVENT, new GtidSet(position.toString())));
        }
    }

    private void prepare() {
        source.execute(
                "SET @master_binlog_checksum = @@global.binlog_checksum, @source_binlog_checksum = @@global.binlog_checksum,"
                        + " @mariadb_slave_capability = 4, @master_heartbeat_period = %1$d, @source_heartbeat_period = %1$d"
                                .formatted(HEARTBEAT.toNanos()));
        source.expectAnswersWithin(SILENCE);
    }

    /** Waits for the next event. Its bytes are valid only until the consumer returns. */
    void next(Consumer<Cursor> consumer) {
        if (!nextUnlessEnded(consumer)) {
            throw new RetriableException("The source at " + server + " ended the log's stream.", null);
        }
    }

    /** As {@link #next}, but returns false at the end of the stream. */
    boolean nextUnlessEnded(Consumer<Cursor> consumer) {
        try {
            boolean received = receive();
            if (received) {
                if (withheld != null) {
                    withheld.passed(packet.array(), 1, packet.size() - 1);
                }
                consumer.accept(new Cursor(packet.array(), 1, packet.size() - 1));
            }
            return received;
        } finally {
            packet.clear();
        }
    }

    /** For a consumer that is about to wait for another stage, or to load oversize bytes of its own. */
    void releasePermit() {
        packet.takePermit().close();
    }

    private boolean receive() {
        try {
            return source.receive(packet);
        } catch (SourceError e) {
            if (e.denied()) {
                throw new Refusal(
                        "The user %s may not read the source's binlog.%nRun there: GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO %s;"
                                .formatted(server.user(), SourceSql.name(server.user())),
                        e);
            }
            if (e.code() == CANNOT_SEND && withheld != null && stepOver(withheld)) {
                return true;
            }
            if (e.code() == CANNOT_SEND && GONE.matcher(e.answer()).find()) {
                throw new BinlogGaps.Purged(e);
            }
            if (e.code() == CANNOT_SEND && e.answer().contains("Cannot replicate anonymous")) {
                throw BinlogGaps.withoutGtids();
            }
            throw new LogUnavailable(e);
        }
    }

    /** Returns false if the dump has ended for another reason. Otherwise the packet holds the withheld event. */
    private boolean stepOver(WithheldEvents events) {
        source.close();
        source = SourceConnection.open(server);
        if (closed) {
            source.close();
        }
        BinlogOffset end = events.endOfWithheld(source)
                .filter(place -> place.offset() <= BinlogOffset.LAST_START)
                .orElse(null);
        if (end == null) {
            return false;
        }
        if (++restarts == RESTARTS_WORTH_A_WARNING) {
            LOG.warn(
                    "The source sends what it logged under another gtid_mode only one transaction at a time. To catch up at full speed, set gtid_mode to the nearest permissive mode until then.");
        }
        prepare();
        source.send(new DumpBinaryLogCommand(serverId, end.file(), end.offset()));
        // The file's name and its description, which the reader has had.
        source.receive(packet.clear());
        source.receive(packet.clear());
        events.blank(end, packet.clear().put(0));
        return true;
    }

    boolean hasInput() {
        return source.hasInput();
    }

    @Override
    public void close() {
        closed = true;
        source.close();
    }
}
