package dev.literatim.sink.mysql;

import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.Dialect;
import dev.literatim.sink.sql.Place;
import dev.literatim.sink.sql.Replacement;
import dev.literatim.sink.sql.SqlSession;
import java.util.ArrayList;
import java.util.List;

/** Puts a new copy in a table's place, by statements that run after the commit. */
record MySqlReplacement(SqlSession session, MySqlTables tables) implements Replacement {
    @Override
    public void swapIn(Place shadow, TableName name) {
        Dialect dialect = session.dialect();
        TableName former = tables.spare(name, "former");
        List<String> pairs = new ArrayList<>(
                tables.exists(name) ? List.of(dialect.quote(name) + " TO " + dialect.quote(former)) : List.of());
        pairs.add(dialect.quote(shadow.name()) + " TO " + dialect.quote(name));
        tables.renameMarked(shadow.name(), name, pairs);
        tables.dropIfExists(former);
        tables.foresee(name, true);
    }

    void run(Task task) {
        task.statements().forEach(session::execute);
    }
}
