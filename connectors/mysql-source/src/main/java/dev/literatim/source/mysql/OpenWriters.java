package dev.literatim.source.mysql;

import dev.literatim.capture.SourceSettings;
import dev.literatim.query.SourceSql;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.TableName;
import dev.literatim.source.mysql.server.Definitions;
import dev.literatim.source.mysql.server.SourceChecks;
import dev.literatim.source.mysql.server.SourceConnection;
import dev.literatim.source.mysql.server.SourceError;
import java.util.List;
import java.util.Optional;

/**
 * Waits out the transactions that have changed the pipeline's tables and not yet ended, prepared XA ones too. No count
 * of statements shows their commit. Each table is locked for an instant, and alone, so that no writer can deadlock.
 */
final class OpenWriters {
    private static final int PATIENCE_SECONDS = 3;
    private static final int LOCKS_FORBIDDEN = 1290;

    private OpenWriters() {}

    /**
     * Why a writer may still be open.
     *
     * @param seen one is known to be; otherwise the source does not show it
     * @param remedy a sentence without its end
     */
    record Doubt(boolean seen, String cause, String remedy) {}

    static Optional<Doubt> await(SourceSettings settings) {
        try (SourceConnection source = SourceConnection.open(settings.server())) {
            // MariaDB waits only for InnoDB's own table lock, which is taken only inside a transaction.
            source.execute(
                    "SET autocommit = 0, innodb_table_locks = 1, innodb_lock_wait_timeout = %1$d, lock_wait_timeout = %1$d"
                            .formatted(PATIENCE_SECONDS));
            List<TableName> tables =
                    Definitions.list(source, settings.policy().filter(), SourceChecks.foldsNames(source));
            Optional<Doubt> unseen = beyondLocks(source, tables);
            for (TableName table : tables) {
                Optional<Doubt> doubt = lock(source, table);
                if (doubt.filter(Doubt::seen).isPresent()) {
                    return doubt;
                }
                unseen = unseen.or(() -> doubt);
            }
            source.execute("UNLOCK TABLES");
            return unseen;
        }
    }

    /** Lets go of the table before it. */
    private static Optional<Doubt> lock(SourceConnection source, TableName table) {
        try {
            source.execute("LOCK TABLES " + SourceSql.name(table) + " READ");
            return Optional.empty();
        } catch (RetriableException e) {
            if (e.getCause() instanceof SourceError error && error.lostToALock()) {
                return Optional.of(new Doubt(
                        true,
                        "a transaction that writes to " + table + " is still open",
                        "Find it in information_schema.innodb_trx or with XA RECOVER, and commit it or roll it back"));
            }
            throw e;
        } catch (SourceError e) {
            if (e.noSuchTable()) {
                return Optional.empty();
            }
            if (!e.denied() && e.code() != LOCKS_FORBIDDEN) {
                throw e;
            }
            return Optional.of(new Doubt(
                    false,
                    "this user may not lock " + table + ", which shows whether a transaction is still writing to it",
                    e.denied()
                            ? "Run on the source: GRANT LOCK TABLES ON %s.* TO %s"
                                    .formatted(SourceSql.name(table.database()), SourceSql.account(source))
                            : "Run on the source: SET GLOBAL read_only = ON"));
        }
    }

    /** MySQL waits by a metadata lock, whatever the engine. */
    private static Optional<Doubt> beyondLocks(SourceConnection source, List<TableName> tables) {
        if (!source.version().mariaDb()) {
            return Optional.empty();
        }
        boolean foldsNames = SourceChecks.foldsNames(source);
        return tables.stream()
                .map(TableName::database)
                .distinct()
                .flatMap(database -> source
                        .rows(
                                "SELECT table_name FROM information_schema.tables WHERE engine IN ('ROCKSDB', 'TokuDB') AND table_schema = "
                                        + SourceSql.text(database))
                        .stream()
                        .map(row -> new TableName(database, Definitions.fold(row.get(0), foldsNames))))
                .filter(tables::contains)
                .findFirst()
                .map(table -> new Doubt(
                        false,
                        "the engine of " + table + " does not show whether a transaction is still writing to it",
                        "Turn the binlog on"));
    }
}
