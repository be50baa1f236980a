package dev.literatim.sink.json;

import dev.literatim.connector.ChunkWriter;
import dev.literatim.connector.Removal;
import dev.literatim.connector.StateStore;
import dev.literatim.connector.Target;
import dev.literatim.connector.TargetCheck;
import dev.literatim.encode.Format;
import dev.literatim.engine.TargetWriter;
import dev.literatim.events.EventFormat;
import dev.literatim.mapping.MappedCatalog;
import dev.literatim.mapping.Mapping;
import dev.literatim.schema.Collator;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * JSON lines as a target.
 *
 * @param records the folder for the pipeline's record and its unfinished files
 * @param output the folder for finished files; null for standard output
 */
record JsonTarget(
        EventFormat spelling,
        @Override Mapping mapping,
        @Override String pipeline,
        String records,
        @Nullable String output)
        implements Target {
    public static JsonTarget toFolder(EventFormat format, Mapping mapping, String pipeline, Path folder) {
        return new JsonTarget(
                format,
                mapping,
                pipeline,
                folder.resolve(".literatim").resolve(pipeline).toString(),
                folder.toString());
    }

    public static JsonTarget toStandardOutput(EventFormat format, Mapping mapping, String pipeline, Path stateFolder) {
        return new JsonTarget(
                format, mapping, pipeline, stateFolder.resolve("stdout").toString(), null);
    }

    private StateFolder open() {
        return new StateFolder(Path.of(records), pipeline, output == null ? null : Path.of(output));
    }

    @Override
    public Format format() {
        return mapping.over(spelling);
    }

    @Override
    public StateStore openState() {
        return new JsonStateStore(open());
    }

    @Override
    public TargetWriter openWriter(long epoch, Collator collator) {
        return new JsonLogWriter(open(), epoch, new MappedCatalog(mapping), spelling);
    }

    @Override
    public Optional<ChunkWriter.Opener> parallelLoad() {
        return Optional.of(epoch -> new JsonChunkWriter(open(), epoch));
    }

    @Override
    public Removal openRemoval() {
        return new JsonRemoval(open());
    }

    @Override
    public String description() {
        return output == null ? "standard output" : "JSON files in " + output;
    }

    /** Every table fits, and opening the state has tried the folder. */
    @Override
    public void check(TargetCheck check) {}
}
