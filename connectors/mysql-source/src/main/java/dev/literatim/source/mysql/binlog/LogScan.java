package dev.literatim.source.mysql.binlog;

import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.TableFilter;
import dev.literatim.config.Endpoint;
import dev.literatim.ddl.Statement;
import dev.literatim.position.Gtid;
import dev.literatim.position.GtidSet;
import dev.literatim.position.Position;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import dev.literatim.source.mysql.server.BinlogFiles;
import dev.literatim.source.mysql.server.SourceChecks;
import dev.literatim.source.mysql.server.SourceConnection;
import dev.literatim.source.mysql.server.SourceError;
import dev.literatim.source.mysql.server.SourcePositions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads a stretch of the log only to see what happened in it. */
public final class LogScan {
    private LogScan() {}

    /** When the source logged the first transaction after a position, if there is one. */
    public static Optional<Long> millisOfNext(SourceSettings settings, Position after) {
        List<Long> found = new ArrayList<>();
        read(
                settings,
                new TableFilter(List.of(), List.of()),
                after.toGtidSet(),
                (gtid, epochMillis, held) -> found.add(epochMillis),
                () -> !found.isEmpty());
        return found.stream().findFirst();
    }

    /** Those of the tables that a stretch of the log creates before it has anything else for them. */
    static Set<TableName> createdIn(SourceSettings settings, Position after, Position upTo, Set<TableName> tables) {
        TableBirths births = new TableBirths(tables);
        readUpTo(settings, after, upTo, births, births::decided);
        return births.created();
    }

    /** An end in the form of the start. It may be later than the given one. */
    private static Position comparable(SourceSettings settings, Position start, Position end) {
        if (start.kind() == end.kind()) {
            return end;
        }
        if (start.kind() != Position.Kind.OFFSET) {
            throw BinlogGaps.gtidsTurnedOff();
        }
        try (SourceConnection source = SourceConnection.open(settings.server())) {
            return BinlogFiles.end(source).toPosition();
        }
    }

    public static boolean mayRead(Endpoint server, SourceConnection source) {
        try {
            probe(server, BinlogFiles.end(source).toPosition());
            return true;
        } catch (Refusal e) {
            if (e.getCause() instanceof SourceError error && error.denied()) {
                return false;
            }
            throw e;
        }
    }

    /** Refuses a user who may not read the log, and a position that has been purged. */
    static void probe(Endpoint server, Position position) {
        try (BinlogDump dump = new BinlogDump(server)) {
            dump.start(position);
            dump.next(event -> {});
        }
    }

    /** The first transaction that may have changed the definition of one of these tables. */
    static Optional<Gtid> firstDdl(SourceSettings settings, Position after, Position upTo, Set<TableName> tables) {
        return first(
                settings,
                after,
                upTo,
                statement -> !(statement instanceof Statement.Truncate) && reaches(statement, tables),
                null);
    }

    static Optional<Gtid> firstOf(
            SourceSettings settings, Position after, Position upTo, Predicate<Statement> statements) {
        return first(settings, after, upTo, statements, null);
    }

    /** As {@link #firstDdl}, and TRUNCATE too: the statements from which a consistent snapshot is not isolated. */
    public static Optional<Gtid> firstDdlOrTruncate(
            SourceSettings settings, Position after, Position upTo, Set<TableName> tables) {
        return first(settings, after, upTo, statement -> reaches(statement, tables), null);
    }

    /** The GTID of the first transaction since then that may have changed the pipeline's tables in any way. */
    public static Optional<String> firstChange(
            SourceSettings settings, SourceConnection source, Position after, Set<TableName> tables) {
        TableFilter filter = settings.policy().filter();
        return first(
                        settings,
                        after,
                        SourcePositions.logged(source),
                        statement -> reaches(statement, tables)
                                || statement instanceof Statement.RowChange
                                || statement.named().stream().anyMatch(filter::includes),
                        tables)
                .map(Gtid::toString);
    }

    /** With tables, a change to the rows of one of them, or of any included table, counts too. */
    private static Optional<Gtid> first(
            SourceSettings settings,
            Position after,
            Position upTo,
            Predicate<Statement> statements,
            @Nullable Set<TableName> changed) {
        boolean rows = changed != null;
        Set<TableName> parents = Objects.requireNonNullElse(changed, Set.of());

        List<Gtid> found = new ArrayList<>();
        TransactionAssembler.Listener listener = (gtid, epochMillis, held) -> {
            if (held == null
                    ? rows
                    : (rows
                                    && (held.hasRows()
                                            || held.others().stream()
                                                    .map(TableMap::name)
                                                    .anyMatch(parents::contains)))
                            || held.statements().stream().anyMatch(statements)) {
                found.add(gtid);
            }
        };
        readUpTo(settings, after, upTo, listener, () -> !found.isEmpty());
        return found.stream().findFirst();
    }

    /** Connects to nothing if the stretch is empty. */
    private static void readUpTo(
            SourceSettings settings,
            Position after,
            Position upTo,
            TransactionAssembler.Listener listener,
            BooleanSupplier enough) {
        GtidSet position = after.toGtidSet();
        Position end = comparable(settings, after, upTo);
        if (!position.contains(end)) {
            read(
                    settings,
                    settings.policy().filter(),
                    position,
                    listener,
                    () -> enough.getAsBoolean() || position.contains(end));
        }
    }

    /** Ends at the latest where the log did when it began. */
    static void read(
            SourceSettings settings,
            TableFilter filter,
            GtidSet position,
            TransactionAssembler.Listener listener,
            BooleanSupplier enough) {
        try (SourceConnection source = SourceConnection.open(settings.server());
                PreparedTransactions prepared = new PreparedTransactions(Map.of());
                TransactionAssembler transactions = new TransactionAssembler(
                        new Interest(filter),
                        source.version(),
                        SourceConnection.characterSets(settings.server()),
                        SourceChecks.foldsNames(source),
                        position,
                        prepared,
                        listener,
                        TransactionAssembler.OffsetListener.IGNORED);
                BinlogDump dump = new BinlogDump(settings.server())) {
            dump.start(position.toPosition());
            Position end = comparable(settings, position.toPosition(), SourcePositions.logged(source));
            while (!(transactions.between() && (enough.getAsBoolean() || position.contains(end)))) {
                dump.next(transactions::accept);
            }
        }
    }

    static boolean reaches(Statement statement, Set<TableName> tables) {
        if (statement instanceof Statement.DropDatabase drop) {
            return tables.stream().anyMatch(table -> table.database().equals(drop.name()));
        }
        return (statement instanceof Statement.Unreadable && statement.named().isEmpty())
                || statement.named().stream().anyMatch(tables::contains);
    }
}
