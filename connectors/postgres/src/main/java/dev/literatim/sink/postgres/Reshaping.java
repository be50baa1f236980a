package dev.literatim.sink.postgres;

import static java.util.Objects.requireNonNull;

import dev.literatim.schema.Index;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.ColumnPlan;
import dev.literatim.sink.sql.Inspector;
import dev.literatim.sink.sql.Lineage;
import dev.literatim.sink.sql.Replacement.Swap;
import dev.literatim.sink.sql.SqlSession;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives an emptied table the columns of its new copy, and takes away those of our indexes that no longer fit. */
final class Reshaping {
    private static final List<String> INTEGERS = List.of("smallint", "integer", "bigint");

    private final SqlSession session;
    private final PostgresDialect dialect;
    private final Swap swap;
    private final String table;
    private final Map<String, Attribute> present;
    private final Map<String, Attribute> wanted;
    private final ColumnPlan plan;

    /** The table keeps its definition, but for what the source has changed. */
    private final boolean application;

    /**
     * @param baseType the same, unless the type is a domain
     * @param collation the clause, if it is not the type's own
     * @param folds its collation takes different values for equal
     * @param defaulted new rows get a value without being given one
     */
    record Attribute(
            String type,
            String baseType,
            boolean notNull,
            String collation,
            boolean folds,
            boolean generated,
            boolean defaulted) {
        /** The clause that keeps the collation through a change to this type. */
        String collationFor(String changed) {
            return changed.matches("text|character.*|varchar.*") ? collation : "";
        }
    }

    /**
     * One of our indexes, or the primary key.
     *
     * @param columns quoted; empty if it has expressions
     */
    private record Built(
            String name, boolean unique, @Nullable String constraint, List<String> columns, boolean identity) {}

    Reshaping(SqlSession session, PostgresDialect dialect, Swap swap) {
        this.session = session;
        this.dialect = dialect;
        this.swap = swap;
        table = dialect.quote(swap.name());
        application = dialect.isApplications(swap.name());
        present = attributes(session, swap.name());
        wanted = attributes(session, swap.fresh().name());
        plan = ColumnPlan.of(session, swap, List.copyOf(present.keySet()));
    }

    /** By quoted name. */
    static Map<String, Attribute> attributes(SqlSession session, TableName table) {
        Map<String, Attribute> found = new LinkedHashMap<>();
        session.query(
                        """
                        SELECT a.attname, format_type(a.atttypid, a.atttypmod), a.attnotnull,
                            COALESCE((SELECT format(' COLLATE %s.%I', collnamespace::regnamespace, collname) FROM pg_collation WHERE oid = a.attcollation AND oid <> t.typcollation), ''),
                            EXISTS (SELECT FROM pg_collation WHERE oid = a.attcollation AND NOT collisdeterministic),
                            a.attgenerated <> '', a.atthasdef OR a.attidentity <> '',
                          CASE t.typtype WHEN 'd' THEN format_type(t.typbasetype, t.typtypmod) ELSE format_type(a.atttypid, a.atttypmod) END
                        FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
                        WHERE a.attrelid = to_regclass(?) AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum""",
                        row -> Map.entry(
                                session.dialect().quote(row.getString(1)),
                                new Attribute(
                                        row.getString(2),
                                        row.getString(8),
                                        row.getBoolean(3),
                                        row.getString(4),
                                        row.getBoolean(5),
                                        row.getBoolean(6),
                                        row.getBoolean(7))),
                        session.dialect().quote(table))
                .forEach(entry -> found.put(entry.getKey(), entry.getValue()));
        return found;
    }

    ColumnPlan plan() {
        return plan;
    }

    Attribute present(String column) {
        return requireNonNull(present.get(column));
    }

    private Attribute wanted(ColumnPlan.Match match) {
        return requireNonNull(wanted.get(dialect.quote(match.column())));
    }

    /** Whether the user's columns, types, NOT NULL or key leave the table other than its new copy. */
    boolean keepsAnything() {
        return application
                || !plan.users().isEmpty()
                || built().stream().anyMatch(this::usersKey)
                || plan.matches().stream()
                        .anyMatch(match -> match.former() != null
                                && (notNull(match, present(match.former()))
                                                != wanted(match).notNull()
                                        || (!retypes(match, present(match.former()))
                                                && !present(match.former())
                                                        .type()
                                                        .equals(wanted(match).type()))));
    }

    /** A wider type that the user chose stays, until the source changes the column. */
    private boolean retypes(ColumnPlan.Match match, Attribute old) {
        if (dialect.format().premade().containsKey(swap.name())) {
            return !dialect.format().fits(swap.name(), match.column(), old.baseType());
        }
        String type = wanted(match).type();
        boolean wider = (old.type().matches("text|character varying") && type.matches("text|character varying.*"))
                || (INTEGERS.contains(type) && INTEGERS.indexOf(old.type()) > INTEGERS.indexOf(type));
        return !old.type().equals(type)
                && !(wider
                        && match.origin() != null
                        && match.origin().type().equals(match.column().type()));
    }

    /** NOT NULL on a column that the source has always let be null is the user's. */
    private boolean notNull(ColumnPlan.Match match, Attribute old) {
        Lineage.Origin origin = match.origin();
        boolean unchanged =
                origin != null && origin.nullable() == match.column().nullable();
        boolean stays = unchanged && (application || match.column().nullable());
        return stays ? old.notNull() : wanted(match).notNull();
    }

    /** Returns the objects that it had to make again, which still need their rows. */
    Dependents apply(PostgresAccess access) {
        Dependents dependents = new Dependents(access, swap.name());
        dropStaleIndexes();
        plan.dropped().forEach(column -> drop(column, dependents));
        List<String> namings = new ArrayList<>();
        List<String> retyped = new ArrayList<>();
        List<String> clauses = new ArrayList<>();
        for (ColumnPlan.Match match : plan.matches()) {
            String name = dialect.quote(match.column());
            Attribute fresh = wanted(match);
            if (match.former() == null) {
                clauses.add("ADD COLUMN " + name + " " + fresh.type() + (fresh.notNull() ? " NOT NULL" : ""));
                continue;
            }
            if (!match.former().equals(name)) {
                // Columns may trade names.
                String spare = "_literatim_moving_" + namings.size();
                alter("RENAME COLUMN " + match.former() + " TO " + spare);
                namings.add("RENAME COLUMN " + spare + " TO " + name);
            }
            Attribute old = present(match.former());
            if (old.generated()) {
                clauses.add("ALTER COLUMN " + name + " DROP EXPRESSION");
            }
            boolean miscollated = old.folds()
                    && !dialect.format().folds(swap.name(), match.column())
                    && Inspector.Role.of(swap.fresh().table(), match.column()) != Inspector.Role.VALUE;
            if (retypes(match, old) || miscollated) {
                retyped.add(name);
                clauses.add("ALTER COLUMN " + name + " TYPE " + fresh.type()
                        + (miscollated ? "" : old.collationFor(fresh.type())) + " USING NULL");
            }
            if (notNull(match, old) != old.notNull()) {
                clauses.add("ALTER COLUMN " + name + (old.notNull() ? " DROP" : " SET") + " NOT NULL");
            }
        }
        namings.forEach(this::alter);
        dependents.ofColumns(retyped).drop();
        clauses.forEach(this::alter);
        dependents.create();
        return dependents;
    }

    private void drop(ColumnPlan.Dropped column, Dependents dependents) {
        List<String> users = Stream.concat(
                        dependents.usersOf(column.name()).stream().map(Dependents.User::description),
                        // Ours has been dropped by now, if it had this column.
                        built().stream()
                                .filter(index -> index.columns().contains(column.name()))
                                .map(index -> "the key " + index.name()))
                .toList();
        if (users.isEmpty()) {
            alter("DROP COLUMN " + column.name());
        } else if (swap.aside() != null && column.bySource()) {
            // The user asked to keep dropped columns, and has built on this one.
            alter("ALTER COLUMN " + column.name() + " DROP NOT NULL");
        } else {
            throw ColumnPlan.stranded(swap.name(), column.name(), users);
        }
    }

    private void alter(String clause) {
        session.execute("ALTER TABLE " + table + " " + clause);
    }

    private List<Built> built() {
        return session.query(
                """
                SELECT c.relname, i.indisunique, (SELECT conname FROM pg_constraint WHERE conindid = c.oid AND contype = 'p'),
                    ARRAY(SELECT a.attname::text FROM unnest(i.indkey::int2[]) WITH ORDINALITY k (number, place) JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = k.number
                        WHERE i.indexprs IS NULL AND k.place <= i.indnkeyatts ORDER BY k.place),
                    i.indisreplident
                FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
                WHERE i.indrelid = to_regclass(?) AND (i.indisprimary OR obj_description(c.oid, 'pg_class') LIKE 'literatim %')""",
                row -> new Built(
                        row.getString(1),
                        row.getBoolean(2),
                        row.getString(3),
                        List.of((String[]) row.getArray(4).getArray()).stream()
                                .map(dialect::quote)
                                .toList(),
                        row.getBoolean(5)),
                table);
    }

    private boolean usersKey(Built index) {
        return index.constraint() != null
                && !swap.lineage().columns().isEmpty()
                && !index.columns().equals(swap.lineage().keyAmong(dialect, List.copyOf(present.keySet())));
    }

    /** An index that fits stays, with whatever refers to it. Its signature has column ids, which a copy gives anew. */
    private void dropStaleIndexes() {
        List<PostgresIndex> open =
                new ArrayList<>(PostgresIndex.of(dialect, swap.fresh().table()));
        for (Built index : built()) {
            TableName name = new TableName(swap.name().database(), index.name());
            String columns = String.join(
                    ", ", index.columns().stream().map(this::renamed).toList());
            Index.Kind kind = index.constraint() != null
                    ? Index.Kind.PRIMARY
                    : index.unique() ? Index.Kind.UNIQUE : Index.Kind.PLAIN;
            Optional<PostgresIndex> same = open.stream()
                    .filter(one -> one.kind() == kind && one.columns().equals(columns))
                    .findFirst();
            same.ifPresent(open::remove);
            if (same.isPresent()) {
                if (kind != Index.Kind.PRIMARY && !signed(name, same.get())) {
                    session.execute(same.get().signing(dialect, name));
                }
            } else if (index.identity()) {
                throw new Refusal(
                        "The new copy of %s has no index like %s, which is its replica identity.%nChoose another with ALTER TABLE %s REPLICA IDENTITY FULL, and run again. The old table is as it was."
                                .formatted(swap.name(), name, table));
            } else if (index.constraint() == null) {
                session.execute("DROP INDEX " + dialect.quote(name));
            } else if (!usersKey(index)
                    && !(application
                            && columns.equals(
                                    dialect.columnList(swap.fresh().table().keyColumns())))) {
                alter("DROP CONSTRAINT " + dialect.quote(index.constraint()));
            }
        }
    }

    private boolean signed(TableName index, PostgresIndex as) {
        return !session.strings(
                        "SELECT 1 WHERE obj_description(to_regclass(?), 'pg_class') = ?",
                        dialect.quote(index),
                        as.signature())
                .isEmpty();
    }

    private String renamed(String former) {
        return plan.matches().stream()
                .filter(match -> former.equals(match.former()))
                .map(match -> dialect.quote(match.column()))
                .findFirst()
                .orElse("");
    }
}
