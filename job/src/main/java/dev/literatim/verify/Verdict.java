package dev.literatim.verify;

import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the comparison of one table, or of a range of it, found.
 *
 * @param rows in the source
 * @param more there are differences beyond these
 */
public record Verdict(TableName table, long rows, List<Difference> differences, boolean more, List<Spoiled> spoiled) {
    /** A row to mend: its key as each server gives it, if that server has the row. */
    record Spoiled(
            @Nullable List<byte @Nullable []> inSource,
            @Nullable List<byte @Nullable []> inTarget) {}

    static Verdict ofTable(TableName table, String note) {
        return new Verdict(table, 0, List.of(Difference.ofTable(note)), false, List.of());
    }

    public boolean equal() {
        return differences.isEmpty() && !more;
    }

    Verdict and(Verdict other, int most) {
        List<Difference> all =
                Stream.concat(differences.stream(), other.differences.stream()).toList();
        return new Verdict(
                table,
                rows + other.rows,
                all.subList(0, Math.min(most, all.size())),
                more || other.more || all.size() > most,
                Stream.concat(spoiled.stream(), other.spoiled.stream())
                        .limit(most)
                        .toList());
    }

    /** Where one side has the wrong rows. */
    List<List<byte @Nullable []>> locators(Function<Spoiled, @Nullable List<byte @Nullable []>> side) {
        return spoiled.stream().map(side).filter(Objects::nonNull).toList();
    }
}
