package dev.literatim.cli;

import static java.util.stream.Collectors.joining;

import dev.literatim.connector.Target;
import dev.literatim.connector.TargetFailureReporter;
import dev.literatim.schema.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.Timer;
import java.util.TimerTask;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reports a state folder that has no room. The job tolerates failed checkpoints, and Flink's own errors do not say it.
 */
final class StateFolderWatch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StateFolderWatch.class);
    private static final Duration INTERVAL = Duration.ofSeconds(5);
    private static final long LEAST_BYTES = 1 << 20;
    private static final String REMEDY =
            ", so the job cannot keep its checkpoints.\nMake room there, or move it and give --state-dir. The target is intact.";

    private final Timer timer = new Timer("Literatim state folder", true);
    private final Path folder;
    private final Target target;
    /** It belongs to the timer's thread. */
    private boolean reported;

    StateFolderWatch(Path folder, Target target) {
        this.folder = folder;
        this.target = target;
        timer.schedule(
                new TimerTask() {
                    @Override
                    public void run() {
                        look();
                    }
                },
                INTERVAL.toMillis(),
                INTERVAL.toMillis());
    }

    private void look() {
        Optional<String> trouble = trouble(folder);
        TargetFailureReporter status = new TargetFailureReporter(target);
        if (trouble.isPresent()) {
            if (!reported) {
                LOG.warn("{}", trouble.get());
            }
            status.record(trouble.get(), false);
        } else if (reported) {
            LOG.info("The state folder {} has room again.", folder);
            status.withdraw();
        }
        reported = trouble.isPresent();
    }

    /** The failure of a run, or a refusal that names the folder if its being full is the cause. */
    static Exception explained(Path folder, Exception failure) {
        String told = Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
                .map(Throwable::toString)
                .collect(joining("\n"));
        // A refusal may as well be about a full target.
        boolean ours = told.contains(folder.toString()) || !(failure instanceof Refusal);
        return ours && (told.contains("No space left on device") || told.contains("Disk quota exceeded"))
                ? new Refusal(full(folder), failure)
                : failure;
    }

    private static String full(Path folder) {
        return "The state folder " + folder + " is full" + REMEDY;
    }

    /** A quota or a lack of inodes shows only in a write. */
    private static Optional<String> trouble(Path folder) {

        try {
            if (Files.getFileStore(folder).getUsableSpace() < LEAST_BYTES) {
                return Optional.of(full(folder));
            }
            Files.write(
                    folder.resolve("probe-" + ProcessHandle.current().pid()),
                    new byte[4096],
                    StandardOpenOption.CREATE,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of("The state folder " + folder + " cannot be written to (" + e + ")" + REMEDY);
        }
    }

    @Override
    public void close() {
        timer.cancel();
    }
}
