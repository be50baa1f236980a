package dev.literatim.ddl;

import dev.literatim.schema.Engine;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads what follows CREATE TABLE. */
final class CreateParser {
    private static final String[] QUERIES = {
        "SELECT",
        "WITH",
        "TABLE",
        "VALUES",
        "AS",
        "IGNORE",
        "REPLACE",
        "( SELECT",
        "( WITH",
        "( TABLE",
        "( VALUES",
        "( ("
    };

    private final Tokens in;
    private @Nullable References query;

    CreateParser(Tokens in) {
        this.in = in;
    }

    Statement statement() {
        boolean ifNotExists = in.accept("IF NOT EXISTS");
        TableName name = in.tableName();
        if (in.accept("LIKE", "( LIKE")) {
            return new Statement.CreateTableLike(name, ifNotExists, in.tableName());
        }
        Edits edits = new Edits(name);
        try {
            body(edits);
        } catch (DdlException e) {
            edits.unreadable = e.getMessage();
        }
        Rules rules = in.rules();
        boolean fillsItself =
                edits.unlogged != null || (edits.engine != null && Engine.of(edits.engine) != Engine.ORDINARY);
        return new Statement.CreateTable(
                name,
                ifNotExists,
                database -> {
                    Table empty = new Table(name, List.of(), List.of(), List.of(), database, "innodb", null);
                    return new Reshaping(empty, edits, rules).result(database);
                },
                fillsItself,
                query);
    }

    private void body(Edits edits) {
        if (in.at("(") && !in.atAny(QUERIES)) {
            in.next();
            do {
                if (!new KeyParser(in, edits).accept()) {
                    edits.definitions.add(new Edits.Definition(new ColumnSpec(in, edits), null, null, false));
                }
            } while (in.accept(","));
            in.expect(")");
        }
        boolean partitioned = false;
        while (!in.atEnd()) {
            partitioned |= in.at("PARTITION BY");
            if (in.atAny(QUERIES) && !in.at("WITH SYSTEM VERSIONING")) {
                edits.unlogged = "it is filled by a query";
                query = References.of(in);
                return;
            }
            if (partitioned) {
                in.skip();
            } else if (!TableOptions.accept(in, edits)) {
                in.expect(",");
            }
        }
    }
}
