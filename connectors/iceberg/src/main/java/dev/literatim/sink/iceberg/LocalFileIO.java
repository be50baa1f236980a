package dev.literatim.sink.iceberg;

import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.io.SupportsPrefixOperations;

/**
 * Local files without Hadoop. As in an object store, a file appears whole or not at all, and is on the disk once it has
 * been closed.
 */
public final class LocalFileIO implements SupportsPrefixOperations {
    static final String SCHEME = "file://";

    private static final long serialVersionUID = 1;

    static Path path(String location) {
        return Path.of(location.replaceFirst("^file:(//)?", ""));
    }

    static void makeFolder(Path folder) {
        try {
            Files.createDirectories(folder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public InputFile newInputFile(String location) {
        return new LocalFile(location);
    }

    @Override
    public OutputFile newOutputFile(String location) {
        return new LocalFile(location);
    }

    @Override
    public void deleteFile(String location) {
        try {
            Files.deleteIfExists(path(location));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The prefix must be a folder without folders in it. */
    @Override
    public Iterable<FileInfo> listPrefix(String prefix) {
        return Stream.ofNullable(path(prefix).toFile().listFiles(File::isFile))
                .flatMap(Stream::of)
                .map(file -> new FileInfo(prefix + file.getName(), file.length(), file.lastModified()))
                .toList();
    }

    @Override
    public void deletePrefix(String prefix) {
        listPrefix(prefix).forEach(file -> deleteFile(file.location()));
    }

    @Override
    public Map<String, String> properties() {
        return Map.of();
    }

    private record LocalFile(@Override String location) implements InputFile, OutputFile {
        private InputFile input() {
            return org.apache.iceberg.Files.localInput(path(location).toFile());
        }

        @Override
        public long getLength() {
            try {
                return Files.size(path(location));
            } catch (NoSuchFileException e) {
                // Iceberg's own local file has the length 0 then, and looks damaged to whoever has just opened it.
                throw new NotFoundException(e, "There is no file %s", location);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public SeekableInputStream newStream() {
            return input().newStream();
        }

        @Override
        public boolean exists() {
            return input().exists();
        }

        @Override
        public InputFile toInputFile() {
            return this;
        }

        /** Every such file has a name of its own. */
        @Override
        public PositionOutputStream create() {
            return createOrOverwrite();
        }

        @Override
        public PositionOutputStream createOrOverwrite() {
            try {
                return new Draft(path(location));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** Takes its file's name as it is closed. */
    private static final class Draft extends PositionOutputStream {
        private final Path file;
        private final Path draft;
        private final FileOutputStream unbuffered;
        private final OutputStream out;
        private long position;
        private boolean closed;

        Draft(Path file) throws IOException {
            this.file = file;
            Files.createDirectories(requireNonNull(file.getParent()));
            draft = file.resolveSibling(file.getFileName() + "." + UUID.randomUUID() + ".part");
            unbuffered = new FileOutputStream(draft.toFile());
            out = new BufferedOutputStream(unbuffered, 64 << 10);
        }

        @Override
        public long getPos() {
            return position;
        }

        @Override
        public void write(int b) throws IOException {
            out.write(b);
            position++;
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            out.write(bytes, offset, length);
            position += length;
        }

        @Override
        public void close() throws IOException {
            if (closed) {
                return;
            }
            closed = true;
            try (out) {
                out.flush();
                unbuffered.getFD().sync();
            }
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            try (FileChannel folder = FileChannel.open(file.getParent())) {
                folder.force(true);
            }
        }
    }
}
