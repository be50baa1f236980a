package dev.literatim.sink.postgres;

import dev.literatim.sink.sql.SqlSession;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One of the user's objects, with the statements that drop it and make it again.
 *
 * @param type as pg_identify_object calls it
 * @param name quoted and qualified
 * @param withRows what completes it once the table has its rows
 * @param trial what shows without rows that a constraint fits
 */
record Dependent(
        String type,
        String name,
        String owner,
        String drop,
        List<String> creation,
        @Nullable String withRows,
        @Nullable String trial,
        List<PostgresAccess.Grant> grants) {

    /** A row of one of PostgreSQL's catalogs. */
    record Address(String catalog, long oid) {}

    private static final String STATE =
            "CASE %s WHEN 'D' THEN 'DISABLE' WHEN 'R' THEN 'ENABLE REPLICA' WHEN 'A' THEN 'ENABLE ALWAYS' ELSE 'ENABLE' END";
    private static final String TABLESPACE =
            "(SELECT format('ALTER %s %s SET TABLESPACE %I', i.type, i.identity, spcname) FROM pg_tablespace WHERE oid = x.reltablespace)";
    // A partitioned table takes no constraint that is NOT VALID.
    private static final String TRIAL =
            " (SELECT format('ALTER TABLE %s ADD %s NOT VALID', c.oid::regclass, pg_get_constraintdef(x.oid)) FROM x JOIN pg_class c ON c.oid = x.conrelid WHERE c.relkind <> 'p')";
    private static final String COMMENT =
            "'COMMENT ON %s ' || i.identity || ' IS ' || quote_literal(obj_description(x.oid, '%s'))";

    /**
     * For each catalog, what follows SELECT to give the owner, the drop, the creation (in which a null is nothing to
     * do) and the completion of the row {@code x}, whose identity is {@code i}. Rows that it cannot make again give
     * nothing.
     */
    private static final Map<String, String> RECIPES = Map.of(
            "pg_class",
            """
            x.relowner, format('DROP %s %s', i.type, i.identity),
            CASE x.relkind WHEN 'i' THEN ARRAY[pg_get_indexdef(x.oid),
                (SELECT format('ALTER MATERIALIZED VIEW %s CLUSTER ON %I', indrelid::regclass, x.relname) FROM pg_index WHERE indexrelid = x.oid AND indisclustered)]
            ELSE ARRAY[concat('CREATE ', i.type, ' ', i.identity, (SELECT ' USING ' || quote_ident(amname) FROM pg_am WHERE oid = x.relam),
                    ' WITH (' || nullif(array_to_string(x.reloptions || ARRAY(SELECT 'toast.' || unnest(reloptions) FROM pg_class WHERE oid = x.reltoastrelid), ', '), '') || ')',
                    ' AS ', rtrim(pg_get_viewdef(x.oid), ';'), CASE x.relkind WHEN 'm' THEN ' WITH NO DATA' END),
                format('ALTER %s %s OWNER TO %s', i.type, i.identity, x.relowner::regrole)]
            || ARRAY(SELECT format('ALTER MATERIALIZED VIEW %s ALTER %I SET STATISTICS %s', i.identity, attname, attstattarget) FROM pg_attribute WHERE attrelid = x.oid AND attnum > 0 AND attstattarget >= 0 AND x.relkind = 'm')
            || ARRAY(SELECT format('COMMENT ON COLUMN %s.%I IS ', i.identity, attname) || quote_literal(col_description(x.oid, attnum)) FROM pg_attribute WHERE attrelid = x.oid AND attnum > 0)
            END || ARRAY[format('COMMENT ON %s %s IS ', i.type, i.identity) || quote_literal(obj_description(x.oid, 'pg_class')),
            """
                    + TABLESPACE
                    + "], CASE WHEN x.relkind = 'm' AND x.relispopulated THEN 'REFRESH MATERIALIZED VIEW ' || i.identity END FROM x, i WHERE x.relkind IN ('v', 'm', 'i') AND x.relpersistence <> 't'",
            "pg_rewrite",
            "c.relowner, 'DROP RULE ' || i.identity, ARRAY[pg_get_ruledef(x.oid), CASE WHEN x.ev_enabled <> 'O' THEN format('ALTER TABLE %s %s RULE %I', c.oid::regclass, "
                    + STATE.formatted("x.ev_enabled") + ", x.rulename) END, " + COMMENT.formatted("RULE", "pg_rewrite")
                    + "], NULL FROM x JOIN pg_class c ON c.oid = x.ev_class, i",
            "pg_trigger",
            "c.relowner, 'DROP TRIGGER ' || i.identity, ARRAY[pg_get_triggerdef(x.oid), CASE WHEN x.tgenabled <> 'O' THEN format('ALTER TABLE %s %s TRIGGER %I', c.oid::regclass, "
                    + STATE.formatted("x.tgenabled") + ", x.tgname) END, " + COMMENT.formatted("TRIGGER", "pg_trigger")
                    + "], NULL FROM x JOIN pg_class c ON c.oid = x.tgrelid, i",
            "pg_policy",
            """
            c.relowner, 'DROP POLICY ' || i.identity, ARRAY[concat('CREATE POLICY ', i.identity, CASE WHEN NOT x.polpermissive THEN ' AS RESTRICTIVE' END,
                ' FOR ', CASE x.polcmd WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT' WHEN 'w' THEN 'UPDATE' WHEN 'd' THEN 'DELETE' ELSE 'ALL' END,
                ' TO ', (SELECT string_agg(CASE r WHEN 0 THEN 'PUBLIC' ELSE r::regrole::text END, ', ') FROM unnest(x.polroles) r),
                ' USING (' || pg_get_expr(x.polqual, c.oid) || ')', ' WITH CHECK (' || pg_get_expr(x.polwithcheck, c.oid) || ')'),
            """ + COMMENT.formatted("POLICY", "pg_policy") + "], NULL FROM x JOIN pg_class c ON c.oid = x.polrelid, i",
            "pg_proc",
            "x.proowner, 'DROP ROUTINE ' || i.identity, ARRAY[pg_get_functiondef(x.oid), format('ALTER ROUTINE %s OWNER TO %s', i.identity, x.proowner::regrole), "
                    + COMMENT.formatted("ROUTINE", "pg_proc") + "], NULL FROM x, i WHERE x.prokind IN ('f', 'p')",
            // Only PostgreSQL 15 and later tie a publication to columns.
            "pg_publication_rel",
            """
            p.pubowner, format('ALTER PUBLICATION %I DROP TABLE ONLY %s', p.pubname, x.prrelid::regclass),
            ARRAY[concat(format('ALTER PUBLICATION %I ADD TABLE ONLY %s', p.pubname, x.prrelid::regclass),
                (SELECT ' (' || string_agg(quote_ident(attname), ', ' ORDER BY attnum) || ')' FROM pg_attribute WHERE attrelid = x.prrelid AND attnum = ANY (x.prattrs)),
                ' WHERE (' || pg_get_expr(x.prqual, x.prrelid) || ')')], NULL
            FROM x JOIN pg_publication p ON p.oid = x.prpubid, i""",
            "pg_statistic_ext",
            "x.stxowner, 'DROP STATISTICS ' || i.identity, ARRAY[pg_get_statisticsobjdef(x.oid), format('ALTER STATISTICS %s OWNER TO %s', i.identity, x.stxowner::regrole), "
                    + COMMENT.formatted("STATISTICS", "pg_statistic_ext") + "], NULL FROM x, i",
            "pg_attrdef",
            """
            c.relowner, format('ALTER TABLE %s ALTER %I DROP DEFAULT', c.oid::regclass, a.attname),
            ARRAY[format('ALTER TABLE %s ALTER %I SET DEFAULT %s', c.oid::regclass, a.attname, pg_get_expr(x.adbin, c.oid))], NULL
            FROM x JOIN pg_class c ON c.oid = x.adrelid JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = x.adnum, i WHERE a.attgenerated = ''""",
            "pg_constraint",
            """
            c.relowner, format('ALTER TABLE %s DROP CONSTRAINT %I', c.oid::regclass, x.conname), ARRAY[]::text[],
            concat(format('ALTER TABLE %s ADD CONSTRAINT %I %s', c.oid::regclass, x.conname, pg_get_constraintdef(x.oid)), '; ' ||
            """
                    + COMMENT.formatted("CONSTRAINT", "pg_constraint")
                    + ") FROM x JOIN pg_class c ON c.oid = x.conrelid, i WHERE x.contype IN ('c', 'f')");

    /** Empty for an object that cannot be made again whole. */
    static Optional<Dependent> read(PostgresAccess access, Address address) {
        String recipe = RECIPES.get(address.catalog());
        if (recipe == null) {
            return Optional.empty();
        }
        SqlSession session = access.session();
        String sql =
                "WITH x AS (SELECT * FROM %1$s WHERE oid = %2$d AND NOT EXISTS (SELECT FROM pg_seclabel WHERE classoid = '%1$s'::regclass AND objoid = %2$d)), i AS (SELECT * FROM pg_identify_object('%1$s'::regclass, %2$d, 0))"
                                .formatted(address.catalog(), address.oid())
                        + " SELECT type, identity, owner::regrole::text, removal, array_remove(creation, NULL), completion::text,"
                        + (address.catalog().equals("pg_constraint") ? TRIAL : " NULL") + " FROM i, (SELECT "
                        + recipe + ") r (owner, removal, creation, completion)";
        return session
                .query(
                        sql,
                        row -> new Dependent(
                                row.getString(1),
                                row.getString(2),
                                row.getString(3),
                                row.getString(4),
                                List.of((String[]) row.getArray(5).getArray()),
                                row.getString(6),
                                row.getString(7),
                                List.of()))
                .stream()
                .findFirst()
                .map(found -> new Dependent(
                        found.type,
                        found.name,
                        found.owner,
                        found.drop,
                        found.creation,
                        found.withRows,
                        found.trial,
                        found.granted()
                                .map(kind -> access.grants(kind, found.name))
                                .orElse(List.of())));
    }

    /** How GRANT names it, if it has grants. */
    Optional<PostgresAccess.Kind> granted() {
        return switch (type) {
            case "view", "materialized view" -> Optional.of(PostgresAccess.Kind.TABLE);
            case "function", "procedure" -> Optional.of(PostgresAccess.Kind.ROUTINE);
            default -> Optional.empty();
        };
    }

    String description() {
        return "the " + type + " " + name;
    }
}
