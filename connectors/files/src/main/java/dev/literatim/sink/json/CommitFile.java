package dev.literatim.sink.json;

import dev.literatim.catalog.Progress;
import dev.literatim.catalog.StateJson;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The file whose replacement is a commit.
 *
 * @param progress null until the first commit
 * @param catalog the number of the file that holds the catalog, or 0
 * @param spools the committed length of each open copy's spool
 * @param lastFile the number of the last output file
 * @param publishing the unfinished files that take the numbers up to {@code lastFile}, in order; a crash may have left
 *     some of them where they were
 */
record CommitFile(
        int version,
        long epoch,
        String owner,
        @Nullable Progress progress,
        long catalog,
        Map<Long, Long> spools,
        long lastFile,
        List<String> publishing) {
    static final CommitFile NEW = new CommitFile(StateJson.VERSION, 0, "", null, 0, Map.of(), 0, List.of());

    CommitFile takenOverBy(String job) {
        return new CommitFile(StateJson.VERSION, epoch + 1, job, progress, catalog, spools, lastFile, publishing);
    }
}
