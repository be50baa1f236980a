package dev.literatim.sink.iceberg;

import dev.literatim.schema.TableName;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;

/**
 * Removes the files that earlier runs of this pipeline wrote and never committed. It knows them by their names, and
 * touches no other. Those runs are fenced off, so such a file can come into use only by way of the pipeline's state.
 */
final class Orphans {
    private final ControlStore control;
    private final long epoch;
    private final Set<TableName> swept = new HashSet<>();

    Orphans(ControlStore control, long epoch) {
        this.control = control;
        this.epoch = epoch;
    }

    /** The state is read before the table, since a file goes from the one into the other. */
    void removeOnce(TableName name, Table table) {
        ControlState state = control.state();
        if (state.decided() != null
                || state.list("copy/", TableShape.class).stream()
                        .anyMatch(shape -> shape.name().equals(name))
                || !swept.add(name)) {
            return;
        }
        remove(table);
    }

    /** For a table to which no copy and no decided commit will add a file. */
    void remove(Table table) {
        Map<String, String> candidates = earlierFiles(table.io(), table.location() + "/data/");
        table.refresh();
        Set<String> read = new HashSet<>();
        for (Snapshot snapshot : candidates.isEmpty() ? List.<Snapshot>of() : table.snapshots()) {
            for (ManifestFile manifest : snapshot.allManifests(table.io())) {
                if (read.add(manifest.path())) {
                    forEachFile(table, manifest, location -> candidates.remove(fileName(location)));
                }
            }
        }
        candidates.values().forEach(table.io()::deleteFile);
    }

    /** For a takeover that has finished what was decided. */
    void removeParts() {
        Map<String, String> candidates = earlierFiles(control.table().io(), control.partsFolder());
        ControlState state = control.state();
        control.requireEpoch(state, epoch);
        Stream.of("files/", "spool/")
                .flatMap(keys -> state.list(keys, String.class).stream())
                .map(Orphans::fileName)
                .forEach(candidates::remove);
        candidates.values().forEach(control::delete);
    }

    /** By their names, since a location can be spelled in several ways. */
    private Map<String, String> earlierFiles(FileIO io, String folder) {
        Pattern own = Pattern.compile(Pattern.quote(control.filePrefix()) + "(\\d+)-.*");
        Map<String, String> files = new HashMap<>();
        if (io instanceof SupportsPrefixOperations listing) {
            for (FileInfo file : listing.listPrefix(folder)) {
                Matcher name = own.matcher(fileName(file.location()));
                if (name.matches() && Long.parseLong(name.group(1)) < epoch) {
                    files.put(name.group(), file.location());
                }
            }
        }
        return files;
    }

    private static String fileName(String location) {
        return location.substring(location.lastIndexOf('/') + 1);
    }

    private static void forEachFile(Table table, ManifestFile manifest, Consumer<String> locations) {
        try (ManifestReader<? extends ContentFile<?>> files = manifest.content() == ManifestContent.DATA
                ? ManifestFiles.read(manifest, table.io(), table.specs())
                : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
            files.forEach(file -> locations.accept(file.location()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
