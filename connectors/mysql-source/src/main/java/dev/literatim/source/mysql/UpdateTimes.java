package dev.literatim.source.mysql;

import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.TableFilter;
import dev.literatim.query.SourceSql;
import dev.literatim.schema.TableName;
import dev.literatim.source.mysql.server.Definitions;
import dev.literatim.source.mysql.server.SourceChecks;
import dev.literatim.source.mysql.server.SourceConnection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** When MySQL last committed a change to each of the pipeline's tables. */
record UpdateTimes(Map<TableName, Long> seconds) {
    private static final int MOST_WAITS = 3;

    /** Waits out the second of the latest change, in which another would leave no trace. */
    static UpdateTimes of(SourceSettings settings, SourceConnection source) {
        for (int waits = 0; ; waits++) {
            long now = Long.parseLong(source.value("SELECT UNIX_TIMESTAMP()"));
            Map<TableName, Long> seconds = read(settings, source);
            if (waits == MOST_WAITS || seconds.values().stream().allMatch(second -> second < now)) {
                return new UpdateTimes(seconds);
            }
            source.execute("DO SLEEP(1)");
        }
    }

    /** A table that has been changed since. The server forgets the time of one that leaves its cache. */
    Optional<TableName> changed(SourceSettings settings, SourceConnection source) {
        return read(settings, source).entrySet().stream()
                .filter(table -> !table.getValue().equals(seconds.get(table.getKey())))
                .map(Map.Entry::getKey)
                .findFirst();
    }

    private static Map<TableName, Long> read(SourceSettings settings, SourceConnection source) {
        TableFilter filter = settings.policy().filter();
        boolean foldsNames = SourceChecks.foldsNames(source);
        Map<TableName, Long> seconds = new HashMap<>();
        for (String database : Definitions.databases(source, filter, foldsNames).keySet()) {
            source.rows(
                            "SELECT table_name, FLOOR(UNIX_TIMESTAMP(update_time)) FROM information_schema.tables WHERE update_time IS NOT NULL AND table_schema = "
                                    + SourceSql.text(database))
                    .forEach(row -> seconds.put(
                            new TableName(database, Definitions.fold(row.get(0), foldsNames)),
                            Long.valueOf(row.get(1))));
        }
        seconds.keySet().removeIf(name -> !filter.includes(name));
        return seconds;
    }
}
