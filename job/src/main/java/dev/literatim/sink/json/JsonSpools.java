package dev.literatim.sink.json;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.change.Segment;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** The events of tables that are still being copied: for each copy, one file of sized runs of segments. */
final class JsonSpools {
    private final StateFolder records;
    /** What lies beyond a spool's length was never committed, and is written over. */
    private final Map<Long, Long> lengths;

    private final Map<Long, Bytes> unwritten = new HashMap<>();
    private final Set<Long> unforced = new HashSet<>();
    private final List<Long> ended = new ArrayList<>();

    JsonSpools(StateFolder records, Map<Long, Long> committed) {
        this.records = records;
        lengths = new TreeMap<>(committed);
    }

    void begin(long copy) throws IOException {
        Files.createDirectories(records.file(StateFolder.copy(copy)));
        lengths.put(copy, 0L);
    }

    void add(Segment segment) {
        segment.write(unwritten.computeIfAbsent(segment.copy(), unused -> new Bytes()));
    }

    boolean hasUnwritten() {
        return !unwritten.isEmpty();
    }

    void flush() throws IOException {
        for (var run : unwritten.entrySet()) {
            try (FileChannel file = open(run.getKey())) {
                DataOutputStream out = new DataOutputStream(
                        new BufferedOutputStream(Channels.newOutputStream(file.position(length(run.getKey())))));
                out.writeInt(run.getValue().size());
                out.write(run.getValue().array(), 0, run.getValue().size());
                out.flush();
                lengths.put(run.getKey(), file.position());
            }
        }
        unforced.addAll(unwritten.keySet());
        unwritten.clear();
    }

    void replay(long copy, Consumer<Cursor> runs) throws IOException {
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(open(copy))))) {
            for (long at = 0; at < length(copy); ) {
                byte[] run = new byte[in.readInt()];
                in.readFully(run);
                runs.accept(new Cursor(run));
                at += Integer.BYTES + (long) run.length;
            }
        }
    }

    void end(long copy) {
        lengths.remove(copy);
        unforced.remove(copy);
        ended.add(copy);
    }

    /** Makes the spools durable, and returns their lengths. */
    Map<Long, Long> commit() throws IOException {
        for (long copy : unforced) {
            try (FileChannel file = open(copy)) {
                file.force(false);
            }
        }
        unforced.clear();
        return new TreeMap<>(lengths);
    }

    void deleteEnded() throws IOException {
        for (long copy : ended) {
            records.deleteCopy(copy);
        }
        ended.clear();
    }

    private long length(long copy) {
        return requireNonNull(lengths.get(copy));
    }

    private FileChannel open(long copy) throws IOException {
        return FileChannel.open(
                records.file(StateFolder.copy(copy) + "spool"),
                StandardOpenOption.CREATE,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE);
    }
}
