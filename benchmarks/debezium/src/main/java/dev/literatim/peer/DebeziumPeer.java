package dev.literatim.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.Json;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;

/** Runs Debezium's embedded engine under a properties file, and writes its events to a file until it has them all. */
public final class DebeziumPeer {
    private final Writer out;
    private final long wanted;
    private long written;

    private DebeziumPeer(Properties settings) throws IOException {
        out = Files.newBufferedWriter(Path.of(settings.getProperty("peer.output")), UTF_8);
        wanted = Long.parseLong(settings.getProperty("peer.events"));
    }

    public static void main(String[] arguments) throws IOException {
        Properties settings = new Properties();
        try (Reader file = Files.newBufferedReader(Path.of(arguments[0]))) {
            settings.load(file);
        }
        DebeziumPeer peer = new DebeziumPeer(settings);
        DebeziumEngine.create(Json.class)
                .using(settings)
                .notifying(peer::write)
                .using((success, message, error) -> {
                    new IllegalStateException(message, error).printStackTrace();
                    Runtime.getRuntime().halt(1);
                })
                .build()
                .run();
    }

    private void write(
            List<ChangeEvent<String, String>> events,
            DebeziumEngine.RecordCommitter<ChangeEvent<String, String>> committer)
            throws InterruptedException {
        if (wanted == 0) {
            // It has read the tables' definitions, and its position is all that this run is for.
            committer.markProcessed(events.get(events.size() - 1));
            committer.markBatchFinished();
            System.out.println("positioned");
            return;
        }
        try {
            for (ChangeEvent<String, String> event : events) {
                out.write(event.value());
                out.write('\n');
                committer.markProcessed(event);
                if (++written == 1) {
                    System.out.println("first row");
                }
            }
            out.flush();
            committer.markBatchFinished();
            if (written >= wanted) {
                System.out.println("last row");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
