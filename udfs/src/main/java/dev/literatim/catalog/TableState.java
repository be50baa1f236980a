package dev.literatim.catalog;

import static java.util.Objects.requireNonNull;

import dev.literatim.schema.Column;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One table's place in the pipeline.
 *
 * @param id survives renames
 * @param definition as of the pipeline's position; a pending table may have none
 * @param copy the copy that is filling the table, or 0
 * @param exact the table must be copied from one snapshot at a known position, because its logged changes cannot be
 *     replayed over rows of uncertain age
 * @param owned the target has a table of this name that belongs to the pipeline
 * @param shadow the copy goes to a table on the side, which then takes the owned one's place
 * @param choices the user's choices under which the target's table was made
 * @param kept columns that the source has dropped and the target still has
 */
public record TableState(
        long id,
        TableName name,
        @Nullable Table definition,
        Phase phase,
        long copy,
        boolean exact,
        boolean owned,
        boolean shadow,
        String choices,
        List<Column> kept) {
    public TableState {
        kept = List.copyOf(kept);
    }

    public enum Phase {
        /** Waits for its definition to be read from the source. Its logged rows are passed over: the copy has them. */
        PENDING,
        /** Its logged rows are spooled, until the chunks are in and the log has passed the last of them. */
        COPYING,
        LIVE,
        /** A MariaDB sequence, which is logged like a table but is not one. */
        SEQUENCE,
        /** Gone from the source, and left in the target because the user asked. */
        KEPT
    }

    public static TableState unknown(long id, TableName name, Phase phase) {
        return new TableState(id, name, null, phase, 0, false, false, false, "", List.of());
    }

    /** The definition of a table that is copying or live. */
    public Table table() {
        return requireNonNull(definition, "definition");
    }

    public TableState pending(@Nullable Table known, boolean needsExactCopy) {
        return new TableState(id, name, known, Phase.PENDING, 0, needsExactCopy, owned, false, choices, kept);
    }

    public TableState copying(Table read, long copyId, boolean exactCopy, String newChoices) {
        return new TableState(id, name, read, Phase.COPYING, copyId, exactCopy, true, owned, newChoices, kept);
    }

    public TableState live(Table table, String newChoices, List<Column> keptColumns) {
        return new TableState(id, name, table, Phase.LIVE, 0, false, true, false, newChoices, keptColumns);
    }

    public TableState leftBehind() {
        return new TableState(id, name, null, Phase.KEPT, 0, false, true, false, "", List.of());
    }

    public TableState with(TableName newName, @Nullable Table newDefinition) {
        return new TableState(id, newName, newDefinition, phase, copy, exact, owned, shadow, choices, kept);
    }

    public TableState keeping(List<Column> keptColumns) {
        return new TableState(id, name, definition, phase, copy, exact, owned, shadow, choices, keptColumns);
    }
}
