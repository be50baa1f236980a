package dev.literatim.cli;

import dev.literatim.connector.Target;
import dev.literatim.connector.TargetFailureReporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Optional;
import java.util.Timer;
import java.util.TimerTask;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reports a state folder that has no room. The job tolerates failed checkpoints, so nothing else would. */
final class StateFolderWatch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StateFolderWatch.class);
    private static final Duration INTERVAL = Duration.ofSeconds(5);
    private static final long LEAST_BYTES = 1 << 20;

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

    /** A quota or a lack of inodes shows only in a write. */
    static Optional<String> trouble(Path folder) {
        String remedy =
                ", so checkpoints fail and row state cannot grow.\nMake room there, or move it and give --state-dir. The target is intact.";
        try {
            if (Files.getFileStore(folder).getUsableSpace() < LEAST_BYTES) {
                return Optional.of("The state folder " + folder + " is full" + remedy);
            }
            Files.write(
                    folder.resolve("probe-" + ProcessHandle.current().pid()),
                    new byte[4096],
                    StandardOpenOption.CREATE,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of("The state folder " + folder + " cannot be written to (" + e + ")" + remedy);
        }
    }

    @Override
    public void close() {
        timer.cancel();
    }
}
