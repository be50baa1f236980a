package dev.literatim.sink.postgres;

import dev.literatim.connector.Finishing;
import dev.literatim.schema.TableName;
import java.util.List;

/** A trigger that the cut-over adds, which runs before each row. Its function is named after it and its table. */
record PostgresTrigger(PostgresDialect dialect, TableName table, String name) {
    /** The comment by which a trigger or a constraint is known to be the cut-over's. */
    static final String SIGNATURE = "'literatim'";

    /** The condition is empty, or begins with a space. */
    List<Finishing.Way> ways(String events, String when, String body) {
        String function = dialect.quote(new TableName(table.database(), table.table() + "_" + name));
        String on = dialect.quote(name) + " ON " + dialect.quote(table);
        return Finishing.Way.only(
                "CREATE OR REPLACE FUNCTION " + function + "() RETURNS trigger LANGUAGE plpgsql AS "
                        + dialect.text(body),
                "DROP TRIGGER IF EXISTS " + on,
                "CREATE TRIGGER " + dialect.quote(name) + " BEFORE " + events + " ON " + dialect.quote(table)
                        + " FOR EACH ROW" + when + " EXECUTE FUNCTION " + function + "()",
                "COMMENT ON TRIGGER " + on + " IS " + SIGNATURE);
    }
}
