package dev.literatim.sink.postgres;

import dev.literatim.catalog.SchemaOperation;
import dev.literatim.schema.Index;
import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.SqlSession;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes, names and drops the indexes of the pipeline's tables. A B-tree takes shorter values than the source's indexes
 * do, so one that meets a longer value gives way to its {@link PostgresIndex#longForm}.
 */
record PostgresIndexes(SqlSession session, PostgresDialect dialect) {
    private static final Logger LOG = LoggerFactory.getLogger(PostgresIndexes.class);

    /** PostgreSQL keeps at least so much of a table's name in those that it gives to its indexes. */
    private static final int NAME_KEPT = 7;

    /**
     * An index that exists.
     *
     * @param comment its signature, if it is ours
     * @param ending what would follow its table's name in its own
     * @param columns quoted; empty unless it is a B-tree over whole columns of all rows
     */
    private record Existing(
            String name, String comment, boolean primary, String ending, boolean unique, List<String> columns) {
        /** Whether it is the user's, and does all that the other would. */
        boolean serves(PostgresIndex wanted) {
            return !comment.startsWith("literatim ")
                    && !columns.isEmpty()
                    && (wanted.kind() == Index.Kind.PLAIN
                            ? (String.join(", ", columns) + ", ").startsWith(wanted.columns() + ", ")
                            : unique
                                    && Set.copyOf(columns)
                                            .equals(Set.copyOf(
                                                    List.of(wanted.columns().split(", ", -1)))));
        }

        boolean is(PostgresIndex wanted) {
            return (wanted.kind() == Index.Kind.PRIMARY && primary) || wanted.signed(comment);
        }

        boolean inLongForm(PostgresIndex wanted) {
            return wanted.longForm().stream().anyMatch(index -> index.signed(comment));
        }

        boolean ours() {
            return comment.startsWith("literatim ") || (primary && name.matches("(?s).*_pkey\\w*"));
        }
    }

    private List<Existing> existing(TableName table) {
        return session.query(
                """
                SELECT c.relname, COALESCE(obj_description(c.oid, 'pg_class'), ''), i.indisprimary,
                    CASE WHEN i.indisprimary THEN '_pkey'
                        ELSE (SELECT string_agg('_' || attname, '' ORDER BY attnum) FROM pg_attribute WHERE attrelid = c.oid) || '_idx' END,
                  i.indisunique, ARRAY(SELECT a.attname::text FROM unnest(i.indkey::int2[]) WITH ORDINALITY k (number, place)
                    JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = k.number
                    WHERE i.indexprs IS NULL AND i.indpred IS NULL AND i.indisvalid AND k.place <= i.indnkeyatts
                      AND c.relam = (SELECT oid FROM pg_am WHERE amname = 'btree') ORDER BY k.place)
                FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid WHERE i.indrelid = to_regclass(?) ORDER BY c.oid""",
                row -> new Existing(
                        row.getString(1),
                        row.getString(2),
                        row.getBoolean(3),
                        row.getString(4),
                        row.getBoolean(5),
                        Stream.of((String[]) row.getArray(6).getArray())
                                .map(dialect::quote)
                                .toList()),
                dialect.quote(table));
    }

    /** Makes those that the table lacks. */
    void add(TableName table, List<PostgresIndex> wanted) {
        boolean application = dialect.isApplications(table);
        boolean bare = !wanted.isEmpty() && isBare(table);
        List<String> partitionKey = bare || wanted.stream().allMatch(index -> index.kind() == Index.Kind.PLAIN)
                ? List.of()
                : partitionKey(table);
        for (PostgresIndex given : wanted) {
            List<Existing> before = bare && given.equals(wanted.get(0)) ? List.of() : existing(table);
            if (before.stream().anyMatch(one -> one.is(given) || (application && one.serves(given)))) {
                continue;
            }
            PostgresIndex index =
                    List.of(given.columns().split(", ", -1)).containsAll(partitionKey) ? given : given.notUnique();
            if (index.longForm().isEmpty()) {
                create(table, index, before);
            } else if (beyondLimit(() -> create(table, index, before)).isPresent()) {
                addLongForm(table, index);
            }
        }
    }

    /**
     * Whether it has neither an index nor partitions, as after most copies. That is far cheaper to ask than what it
     * has.
     */
    private boolean isBare(TableName table) {
        return !session.strings(
                        "SELECT 1 FROM pg_class WHERE oid = to_regclass(?) AND relkind = 'r' AND NOT (relhasindex OR relhassubclass)",
                        dialect.quote(table))
                .isEmpty();
    }

    /** PostgreSQL keeps only those keys unique that have all of these. An expression stands as an empty name. */
    private List<String> partitionKey(TableName table) {
        return session
                .strings(
                        "SELECT DISTINCT COALESCE((SELECT attname::text FROM pg_attribute WHERE attrelid = partrelid AND attnum = number), '')"
                                + " FROM pg_partitioned_table, unnest(partattrs::int2[]) number WHERE partrelid IN "
                                + Dependents.FAMILY,
                        dialect.quote(table))
                .stream()
                .map(dialect::quote)
                .toList();
    }

    private void create(TableName table, PostgresIndex index, List<Existing> before) {
        session.execute(index.creation(dialect, table, ""));
        if (index.kind() != Index.Kind.PRIMARY) {
            Existing made = existing(table).stream()
                    .filter(one -> !before.contains(one))
                    .findFirst()
                    .orElseThrow();
            session.execute(index.signing(dialect, new TableName(table.database(), made.name())));
        }
    }

    private void addLongForm(TableName table, PostgresIndex index) {
        LOG.warn(
                "{} has a value that is too long for a B-tree on {}. Its index there finds equal values, but gives no order{}.",
                table,
                index.columns(),
                index.kind() == Index.Kind.PRIMARY ? ", and is no primary key" : "");
        add(table, index.longForm());
    }

    void drop(TableName table, PostgresIndex index) {
        existing(table).stream()
                .filter(one -> one.is(index))
                .forEach(one -> session.execute(
                        one.primary()
                                ? "ALTER TABLE " + dialect.quote(table) + " DROP CONSTRAINT "
                                        + dialect.quote(one.name())
                                : "DROP INDEX " + dialect.quote(new TableName(table.database(), one.name()))));
    }

    /**
     * Puts around a statement that changes columns' types those that make again the indexes which differ by that. The
     * two lists match index by index.
     */
    List<String> remaking(TableName table, List<PostgresIndex> before, List<PostgresIndex> after, String statement) {
        List<PostgresIndex> olds =
                before.stream().flatMap(PostgresIndex::inEachForm).toList();
        List<PostgresIndex> news =
                after.stream().flatMap(PostgresIndex::inEachForm).toList();
        Deque<String> statements = new ArrayDeque<>(List.of(statement));
        for (Existing present : existing(table)) {
            for (int i = 0; i < olds.size(); i++) {
                PostgresIndex old = olds.get(i);
                PostgresIndex fresh =
                        present.unique() ? news.get(i) : news.get(i).notUnique();
                if (old.signature().equals(present.comment())
                        && !(old.columns().equals(fresh.columns())
                                && old.method().equals(fresh.method()))) {
                    TableName name = new TableName(table.database(), present.name());
                    statements.addFirst("DROP INDEX " + dialect.quote(name));
                    statements.add(fresh.creation(dialect, table, dialect.quote(present.name()) + " "));
                    statements.add(fresh.signing(dialect, name));
                }
            }
        }
        return List.copyOf(statements);
    }

    /** Runs a write, and runs it again after each of the indexes that has had to give way to its values. */
    void makingRoom(TableName table, List<PostgresIndex> indexes, Runnable write) {
        if (indexes.stream().allMatch(index -> index.longForm().isEmpty())) {
            write.run();
            return;
        }
        for (Optional<SqlSession.Rejected> failure = beyondLimit(write);
                failure.isPresent();
                failure = beyondLimit(write)) {
            PostgresIndex outgrown = outgrown(table, indexes, failure.get()).orElseThrow(failure::get);
            session.lockRetry().undoing(() -> {
                drop(table, outgrown);
                addLongForm(table, outgrown);
            });
        }
    }

    /** For a value of more than a page the server names no index. Then a primary key is the last to be suspected. */
    private Optional<PostgresIndex> outgrown(
            TableName table, List<PostgresIndex> indexes, SqlSession.Rejected failure) {
        Optional<String> named = PostgresErrors.constraint(failure);
        List<Existing> present = existing(table).stream()
                .filter(one -> named.map(one.name()::equals).orElse(true))
                .filter(one -> !one.primary() || !dialect.isApplications(table))
                .toList();
        return indexes.stream()
                .filter(index -> !index.longForm().isEmpty()
                        && present.stream().anyMatch(one -> one.is(index) && !one.inLongForm(index)))
                .min(Comparator.comparing(index -> index.kind() == Index.Kind.PRIMARY));
    }

    /** Gives the failure, and undoes the work, if an index could not take one of its values. */
    private Optional<SqlSession.Rejected> beyondLimit(Runnable work) {
        session.execute("SAVEPOINT literatim_long");
        try {
            work.run();
            session.execute("RELEASE literatim_long");
            return Optional.empty();
        } catch (SqlSession.Rejected rejected) {
            if (!PostgresErrors.fromIndex(rejected)) {
                throw rejected;
            }
            session.discardWaiting();
            session.execute("ROLLBACK TO literatim_long; RELEASE literatim_long");
            return Optional.of(rejected);
        }
    }

    /** Tables and indexes share their names in a schema, so an index of ours lets a table have its name. */
    void vacate(TableName name) {
        session
                .strings(
                        "SELECT t.relname FROM pg_index i JOIN pg_class t ON t.oid = i.indrelid WHERE i.indexrelid = to_regclass(?)",
                        dialect.quote(name))
                .stream()
                .flatMap(table -> existing(new TableName(name.database(), table)).stream())
                .filter(index -> index.ours() && index.name().equals(dialect.adapt(name.table())))
                .forEach(index -> rename(name, free(name, List.of(name.database()))));
    }

    /** A table's indexes move with it, and their names may be taken in the other schema. */
    void beforeMove(TableName table, String schema) {
        for (Existing index : existing(table)) {
            if (taken(new TableName(schema, index.name()))) {
                TableName name = new TableName(table.database(), index.name());
                rename(name, free(name, List.of(table.database(), schema)));
            }
        }
    }

    /**
     * Names our indexes after their tables again, once these have moved. One may take the name that another gives up.
     */
    void afterMoves(List<SchemaOperation.Rename.Move> moves) {
        Map<TableName, String> wanted = new LinkedHashMap<>();
        for (SchemaOperation.Rename.Move move : moves) {
            String former = move.from().table();
            String start = former.substring(
                    0, former.offsetByCodePoints(0, Math.min(NAME_KEPT, former.codePointCount(0, former.length()))));
            for (Existing index : existing(move.to())) {
                if (index.ours() && index.name().startsWith(start)) {
                    String schema = move.to().database();
                    String spare = free(new TableName(schema, "_literatim_index"), List.of(schema));
                    rename(new TableName(schema, index.name()), spare);
                    wanted.put(new TableName(schema, spare), move.to().table() + index.ending());
                }
            }
        }
        wanted.forEach((spare, name) ->
                rename(spare, free(new TableName(spare.database(), name), List.of(spare.database()))));
    }

    /** The name, with a number if one of these schemas has it already. */
    private String free(TableName name, List<String> schemas) {
        return Stream.iterate(0, number -> number + 1)
                .map(number -> name.table() + (number == 0 ? "" : number))
                .filter(one -> schemas.stream().noneMatch(schema -> taken(new TableName(schema, one))))
                .findFirst()
                .orElseThrow();
    }

    private boolean taken(TableName name) {
        return !session.strings("SELECT 1 WHERE to_regclass(?) IS NOT NULL", dialect.quote(name))
                .isEmpty();
    }

    private void rename(TableName index, String name) {
        session.execute("ALTER INDEX " + dialect.quote(index) + " RENAME TO " + dialect.quote(name));
    }
}
