package dev.literatim.watch;

import dev.literatim.connector.ControlRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The last verification, in the shape that {@code status --json} gives it.
 *
 * @param at when it ended; null if none has
 * @param rows null if only definitions were compared
 * @param differing how many tables differ, of which only the first are among the mismatches
 * @param skipped how many tables were not compared in full
 * @param error why a later one did not end
 */
public record LastVerification(
        @Nullable String at,
        int tables,
        @Nullable Long rows,
        int differing,
        List<Mismatch> mismatches,
        int skipped,
        @Nullable String error) {

    public record Mismatch(String table, String what, String remedy) {}

    static LastVerification of(ControlRecord.Verified note) {
        return new LastVerification(
                note.atMillis() == null ? null : Status.time(note.atMillis()),
                note.tables(),
                note.rows(),
                note.differing(),
                note.mismatches().stream().map(LastVerification::mismatch).toList(),
                note.skipped(),
                note.error());
    }

    private static Mismatch mismatch(ControlRecord.Verified.Mismatch found) {
        return new Mismatch(
                found.table().toString(),
                found.what(),
                found.inDefinition()
                        ? "It was probably changed with sql_log_bin off. Run: literatim recopy " + found.table()
                        : "To see the rows and mend them, run: literatim verify --repair");
    }

    /** What was compared, and how it came out. */
    public String summary() {
        return String.format(
                Locale.ROOT,
                "%s %,d table%s: %s%s.",
                rows == null
                        ? "the definitions of"
                        : String.format(Locale.ROOT, "%,d row%s in", rows, rows == 1 ? "" : "s"),
                tables,
                tables == 1 ? "" : "s",
                differing == 0 ? "equal" : differing == 1 ? "1 differs" : differing + " differ",
                skipped == 0 ? "" : ", with " + skipped + " not compared in full");
    }

    /** Each thing that is wrong, with its remedy. */
    public List<String> complaints() {
        List<String> complaints = new ArrayList<>();
        mismatches.forEach(one -> complaints.add(one.table() + " differs: " + one.what() + ".\n" + one.remedy()));
        if (differing > mismatches.size()) {
            complaints.add("More tables differ: " + (differing - mismatches.size())
                    + ". The next verification names them, once the first are mended.");
        }
        if (error != null) {
            complaints.add("The last verification did not end: " + error);
        }
        return complaints;
    }
}
