package dev.literatim.table;

import static java.util.Objects.requireNonNull;

import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.TableFilter;
import dev.literatim.compare.SourceSession;
import dev.literatim.config.Endpoint;
import dev.literatim.config.UsageError;
import dev.literatim.mapping.Encoding;
import dev.literatim.mapping.Mapping;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogDatabaseImpl;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.factories.FactoryUtil;
import org.jspecify.annotations.Nullable;

/**
 * A server's databases and tables, as they are each time that it is asked. Its tables have its options, but no password
 * that the URL had: their options are shown by SHOW CREATE TABLE, and in a compiled plan.
 */
final class SourceCatalog extends ReadOnlyCatalog {
    private static final TableFilter EVERYTHING = new TableFilter(List.of("*.*"), List.of());

    private final Map<String, String> given;

    SourceCatalog(Map<String, String> given) {
        this.given = Map.copyOf(given);
    }

    private SqlOptions options() {
        return OptionWording.planning(() -> new SqlOptions(given, List.of(), null));
    }

    private <T> T ask(TableFilter filter, Function<SourceSession, T> question) {
        return OptionWording.planning(() -> {
            SourceSettings settings = options().read().settings(filter, new ScanFormat(List.of()), Mapping.NONE);
            try (SourceSession session = settings.source().openSession(settings)) {
                return question.apply(session);
            }
        });
    }

    @Override
    public void open() {
        String database = getDefaultDatabase();
        if (database == null ? listDatabases().isEmpty() : !databaseExists(database)) {
            throw new ValidationException(
                    "The user %s sees no database%s on %s. Check the spelling and case, and that the user has the SELECT privilege."
                            .formatted(
                                    options().server().user(),
                                    database == null ? "" : " " + database,
                                    options().server()));
        }
        for (Encoding rule : rows().encodings()) {
            if (!ask(
                    new TableFilter(List.of(rule.columns().tables()), List.of()),
                    session -> session.tables().stream()
                            .flatMap(name -> session.definition(name).stream())
                            .anyMatch(table -> names(rule, table)))) {
                throw new ValidationException("'encoding' has the rule "
                        + rule.columns().typed() + ", which names no column. Correct it, or take it out.");
            }
        }
    }

    private RowOptions rows() {
        return OptionWording.planning(() -> options().rows());
    }

    private static boolean names(Encoding rule, Table table) {
        return table.columns().stream().anyMatch(column -> rule.columns().matches(table.name(), column.name()));
    }

    @Override
    public void close() {}

    @Override
    public @Nullable String getDefaultDatabase() {
        String database = options().server().database();
        return database.isEmpty() ? null : database;
    }

    @Override
    public List<String> listDatabases() {
        return ask(EVERYTHING, SourceSession::databases);
    }

    @Override
    public boolean databaseExists(String database) {
        return !ask(whole(database), SourceSession::databases).isEmpty();
    }

    private static TableFilter whole(String database) {
        return new TableFilter(List.of(TableFilter.inDatabase(database, "*")), List.of());
    }

    @Override
    public CatalogDatabase getDatabase(String database) throws DatabaseNotExistException {
        if (!databaseExists(database)) {
            throw new DatabaseNotExistException(SqlOptions.IDENTIFIER, database);
        }
        return new CatalogDatabaseImpl(Map.of(), null);
    }

    @Override
    public List<String> listTables(String database) throws DatabaseNotExistException {
        getDatabase(database);
        return ask(whole(database), SourceSession::tables).stream()
                .map(TableName::table)
                .toList();
    }

    @Override
    public boolean tableExists(ObjectPath path) {
        return !ask(selection(path).filter(), SourceSession::tables).isEmpty();
    }

    private static TableSelection selection(ObjectPath path) {
        return TableSelection.of(new TableName(path.getDatabaseName(), path.getObjectName()));
    }

    @Override
    public CatalogBaseTable getTable(ObjectPath path) throws TableNotExistException {
        Table table = ask(
                        selection(path).filter(),
                        session -> session.tables().stream().findFirst().flatMap(session::definition))
                .orElseThrow(() -> new TableNotExistException(SqlOptions.IDENTIFIER, path));
        Map<String, String> options = new HashMap<>(given);
        options.put(FactoryUtil.CONNECTOR.key(), SqlOptions.IDENTIFIER);
        options.put(SqlOptions.SOURCE, shownUrl());
        options.put(SqlOptions.TABLE, selection(path).pattern());
        String rules = rows().encodings().stream()
                .filter(rule -> names(rule, table))
                .map(Encoding::toString)
                .collect(Collectors.joining(","));
        options.compute(SqlOptions.ENCODING, (name, all) -> rules.isEmpty() ? null : rules);
        return CatalogTable.newBuilder()
                .schema(CatalogTypes.schema(table, rows()))
                .options(options)
                .build();
    }

    private String shownUrl() {
        return Endpoint.withoutPassword(
                requireNonNull(given.get(SqlOptions.SOURCE)).strip());
    }

    @Override
    public Optional<Factory> getFactory() {
        return Optional.of(new Tables());
    }

    /**
     * Gives the catalog's tables its password. Flink also asks it for the temporary tables under the catalog's name.
     */
    private final class Tables implements DynamicTableSourceFactory {
        @Override
        public DynamicTableSource createDynamicTableSource(Context context) {
            Map<String, String> options = context.getCatalogTable().getOptions();
            if (!SqlOptions.IDENTIFIER.equals(options.get(FactoryUtil.CONNECTOR.key()))) {
                return FactoryUtil.createDynamicTableSource(
                        null,
                        context.getObjectIdentifier(),
                        context.getCatalogTable(),
                        context.getEnrichmentOptions(),
                        context.getConfiguration(),
                        context.getClassLoader(),
                        context.isTemporary());
            }
            String url = options.getOrDefault(SqlOptions.SOURCE, "").strip();
            if (!context.isTemporary() && Endpoint.hasPassword(url)) {
                return new SourceTable(
                        () -> {
                            throw new UsageError(
                                    "Flink shows a hint in its plans and its web UI. Leave the password out of it, and use 'source-password-file'.");
                        },
                        context.getCatalogTable().getResolvedSchema(),
                        false);
            }
            // A hint can lead the table to another server.
            return ConnectorFactory.table(
                    context,
                    shownUrl().equals(options.get(SqlOptions.SOURCE))
                            ? options().server().password()
                            : null);
        }

        @Override
        public String factoryIdentifier() {
            return SqlOptions.IDENTIFIER;
        }

        @Override
        public Set<ConfigOption<?>> requiredOptions() {
            return Set.of();
        }

        @Override
        public Set<ConfigOption<?>> optionalOptions() {
            return Set.of();
        }
    }
}
