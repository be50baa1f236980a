package dev.literatim.source.binlog;

import dev.literatim.schema.Refusal;
import org.jspecify.annotations.Nullable;

/**
 * The source's log does not hold all that happened after the pipeline's position. Only a new copy makes up for that.
 */
class Gap extends Refusal {
    private static final long serialVersionUID = 1;

    static final String REMEDY = "Pass --on-purge recopy to copy every table again";

    /** Why the tables are copied again then. */
    static final String REASON = "the binlog has a gap";

    private final String finding;

    Gap(String finding) {
        this(finding, "", null);
    }

    Gap(String finding, String advice, @Nullable Throwable cause) {
        super(finding + "\n" + REMEDY + advice + ".", cause);
        this.finding = finding;
    }

    String finding() {
        return finding;
    }

    /** The source no longer has the log that follows a position. */
    static final class Purged extends Gap {
        private static final long serialVersionUID = 1;

        Purged(@Nullable Throwable cause) {
            super(
                    "The source has purged binlog that this pipeline has not applied, or has applied transactions without logging them, so those changes are lost to it.",
                    ", and keep the binlog longer (binlog_expire_logs_seconds)",
                    cause);
        }
    }

    static Gap withoutGtids() {
        return new Gap(
                "The source has logged transactions without a GTID, while its gtid_mode was not ON, and they cannot be followed.",
                ", once gtid_mode is ON",
                null);
    }

    static Gap unloggedByReplica() {
        return new Gap(
                "The source has applied transactions as a replica without logging them.",
                ", once it runs with log_slave_updates=ON",
                null);
    }
}
