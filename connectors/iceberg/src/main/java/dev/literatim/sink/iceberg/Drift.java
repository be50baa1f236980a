package dev.literatim.sink.iceberg;

import dev.literatim.catalog.StateJson;
import dev.literatim.catalog.TableState;
import dev.literatim.keyvalue.CommitRecord;
import dev.literatim.keyvalue.RecordKeys;
import dev.literatim.keyvalue.SetAsideChange;
import dev.literatim.mapping.Mapping;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import java.util.List;

/**
 * The record that a table could not take a commit. That must not hold up the pipeline's other commits, or no new copy
 * could ever begin. So the table takes none until it has been copied again, and the job stops unless that has been
 * asked for.
 *
 * @param cause reads on from the table's name
 */
record Drift(TableName table, String cause) {
    private static final String KEYS = "drift/";
    private static final String SHOWS_HIDDEN =
            "has been changed by someone else, and still has values that the options now hide";

    static final class Found extends RuntimeException {
        private static final long serialVersionUID = 1;

        Found(String cause) {
            super(cause);
        }
    }

    static Drift showingHidden(TableName table) {
        return new Drift(table, SHOWS_HIDDEN);
    }

    /** For a table that no new copy will reach. */
    Refusal pastMending() {
        return new Refusal("The Iceberg table %s %s.%nDrop it in its catalog, with its files.".formatted(table, cause))
                .aboutPipeline();
    }

    static String recordKey(TableName table) {
        return KEYS + StateJson.writeText(table);
    }

    static void requireNone(ControlStore control, ControlState state, Mapping mapping) {
        for (Drift drift : state.list(KEYS, Drift.class)) {
            CommitRecord head = CommitRecord.of(control);
            if (head.progress() == null
                    || control.get(RecordKeys.REQUESTS + (head.progress().lastRequest() + 1))
                            .isPresent()) {
                return;
            }
            List<TableState> sources = head.catalog(control).tables().stream()
                    .filter(table -> table.phase() != TableState.Phase.KEPT
                            && mapping.placesOf(table.name(), mapping.shaping().hasHistory(table.name()))
                                    .contains(drift.table))
                    .toList();
            for (TableState table : sources) {
                if (table.phase() == TableState.Phase.LIVE
                        && !SetAsideChange.tablesIn(control).contains(table.name())) {
                    throw new Refusal("The Iceberg table %s %s.%nRun: literatim recopy %s"
                                    .formatted(drift.table, drift.cause, table.name()))
                            .about(table.name());
                }
            }
            if (sources.isEmpty()
                    && drift.cause.equals(SHOWS_HIDDEN)
                    && control.lake()
                            .find(drift.table)
                            .filter(held -> control.owns(held.properties()))
                            .isPresent()) {
                throw drift.pastMending();
            }
        }
    }
}
