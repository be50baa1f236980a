package dev.literatim.source.mysql.binlog;

import dev.literatim.capture.log.Gap;
import org.jspecify.annotations.Nullable;

/** The gaps in a binlog that can be found in more than one way. */
final class BinlogGaps {
    /** The reason that is given for copying the tables again. */
    static final String REASON = "the binlog has a gap";

    static final String COPIED_WITHOUT = "the last copy was made without the binlog";

    private BinlogGaps() {}

    /** The source no longer has the log that follows a position. */
    static final class Purged extends Gap {
        private static final long serialVersionUID = 1;

        Purged(@Nullable Throwable cause) {
            super(
                    "The source has purged binlog that this pipeline has not applied, or has applied transactions without logging them, so those changes are lost to it.",
                    ", and keep the binlog longer (binlog_expire_logs_seconds, or on RDS and Aurora 'binlog retention hours')",
                    cause);
        }
    }

    static Gap withoutGtids() {
        return new Gap(
                "The source has logged transactions without a GTID, while its gtid_mode was not ON, and this pipeline follows GTIDs.");
    }

    static Gap gtidsTurnedOff() {
        return new Gap(
                "This pipeline follows GTIDs, and the source's gtid_mode is no longer ON.",
                " and go on by file and offset, or set gtid_mode = ON if nothing has been written since",
                null);
    }

    static Gap unloggedByReplica() {
        return new Gap(
                "The source has applied transactions as a replica without logging them.",
                ", once it runs with log_slave_updates=ON",
                null);
    }
}
