package dev.literatim.sink.json;

import dev.literatim.connector.Finding;
import dev.literatim.connector.Removal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.util.FileUtils;

/** Deletes the folder of the record. The files of events stay. */
record JsonRemoval(StateFolder records) implements Removal {
    private Path folder() {
        return records.file("");
    }

    @Override
    public boolean isRunning() {
        return Files.isDirectory(folder()) && records.locked(new JobLock(records)::isHeld);
    }

    @Override
    public List<Step> steps(List<Finding> left) {
        return Files.isDirectory(folder())
                ? List.of(
                        new Step("Delete " + folder() + ", with its record, spools and unfinished files", this::delete))
                : List.of();
    }

    private void delete() {
        records.locked(() -> {
            // A crash may have left committed events under their unfinished names.
            records.publish(records.head());
            Files.deleteIfExists(records.file("head.json"));
            FileUtils.deleteDirectory(folder().toFile());
            // This fails while another pipeline's folder is in it.
            return !records.toStandardOutput()
                    && folder().toFile().getParentFile().delete();
        });
    }

    @Override
    public void close() {}
}
