package dev.literatim.sink.json;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Scope;
import dev.literatim.catalog.StateJson;
import dev.literatim.connector.Target;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLockInterruptionException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The folder that holds a pipeline's record. Whatever changes it holds its lock, and checks the epoch. */
final class StateFolder {
    /**
     * A file lock keeps out other processes only. A string constant is one object for all the jobs in a JVM, whatever
     * loaded them.
     */
    private static final Object IN_THIS_PROCESS = "dev.literatim.sink.json.StateFolder";

    private final Path folder;
    private final String pipeline;
    private final @Nullable Path output;

    @FunctionalInterface
    interface Work<T> {
        T run() throws IOException;
    }

    @FunctionalInterface
    interface Change {
        void apply(CommitFile head) throws IOException;
    }

    /** A chunk that is done, and the file with its rows if they have not been printed. */
    record DoneChunk(Chunk chunk, @Nullable String file) {}

    StateFolder(Path folder, String pipeline, @Nullable Path output) {
        this.folder = folder;
        this.pipeline = pipeline;
        this.output = output;
    }

    String pipeline() {
        return pipeline;
    }

    boolean toStandardOutput() {
        return output == null;
    }

    Path file(String name) {
        return folder.resolve(name);
    }

    /** The folder for all that belongs to one copy. */
    static String copy(long copy) {
        return "copy-" + copy + "/";
    }

    <T> T io(Work<T> work) {
        try {
            return work.run();
        } catch (ClosedByInterruptException | FileLockInterruptionException e) {
            throw new RetriableException("The job was stopped while it wrote a file.", e);
        } catch (IOException e) {
            throw new Refusal(
                            "The files in " + (output == null ? folder : output) + " cannot be used: " + e
                                    + "\nMake it a folder that this user may write to, with room to spare, and run again.",
                            e)
                    .aboutPipeline();
        }
    }

    <T> T locked(Work<T> work) {
        return io(() -> {
            synchronized (IN_THIS_PROCESS) {
                try (FileChannel lock = FileChannel.open(
                        Files.createDirectories(folder).resolve("lock"),
                        StandardOpenOption.CREATE,
                        StandardOpenOption.WRITE)) {
                    lock.lock();
                    return work.run();
                }
            }
        });
    }

    void change(long epoch, Change change) {
        locked(() -> {
            CommitFile head = head();
            if (head.epoch() == 0) {
                throw new Refusal(
                                "The pipeline's record is missing from " + folder
                                        + ".\nOn a cluster, the folder must be on a file system that the JobManager and every TaskManager share.")
                        .aboutPipeline();
            }
            if (head.epoch() != epoch) {
                throw new Target.Fenced(pipeline);
            }
            change.apply(head);
            return head;
        });
    }

    CommitFile head() throws IOException {
        if (!Files.exists(file("head.json"))) {
            return CommitFile.NEW;
        }
        byte[] json = Files.readAllBytes(file("head.json"));
        StateJson.requireReadable(
                StateJson.read(json, JsonNode.class).path("version").asInt(), "The pipeline '" + pipeline + "'");
        return StateJson.read(json, CommitFile.class);
    }

    void commit(CommitFile head) throws IOException {
        write("head.json", head);
        publish(head);
    }

    static String catalog(long number) {
        return "catalog-" + number + ".json";
    }

    @Nullable
    PipelineState state(CommitFile head) throws IOException {
        if (head.progress() == null) {
            return null;
        }
        PipelineState catalog = head.catalog() == 0
                ? new PipelineState(head.progress(), Scope.UNKNOWN, List.of())
                : StateJson.read(Files.readAllBytes(file(catalog(head.catalog()))), PipelineState.class);
        return new PipelineState(head.progress(), catalog.scope(), catalog.tables());
    }

    /** Replaces a file, whole or not at all. */
    void write(String name, Object record) throws IOException {
        Path next = file(name + ".next");
        try (FileChannel channel = FileChannel.open(
                next, StandardOpenOption.CREATE, StandardOpenOption.WRITE, StandardOpenOption.TRUNCATE_EXISTING)) {
            Channels.newOutputStream(channel).write(StateJson.write(record));
            channel.force(false);
        }
        Files.move(next, file(name), StandardCopyOption.ATOMIC_MOVE);
        try (FileChannel parent = FileChannel.open(requireNonNull(next.getParent()))) {
            parent.force(true);
        }
    }

    /** The records in a subfolder, in no order. */
    <T> List<T> readAll(String subfolder, Class<T> type) throws IOException {
        List<T> records = new ArrayList<>();
        for (Path path : list(subfolder)) {
            if (path.toString().endsWith(".json")) {
                records.add(StateJson.read(Files.readAllBytes(path), type));
            }
        }
        return records;
    }

    List<DoneChunk> chunks(long copy) throws IOException {
        return readAll(copy(copy), DoneChunk.class).stream()
                .sorted(Comparator.comparingInt(done -> done.chunk().number()))
                .toList();
    }

    List<Path> list(String subfolder) throws IOException {
        if (!Files.isDirectory(file(subfolder))) {
            return List.of();
        }
        try (Stream<Path> paths = Files.list(file(subfolder))) {
            return paths.toList();
        }
    }

    void deleteCopy(long copy) throws IOException {
        for (Path path : list(copy(copy))) {
            Files.deleteIfExists(path);
        }
        Files.deleteIfExists(file(copy(copy)));
    }

    Path outputFile(long number) {
        return requireNonNull(output).resolve("%s-%012d.jsonl".formatted(pipeline, number));
    }

    void publish(CommitFile head) throws IOException {
        long number = head.lastFile() - head.publishing().size();
        for (String name : head.publishing()) {
            number++;
            if (Files.exists(file(name))) {
                if (Files.exists(outputFile(number))) {
                    throw new Refusal(
                                    outputFile(number)
                                            + " exists, and this pipeline's record does not know it. Move the folder's files away, or give another --name.")
                            .aboutPipeline();
                }
                Files.move(file(name), outputFile(number), StandardCopyOption.ATOMIC_MOVE);
            }
        }
    }
}
