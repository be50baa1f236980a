package dev.literatim.sink.postgres;

import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.Place;
import dev.literatim.sink.sql.Replacement;
import dev.literatim.sink.sql.SqlSession;

/** Puts a new copy in a table's place, inside the transaction that also moves the position. */
record PostgresReplacement(SqlSession session, PostgresDialect dialect, PostgresTables tables, String tag)
        implements Replacement {
    @Override
    public void swapIn(Place shadow, TableName name) {
        String from = dialect.quote(shadow.name());
        session.query(
                        "SELECT a.privilege_type, CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END FROM pg_class c, aclexplode(c.relacl) a WHERE c.oid = to_regclass(?) AND a.grantee <> c.relowner",
                        row -> "GRANT " + row.getString(1) + " ON " + from + " TO " + row.getString(2),
                        dialect.quote(name))
                .forEach(session::execute);
        tables.dropIfExists(name);
        session.execute("ALTER TABLE " + from + " RENAME TO " + dialect.quote(name.table()));
    }
}
