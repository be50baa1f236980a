package dev.literatim.sink.postgres;

import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The objects that stand in the way of a change to a table, as pg_depend knows them. They are dropped and made again
 * within the transaction. Nothing is dropped with CASCADE, so whatever is not understood here stops the change.
 */
final class Dependents {
    /** The oids of the table that is the parameter, and of its partitions. */
    static final String FAMILY =
            "(SELECT t FROM to_regclass(?) r, LATERAL (SELECT r UNION SELECT relid FROM pg_partition_tree(r)) f (t))";

    /** PostgreSQL itself makes indexes, constraints, defaults and statistics fit a column's new type. */
    private static final Set<String> BLOCKING =
            Set.of("pg_rewrite", "pg_trigger", "pg_policy", "pg_proc", "pg_publication_rel");

    private static final String ON_COLUMN = " d.refclassid = 'pg_class'::regclass AND (d.refobjid, d.refobjsubid) IN"
            + " (SELECT attrelid, attnum FROM pg_attribute WHERE attrelid IN " + FAMILY
            + " AND '\"' || replace(attname, '\"', '\"\"') || '\"' = ANY (?::text[]))";

    private final SqlSession session;
    private final PostgresAccess access;
    private final TableName table;
    private final String quoted;
    private final Set<Dependent.Address> seen = new HashSet<>();
    /** Each comes before those that it depends on. */
    private final List<Dependent> found = new ArrayList<>();

    /**
     * @param blocks otherwise PostgreSQL would drop it with the column, in silence
     * @param columns the quoted names of all that it uses in the table
     */
    record User(String description, boolean blocks, List<String> columns) {}

    Dependents(PostgresAccess access, TableName table) {
        this.access = access;
        this.table = table;
        session = access.session();
        quoted = access.dialect().quote(table);
    }

    /** The user's objects that use a column, apart from its own default. Takes a quoted name. */
    List<User> usersOf(String column) {
        return session.query(
                """
                SELECT COALESCE((SELECT pg_describe_object('pg_class'::regclass, ev_class, 0) FROM pg_rewrite WHERE d.classid = 'pg_rewrite'::regclass AND oid = d.objid AND rulename = '_RETURN'),
                    pg_describe_object(d.classid, d.objid, d.objsubid)), bool_and(d.deptype = 'n'),
                    min(ARRAY(SELECT a.attname::text FROM pg_depend o JOIN pg_attribute a ON a.attrelid = o.refobjid AND a.attnum = o.refobjsubid
                        WHERE (o.classid, o.objid, o.refclassid, o.refobjid) = (d.classid, d.objid, d.refclassid, d.refobjid) AND a.attnum > 0))
                FROM pg_depend d WHERE NOT (d.classid = 'pg_attrdef'::regclass AND d.deptype <> 'n')
                    AND NOT (d.classid = 'pg_class'::regclass AND (COALESCE(obj_description(d.objid, 'pg_class'), '') LIKE 'literatim %' OR pg_partition_root(d.objid) <> d.objid IS TRUE))
                    AND NOT (d.classid = 'pg_constraint'::regclass AND EXISTS (SELECT FROM pg_constraint WHERE oid = d.objid AND contype IN ('p', 'n'))) AND""" + ON_COLUMN + " GROUP BY 1 ORDER BY 1",
                row -> new User(
                        row.getString(1),
                        row.getBoolean(2),
                        Stream.of((String[]) row.getArray(3).getArray())
                                .map(access.dialect()::quote)
                                .toList()),
                quoted,
                new String[] {column});
    }

    /** Takes in what keeps these columns from changing their types. Takes quoted names. */
    Dependents ofColumns(Collection<String> columns) {
        if (!columns.isEmpty()) {
            addresses(
                            ON_COLUMN + " AND d.classid::regclass::text = ANY (?::text[])",
                            quoted,
                            columns.toArray(String[]::new),
                            BLOCKING.toArray(String[]::new))
                    .forEach(this::visit);
        }
        return this;
    }

    /** Takes in the foreign keys that keep the table from being truncated. */
    Dependents ofRows() {
        session.query(
                        "SELECT oid FROM pg_constraint WHERE contype = 'f' AND conparentid = 0 AND confrelid IN "
                                + FAMILY + " ORDER BY oid",
                        row -> new Dependent.Address("pg_constraint", row.getLong(1)),
                        quoted)
                .forEach(this::visit);
        return this;
    }

    // A view is known by its rule. A partition's copy of a trigger comes and goes with the original.
    private List<Dependent.Address> addresses(String condition, Object... parameters) {
        return session.query(
                """
                SELECT DISTINCT CASE WHEN r.oid IS NULL THEN d.classid::regclass::text ELSE 'pg_class' END, COALESCE(r.ev_class, d.objid)
                FROM pg_depend d LEFT JOIN pg_rewrite r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid AND r.rulename = '_RETURN'
                WHERE d.deptype IN ('n', 'a', 'x') AND NOT EXISTS (SELECT FROM pg_depend p WHERE p.classid = d.classid AND p.objid = d.objid AND p.deptype = 'P') AND""" + condition + " ORDER BY 2 DESC",
                row -> new Dependent.Address(row.getString(1), row.getLong(2)),
                parameters);
    }

    private void visit(Dependent.Address address) {
        if (!seen.add(address)) {
            return;
        }
        Dependent dependent = Dependent.read(access, address)
                .orElseThrow(() -> new Refusal(
                        "%s cannot be changed as the source's was and keep the %s, which Literatim cannot make again.%nDrop it, run again, and then make it anew. The table is as it was."
                                .formatted(
                                        table,
                                        session.strings("SELECT pg_describe_object('%s'::regclass, %d, 0)"
                                                        .formatted(address.catalog(), address.oid()))
                                                .get(0))));
        addresses(
                        " ((d.refclassid = '%1$s'::regclass AND d.refobjid = %2$d) OR (d.refclassid = 'pg_type'::regclass AND '%1$s' = 'pg_class' AND d.refobjid = ANY (ARRAY(SELECT unnest(ARRAY[t.oid, t.typarray]) FROM pg_class c JOIN pg_type t ON t.oid = c.reltype WHERE c.oid = %2$d))))"
                                .formatted(address.catalog(), address.oid()))
                .forEach(this::visit);
        found.add(dependent);
    }

    void drop() {
        found.forEach(one -> keeping(one, () -> session.execute(one.drop())));
    }

    void create() {
        for (Dependent one : inOrderOfCreation()) {
            keeping(one, () -> {
                one.creation().forEach(session::execute);
                one.granted().ifPresent(kind -> access.set(kind, one.name(), one.grants()));
            });
        }
    }

    /** Fills materialized views, and adds and checks constraints. */
    void complete() {
        // These read whole tables, which the job's sessions otherwise avoid.
        runEach(one -> one.withRows() == null
                ? null
                : "SET LOCAL enable_seqscan = on; " + one.withRows() + "; SET LOCAL enable_seqscan = off");
    }

    /** Tries whether the constraints fit the columns, with no rows to check them against. */
    void rehearse() {
        runEach(Dependent::trial);
    }

    private void runEach(Function<Dependent, @Nullable String> statement) {
        for (Dependent one : inOrderOfCreation()) {
            String sql = statement.apply(one);
            if (sql != null) {
                keeping(one, () -> session.execute(sql));
            }
        }
    }

    private List<Dependent> inOrderOfCreation() {
        List<Dependent> reversed = new ArrayList<>();
        found.forEach(one -> reversed.add(0, one));
        return reversed;
    }

    private void keeping(Dependent one, Runnable work) {
        String user = session.strings("SELECT quote_ident(current_user)").get(0);
        try {
            work.run();
        } catch (SqlSession.Rejected rejected) {
            throw new Refusal(
                    "%s cannot be changed as the source's was and keep %s: %s%n%s, run again, and then make it anew. The table is as it was."
                            .formatted(
                                    table,
                                    one.description(),
                                    oneLine(rejected),
                                    denied(rejected)
                                            ? "The job's user must be a member of its owner (GRANT %s TO %s;) and of each role that has passed on a grant, and the owner must be allowed to create in its schema. Or else drop it"
                                                    .formatted(one.owner(), user)
                                            : "Drop it"),
                    rejected);
        }
    }

    static String oneLine(SqlSession.Rejected rejected) {
        return rejected.answer().replaceAll("\\s*\\R\\s*", " ");
    }

    static boolean denied(SqlSession.Rejected rejected) {
        return rejected.getCause() instanceof SQLException failure && "42501".equals(failure.getSQLState());
    }
}
