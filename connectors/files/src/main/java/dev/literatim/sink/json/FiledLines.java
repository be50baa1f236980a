package dev.literatim.sink.json;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Cursor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/**
 * An unfinished file, which is made by the first line. Full blocks go past the system's cache where the file system
 * allows it: filling that cache can take as long as decoding, and a commit waits for the disk in any case.
 */
final class FiledLines implements Lines {
    private static final int BLOCK = 1 << 20;
    private static final int ALIGNMENT = 64 << 10;

    private final StateFolder records;
    private final ByteBuffer block =
            ByteBuffer.allocateDirect(BLOCK + ALIGNMENT).alignedSlice(ALIGNMENT).slice(0, BLOCK);
    private String name = "";
    private @Nullable FileChannel file;
    private @Nullable FileChannel uncached;
    private long length;

    FiledLines(StateFolder records) {
        this.records = records;
    }

    @Override
    public void begin(String next) {
        close();
        name = next;
    }

    @Override
    public void append(Cursor lines) {
        if (file == null && lines.hasMore()) {
            file = records.io(() -> FileChannel.open(
                    records.file(name),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.TRUNCATE_EXISTING));
        }
        while (lines.hasMore()) {
            int some = Math.min(lines.remaining(), block.remaining());
            if (!block.put(lines.array(), lines.take(some), some).hasRemaining()) {
                records.io(() -> write(uncached()));
            }
        }
    }

    private FileChannel uncached() {
        if (uncached == null) {
            try {
                Path path = records.file(name);
                uncached = ALIGNMENT % Files.getFileStore(path).getBlockSize() == 0
                        ? FileChannel.open(path, StandardOpenOption.WRITE, com.sun.nio.file.ExtendedOpenOption.DIRECT)
                        : file;
            } catch (IOException | UnsupportedOperationException e) {
                uncached = file;
            }
        }
        return requireNonNull(uncached);
    }

    private FileChannel write(FileChannel channel) throws IOException {
        for (block.flip(); block.hasRemaining(); ) {
            length += channel.write(block, length);
        }
        block.clear();
        return channel;
    }

    @Override
    public void flush() {}

    @Override
    public @Nullable String finish() {
        FileChannel open = file;
        if (open == null) {
            return null;
        }
        records.io(() -> {
            write(open).force(false);
            return open;
        });
        close();
        return name;
    }

    @Override
    public void close() {
        records.io(() -> {
            try (FileChannel first = file;
                    FileChannel second = uncached) {
                file = null;
                uncached = null;
                length = 0;
                return block.clear();
            }
        });
    }
}
