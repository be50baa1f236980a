package dev.literatim.source.mysql.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.TableFilter;
import dev.literatim.config.Endpoint;
import dev.literatim.follow.SchemaLookup;
import dev.literatim.query.ShownTables;
import dev.literatim.query.SourceCharacterSets;
import dev.literatim.query.SourceSql;
import dev.literatim.query.VirtualColumns;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads what the source's tables look like now. */
public final class Definitions implements SchemaLookup.Source {
    private final SourceSettings settings;
    private final SourceCharacterSets charsets;
    private final boolean foldsNames;

    public Definitions(SourceSettings settings, SourceCharacterSets charsets, boolean foldsNames) {
        this.settings = settings;
        this.charsets = charsets;
        this.foldsNames = foldsNames;
    }

    /** The included tables that the user can see. */
    public static List<TableName> list(SourceConnection source, TableFilter filter, boolean foldsNames) {
        List<TableName> tables = new ArrayList<>();
        for (String database : databases(source, filter, foldsNames).keySet()) {
            for (List<String> row : source.rows("SHOW FULL TABLES FROM " + SourceSql.name(database))) {
                TableName name = new TableName(database, fold(row.get(0), foldsNames));
                if (!row.get(1).contains("VIEW") && filter.includes(name)) {
                    tables.add(name);
                }
            }
        }
        return tables;
    }

    public static Map<String, Collation> databases(SourceConnection source, TableFilter filter, boolean foldsNames) {
        Map<String, Collation> databases = new TreeMap<>();
        source.rows("SELECT schema_name, default_collation_name FROM information_schema.schemata")
                .forEach(row -> databases.put(fold(row.get(0), foldsNames), Collation.named(row.get(1))));
        databases.keySet().removeIf(name -> !filter.mayInclude(name));
        return databases;
    }

    public static String fold(String name, boolean foldsNames) {
        return foldsNames ? name.toLowerCase(Locale.ROOT) : name;
    }

    @Override
    public SchemaLookup lookup(Set<TableName> names, @Nullable TableFilter everythingIn, Predicate<TableName> known) {
        try (SourceConnection source = SourceConnection.open(settings.server())) {
            Set<TableName> wanted = new LinkedHashSet<>(names);
            if (everythingIn != null) {
                list(source, everythingIn, foldsNames).stream()
                        .filter(known.negate())
                        .forEach(wanted::add);
            }
            Map<TableName, SchemaLookup.Finding> findings = new LinkedHashMap<>();
            for (TableName name : wanted) {
                findings.put(name, readWithLabels(source, name));
            }
            Map<String, Collation> databases =
                    everythingIn == null ? null : databases(source, everythingIn, foldsNames);
            return new SchemaLookup(SourcePositions.atLeastVisible(source), findings, databases);
        }
    }

    /** Refuses a table that cannot be kept in step. */
    public SchemaLookup.Finding readWithLabels(SourceConnection source, TableName name) {
        SchemaLookup.Finding finding = read(source, name, (table, shown) -> {
            ShownTables.requireFollowed(table);
            VirtualColumns.requireSteady(table, shown, settings.policy().mapping());
        });
        return finding instanceof SchemaLookup.Found found
                ? new SchemaLookup.Found(new Labels(source, charsets, settings).recover(found.table()))
                : finding;
    }

    /** The definition as the server shows it, where a label may have a question mark for another character. */
    public SchemaLookup.Finding read(SourceConnection source, TableName name) {
        return read(source, name, (table, shown) -> {});
    }

    private SchemaLookup.Finding read(SourceConnection source, TableName name, BiConsumer<Table, byte[]> check) {
        List<byte @Nullable []> shown;
        try {
            shown = source.cells("SHOW CREATE TABLE " + SourceSql.name(name)).get(0);
        } catch (SourceError e) {
            if (e.noSuchTable() || e.answer().contains("SHOW VIEW")) {
                return new SchemaLookup.Missing();
            }
            throw e.denied() ? unreadable(settings.server(), name, e) : e;
        }
        if (shown.size() > 2) {
            return new SchemaLookup.Missing();
        }
        byte[] statement = requireNonNull(shown.get(1));
        if (source.version().mariaDb() && isSequence(source, name, statement)) {
            return new SchemaLookup.Sequence();
        }
        Table table = ShownTables.parse(statement, name, source.version(), charsets, foldsNames);
        check.accept(table, statement);
        return new SchemaLookup.Found(table);
    }

    private static boolean isSequence(SourceConnection source, TableName name, byte[] statement) {
        return new String(statement, UTF_8).contains("SEQUENCE=1")
                && source.rows("SHOW FULL TABLES FROM " + SourceSql.name(name.database())).stream()
                        .anyMatch(row -> row.equals(List.of(name.table(), "SEQUENCE")));
    }

    public static Refusal unreadable(Endpoint server, TableName name, SourceError denial) {
        return new Refusal(
                "The user %s may not read %s on the source.%nRun there: GRANT SELECT ON %s.* TO %s; or leave the table out with --exclude."
                        .formatted(server.user(), name, SourceSql.name(name.database()), SourceSql.name(server.user())),
                denial);
    }
}
