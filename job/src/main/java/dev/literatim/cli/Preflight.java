package dev.literatim.cli;

import dev.literatim.catalog.TableFilter;
import dev.literatim.config.SourceSettings;
import dev.literatim.delivery.Ledger;
import dev.literatim.delivery.Target;
import dev.literatim.schema.Refusal;
import dev.literatim.source.server.Definitions;
import dev.literatim.source.server.SourceChecks;
import dev.literatim.source.server.SourceConnection;
import java.util.List;

/** Finds a wrong host, password or setting before Flink starts, where it would be taken for an outage and retried. */
final class Preflight {
    private Preflight() {}

    static void check(SourceSettings settings, Target target) {
        TableFilter filter = settings.policy().filter();
        try (SourceConnection source = SourceConnection.open(settings.server());
                Ledger ledger = target.openLedger()) {
            SourceChecks.requireUsableLog(source, filter);
            if (ledger.serverIdentity()
                    .filter(source.value(Ledger.MYSQL_IDENTITY)::equals)
                    .isPresent()) {
                throw new Refusal(
                        "--source and --target are the same server, where each table's copy would be the table itself. Name another server in --target.");
            }
            if (ledger.progress() == null) {
                requireTables(source, settings, filter);
            }
        }
    }

    private static void requireTables(SourceConnection source, SourceSettings settings, TableFilter filter) {
        boolean foldsNames = SourceChecks.foldsNames(source);
        for (String pattern : filter.include()) {
            TableFilter one = new TableFilter(List.of(pattern), List.of());
            if (Definitions.databases(source, one, foldsNames).keySet().stream().noneMatch(one::includesWhole)
                    && Definitions.list(source, one, foldsNames).isEmpty()) {
                throw new Refusal(
                        "Nothing that the user %s can see on the source matches %s.%nCheck its spelling and case, and that the user has the SELECT privilege on it."
                                .formatted(settings.server().user(), pattern));
            }
        }
    }
}
