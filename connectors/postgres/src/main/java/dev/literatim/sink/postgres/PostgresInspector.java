package dev.literatim.sink.postgres;

import static java.util.Objects.requireNonNull;

import dev.literatim.encode.Conversion;
import dev.literatim.encode.PostgresFormat;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.Inspector;
import dev.literatim.sink.sql.SchemaMismatch;
import dev.literatim.sink.sql.SqlSession;
import dev.literatim.sink.sql.TargetTable;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads all that bears on a table from PostgreSQL's catalog, its partitions' part included, in one query. */
record PostgresInspector(SqlSession session, PostgresDialect dialect) implements Inspector {
    private static final String FIRES =
            "IN ('A', CASE current_setting('session_replication_role') WHEN 'replica' THEN 'R' ELSE 'O' END::\"char\")";

    /** The source of a function p in the language l. One in C is taken to write to no table. */
    private static final String SOURCE =
            "CASE WHEN l.lanname NOT IN ('sql', 'plpgsql') THEN NULL WHEN p.prosrc = '' THEN pg_get_functiondef(p.oid) ELSE p.prosrc END";

    private static final String COMPILED = "l.lanname IN ('c', 'internal')";

    /** What the trigger g amounts to, if its function is one of PostgreSQL's own that set the column named first. */
    private static final String FILLS_ONE_COLUMN = "CASE WHEN " + COMPILED
            + " AND p.proname IN ('tsvector_update_trigger', 'tsvector_update_trigger_column', 'moddatetime', 'insert_username')"
            + " THEN 'NEW.' || quote_ident(split_part(encode(g.tgargs, 'escape'), '\\000', 1)) || ' := NULL; RETURN NEW;' END";

    private static final String TRIGGERS = """
            SELECT ARRAY['trigger', g.tgname::text, g.tgtype::text, p.source, p.compiled::text]
            FROM pg_trigger g, LATERAL (SELECT COALESCE(%s, %s) AS source, %s AS compiled FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang
              WHERE p.oid = g.tgfoid AND p.proname !~ '^(RI_FKey_|unique_key_recheck$)' OFFSET 0) p""".formatted(FILLS_ONE_COLUMN, SOURCE, COMPILED);

    /** Each row is one fact about the table at that place in the list. */
    private static final String FACTS = """
            WITH RECURSIVE member (place, oid, root) AS (
              SELECT w.place, (SELECT oid FROM %3$s), TRUE
                FROM unnest(?::text[]) WITH ORDINALITY w (name, place)
              UNION ALL
              SELECT m.place, i.inhrelid, FALSE FROM member m, LATERAL (SELECT inhrelid FROM pg_inherits WHERE inhparent = m.oid OFFSET 0) i)
            SELECT m.place, f.fact FROM member m, LATERAL (
              SELECT ARRAY['table', n.nspname::text, c.relname::text, m.root::text, c.relkind::text, c.relpersistence::text,
                  c.relispartition::text, (m.root AND c.relrowsecurity AND row_security_active(c.oid))::text, quote_ident(current_user)]
                  || ARRAY(SELECT p FROM unnest('{SELECT,INSERT,UPDATE,DELETE}'::text[]) p WHERE m.root AND c.relkind IN ('r', 'p')
                    AND NOT CASE p WHEN 'DELETE' THEN has_table_privilege(c.oid, p) ELSE has_any_column_privilege(c.oid, p) END)
                FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.oid = m.oid
              UNION ALL
              SELECT ARRAY['column', a.attname::text,
                  CASE t.typtype WHEN 'd' THEN format_type(t.typbasetype, t.typtypmod) ELSE format_type(a.atttypid, a.atttypmod) END,
                  COALESCE((SELECT collname::text FROM pg_collation WHERE oid = a.attcollation AND NOT collisdeterministic), ''),
                  a.attnotnull::text, a.attgenerated::text, a.attidentity::text,
                  COALESCE((SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = m.oid AND adnum = a.attnum), t.typdefault, '')]
                FROM pg_attribute a, LATERAL (SELECT * FROM pg_type WHERE oid = a.atttypid OFFSET 0) t
                WHERE m.root AND a.attrelid = m.oid AND a.attnum > 0 AND NOT a.attisdropped
              UNION ALL
              SELECT ARRAY['key', i.indexrelid::regclass::text, i.indisprimary::text]
                  || ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = m.oid AND attnum = ANY (i.indkey))
                FROM pg_index i WHERE m.root AND i.indrelid = m.oid AND i.indisunique AND i.indexprs IS NULL
              UNION ALL
              SELECT ARRAY['exclusive'] || ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = m.oid AND (attnum = ANY (i.indkey) OR attnum IN
                  (SELECT refobjsubid FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = i.indexrelid AND refobjid = m.oid)))
              FROM pg_index i WHERE i.indrelid = m.oid AND (i.indisexclusion OR (i.indisunique AND NOT (m.root AND i.indexprs IS NULL AND i.indpred IS NULL)))
              UNION ALL
              SELECT DISTINCT ARRAY['link', k.conname::text, (k.confdeltype NOT IN ('a', 'r') OR k.confupdtype NOT IN ('a', 'r'))::text,
                  (k.condeferred AND k.confdeltype = 'a')::text]
                  || (pg_identify_object_as_address('pg_class'::regclass, COALESCE(pg_partition_root(k.conrelid), k.conrelid), 0)).object_names
                  || (pg_identify_object_as_address('pg_class'::regclass, COALESCE(pg_partition_root(k.confrelid), k.confrelid), 0)).object_names
                FROM pg_trigger g, LATERAL (SELECT * FROM pg_constraint WHERE oid = g.tgconstraint OFFSET 0) k
                WHERE g.tgrelid = m.oid AND k.contype = 'f' AND k.conparentid = 0 AND g.tgenabled %1$s
              UNION ALL
              %2$s WHERE g.tgrelid = m.oid AND g.tgenabled %1$s
              UNION ALL
              SELECT ARRAY['rule', r.rulename::text, r.ev_type::text, r.is_instead::text, pg_get_ruledef(r.oid)]
                FROM pg_rewrite r WHERE m.root AND r.ev_class = m.oid AND r.ev_type <> '1' AND r.ev_enabled %1$s
              OFFSET 0) f (fact)""".formatted(FIRES, TRIGGERS, PostgresTables.NAMED);

    /** The bits of pg_trigger.tgtype. */
    private static final int BEFORE_EACH_ROW = 3;

    private static final Map<TargetTable.Event, Integer> EVENT_BITS = Map.of(
            TargetTable.Event.INSERT,
            4,
            TargetTable.Event.DELETE,
            8,
            TargetTable.Event.UPDATE,
            16,
            TargetTable.Event.TRUNCATE,
            32);

    private static final Map<String, TargetTable.Event> RULE_EVENTS =
            Map.of("2", TargetTable.Event.UPDATE, "3", TargetTable.Event.INSERT, "4", TargetTable.Event.DELETE);

    @Override
    public TableName canonical(TableName name) {
        return new TableName(dialect.adapt(name.database()), dialect.adapt(name.table()));
    }

    @Override
    public String canonicalColumn(String quoted) {
        return quoted;
    }

    @Override
    public Map<TableName, TargetTable> read(Collection<TableName> names) {
        record Fact(TableName table, List<String> parts) {}
        List<TableName> listed = List.copyOf(names);
        Object quoted = listed.stream().map(dialect::quote).toArray(String[]::new);
        Map<TableName, TargetTable> tables = new LinkedHashMap<>();
        session.query(
                        FACTS,
                        row -> new Fact(listed.get(row.getInt(1) - 1), Arrays.asList((String[])
                                row.getArray(2).getArray())),
                        quoted)
                .forEach(fact -> add(
                        fact.table(), tables.computeIfAbsent(fact.table(), unused -> new TargetTable()), fact.parts()));
        return tables;
    }

    List<TargetTable.Trigger> disabledTriggers(TableName name) {
        TargetTable table = new TargetTable();
        session.query(
                        TRIGGERS + " WHERE g.tgrelid = to_regclass(?) AND g.tgenabled = 'D'",
                        row -> Arrays.asList((String[]) row.getArray(1).getArray()),
                        dialect.quote(name))
                .forEach(fact -> trigger(table, fact));
        return table.triggers();
    }

    private void add(TableName name, TargetTable table, List<String> fact) {
        switch (fact.get(0)) {
            case "table" -> relation(name, table, fact);
            case "column" ->
                table.columns()
                        .add(new TargetTable.Field(
                                fact.get(1),
                                fact.get(2),
                                fact.get(3),
                                !is(fact.get(4)),
                                fact.get(5).isEmpty()
                                        ? (fact.get(6).isEmpty()
                                                ? TargetTable.Filling.DEFAULT
                                                : TargetTable.Filling.COUNTER)
                                        : TargetTable.Filling.GENERATED,
                                fact.get(7)));
            case "key" ->
                table.uniqueKeys().add(new TargetTable.Key(fact.get(1), is(fact.get(2)), fact.subList(3, fact.size())));
            case "exclusive" -> table.exclusive().addAll(fact.subList(1, fact.size()));
            case "link" ->
                table.foreignKeys()
                        .add(new TargetTable.Link(
                                fact.get(1),
                                new TableName(fact.get(4), fact.get(5)),
                                new TableName(fact.get(6), fact.get(7)),
                                is(fact.get(2)),
                                is(fact.get(3))));
            case "trigger" -> trigger(table, fact);
            default -> rule(name, table, fact);
        }
    }

    private static boolean is(String flag) {
        return flag.equals("true");
    }

    private void relation(TableName name, TargetTable table, List<String> fact) {
        TableName member = new TableName(fact.get(1), fact.get(2));
        boolean root = is(fact.get(3));
        String subject = root ? "is " : "has the partition " + member + ", which is ";
        if (!root && !is(fact.get(6))) {
            table.peculiarities()
                    .add(SchemaMismatch.attached(
                            name,
                            "is inherited by " + member
                                    + ", whose rows would count as its own and be deleted with them",
                            "End that with ALTER TABLE " + dialect.quote(member) + " NO INHERIT.",
                            SchemaMismatch.Stops.EVERYTHING));
        } else if (fact.get(4).equals("S")) {
            table.peculiarities()
                    .add(SchemaMismatch.attached(
                            name,
                            "is a sequence",
                            "If the source's table stands in for it, as with Hibernate, leave that out with --exclude. The cut-over sees to the sequence.",
                            SchemaMismatch.Stops.EVERYTHING));
        } else if (!Set.of("r", "p").contains(fact.get(4))) {
            table.peculiarities()
                    .add(SchemaMismatch.attached(
                            name,
                            subject + "a view, a foreign table or something else that is not a table",
                            "Drop or rename it, or give the source's table another name with --rename.",
                            SchemaMismatch.Stops.EVERYTHING));
        } else if (!fact.get(5).equals("p")) {
            table.peculiarities()
                    .add(SchemaMismatch.defined(
                            name,
                            subject + "unlogged, so a crash or a failover would empty it",
                            "Run: ALTER TABLE " + dialect.quote(member) + " SET LOGGED;"));
        }
        List<String> denied = fact.subList(9, fact.size());
        if (!denied.isEmpty()) {
            String privileges = String.join(", ", denied);
            table.peculiarities()
                    .add(SchemaMismatch.attached(
                            name,
                            "does not grant " + privileges + " to the job's user",
                            "Run: GRANT " + privileges + " ON " + dialect.quote(name) + " TO " + fact.get(8) + ";",
                            denied.equals(List.of("UPDATE"))
                                    ? SchemaMismatch.Stops.UPDATES
                                    : SchemaMismatch.Stops.WRITES));
        }
        if (!root) {
            table.partitions().add(member);
        } else if (is(fact.get(7))) {
            table.peculiarities()
                    .add(SchemaMismatch.attached(
                            name,
                            "has row-level security that applies to the job's user, and so can hide rows from it",
                            "Give that user BYPASSRLS, or make it the owner and run: ALTER TABLE " + dialect.quote(name)
                                    + " NO FORCE ROW LEVEL SECURITY;",
                            SchemaMismatch.Stops.WRITES));
        }
    }

    private static void trigger(TargetTable table, List<String> fact) {
        int type = Integer.parseInt(fact.get(2));
        boolean before = (type & BEFORE_EACH_ROW) == BEFORE_EACH_ROW;
        Set<TargetTable.Event> events = EVENT_BITS.entrySet().stream()
                .filter(bit -> (type & bit.getValue()) != 0)
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
        TargetTable.Trigger trigger = new TargetTable.Trigger(
                "the trigger " + fact.get(1), before, events, is(fact.get(4)) && !before ? "" : fact.get(3));
        // Each partition has a copy of its parent's.
        if (!table.triggers().contains(trigger)) {
            table.triggers().add(trigger);
        }
    }

    private static void rule(TableName name, TargetTable table, List<String> fact) {
        if (is(fact.get(3))) {
            table.peculiarities()
                    .add(SchemaMismatch.attached(
                            name,
                            "has the rule " + fact.get(1) + ", which replaces the job's statements",
                            "Drop it until the cut-over.",
                            SchemaMismatch.Stops.EVERYTHING));
        } else {
            table.triggers()
                    .add(new TargetTable.Trigger(
                            "the rule " + fact.get(1),
                            false,
                            Set.of(requireNonNull(RULE_EVENTS.get(fact.get(2)))),
                            actions(fact.get(4))));
        }
    }

    private static String actions(String rule) {
        return rule.substring(rule.indexOf(" DO ") + 1);
    }

    @Override
    public String ownType(Table table, Column column) {
        return dialect.type(table, column);
    }

    @Override
    public boolean nullable(Column column) {
        return dialect.format().nullable(column);
    }

    /** Rows are found by a key that folds only if the job knows of it, and then compares the bytes too. */
    @Override
    public boolean holds(Table table, Column column, Role role, TargetTable.Field field) {
        PostgresFormat format = dialect.format();
        boolean collated = !field.collation().isEmpty();
        boolean folds = collated || field.type().endsWith("citext");
        return format.fits(table.name(), column, field.type())
                && (role == Role.VALUE
                        || !folds
                        || (format.folds(table.name(), column) && (role == Role.KEY || !collated)));
    }

    @Override
    public String remedy(Table table, Column column, TargetTable.Field field) {
        ColumnType type = column.type();

        return Conversion.toBeNamed(type, field.type())
                .map(conversion ->
                        "If that is what its values mean, pass --type 'DB.TABLE.COLUMN=%s', or for all such columns --type '%s=%1$s'. Otherwise give it the type %s."
                                .formatted(
                                        conversion,
                                        type.base().sqlName()
                                                + (type.holdsString() && type.length() > 0
                                                        ? "(" + type.length() + ")"
                                                        : "")
                                                + (type.unsigned() ? " unsigned" : ""),
                                        ownType(table, column)))
                .orElseGet(() -> Inspector.super.remedy(table, column, field));
    }

    @Override
    public List<Optional<String>> routines(Set<String> names) {
        Object wanted = names.toArray(String[]::new);
        return session.query(
                "SELECT " + SOURCE
                        + " FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang WHERE lower(p.proname) = ANY (?::text[]) AND p.provolatile = 'v'"
                        + " AND p.pronamespace <> 'pg_catalog'::regnamespace AND NOT " + COMPILED,
                row -> Optional.ofNullable(row.getString(1)),
                wanted);
    }

    @Override
    public List<Optional<String>> reactions(Set<String> names) {
        Object wanted = names.toArray(String[]::new);
        // A write to a view is one to the tables that it selects from.
        return session.query(
                "SELECT " + SOURCE
                        + " FROM pg_trigger g JOIN pg_class c ON c.oid = g.tgrelid JOIN pg_proc p ON p.oid = g.tgfoid JOIN pg_language l ON l.oid = p.prolang"
                        + " WHERE lower(c.relname) = ANY (?::text[]) AND g.tgenabled " + FIRES + " AND NOT " + COMPILED
                        + " UNION SELECT CASE r.ev_type WHEN '1' THEN 'DELETE ' ELSE '' END || substring(pg_get_ruledef(r.oid) FROM ' DO (.*)')"
                        + " FROM pg_rewrite r JOIN pg_class c ON c.oid = r.ev_class WHERE lower(c.relname) = ANY (?::text[])",
                row -> Optional.ofNullable(row.getString(1)),
                wanted,
                wanted);
    }
}
