package dev.literatim.ddl;

import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Set;

/** Tells what kind of statement a text is, and reads no more of it than that kind needs. */
final class StatementParser {
    /** The words after CREATE, ALTER or DROP that lead to something other than a table or a database. */
    private static final Set<String> OTHER_OBJECTS = Set.of(
            "AGGREGATE",
            "ALGORITHM",
            "DEFINER",
            "EVENT",
            "FUNCTION",
            "INSTANCE",
            "JSON",
            "LIBRARY",
            "LOGFILE",
            "MASKING",
            "MATERIALIZED",
            "PACKAGE",
            "PROCEDURE",
            "RESOURCE",
            "ROLE",
            "SERVER",
            "SPATIAL",
            "SQL",
            "TABLESPACE",
            "TEMPORARY",
            "TRIGGER",
            "UNDO",
            "USER",
            "VIEW");

    private final Tokens in;

    StatementParser(Tokens in) {
        this.in = in;
    }

    Statement statement() {
        while (in.accept("SET STATEMENT")) {
            while (!in.accept("FOR")) {
                in.skip();
            }
        }
        // MariaDB's ANALYZE runs the statement that follows it.
        if (in.accept("ANALYZE") && in.accept("FORMAT =")) {
            in.next();
        }
        if (in.atEnd()) {
            return new Statement.Harmless();
        }
        return switch (in.keyword()) {
            case "BEGIN", "START", "COMMIT", "ROLLBACK", "SAVEPOINT", "RELEASE", "XA" ->
                TransactionParser.statement(in);
            case "INSERT", "REPLACE", "UPDATE", "DELETE", "LOAD", "SELECT", "WITH", "DO", "CALL", "(" ->
                RowChangeParser.statement(in);
            case "CREATE" -> create();
            case "ALTER" -> alter();
            case "DROP" -> drop();
            case "RENAME" -> rename();
            case "TRUNCATE" -> truncate();
            case "OPTIMIZE" -> optimize();
            case "GRANT", "REVOKE", "SET", "FLUSH", "REPAIR", "CHECK", "INSTALL", "UNINSTALL" ->
                new Statement.Harmless();
            // What is left of ANALYZE TABLE.
            case "TABLE", "TABLES", "LOCAL", "NO_WRITE_TO_BINLOG" -> new Statement.Harmless();
            default -> throw in.unexpected();
        };
    }

    private Statement create() {
        in.next();
        boolean orReplace = in.accept("OR REPLACE");
        if (in.accept("TABLE")) {
            return new CreateParser(in).statement();
        }
        if (in.accept("DATABASE", "SCHEMA")) {
            boolean ifNotExists = in.accept("IF NOT EXISTS");
            String name = in.rules().fold(in.name());
            return new Statement.CreateDatabase(
                    name,
                    databaseOptions().resolve(in.rules().session().serverCollation(), in.rules()),
                    ifNotExists,
                    orReplace);
        }
        if (in.accept("SEQUENCE")) {
            in.accept("IF NOT EXISTS");
            return new Statement.CreateSequence(in.tableName());
        }
        in.accept("ONLINE", "OFFLINE");
        if (in.atAny("INDEX", "UNIQUE INDEX", "FULLTEXT INDEX", "SPATIAL INDEX", "VECTOR INDEX")) {
            return new AlterParser(in).createIndex(orReplace);
        }
        return otherObject();
    }

    private Statement alter() {
        in.next();
        boolean ignore = false;
        while (in.atAny("ONLINE", "OFFLINE", "IGNORE")) {
            ignore |= in.next().keyword().equals("IGNORE");
        }
        if (in.accept("TABLE")) {
            return new AlterParser(in).alterTable(ignore);
        }
        if (in.accept("DATABASE", "SCHEMA")) {
            return alterDatabase();
        }
        return in.at("SEQUENCE") ? new Statement.Harmless() : otherObject();
    }

    private Statement alterDatabase() {
        boolean unnamed = in.atAny("DEFAULT", "CHARACTER", "CHAR", "COLLATE", "READ")
                || (in.atAny("CHARSET", "COMMENT", "ENCRYPTION")
                        && !Set.of("DEFAULT", "CHARACTER", "CHARSET", "COLLATE", "COMMENT")
                                .contains(in.peek(1).keyword()));
        String name = unnamed ? in.rules().session().database() : in.rules().fold(in.name());
        CollationChoice choice = databaseOptions();
        if (choice.needsCharset()) {
            throw new DdlException("a database's collation is named without its character set");
        }
        return choice.stated()
                ? new Statement.AlterDatabase(
                        name, choice.resolve(in.rules().session().serverCollation(), in.rules()))
                : new Statement.Harmless();
    }

    private CollationChoice databaseOptions() {
        CollationChoice choice = new CollationChoice();
        while (!in.atEnd()) {
            if (!choice.accept(in)) {
                in.next();
            }
        }
        return choice;
    }

    private Statement drop() {
        in.next();
        if (in.accept("TABLE", "TABLES", "SEQUENCE")) {
            in.accept("IF EXISTS");
            return new Statement.DropTables(in.list(in::tableName));
        }
        if (in.accept("DATABASE", "SCHEMA")) {
            in.accept("IF EXISTS");
            return new Statement.DropDatabase(in.rules().fold(in.name()));
        }
        if (in.accept("VIEW")) {
            in.accept("IF EXISTS");
            return new Statement.DropViews(in.list(in::tableName));
        }
        in.accept("ONLINE", "OFFLINE");
        return in.accept("INDEX") ? new AlterParser(in).dropIndex() : otherObject();
    }

    private Statement rename() {
        in.next();
        if (in.at("USER")) {
            return new Statement.Harmless();
        }
        in.expect("TABLE", "TABLES");
        in.accept("IF EXISTS");
        return new Statement.RenameTables(in.list(() -> {
            TableName from = in.tableName();
            in.skipWait();
            in.expect("TO");
            return new Statement.RenameTables.Move(from, in.tableName());
        }));
    }

    private Statement truncate() {
        in.next();
        in.accept("TABLE");
        return new Statement.Truncate(in.tableName());
    }

    private Statement otherObject() {
        if (!OTHER_OBJECTS.contains(in.keyword())) {
            throw in.unexpected();
        }
        if (in.accept("DEFINER")) {
            // An account's name may be any word, but it follows one of these signs.
            while (!in.atEnd() && !OTHER_OBJECTS.contains(in.keyword())) {
                in.accept("=", "@");
                in.next();
            }
        }
        if (!in.accept("TRIGGER")) {
            return new Statement.Harmless();
        }
        in.accept("IF EXISTS", "IF NOT EXISTS");
        return new Statement.TriggerChange(in.tableName().database());
    }

    private Statement optimize() {
        in.expect("OPTIMIZE");
        return new Statement.Harmless(in.accept("TABLE", "TABLES") ? in.list(in::tableName) : List.of());
    }
}
