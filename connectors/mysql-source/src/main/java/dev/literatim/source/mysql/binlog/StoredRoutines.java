package dev.literatim.source.mysql.binlog;

import dev.literatim.bytes.Damaged;
import dev.literatim.config.Endpoint;
import dev.literatim.position.Gtid;
import dev.literatim.position.GtidSet;
import dev.literatim.position.Position;
import dev.literatim.schema.ServerVersion;
import dev.literatim.schema.TableName;
import dev.literatim.source.mysql.server.SourceConnection;
import dev.literatim.source.mysql.server.SourceError;
import dev.literatim.source.mysql.server.SourcePositions;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What MariaDB's stored functions were at the log's position. The source shows only the present ones, so the rest of
 * the log is searched for a statement that may have removed one. It is asked when first needed, and again after DDL.
 */
final class StoredRoutines {
    private static final Pattern REMOVES = Pattern.compile("(?i)(DROP|REPLACE)\\b");
    private static final Pattern ROUTINES = Pattern.compile("(?i)(FUNCTION|PROCEDURE|PACKAGE|DATABASE|SCHEMA)\\b");

    private final Endpoint server;
    private final Supplier<Position> position;
    private @Nullable Answer answer;

    /**
     * @param functions null if they are not known
     * @param upTo the DDL that cannot change the answer
     * @param denied the user may not read them
     */
    private record Answer(@Nullable FunctionBodies functions, Position upTo, boolean denied) {
        boolean spare(TableName table) {
            return functions != null && !functions.mayUpdateAndReplace(table.table());
        }
    }

    /** @param position gives the log's, before the transaction that is being followed */
    StoredRoutines(Endpoint server, Supplier<Position> position) {
        this.server = server;
        this.position = position;
    }

    /** Whether no function can have updated the table and then run a REPLACE. */
    boolean spare(TableName table) {
        if (answer == null) {
            answer = ask();
        }
        return answer.spare(table);
    }

    /** As {@link #spare}, but false rather than ask. */
    boolean knownToSpare(TableName table) {
        return answer != null && answer.spare(table);
    }

    boolean denied() {
        return answer != null && answer.denied();
    }

    /** To be told of DDL, and of a GRANT. */
    void mayHaveChanged(Gtid gtid) {
        if (answer != null && !answer.upTo().contains(gtid)) {
            forget();
        }
    }

    void forget() {
        answer = null;
    }

    private Answer ask() {
        try (SourceConnection source = SourceConnection.open(server)) {
            Position shown = SourcePositions.atMostVisible(source);
            List<FunctionBodies.Routine> routines;
            try {
                routines =
                        source
                                .rows("SELECT CAST(name AS BINARY), type = 'PROCEDURE', body_utf8 FROM mysql.proc")
                                .stream()
                                .map(row -> new FunctionBodies.Routine(
                                        row.get(0), row.get(1).equals("1"), row.get(2)))
                                .toList();
            } catch (SourceError e) {
                if (!e.denied()) {
                    throw e;
                }
                return new Answer(null, shown, true);
            }
            return beforeRemoval(source.version())
                    .map(upTo -> new Answer(null, upTo, false))
                    .orElseGet(() -> new Answer(new FunctionBodies(routines), shown, false));
        }
    }

    /** The position before the next statement that may remove a routine, if the log has one. */
    private Optional<Position> beforeRemoval(ServerVersion version) {
        EventReader events = new EventReader(version);
        RemovalSearch search = new RemovalSearch(position.get().toGtidSet());
        try (BinlogDump dump = new BinlogDump(server)) {
            dump.startToEnd(position.get());
            boolean more = true;
            while (more && !search.found) {
                more = dump.nextUnlessEnded(bytes -> events.accept(bytes, search));
            }
        } catch (Damaged damage) {
            throw TransactionAssembler.damaged(damage, "after " + search.passed);
        }
        return search.found ? Optional.of(search.passed.toPosition()) : Optional.empty();
    }

    private static final class RemovalSearch implements Consumer<Event> {
        final GtidSet passed;
        boolean found;
        private final GtidEvent.Origins origins = new GtidEvent.Origins();
        private @Nullable GtidEvent current;

        RemovalSearch(GtidSet from) {
            passed = from;
        }

        @Override
        public void accept(Event event) {
            switch (event.type()) {
                case MARIADB_GTID -> {
                    if (current != null) {
                        passed.add(current.gtid());
                    }
                    current = GtidEvent.read(event, origins);
                }
                case QUERY, COMPRESSED_QUERY -> {
                    if (current != null && !current.begins()) {
                        String text = new QueryEvent(event).text();
                        found = REMOVES.matcher(text).find()
                                && ROUTINES.matcher(text).find();
                    }
                }
                default -> {}
            }
        }
    }
}
