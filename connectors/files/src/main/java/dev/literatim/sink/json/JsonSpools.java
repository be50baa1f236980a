package dev.literatim.sink.json;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.engine.SpoolStore;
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
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** The events of tables that are still being copied: for each copy, one file of sized runs of segments. */
final class JsonSpools implements SpoolStore {
    private final StateFolder records;
    private final long epoch;
    /** What lies beyond a spool's length was never committed, and is written over. */
    private final Map<Long, Long> lengths;

    private final Set<Long> unforced = new HashSet<>();
    private final List<Long> ended = new ArrayList<>();

    JsonSpools(StateFolder records, long epoch, Map<Long, Long> committed) {
        this.records = records;
        this.epoch = epoch;
        lengths = new TreeMap<>(committed);
    }

    @Override
    public void begin(long copy) {
        records.io(() -> Files.createDirectories(records.file(StateFolder.copy(copy))));
        lengths.put(copy, 0L);
    }

    @Override
    public void append(long copy, Bytes run) {
        records.change(epoch, head -> {
            try (FileChannel file = open(copy)) {
                DataOutputStream out = new DataOutputStream(
                        new BufferedOutputStream(Channels.newOutputStream(file.position(length(copy)))));
                out.writeInt(run.size());
                out.write(run.array(), 0, run.size());
                out.flush();
                lengths.put(copy, file.position());
            }
        });
        unforced.add(copy);
    }

    @Override
    public void read(long copy, Consumer<Cursor> runs) {
        records.io(() -> {
            try (DataInputStream in =
                    new DataInputStream(new BufferedInputStream(Channels.newInputStream(open(copy))))) {
                long at = 0;
                while (at < length(copy)) {
                    byte[] run = new byte[in.readInt()];
                    in.readFully(run);
                    runs.accept(new Cursor(run));
                    at += Integer.BYTES + (long) run.length;
                }
                return at;
            }
        });
    }

    /** Its files stay until the commit is made. */
    @Override
    public void discard(long copy) {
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
