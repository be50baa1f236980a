package dev.literatim.cli;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Timer;
import java.util.TimerTask;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * SQLite, Snappy and LZ4 each unpack a native library into the temporary folder when they are first used, and delete it
 * only at an orderly exit. Linux lists the files that a process has loaded, and lets them be deleted meanwhile.
 */
final class UnpackedLibraries implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(UnpackedLibraries.class);
    private static final Duration INTERVAL = Duration.ofSeconds(1);
    private static final Path MAPPED = Path.of("/proc/self/maps");
    private static final Pattern UNPACKED = Pattern.compile("(?m)/((?:sqlite|snappy|liblz4-java)-[^/\\n]+\\.so)$");

    private final Timer timer = new Timer("Literatim temporary files", true);

    UnpackedLibraries() {
        timer.schedule(
                new TimerTask() {
                    @Override
                    public void run() {
                        delete();
                    }
                },
                0,
                INTERVAL.toMillis());
    }

    private static void delete() {
        try {
            Matcher library =
                    UNPACKED.matcher(Files.exists(MAPPED) ? Files.readString(MAPPED, StandardCharsets.ISO_8859_1) : "");
            while (library.find()) {
                Path file = Path.of(System.getProperty("java.io.tmpdir"), library.group(1));
                Files.deleteIfExists(file);
                Files.deleteIfExists(Path.of(file + ".lck"));
            }
        } catch (IOException e) {
            LOG.debug("An unpacked library cannot be deleted", e);
        }
    }

    @Override
    public void close() {
        timer.cancel();
        delete();
    }
}
