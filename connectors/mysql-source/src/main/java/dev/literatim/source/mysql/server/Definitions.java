package dev.literatim.source.mysql.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.TableFilter;
import dev.literatim.config.Endpoint;
import dev.literatim.follow.SchemaLookup;
import dev.literatim.position.Position;
import dev.literatim.query.ShownTables;
import dev.literatim.query.SourceCharacterSets;
import dev.literatim.query.SourceSql;
import dev.literatim.query.VirtualColumns;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.ForeignKey;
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
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what the source's tables look like now. */
public final class Definitions implements SchemaLookup.Source {
    private final SourceSettings settings;
    private final SourceCharacterSets charsets;
    private final boolean foldsNames;
    private final Function<SourceConnection, Position> asOf;

    public Definitions(SourceSettings settings, SourceCharacterSets charsets, boolean foldsNames) {
        this(settings, charsets, foldsNames, SourcePositions::atLeastVisible);
    }

    /** @param asOf gives a position that holds all that the connection has seen */
    public Definitions(
            SourceSettings settings,
            SourceCharacterSets charsets,
            boolean foldsNames,
            Function<SourceConnection, Position> asOf) {
        this.asOf = asOf;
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
                Refusal.within(
                        name,
                        () -> findings.put(
                                name,
                                settings.policy().filter().includes(name)
                                        ? readWithLabels(source, name)
                                        : readOutside(source, name)));
            }
            Map<String, Collation> databases =
                    everythingIn == null ? null : databases(source, everythingIn, foldsNames);
            return new SchemaLookup(asOf.apply(source), findings, databases);
        }
    }

    /** Refuses a table that cannot be kept in step. */
    public SchemaLookup.Finding readWithLabels(SourceConnection source, TableName name) {
        SchemaLookup.Finding finding = read(source, name, (table, shown) -> {
            ShownTables.requireFollowed(table);
            if (padsUnpredictably(source, table)) {
                throw new Refusal(
                        "%s has ROW_FORMAT=REDUNDANT, under which a cascade into its CHAR columns goes by padding that the binlog does not show.%nRun on the source: ALTER TABLE %s ROW_FORMAT = DYNAMIC;"
                                .formatted(name, SourceSql.name(name)));
            }
            VirtualColumns.requireSteady(
                    table,
                    shown,
                    settings.policy().mapping(),
                    column -> settings.policy().format().reads(table).test(column));
        });
        return finding instanceof SchemaLookup.Found found
                ? new SchemaLookup.Found(new Labels(source, charsets, settings).recover(found.table()))
                : finding;
    }

    /** For a table that is not included, and from which foreign keys cascade. */
    public SchemaLookup.Finding readOutside(SourceConnection source, TableName name) {
        SchemaLookup.Finding finding;
        try {
            finding = read(source, name);
        } catch (Refusal e) {
            throw e.getCause() instanceof SourceError error && error.denied()
                    ? unreadableParent(source, name, error)
                    : e;
        }
        TableFilter own = new TableFilter(List.of(TableFilter.inDatabase(name.database(), "*")), List.of());
        LogSettings.require(LogSettings.problems(source, settings, own).stream()
                .filter(problem -> problem.loss() == LogSettings.Loss.ROWS)
                .toList());
        return finding instanceof SchemaLookup.Found found
                ? new SchemaLookup.Found(new Labels(source, charsets, settings).recover(found.table()))
                : finding;
    }

    private static Refusal unreadableParent(SourceConnection source, TableName name, SourceError denial) {
        return new Refusal(
                "A foreign key cascades from %s into the pipeline's tables, and this user may not read that table, so its changes cannot be followed.%nRun on the source: GRANT SELECT ON %s TO %s; or leave the tables that refer to it out with --exclude."
                        .formatted(name, SourceSql.name(name), SourceSql.account(source)),
                denial);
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
                                .formatted(
                                        server.user(),
                                        name,
                                        SourceSql.name(name.database()),
                                        SourceSql.name(server.user())),
                        denial)
                .about(name);
    }

    /**
     * Whether the table still has these columns and this key. It takes a lock on the definition, to the transaction's
     * end.
     */
    public boolean unchanged(SourceConnection source, Table expected) {
        source.execute("SELECT 1 FROM " + SourceSql.name(expected.name()) + " LIMIT 0");
        return read(source, expected.name()) instanceof SchemaLookup.Found found
                && shape(found.table()).equals(shape(expected));
    }

    private static List<Object> shape(Table table) {
        Stream<Object> columns = table.columns().stream().map(column -> {
            ColumnType type = column.type();
            // A label's four-byte characters, and its bytes that are not text, are shown as question marks.
            List<String> labels = type.members().stream()
                    .map(label -> type.charset().equals("binary")
                            ? ""
                            : label.replaceAll("[^\\x{0}-\\x{FFFF}]", "?").replaceAll("\\?+", "?"))
                    .toList();
            return List.of(column.name(), type.withMembers(labels));
        });
        return Stream.concat(columns, table.keyColumns().stream().map(Column::name))
                .toList();
    }

    /** That format pads a CHAR to its most bytes, which counts under a NO PAD collation. */
    static boolean padsUnpredictably(SourceConnection source, Table table) {
        return table.foreignKeys().stream()
                        .filter(ForeignKey::cascades)
                        .flatMap(key -> table.columnsOf(key).stream())
                        .map(Column::type)
                        .anyMatch(type -> type.base() == DataType.CHAR
                                && type.collation() != null
                                && !type.collation().padsSpaces())
                && !source.rows(
                                "SELECT 1 FROM information_schema.tables WHERE table_schema = %s AND table_name = %s AND row_format = 'Redundant'"
                                        .formatted(
                                                SourceSql.text(table.name().database()),
                                                SourceSql.text(table.name().table())))
                        .isEmpty();
    }
}
