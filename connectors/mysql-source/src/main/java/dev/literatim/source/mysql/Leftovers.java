package dev.literatim.source.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.literatim.connector.ApplicationDatabase;
import dev.literatim.connector.Finding;
import dev.literatim.net.MySqlAccount;
import dev.literatim.query.SourceSql;
import dev.literatim.schema.Column;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.source.mysql.server.SourceConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Lists what the source has, and no copy or cut-over brings to the target. */
final class Leftovers {
    private static final int MOST_NAMED = 20;
    private static final Pattern QUOTED = Pattern.compile("`[^`]*+`|'(?:[^'\\\\]++|\\\\.)*+'", Pattern.DOTALL);

    private final SourceConnection source;
    private final MySqlAccount grants;
    private final List<Finding> findings = new ArrayList<>();

    private Leftovers(SourceConnection source) {
        this.source = source;
        grants = ServerReview.account(source);
    }

    static List<Finding> of(SourceConnection source, ApplicationDatabase target, List<Table> tables) {
        Leftovers leftovers = new Leftovers(source);
        tables.stream().map(table -> table.name().database()).distinct().forEach(leftovers::objects);
        leftovers.parts(tables);
        if (!target.keepsCollations()) {
            leftovers.add(
                    "Columns that the source compares without regard to case, and PostgreSQL exactly, in unique keys too",
                    columns(
                            tables,
                            column -> column.type().family() == DataType.Family.TEXT
                                    && requireNonNull(column.type().collation())
                                            .name()
                                            .endsWith("_ci")),
                    "Where the application relies on it, compare and index lower(column), or use citext.");
        }
        return leftovers.findings;
    }

    private void objects(String database) {
        boolean seesRoutines = grants.allow("SELECT", null)
                || Stream.of("SHOW_ROUTINE", "EXECUTE", "ALTER ROUTINE")
                        .anyMatch(privilege -> grants.allow(privilege, database));
        objects(
                database,
                "triggers",
                "SELECT trigger_name FROM information_schema.triggers WHERE trigger_schema = ",
                grants.allow("TRIGGER", database),
                "TRIGGER");
        objects(
                database,
                "routines",
                "SELECT routine_name FROM information_schema.routines WHERE routine_schema = ",
                seesRoutines,
                "EXECUTE");
        objects(
                database,
                "events",
                "SELECT event_name FROM information_schema.events WHERE event_schema = ",
                grants.allow("EVENT", database),
                "EVENT");
        objects(
                database,
                "views",
                "SELECT table_name FROM information_schema.tables WHERE table_type = 'VIEW' AND table_schema = ",
                grants.allow("SELECT", database),
                "SELECT");
        objects(
                database,
                "sequences",
                "SELECT table_name FROM information_schema.tables WHERE table_type = 'SEQUENCE' AND table_schema = ",
                true,
                "SELECT");
    }

    private void objects(String database, String kind, String query, boolean allSeen, String privilege) {
        add(
                "The " + kind + " of " + database,
                source.rows(query + SourceSql.text(database) + " ORDER BY 1").stream()
                        .map(row -> row.get(0)),
                "Create them in the target after the cut-over.");
        if (!allSeen) {
            findings.add(new Finding(
                    Finding.Level.UNKNOWN,
                    "Which " + kind + " " + database + " has is unknown, since this user may not see them all.",
                    grants.granting(privilege, database)));
        }
    }

    private void parts(List<Table> tables) {
        add(
                "Generated columns, which are copied as plain ones",
                columns(tables, column -> column.generatedFrom() != null),
                "Define them again in the target after the cut-over.");
        add(
                "Full-text, spatial, vector, functional and hashed indexes",
                tables.stream()
                        .flatMap(table -> table.indexes().stream()
                                .filter(index -> !index.ordinary())
                                .map(index -> table.name() + "." + index.name())),
                "Create their counterparts in the target.");
        add(
                "The CHECK constraints of",
                tables.stream().map(Table::name).filter(this::hasChecks).map(TableName::toString),
                "Add them in the target after the cut-over.");
        add(
                "The history in the system-versioned tables",
                tables.stream()
                        .filter(table -> table.versioning() != null)
                        .map(table -> table.name().toString()),
                "Export it with FOR SYSTEM_TIME ALL.");
    }

    // MariaDB's information_schema hides constraints from a user who may only read.
    private boolean hasChecks(TableName table) {
        return QUOTED.matcher(source.rows("SHOW CREATE TABLE " + SourceSql.name(table))
                        .get(0)
                        .get(1))
                .replaceAll("")
                .contains(" CHECK (");
    }

    private static Stream<String> columns(List<Table> tables, Predicate<Column> wanted) {
        return tables.stream()
                .flatMap(table ->
                        table.columns().stream().filter(wanted).map(column -> table.name() + "." + column.name()));
    }

    private void add(String what, Stream<String> found, String fix) {
        List<String> names = found.toList();
        if (!names.isEmpty()) {
            findings.add(new Finding(
                    Finding.Level.MANUAL,
                    what + ": " + names.stream().limit(MOST_NAMED).collect(joining(", "))
                            + (names.size() > MOST_NAMED ? " and " + (names.size() - MOST_NAMED) + " more." : "."),
                    fix));
        }
    }
}
