package dev.literatim.sink.json;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;

/** A shared lock on a file, by which other commands see that a job has the pipeline. It ends with the job's process. */
final class JobLock implements AutoCloseable {
    private record Held(FileChannel channel, int holders) {}

    /** Closing any channel to a file ends all of a process's locks on it, so each file is opened once. */
    private static final Map<Path, Held> HELD = new HashMap<>();

    private final StateFolder records;
    private final Path file;
    private boolean holds;

    JobLock(StateFolder records) {
        this.records = records;
        file = records.file("running").toAbsolutePath().normalize();
    }

    /** To be called under the folder's own lock, as {@link #isHeld} is. */
    void hold() throws IOException {
        synchronized (HELD) {
            if (!holds) {
                Held held = HELD.get(file);
                HELD.put(file, held == null ? new Held(locked(), 1) : new Held(held.channel(), held.holders() + 1));
                holds = true;
            }
        }
    }

    private FileChannel locked() throws IOException {
        FileChannel channel =
                FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
        try {
            channel.lock(0, 1, true);
        } catch (OverlappingFileLockException e) {
            // A job of another class loader in this process holds it, and is about to be fenced off.
        }
        return channel;
    }

    boolean isHeld() throws IOException {
        synchronized (HELD) {
            if (HELD.containsKey(file) || !Files.exists(file)) {
                return HELD.containsKey(file);
            }
            try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
                return channel.tryLock() == null;
            }
        }
    }

    @Override
    public void close() {
        synchronized (HELD) {
            Held held = holds ? HELD.remove(file) : null;
            holds = false;
            if (held != null && held.holders() > 1) {
                HELD.put(file, new Held(held.channel(), held.holders() - 1));
            } else if (held != null) {
                records.io(() -> {
                    held.channel().close();
                    return held;
                });
            }
        }
    }
}
