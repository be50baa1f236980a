package dev.literatim.sink.json;

import dev.literatim.delivery.ChunkWriter;
import dev.literatim.delivery.Ledger;
import dev.literatim.delivery.LogWriter;
import dev.literatim.delivery.Target;
import dev.literatim.encode.JsonFormat;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * JSON lines as a target.
 *
 * @param records the folder for the pipeline's record and its unfinished files
 * @param output the folder for finished files; null for standard output
 */
public record JsonTarget(
        @Override JsonFormat format,
        String pipeline,
        String records,
        @Nullable String output) implements Target {
    public static JsonTarget toFolder(JsonFormat format, String pipeline, Path folder) {
        return new JsonTarget(
                format, pipeline, folder.resolve(".literatim").resolve(pipeline).toString(), folder.toString());
    }

    public static JsonTarget toStandardOutput(JsonFormat format, String pipeline, Path stateFolder) {
        return new JsonTarget(format, pipeline, stateFolder.resolve("stdout").toString(), null);
    }

    private Records open() {
        return new Records(Path.of(records), pipeline, output == null ? null : Path.of(output));
    }

    @Override
    public Ledger openLedger() {
        return new JsonLedger(open());
    }

    @Override
    public LogWriter openLogWriter(long epoch) {
        return new JsonLogWriter(open(), epoch);
    }

    @Override
    public ChunkWriter openChunkWriter(long epoch) {
        return new JsonChunkWriter(open(), epoch);
    }
}
