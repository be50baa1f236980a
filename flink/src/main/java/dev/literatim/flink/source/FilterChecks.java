package dev.literatim.flink.source;

import dev.literatim.capture.SourceSettings;
import dev.literatim.compare.SourceSession;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.StateStore;
import dev.literatim.filter.RowFilter;
import dev.literatim.filter.RowFilters;
import dev.literatim.query.UnmatchedRules;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import java.util.List;

/**
 * Refuses a new row filter that is mistyped, before the job gives up any table's copy for it. One that the last run had
 * too may have outlived its table, and the job itself stops where it no longer fits.
 */
final class FilterChecks {
    private FilterChecks() {}

    static void requireSound(SourceSettings settings, StateStore stateStore) {
        RowFilters filters = settings.policy().rowFilters();
        if (filters.rules().isEmpty()) {
            return;
        }
        String earlier = stateStore
                .inbox()
                .note(ControlRecord.Options.class)
                .map(options -> options.flags().get("--where"))
                .orElse("");
        if (earlier.equals(settings.flags().get("--where"))) {
            return;
        }
        try (SourceSession source = settings.source().openSession(settings)) {
            List<TableName> tables = source.tables();
            for (RowFilter idle : UnmatchedRules.idleFilters(filters, () -> tables)) {
                if (!(", " + earlier).contains(", " + idle.tables() + "=")) {
                    throw new Refusal(UnmatchedRules.idle(idle));
                }
            }
            tables.stream()
                    .filter(filters::filters)
                    .flatMap(name -> source.definition(name).stream())
                    .forEach(table -> filters.requireFit(table, source::transcoder));
        }
    }
}
