package dev.literatim.source.mysql.binlog;

import static java.util.Objects.requireNonNull;

import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.TableFilter;
import dev.literatim.config.StartPoint;
import dev.literatim.position.BinlogOffset;
import dev.literatim.position.Gtid;
import dev.literatim.position.GtidSet;
import dev.literatim.position.Position;
import dev.literatim.schema.Refusal;
import dev.literatim.source.mysql.server.BinlogFiles;
import dev.literatim.source.mysql.server.SourceConnection;
import dev.literatim.source.mysql.server.SourcePositions;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Finds places in the binlog, and names them by GTIDs where the log from there on has those. */
public final class StartPoints {
    private StartPoints() {}

    /** The position that {@code --from} stands for; null for now. */
    public static @Nullable Position find(SourceSettings settings, SourceConnection source) {
        StartPoint from = settings.startup().from();
        if (from == null) {
            return null;
        }
        BinlogFiles files = BinlogFiles.of(source);
        BinlogOffset place = BinlogOffset.startOf(files.files().get(0).file());
        if (from instanceof StartPoint.Time time) {
            place = at(settings, files, time.time());
        } else if (from instanceof StartPoint.At at) {
            place = at.position().offset();
            if (place == null) {
                if (!SourcePositions.hasGtids(source)) {
                    throw new Refusal(
                            "--from gives GTIDs, and the source's gtid_mode is not ON.\nGive it a file and an offset, a time or earliest.");
                }
                return at.position();
            }
            place = boundary(settings, files, place);
        }
        return SourcePositions.hasGtids(source) && (source.version().mariaDb() || !files.anonymousFrom(place))
                ? gtids(settings, files, place).toPosition()
                : place.toPosition();
    }

    /** The GTIDs before an offset, if the source has turned them on and has begun no file since that offset's. */
    static Optional<GtidSet> gtidsInNewestFile(SourceSettings settings, BinlogOffset place) {
        try (SourceConnection source = SourceConnection.open(settings.server())) {
            // The mode is read first, as its change begins a file.
            return SourcePositions.hasGtids(source)
                            && BinlogFiles.end(source).file().equals(place.file())
                    ? Optional.of(gtids(settings, BinlogFiles.of(source), place))
                    : Optional.empty();
        }
    }

    private static GtidSet gtids(SourceSettings settings, BinlogFiles files, BinlogOffset place) {
        GtidSet gtids = files.before(place.file());
        gtids.addAll(History.purged(files.source()).toString());
        Scan scan = new Scan(place.file()) {
            @Override
            public void opened(GtidEvent logged, long seconds) {
                if (!(logged.gtid() instanceof Gtid.MySql one && one.number() == 0)) {
                    gtids.add(logged.gtid());
                }
            }
        };
        scan.read(settings, () -> !scan.place().isBefore(place));
        return gtids;
    }

    /** Refuses an offset that is not between two transactions. */
    private static BinlogOffset boundary(SourceSettings settings, BinlogFiles files, BinlogOffset wanted) {
        int index = files.indexOf(wanted.file());
        if (index < 0 || files.files().get(index).isBefore(wanted)) {
            throw new Refusal(
                    "--from %s is not in the source's binlog, which goes from %s to %s.%nGive a place that SHOW BINARY LOGS covers, or earliest."
                            .formatted(
                                    wanted,
                                    BinlogOffset.startOf(files.files().get(0).file()),
                                    files.files().get(files.files().size() - 1)));
        }
        if (wanted.offset() <= BinlogOffset.FIRST_EVENT) {
            return BinlogOffset.startOf(wanted.file());
        }
        if (files.files().get(index).equals(wanted) && index + 1 < files.files().size()) {
            return BinlogOffset.startOf(files.files().get(index + 1).file());
        }
        Scan scan = new Scan(wanted.file());
        scan.read(settings, () -> !scan.place().isBefore(wanted));
        if (!scan.place().equals(wanted)) {
            throw new Refusal(
                    "--from %s is inside a transaction or an event.%nGive %s to start before it, or %s to start after it."
                            .formatted(wanted, scan.previous, scan.place()));
        }
        return wanted;
    }

    /** The log knows a commit's time to the second, and on MySQL 8.0 and later to the microsecond. */
    private static BinlogOffset at(SourceSettings settings, BinlogFiles files, Instant time) {
        long now = Long.parseLong(files.source().value("SELECT UNIX_TIMESTAMP()"));
        if (time.getEpochSecond() > now) {
            throw new Refusal(
                    "--from %s is in the future. By the source's clock it is %s.%nGive an earlier time, or now."
                            .formatted(time, Instant.ofEpochSecond(now)));
        }
        int older = files.leading(file -> created(settings, files, file) < time.getEpochSecond());
        String file = files.files().get(Math.max(0, older - 1)).file();
        if (older == 0 && created(settings, files, file) > time.getEpochSecond()) {
            throw new Refusal(
                    "--from %s is before the source's binlog, which begins at %s.%nGive that time or a later one, or earliest."
                            .formatted(time, Instant.ofEpochSecond(created(settings, files, file))));
        }
        List<BinlogOffset> found = new ArrayList<>();
        Scan scan = new Scan(file) {
            private long micros;
            private long seconds;

            @Override
            public void opened(GtidEvent logged, long loggedSeconds) {
                micros = logged.commitMicros();
                seconds = loggedSeconds;
            }

            @Override
            public void committed(Gtid gtid, long epochMillis, @Nullable TransactionBuffer held) {
                if (micros == 0
                        ? Math.max(seconds, epochMillis / 1000) >= time.getEpochSecond()
                        : !Instant.EPOCH.plus(micros, ChronoUnit.MICROS).isBefore(time)) {
                    found.add(place());
                }
            }
        };
        scan.read(settings, () -> !found.isEmpty());
        return found.isEmpty() ? scan.place() : found.get(0);
    }

    private static long created(SourceSettings settings, BinlogFiles files, String file) {
        try (LogProbe probe = new LogProbe(settings.server(), files.source().version())) {
            return probe.created(BinlogOffset.startOf(file));
        }
    }

    /** Reads by offset from a file's start. */
    private static class Scan implements TransactionAssembler.Listener {
        private final GtidSet position;
        /** The last place between transactions at which it was not yet far enough. */
        private BinlogOffset previous;

        Scan(String file) {
            previous = BinlogOffset.startOf(file);
            position = previous.toPosition().toGtidSet();
        }

        BinlogOffset place() {
            return requireNonNull(position.end());
        }

        void read(SourceSettings settings, BooleanSupplier enough) {
            LogScan.read(settings, new TableFilter(List.of(), List.of()), position, this, () -> {
                boolean done = enough.getAsBoolean();
                previous = done ? previous : place();
                return done;
            });
        }

        @Override
        public void committed(Gtid gtid, long epochMillis, @Nullable TransactionBuffer held) {}
    }
}
