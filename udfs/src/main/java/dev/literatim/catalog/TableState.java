package dev.literatim.catalog;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.literatim.schema.Column;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.time.Duration;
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
 * @param tracked the definition of a table that is not live is known to hold at the pipeline's position. For an outside
 *     table without one, it is known that there is no such table. Format version 1 did not have it
 * @param restarts null if it is live, or on its first try at its first copy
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
        List<Column> kept,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean tracked,
        @Nullable Restarts restarts) {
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
        KEPT,
        /**
         * Not included, and watched because its foreign keys cascade into the pipeline. Only the {@link Scope} has it.
         */
        OUTSIDE
    }

    /**
     * How often a table's copy has had to begin again without ending.
     *
     * @param staleSinceMillis when the target's table stopped following the source, or 0 if it never did follow
     * @param reason of the latest; null where none was given
     */
    public record Restarts(
            int count, long staleSinceMillis, @Nullable String reason) {}

    public static TableState unknown(long id, TableName name, Phase phase) {
        return new TableState(id, name, null, phase, 0, false, false, false, "", List.of(), false, null);
    }

    /** The definition of a table that is copying or live. */
    public Table table() {
        return requireNonNull(definition, "definition");
    }

    public TableState pending(@Nullable Table known, boolean needsExactCopy) {
        return new TableState(
                id,
                name,
                known,
                Phase.PENDING,
                0,
                needsExactCopy,
                owned,
                false,
                choices,
                kept,
                known != null && readable(),
                restarts);
    }

    /** Whether its logged rows can be read by its definition. */
    public boolean readable() {
        return definition != null && (tracked || phase == Phase.LIVE || phase == Phase.COPYING);
    }

    /** Whether the target takes its changes, at once or by way of a spool. */
    public boolean inStep() {
        return phase == Phase.LIVE || phase == Phase.COPYING;
    }

    public boolean outside() {
        return phase == Phase.OUTSIDE;
    }

    public TableState tracking(boolean known) {
        return new TableState(id, name, definition, phase, copy, exact, owned, shadow, choices, kept, known, restarts);
    }

    /** Counts the loss of its copy, of the row state that its copy waits for, or of its being live. */
    public TableState restartedAt(long epochMillis) {
        return restartedAt(epochMillis, restarts == null ? null : restarts.reason());
    }

    public TableState restartedAt(long epochMillis, @Nullable String reason) {

        Restarts earlier = restarts != null ? restarts : new Restarts(0, phase == Phase.LIVE ? epochMillis : 0, null);
        return new TableState(
                id,
                name,
                definition,
                phase,
                copy,
                exact,
                owned,
                shadow,
                choices,
                kept,
                tracked,
                new Restarts(earlier.count() + 1, earlier.staleSinceMillis(), reason));
    }

    public int restartCount() {
        return restarts == null ? 0 : restarts.count();
    }

    /** How long the target's table has stood still for a new copy. */
    public Duration staleAt(long epochMillis) {
        return restarts == null || restarts.staleSinceMillis() == 0
                ? Duration.ZERO
                : Duration.ofMillis(Math.max(0, epochMillis - restarts.staleSinceMillis()));
    }

    /** A pending table with a definition that has just been read from the source. */
    public TableState defined(Table read, String newChoices) {
        return new TableState(id, name, read, phase, copy, exact, owned, shadow, newChoices, kept, true, restarts);
    }

    public TableState copying(long copyId, boolean exactCopy) {
        return new TableState(
                id, name, definition, Phase.COPYING, copyId, exactCopy, true, owned, choices, kept, true, restarts);
    }

    public TableState live(Table table, String newChoices, List<Column> keptColumns) {
        return new TableState(id, name, table, Phase.LIVE, 0, false, true, false, newChoices, keptColumns, false, null);
    }

    public TableState leftBehind() {
        return new TableState(id, name, null, Phase.KEPT, 0, false, true, false, "", List.of(), false, null);
    }

    public TableState with(TableName newName, @Nullable Table newDefinition) {
        return new TableState(
                id, newName, newDefinition, phase, copy, exact, owned, shadow, choices, kept, tracked, restarts);
    }

    public TableState keeping(List<Column> keptColumns) {
        return new TableState(
                id, name, definition, phase, copy, exact, owned, shadow, choices, keptColumns, tracked, restarts);
    }
}
