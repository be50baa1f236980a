package dev.literatim.source.mysql;

import dev.literatim.connector.Finding;
import dev.literatim.connector.Leftover;
import dev.literatim.ddl.TableClauses;
import dev.literatim.net.MySqlAccount;
import dev.literatim.query.SourceSql;
import dev.literatim.schema.Index;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.source.mysql.server.SourceConnection;
import dev.literatim.source.mysql.server.SourceError;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;

/** Lists what the source has, and no copy or cut-over brings to the target. */
final class Leftovers {
    private final SourceConnection source;
    private final MySqlAccount grants;

    /** The objects of a database. Each query gives names, and how SHOW CREATE calls their kind. */
    private enum Kind {
        VIEWS(
                "SELECT table_name, 'VIEW' FROM information_schema.tables WHERE table_type = 'VIEW' AND table_schema = ",
                "SELECT"),
        TRIGGERS("SELECT trigger_name, 'TRIGGER' FROM information_schema.triggers WHERE trigger_schema = ", "TRIGGER"),
        ROUTINES(
                "SELECT routine_name, routine_type FROM information_schema.routines WHERE routine_schema = ",
                "EXECUTE"),
        EVENTS("SELECT event_name, 'EVENT' FROM information_schema.events WHERE event_schema = ", "EVENT"),
        SEQUENCES(
                "SELECT table_name, 'SEQUENCE' FROM information_schema.tables WHERE table_type = 'SEQUENCE' AND table_schema = ",
                "SELECT");

        private final String query;
        private final String privilege;

        Kind(String query, String privilege) {
            this.query = query;
            this.privilege = privilege;
        }
    }

    Leftovers(SourceConnection source) {
        this.source = source;
        grants = ServerReview.account(source);
    }

    private static List<String> databases(List<Table> tables) {
        return tables.stream().map(table -> table.name().database()).distinct().toList();
    }

    private List<List<String>> objects(Kind kind, String database) {
        return source.rows(kind.query + SourceSql.text(database) + " ORDER BY 1");
    }

    private boolean seesAll(Kind kind, String database) {
        return kind == Kind.SEQUENCES
                || grants.allow(kind.privilege, database)
                || (kind == Kind.ROUTINES
                        && (grants.allow("SELECT", null)
                                || grants.allow("SHOW_ROUTINE", database)
                                || grants.allow("ALTER ROUTINE", database)));
    }

    List<Finding> findings(List<Table> tables) {
        List<Finding> findings = new ArrayList<>();
        for (String database : databases(tables)) {
            for (Kind kind : Kind.values()) {
                String words = kind.name().toLowerCase(Locale.ROOT);
                Finding.listing(
                                Finding.Level.MANUAL,
                                "The " + words + " of " + database,
                                objects(kind, database).stream().map(row -> row.get(0)),
                                "Create them in the target after the cut-over.")
                        .ifPresent(findings::add);
                if (!seesAll(kind, database)) {
                    findings.add(new Finding(
                            Finding.Level.UNKNOWN,
                            "Which " + words + " " + database
                                    + " has is unknown, since this user may not see them all.",
                            grants.granting(kind.privilege, database)));
                }
            }
        }
        Finding.listing(
                        Finding.Level.MANUAL,
                        "Full-text, spatial, vector, functional and hashed indexes",
                        tables.stream()
                                .flatMap(table -> specialIndexes(table).map(index -> table.name() + "." + index)),
                        "Create their counterparts in the target.")
                .ifPresent(findings::add);
        Finding.listing(
                        Finding.Level.MANUAL,
                        "The history in the system-versioned tables",
                        tables.stream()
                                .filter(table -> table.versioning() != null)
                                .map(table -> table.name().toString()),
                        "Export it with FOR SYSTEM_TIME ALL.")
                .ifPresent(findings::add);
        return findings;
    }

    private static Stream<String> specialIndexes(Table table) {
        return table.indexes().stream().filter(index -> !index.ordinary()).map(Index::name);
    }

    List<Leftover> definitions(List<Table> tables, Function<TableName, TableClauses> clauses) {
        List<Leftover> leftovers = new ArrayList<>();
        for (String database : databases(tables)) {
            for (Kind kind : Kind.values()) {
                for (List<String> object : objects(kind, database)) {
                    TableName name = new TableName(database, object.get(0));
                    leftovers.add(new Leftover(
                            "the " + object.get(1).toLowerCase(Locale.ROOT) + " " + name, shown(object.get(1), name)));
                }
            }
        }
        for (Table table : tables) {
            specialIndexes(table)
                    .forEach(index -> leftovers.add(Leftover.in(
                            table.name(),
                            "the index " + index + " of " + table.name(),
                            "ADD",
                            clauses.apply(table.name()).indexes().getOrDefault(index, ""))));
        }
        return leftovers;
    }

    /** The answers differ in their columns. A routine's is null for a user who may only call it. */
    private String shown(String kind, TableName name) {
        try {
            return source.rows("SHOW CREATE " + kind + " " + SourceSql.name(name)).get(0).stream()
                    .skip(1)
                    .filter(cell -> cell.regionMatches(true, 0, "CREATE ", 0, "CREATE ".length()))
                    .findFirst()
                    .orElse("");
        } catch (SourceError denied) {
            return "";
        }
    }
}
