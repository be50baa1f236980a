package dev.literatim.sink.postgres;

import dev.literatim.encode.PostgresType;
import dev.literatim.encode.PremadeColumn;
import dev.literatim.schema.Column;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.PremadeInspector;
import dev.literatim.sink.sql.SqlSession;
import dev.literatim.sink.sql.Suspended;
import dev.literatim.sink.sql.TargetTable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Reads what an application or its user has made in PostgreSQL.
 *
 * @param dialect one that knows of no such table
 */
record PostgresPremade(SqlSession session, PostgresDialect dialect) implements PremadeInspector {
    private static final String ORIGINS = """
            SELECT w.place,
              EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND obj_description(indexrelid, 'pg_class') LIKE 'literatim %'),
              EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND NOT attisdropped AND (atthasdef OR attidentity <> ''))
                OR EXISTS (SELECT FROM pg_constraint WHERE conrelid = c.oid AND contype = 'c')
                OR EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid)
                OR EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND NOT indisprimary)
                OR EXISTS (SELECT FROM pg_class WHERE relname IN ((c.relname || '_seq')::name, (c.relname || '_id_seq')::name) AND relnamespace = c.relnamespace AND relkind = 'S')
            FROM unnest(?::text[]) WITH ORDINALITY w (name, place),""" + PostgresTables.NAMED + " WHERE c.relkind IN ('r', 'p')";

    /** Each of these gives a table's schema and name, and then the other parts of a {@link Suspended}. */
    private static final String FOREIGN_KEYS = """
            SELECT n.nspname, c.relname, k.conname, format('ALTER TABLE %s DROP CONSTRAINT %I', c.oid::regclass, k.conname),
              ARRAY[format('SET LOCAL enable_seqscan = on; ALTER TABLE %s ADD CONSTRAINT %I %s', c.oid::regclass, k.conname, pg_get_constraintdef(k.oid)),
                format('COMMENT ON CONSTRAINT %I ON %s IS ', k.conname, c.oid::regclass) || quote_literal(obj_description(k.oid, 'pg_constraint'))],
              format('SELECT 1 FROM pg_constraint WHERE conrelid = to_regclass(%L) AND conname = %L', c.oid::regclass, k.conname),
              (SELECT 'SELECT 1 WHERE ' || string_agg(format('EXISTS (SELECT FROM pg_attribute WHERE attrelid = to_regclass(%L) AND attname = %L)', attrelid::regclass, attname), ' AND ')
                FROM pg_attribute WHERE (attrelid = k.conrelid AND attnum = ANY (k.conkey)) OR (attrelid = k.confrelid AND attnum = ANY (k.confkey))),
              (pg_identify_object_as_address('pg_class'::regclass, k.confrelid, 0)).object_names
            FROM pg_constraint k JOIN pg_class c ON c.oid = k.conrelid JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE k.contype = 'f' AND k.conparentid = 0 AND pg_has_role(c.relowner, 'USAGE')
              AND k.oid IN (SELECT tgconstraint FROM pg_trigger WHERE tgrelid IN\s""" + Dependents.FAMILY + ") ORDER BY k.oid";

    private static final String TRIGGERS = """
            SELECT n.nspname, c.relname, g.tgname, format('ALTER TABLE ONLY %s DISABLE TRIGGER %I', c.oid::regclass, g.tgname),
              format('ALTER TABLE %s ENABLE %sTRIGGER %I', c.oid::regclass, CASE g.tgenabled WHEN 'A' THEN 'ALWAYS ' WHEN 'R' THEN 'REPLICA ' END, g.tgname)
                || ARRAY(SELECT format('ALTER TABLE ONLY %s DISABLE TRIGGER %I', tgrelid::regclass, tgname) FROM pg_trigger
                  WHERE tgname = g.tgname AND tgenabled = 'D' AND tgrelid IN (SELECT relid FROM pg_partition_tree(c.oid))),
              format('SELECT 1 FROM pg_trigger WHERE tgrelid = to_regclass(%L) AND tgname = %L AND tgenabled <> ''D''', c.oid::regclass, g.tgname),
              format('SELECT 1 FROM pg_trigger WHERE tgrelid = to_regclass(%L) AND tgname = %L', c.oid::regclass, g.tgname)
            FROM pg_trigger g JOIN pg_class c ON c.oid = g.tgrelid JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE g.tgenabled <> 'D' AND (NOT g.tgisinternal OR g.tgconstraint = 0) AND pg_has_role(c.relowner, 'USAGE')
              AND c.oid IN\s""" + Dependents.FAMILY + " ORDER BY g.oid";

    /** The second parameter lists the columns that identify a row. An index that has them all cannot be broken. */
    private static final String UNIQUE_INDEXES = """
            SELECT n.nspname, c.relname, x.relname,
              CASE WHEN k.oid IS NULL THEN format('DROP INDEX %s', x.oid::regclass) ELSE format('ALTER TABLE %s DROP CONSTRAINT %I', c.oid::regclass, k.conname) END,
              ARRAY[pg_get_indexdef(x.oid),
                CASE WHEN k.oid IS NOT NULL THEN concat(format('ALTER TABLE %s ADD CONSTRAINT %I UNIQUE USING INDEX %I', c.oid::regclass, k.conname, x.relname),
                  CASE WHEN k.condeferrable THEN ' DEFERRABLE' END, CASE WHEN k.condeferred THEN ' INITIALLY DEFERRED' END) END,
                format('COMMENT ON INDEX %s IS ', x.oid::regclass) || quote_literal(obj_description(x.oid, 'pg_class')),
                CASE WHEN k.oid IS NOT NULL THEN format('COMMENT ON CONSTRAINT %I ON %s IS ', k.conname, c.oid::regclass) || quote_literal(obj_description(k.oid, 'pg_constraint')) END],
              format('SELECT 1 WHERE to_regclass(%L) IS NOT NULL', x.oid::regclass), NULL
            FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid JOIN pg_class c ON c.oid = i.indrelid JOIN pg_namespace n ON n.oid = c.relnamespace
              LEFT JOIN pg_constraint k ON k.conindid = x.oid AND k.contype = 'u'
            WHERE c.oid = to_regclass(?) AND c.relkind = 'r' AND NOT c.relispartition AND pg_has_role(c.relowner, 'USAGE')
              AND i.indisunique AND i.indisvalid AND NOT (i.indisprimary OR i.indisreplident OR i.indisclustered OR i.indisexclusion) AND x.reltablespace = 0
              AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = x.oid AND contype = 'f')
              AND NOT ?::text[] <@ ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND attnum = ANY (i.indkey))
            ORDER BY x.oid""";

    private static final String IDENTITIES = """
            SELECT n.nspname, c.relname, a.attname, format('ALTER TABLE %s ALTER COLUMN %I SET GENERATED BY DEFAULT', c.oid::regclass, a.attname),
              ARRAY[format('ALTER TABLE %s ALTER COLUMN %I SET GENERATED ALWAYS', c.oid::regclass, a.attname)], found || ' = ''a''', found || ' <> '''''
            FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid JOIN pg_namespace n ON n.oid = c.relnamespace,
              format('SELECT 1 FROM pg_attribute WHERE attrelid = to_regclass(%L) AND attname = %L AND attidentity', c.oid::regclass, a.attname) found
            WHERE c.oid = to_regclass(?) AND a.attidentity = 'a' AND NOT a.attisdropped AND pg_has_role(c.relowner, 'USAGE') ORDER BY a.attnum""";

    @Override
    public Map<TableName, Origin> origins(Collection<TableName> tables) {
        List<TableName> listed = List.copyOf(tables);
        Map<TableName, Origin> origins = new LinkedHashMap<>();
        session.query(
                        ORIGINS,
                        row -> Map.entry(
                                listed.get(row.getInt(1) - 1),
                                row.getBoolean(2)
                                        ? Origin.JOB
                                        : row.getBoolean(3) ? Origin.APPLICATION : Origin.UNCLEAR),
                        (Object) listed.stream().map(dialect::quote).toArray(String[]::new))
                .forEach(found -> origins.put(found.getKey(), found.getValue()));
        return origins;
    }

    @Override
    public Optional<PremadeColumn> column(Table table, Column column, TargetTable.Field field) {
        boolean plain = dialect.format().fits(table.name(), column, field.type())
                && field.collation().isEmpty()
                && !PostgresType.parse(field.type()).name().equals("citext");
        return plain
                ? Optional.empty()
                : Optional.of(again(PremadeColumn.of(column, field.type(), null, false), field));
    }

    @Override
    public PremadeColumn again(PremadeColumn known, TargetTable.Field field) {
        // Its schema may be closed to the job's user, and then the type cannot be looked up by its name.
        Optional<Map.Entry<String, List<String>>> enumType = session
                .query(
                        """
                        SELECT format('%s.%I', typnamespace::regnamespace, typname), ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder)
                        FROM pg_type t WHERE typname = ?::name AND typtype = 'e' AND format_type(oid, NULL) = ?""",
                        row -> Map.entry(row.getString(1), List.of((String[])
                                row.getArray(2).getArray())),
                        PostgresType.parse(field.type())
                                .name()
                                .replaceAll("^\"|\"$", "")
                                .replace("\"\"", "\""),
                        field.type())
                .stream()
                .findFirst();
        return known.withType(
                enumType.map(Map.Entry::getKey).orElse(field.type()),
                enumType.map(Map.Entry::getValue).orElse(null),
                !field.collation().isEmpty());
    }

    @Override
    public List<Suspended> attachments(TableName table) {
        List<Suspended> found = new ArrayList<>(read(Suspended.Kind.FOREIGN_KEY, FOREIGN_KEYS, dialect.quote(table)));
        found.addAll(read(Suspended.Kind.TRIGGER, TRIGGERS, dialect.quote(table)));
        found.addAll(read(Suspended.Kind.GENERATED_ALWAYS, IDENTITIES, dialect.quote(table)));
        return found;
    }

    @Override
    public List<TargetTable.Trigger> disabledTriggers(TableName table) {
        return new PostgresInspector(session, dialect).disabledTriggers(table);
    }

    @Override
    public List<Suspended> uniqueIndexes(Table table) {
        return read(
                Suspended.Kind.UNIQUE_INDEX,
                UNIQUE_INDEXES,
                dialect.quote(table.name()),
                table.keyColumns().stream().map(dialect::adapt).toArray(String[]::new));
    }

    /** With no search path every name is printed with its schema, and so means the same to whoever runs it. */
    private List<Suspended> read(Suspended.Kind kind, String query, Object... parameters) {
        String path = session.strings("SELECT current_setting('search_path')").get(0);
        session.execute("SET LOCAL search_path = pg_catalog");
        List<Suspended> found = session.query(
                query,
                row -> new Suspended(
                        kind,
                        new TableName(row.getString(1), row.getString(2)),
                        kind == Suspended.Kind.FOREIGN_KEY
                                ? named((String[]) row.getArray(8).getArray())
                                : new TableName(row.getString(1), row.getString(2)),
                        row.getString(3),
                        row.getString(4),
                        Stream.of((String[]) row.getArray(5).getArray())
                                .filter(Objects::nonNull)
                                .toList(),
                        row.getString(6),
                        row.getString(7)),
                parameters);
        session.strings("SELECT set_config('search_path', ?, TRUE)", path);
        return found;
    }

    private static TableName named(String[] parts) {
        return new TableName(parts[0], parts[1]);
    }
}
