package dev.literatim.sink.postgres;

import dev.literatim.sink.sql.Replacement.Obstacle;
import dev.literatim.sink.sql.SqlSession;
import java.util.ArrayList;
import java.util.List;

/**
 * What a table has beyond the columns and indexes that the pipeline gave it.
 *
 * @param table quoted
 */
record UserAdditions(SqlSession session, String table) {
    /** Describes all that pg_depend ties to the table or to its row type, and its comments and labels. */
    List<String> objects() {
        return session.strings("""
                WITH t AS (SELECT c.oid, c.reltype, y.typarray FROM pg_class c JOIN pg_type y ON y.oid = c.reltype WHERE c.oid = to_regclass(?)),
                ours AS (SELECT x.oid FROM t JOIN pg_index i ON i.indrelid = t.oid JOIN pg_class x ON x.oid = i.indexrelid
                    WHERE NOT i.indisclustered AND i.indimmediate AND i.indnatts = i.indnkeyatts AND x.reloptions IS NULL AND x.reltablespace = 0
                        AND COALESCE(obj_description(x.oid, 'pg_class') LIKE 'literatim %', i.indisprimary))
                SELECT pg_describe_object(d.classid, d.objid, d.objsubid)
                FROM t, LATERAL (SELECT * FROM pg_depend WHERE refclassid = 'pg_class'::regclass AND refobjid = t.oid
                    UNION ALL SELECT * FROM pg_depend WHERE refclassid = 'pg_type'::regclass AND refobjid IN (t.reltype, t.typarray)) d
                WHERE d.deptype <> 'i' AND NOT (d.classid = 'pg_class'::regclass AND d.objid IN (TABLE ours))
                    AND NOT (d.classid = 'pg_constraint'::regclass AND EXISTS (SELECT FROM pg_constraint k WHERE k.oid = d.objid
                        AND (k.contype = 'n' OR (k.contype = 'p' AND k.conindid IN (TABLE ours))) AND obj_description(k.oid, 'pg_constraint') IS NULL))
                UNION SELECT 'a comment' FROM t JOIN pg_description d ON d.classoid = 'pg_class'::regclass AND d.objoid = t.oid
                UNION SELECT 'a security label' FROM t JOIN pg_seclabel l ON l.classoid = 'pg_class'::regclass AND l.objoid = t.oid
                ORDER BY 1""", table);
    }

    /**
     * Whether the table and its columns have every setting as CREATE TABLE leaves it, and only their owner's grants.
     */
    private boolean usual() {
        return !session.strings("""
                        SELECT 1 FROM pg_class c WHERE c.oid = to_regclass(?) AND c.relkind = 'r' AND c.relpersistence = 'p' AND c.relreplident = 'd'
                            AND NOT c.relrowsecurity AND NOT c.relforcerowsecurity AND c.reloptions IS NULL AND c.reltablespace = 0
                            AND pg_get_userbyid(c.relowner) = current_user
                            AND NOT EXISTS (SELECT FROM pg_class WHERE oid = c.reltoastrelid AND reloptions IS NOT NULL)
                            AND NOT EXISTS (SELECT FROM aclexplode(c.relacl) WHERE grantor <> c.relowner)
                            AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND objsubid = 0 AND refclassid <> 'pg_namespace'::regclass)
                            AND NOT EXISTS (SELECT FROM pg_subscription_rel WHERE srrelid = c.oid)
                            AND NOT EXISTS (SELECT FROM pg_attribute a JOIN pg_type y ON y.oid = a.atttypid WHERE a.attrelid = c.oid AND NOT a.attisdropped
                                AND (a.attacl IS NOT NULL OR (a.attnum > 0 AND (a.attoptions IS NOT NULL OR a.attstattarget >= 0 OR a.attstorage <> y.typstorage
                                    OR a.attcollation <> y.typcollation OR to_jsonb(a) ->> 'attcompression' <> ''))))""", table).isEmpty();
    }

    /** Whether another table with the same columns, indexes and grants could take its place with nothing lost. */
    boolean none() {
        return objects().isEmpty() && usual() && !published();
    }

    /** This finds publications of a schema and of all tables too, which pg_depend does not tie to the table. */
    boolean published() {
        return !session.strings("SELECT 1 FROM " + Refill.PUBLISHED + " WHERE t.oid = to_regclass(?) LIMIT 1", table)
                .isEmpty();
    }

    /** For many tables at once, by quoted name. */
    static List<Obstacle> obstacles(SqlSession session, String[] tables) {
        String named = "(SELECT c.oid FROM unnest(?::text[]) w (name), " + PostgresTables.NAMED + ")";
        List<Obstacle> found = new ArrayList<>(session.query(
                "SELECT DISTINCT t.oid::regclass::text, quote_ident(p.pubname) FROM " + Refill.PUBLISHED
                        + " WHERE p.pubinsert AND NOT p.pubtruncate AND NOT p.pubdelete AND COALESCE(pg_partition_root(t.oid), t.oid) IN "
                        + named + " ORDER BY 1, 2",
                row -> Refill.onlyAdds(row.getString(1), row.getString(2)),
                (Object) tables));
        found.addAll(session.query(
                """
                WITH RECURSIVE used (oid) AS (%s UNION SELECT r.ev_class FROM used u
                    JOIN pg_depend d ON d.refclassid = 'pg_class'::regclass AND d.refobjid = u.oid AND d.classid = 'pg_rewrite'::regclass
                    JOIN pg_rewrite r ON r.oid = d.objid AND r.rulename = '_RETURN'),
                owned (what, owner) AS (
                    SELECT pg_describe_object('pg_class'::regclass, oid, 0), relowner FROM pg_class WHERE oid IN (TABLE used)
                    UNION SELECT pg_describe_object('pg_constraint'::regclass, k.oid, 0), c.relowner FROM pg_constraint k JOIN pg_class c ON c.oid = k.conrelid WHERE k.confrelid IN (TABLE used)
                    UNION SELECT pg_describe_object(d.classid, d.objid, 0), COALESCE(f.proowner, p.pubowner) FROM pg_depend d
                        LEFT JOIN pg_proc f ON d.classid = 'pg_proc'::regclass AND f.oid = d.objid
                        LEFT JOIN (pg_publication_rel m JOIN pg_publication p ON p.oid = m.prpubid) ON d.classid = 'pg_publication_rel'::regclass AND m.oid = d.objid
                        WHERE d.refclassid = 'pg_class'::regclass AND d.refobjid IN (TABLE used) AND d.refobjsubid > 0)
                SELECT owner::regrole::text, quote_ident(current_user), min(what), count(*) FROM owned WHERE NOT pg_has_role(owner, 'USAGE') GROUP BY owner ORDER BY 1""".formatted(named),
                row -> new Obstacle(
                        "%s owns the %s%s, so the job will stop when it must alter that: for an index, a schema change or a new copy."
                                .formatted(
                                        row.getString(1),
                                        row.getString(3),
                                        row.getInt(4) > 1 ? " and " + (row.getInt(4) - 1) + " more" : ""),
                        "GRANT " + row.getString(1) + " TO " + row.getString(2) + ";"),
                (Object) tables));
        return found;
    }
}
