package dev.literatim.watch;

import dev.literatim.capture.SourceSettings;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.StateStore;
import dev.literatim.connector.Target;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.TableName;
import dev.literatim.verify.DefinitionCheck;
import dev.literatim.verify.Difference;
import dev.literatim.verify.Verdict;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the record of a pipeline's last verification in its target. */
public final class Verifications {
    private static final Logger LOG = LoggerFactory.getLogger(Verifications.class);
    private static final int MOST_KEPT = 100;

    private Verifications() {}

    /** Counts the differences, and names their columns. Keys and values are left out, since anyone may see this. */
    static ControlRecord.Verified.Mismatch mismatch(Verdict verdict) {
        List<Difference> differences = verdict.differences();
        List<String> parts = new ArrayList<>();
        differences.stream()
                .map(Difference::note)
                .filter(Objects::nonNull)
                .distinct()
                .forEach(parts::add);
        for (Difference.Kind kind : List.of(Difference.Kind.MISSING, Difference.Kind.EXTRA, Difference.Kind.CHANGED)) {
            long rows = differences.stream()
                    .filter(one -> one.kind() == kind)
                    .mapToLong(Difference::count)
                    .sum();
            if (rows > 0) {
                parts.add(String.format(
                        Locale.ROOT,
                        "%s%,d %s row%s",
                        verdict.more() ? "at least " : "",
                        rows,
                        kind.name().toLowerCase(Locale.ROOT),
                        rows == 1 ? "" : "s"));
            }
        }
        List<String> columns = differences.stream()
                .flatMap(one -> one.values().stream())
                .map(Difference.Value::column)
                .distinct()
                .toList();
        return new ControlRecord.Verified.Mismatch(
                verdict.table(),
                (parts.isEmpty() ? "rows differ" : String.join(", ", parts))
                        + (columns.isEmpty() ? "" : " (in " + String.join(", ", columns) + ")"),
                false);
    }

    static ControlRecord.Verified ended(
            int tables, @Nullable Long rows, List<ControlRecord.Verified.Mismatch> mismatches, int skipped) {
        return new ControlRecord.Verified(
                System.currentTimeMillis(),
                tables,
                rows,
                mismatches.size(),
                mismatches.stream().limit(MOST_KEPT).toList(),
                skipped,
                null);
    }

    /** What was found before still stands. */
    static ControlRecord.Verified failed(Optional<ControlRecord.Verified> last, String error) {
        return last.map(note -> new ControlRecord.Verified(
                        note.atMillis(),
                        note.tables(),
                        note.rows(),
                        note.differing(),
                        note.mismatches(),
                        note.skipped(),
                        error))
                .orElseGet(() -> new ControlRecord.Verified(null, 0, null, 0, List.of(), 0, error));
    }

    /** For the {@code verify} command, which compares rows. A definition that still differs stays in the record. */
    public static void recordRows(SourceSettings settings, Target target, List<Verdict> verdicts) {
        try (StateStore stateStore = target.openState()) {
            Map<TableName, ControlRecord.Verified.Mismatch> mismatches = new LinkedHashMap<>();
            stateStore.inbox().note(ControlRecord.Verified.class).stream()
                    .flatMap(last -> withoutMended(last, settings, stateStore).mismatches().stream())
                    .filter(ControlRecord.Verified.Mismatch::inDefinition)
                    .forEach(mismatch -> mismatches.put(mismatch.table(), mismatch));
            Set<TableName> setAside =
                    ControlRecord.SetAside.in(stateStore.inbox()).names();
            List<Verdict> compared = verdicts.stream()
                    .filter(verdict -> !setAside.contains(verdict.table()))
                    .toList();
            compared.stream()
                    .filter(verdict -> !verdict.equal())
                    .forEach(verdict -> mismatches.putIfAbsent(verdict.table(), mismatch(verdict)));
            stateStore
                    .inbox()
                    .leave(ended(
                            compared.size(),
                            compared.stream().mapToLong(Verdict::rows).sum(),
                            List.copyOf(mismatches.values()),
                            setAside.size()));
        } catch (Refusal | RetriableException e) {
            LOG.warn("The outcome cannot be recorded for status. {}", e.getMessage());
        }
    }

    /** The tables whose definitions were last found to differ. */
    public static Set<TableName> driftedIn(StateStore stateStore) {
        return stateStore
                .inbox()
                .note(ControlRecord.Verified.class)
                .map(Verifications::drifted)
                .orElse(Set.of());
    }

    private static Set<TableName> drifted(ControlRecord.Verified last) {
        return last.mismatches().stream()
                .filter(ControlRecord.Verified.Mismatch::inDefinition)
                .map(ControlRecord.Verified.Mismatch::table)
                .collect(Collectors.toSet());
    }

    /** Drops the definitions that differ no longer. */
    static ControlRecord.Verified withoutMended(
            ControlRecord.Verified last, SourceSettings settings, StateStore stateStore) {
        Set<TableName> drifted = drifted(last);
        if (drifted.isEmpty()) {
            return last;
        }
        try (DefinitionCheck check = new DefinitionCheck(settings, stateStore)) {
            Set<TableName> mended = check.mended(drifted);
            return new ControlRecord.Verified(
                    last.atMillis(),
                    last.tables(),
                    last.rows(),
                    last.differing() - mended.size(),
                    last.mismatches().stream()
                            .filter(mismatch -> !mended.contains(mismatch.table()))
                            .toList(),
                    last.skipped(),
                    last.error());
        }
    }
}
