package dev.literatim.watch;

import dev.literatim.capture.SourceStatus;
import dev.literatim.flink.source.ReplicationLag;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reports of a pipeline that exists only in a test. */
public final class Reports {
    static final ReplicationLag LEVEL = new ReplicationLag(0, 0, 0L, false, 0, false, Duration.ZERO, 0);

    private Reports() {}

    static Status status(
            @Nullable Boolean running,
            Status.@Nullable LastError error,
            List<Status.SetAside> setAside,
            List<Status.TableStatus> tables) {
        return new Status(
                "shop",
                running,
                null,
                "0-1-5",
                new SourceStatus.Lag(0L, null, 0L),
                null,
                null,
                null,
                error,
                null,
                setAside,
                tables);
    }

    static Report of(Status status, @Nullable ReplicationLag lag, List<Problem> problems) {
        return new Report(
                status,
                "2026-01-01T00:00:00Z",
                "db1:3306",
                "PostgreSQL",
                problems,
                null,
                null,
                null,
                null,
                lag,
                List.of());
    }

    public static Report with(Problem... problems) {
        return of(status(true, null, List.of(), List.of()), LEVEL, List.of(problems));
    }
}
