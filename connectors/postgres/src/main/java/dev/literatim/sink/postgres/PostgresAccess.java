package dev.literatim.sink.postgres;

import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.Replacement.Guard;
import dev.literatim.sink.sql.SqlSession;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads and sets who may use a table, a view or a function. Names of objects and roles are quoted. */
record PostgresAccess(SqlSession session, PostgresDialect dialect) {
    private static final String GRANTEE = "CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END";
    private static final String GRANT =
            "SELECT a.grantor::regrole::text, " + GRANTEE + ", a.privilege_type, a.is_grantable, ";
    private static final String ACL = "aclexplode(COALESCE(c.relacl, acldefault('r', c.relowner))) a";

    enum Kind {
        TABLE,
        ROUTINE
    }

    /** @param column empty, or in brackets */
    record Grant(String grantor, String grantee, String privilege, boolean grantable, boolean byOwner, String column) {}

    List<Grant> grants(Kind kind, String name) {
        SqlSession.RowMapper<Grant> grant = row -> new Grant(
                row.getString(1),
                row.getString(2),
                row.getString(3),
                row.getBoolean(4),
                row.getBoolean(5),
                row.getString(6));
        return kind == Kind.ROUTINE
                ? session.query(
                        GRANT
                                + "a.grantor = p.proowner, '' FROM pg_proc p, aclexplode(COALESCE(p.proacl, acldefault('f', p.proowner))) a WHERE p.oid = to_regprocedure(?)",
                        grant,
                        name)
                : session.query(
                        GRANT + "a.grantor = c.relowner, '' FROM pg_class c, " + ACL
                                + " WHERE c.oid = to_regclass(?) UNION ALL " + GRANT
                                + "a.grantor = c.relowner, '(' || quote_ident(t.attname) || ')' FROM pg_class c JOIN pg_attribute t ON t.attrelid = c.oid AND NOT t.attisdropped, aclexplode(t.attacl) a WHERE c.oid = to_regclass(?)",
                        grant,
                        name,
                        name);
    }

    /** Leaves an object with just these grants, whatever default privileges gave it. */
    void set(Kind kind, String name, List<Grant> wanted) {
        List<Grant> present = grants(kind, name);
        if (Set.copyOf(present).equals(Set.copyOf(wanted))) {
            return;
        }
        String on = " ON " + kind + " " + name;
        present.stream()
                .map(Grant::grantee)
                .distinct()
                .forEach(role -> session.execute("REVOKE ALL" + on + " FROM " + role + " CASCADE"));
        for (Grant grant : wanted) {
            String sql = "GRANT " + grant.privilege() + grant.column() + on + " TO " + grant.grantee()
                    + (grant.grantable() ? " WITH GRANT OPTION" : "");
            session.execute(grant.byOwner() ? sql : "SET LOCAL ROLE " + grant.grantor() + "; " + sql + "; RESET ROLE");
        }
        // A GRANT or REVOKE that is not allowed only warns.
        if (!Set.copyOf(grants(kind, name)).equals(Set.copyOf(wanted))) {
            throw new Refusal(
                    "The grants on " + name
                            + " could not be made again as they were.\nHave its owner make each of them, or drop it, and run again.");
        }
    }

    boolean hasRowSecurity(String table) {
        return !session.strings("SELECT 1 FROM pg_class WHERE oid = to_regclass(?) AND relrowsecurity", table)
                .isEmpty();
    }

    /** Of a table that exists. */
    Guard guard(String table) {
        return new Guard(
                hasRowSecurity(table),
                grants(Kind.TABLE, table).stream()
                        .filter(grant -> grant.privilege().equals("SELECT")
                                && grant.column().isEmpty())
                        .map(Grant::grantee)
                        .distinct()
                        .toList());
    }

    Optional<Guard> guardOf(String table) {
        return session.strings("""
                                SELECT 1 FROM pg_class c WHERE c.oid = to_regclass(?) AND (c.relrowsecurity OR EXISTS (
                                    SELECT FROM pg_default_acl d, aclexplode(d.defaclacl) a
                                    WHERE pg_get_userbyid(d.defaclrole) = current_user AND d.defaclobjtype = 'r'
                                        AND d.defaclnamespace IN (0, c.relnamespace) AND a.privilege_type = 'SELECT'
                                        AND NOT has_table_privilege(CASE a.grantee WHEN 0 THEN 'public' ELSE pg_get_userbyid(a.grantee) END, c.oid, 'SELECT')))""", table).isEmpty() ? Optional.empty() : Optional.of(guard(table));
    }

    /** A table that has row-level security of its own is left as it is. */
    boolean restrict(String table, Guard guard) {
        if (hasRowSecurity(table)) {
            return false;
        }
        List<String> strangers = grants(Kind.TABLE, table).stream()
                .filter(grant -> !grant.grantee().equals(grant.grantor()))
                .map(Grant::grantee)
                .filter(role ->
                        !guard.readers().contains(role) && !guard.readers().contains("PUBLIC"))
                .distinct()
                .toList();
        strangers.forEach(role -> session.execute("REVOKE ALL ON " + table + " FROM " + role + " CASCADE"));
        if (guard.rowSecurity()) {
            session.execute("ALTER TABLE " + table + " ENABLE ROW LEVEL SECURITY");
        }
        return guard.rowSecurity() || !strangers.isEmpty();
    }

    /** The users of other pipelines keep the spool, and so does a role that may read every one of the rows anyway. */
    void hideSpool(String controlSchema, String pipeline, Collection<TableName> tables) {
        String spool = dialect.quote(new TableName(controlSchema, "literatim_spool"));
        String[] names = tables.stream().map(dialect::quote).toArray(String[]::new);
        String copied = "FROM unnest(?::text[]) n JOIN pg_class t ON t.oid = to_regclass(n)";
        List<String> strangers = session.strings(
                "SELECT DISTINCT " + GRANTEE + " FROM pg_class c, " + ACL
                        + ", LATERAL (SELECT CASE a.grantee WHEN 0 THEN 'public' ELSE pg_get_userbyid(a.grantee) END AS name) r"
                        + " WHERE c.oid = to_regclass(?) AND a.privilege_type = 'SELECT' AND a.grantee <> c.relowner"
                        + " AND (a.grantee = 0 OR NOT pg_has_role(a.grantee, 'USAGE') OR NOT has_table_privilege(r.name, c.oid, 'INSERT')"
                        + " OR (pg_has_role(c.relowner, 'USAGE') AND r.name <> current_user))"
                        + " AND has_schema_privilege(r.name, c.relnamespace, 'USAGE')"
                        + " AND NOT (has_table_privilege(r.name, c.oid, 'INSERT') AND EXISTS (SELECT FROM "
                        + dialect.quote(new TableName(controlSchema, "literatim_pipelines")) + " WHERE pipeline <> ?))"
                        + " AND EXISTS (SELECT " + copied
                        + " WHERE NOT has_table_privilege(r.name, t.oid, 'SELECT') OR (t.relrowsecurity AND NOT EXISTS (SELECT FROM pg_roles WHERE oid = a.grantee AND rolbypassrls)))",
                spool,
                pipeline,
                names);
        boolean owned = !session.strings(
                        "SELECT 1 FROM pg_class WHERE oid = to_regclass(?) AND pg_has_role(relowner, 'USAGE')", spool)
                .isEmpty();
        if (!strangers.isEmpty()) {
            String revoke = "REVOKE SELECT ON " + spool + " FROM " + String.join(", ", strangers) + " CASCADE";
            if (!owned) {
                throw new Refusal("During a copy " + spool + " holds rows that " + String.join(", ", strangers)
                        + " may not read in their table.\nHave its owner run this, and run again: " + revoke + ";");
            }
            session.execute(revoke);
        }
        // No REVOKE keeps out the members of pg_read_all_data. A job can always insert, so this hides nothing from one.
        if (owned
                && !hasRowSecurity(spool)
                && !session.strings("SELECT 1 " + copied + " WHERE t.relrowsecurity LIMIT 1", (Object) names)
                        .isEmpty()) {
            session.execute(
                    "DROP POLICY IF EXISTS writers ON %1$s; CREATE POLICY writers ON %1$s USING (has_table_privilege(%2$s::regclass, 'INSERT')); ALTER TABLE %1$s ENABLE ROW LEVEL SECURITY"
                            .formatted(spool, dialect.text(spool)));
        }
    }
}
