package dev.literatim.sink.iceberg;

import dev.literatim.catalog.StateJson;
import dev.literatim.catalog.TableState;
import dev.literatim.keyvalue.CommitRecord;
import dev.literatim.keyvalue.RecordKeys;
import dev.literatim.keyvalue.SetAsideChange;
import dev.literatim.mapping.Mapping;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;

/**
 * The record that a table could not take a commit. That must not hold up the pipeline's other commits, or no new copy
 * could ever begin. So the table takes none until it has been copied again, and the job stops unless that has been
 * asked for.
 *
 * @param cause reads on from the table's name
 */
record Drift(TableName table, String cause) {
    private static final String KEYS = "drift/";

    static final class Found extends RuntimeException {
        private static final long serialVersionUID = 1;

        Found(String cause) {
            super(cause);
        }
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
            for (TableState table : head.catalog(control).tables()) {
                if (table.phase() == TableState.Phase.LIVE
                        && !SetAsideChange.tablesIn(control).contains(table.name())
                        && mapping.placesOf(table.name(), mapping.shaping().hasHistory(table.name()))
                                .contains(drift.table)) {
                    throw new Refusal("The Iceberg table %s %s.%nRun: literatim recopy %s"
                                    .formatted(drift.table, drift.cause, table.name()))
                            .about(table.name());
                }
            }
        }
    }
}
