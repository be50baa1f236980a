package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Sql;
import dev.literatim.testbed.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Sessions that keep changing the source until they are closed. Conflicts between them are part of the load. */
public final class Writers implements AutoCloseable {
    /**
     * Lock waits, deadlocks, duplicates, foreign keys and changed definitions. Some builds of MySQL 5.7 have no texts
     * for them.
     */
    private static final Pattern CONFLICT =
            Pattern.compile("\\(error (1205|1213|1062|1451|1452|1761|1762|1412)\\)|cascade");

    private final List<CompletableFuture<Void>> sessions;
    private final AtomicLong commits = new AtomicLong();
    private final Pattern tolerated;
    private volatile boolean closing;

    public Writers(Rig rig, int count, long seed, Function<Random, String> work) {
        this(rig, count, seed, work, Set.of());
    }

    /** @param expected the numbers of further errors that are part of the load */
    public Writers(Rig rig, int count, long seed, Function<Random, String> work, Set<Integer> expected) {
        tolerated = Pattern.compile(CONFLICT.pattern()
                + expected.stream().map("|\\(error %d\\)"::formatted).collect(Collectors.joining()));
        sessions = IntStream.range(0, count)
                .mapToObj(n -> CompletableFuture.runAsync(
                        () -> write(rig, new Random(seed + n), work), task -> new Thread(task).start()))
                .toList();
    }

    private void write(Rig rig, Random random, Function<Random, String> work) {
        try (Sql session = rig.source.connect()) {
            session.execute("USE " + rig.database + "; SET lock_wait_timeout = 2, innodb_lock_wait_timeout = 1");
            while (!closing) {
                try {
                    session.execute(work.apply(random));
                    commits.incrementAndGet();
                } catch (Sql.Failure failure) {
                    assertThat(failure.getMessage()).containsPattern(tolerated);
                    session.execute("ROLLBACK");
                }
                Wait.pause(Duration.ofMillis(random.nextInt(20)));
            }
        }
    }

    public long commits() {
        return commits.get();
    }

    @Override
    public void close() {
        closing = true;
        sessions.forEach(CompletableFuture::join);
    }
}
