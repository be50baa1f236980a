package dev.literatim.sink.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.TableName;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NamespaceNotEmptyException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.apache.iceberg.jdbc.UncheckedInterruptedException;
import org.apache.iceberg.jdbc.UncheckedSQLException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;

/** A connection to the catalog, which is opened when it is first needed. */
final class Lake implements AutoCloseable {
    private static final String CATALOG_NAME = "literatim";

    private final LakeAddress address;
    private @Nullable Catalog catalog;
    private Map<String, String> catalogProperties = Map.of();

    Lake(LakeAddress address) {
        this.address = address;
    }

    private Catalog catalog() {
        if (catalog == null) {
            Map<String, String> properties =
                    new HashMap<>(Map.of("io-impl", S3FileIO.class.getName(), "http-client.type", "urlconnection"));
            if (address.folder() != null) {
                LocalFileIO.makeFolder(Path.of(address.folder()));
                properties.putAll(Map.of(
                        "type",
                        "jdbc",
                        "uri",
                        "jdbc:sqlite:"
                                + Path.of(address.folder(), LakeAddress.CATALOG_FILE)
                                        .toUri(),
                        "warehouse",
                        LocalFileIO.SCHEME + address.folder(),
                        "jdbc.busy_timeout",
                        "60000",
                        "jdbc.schema-version",
                        "V1"));
            }
            if (properties
                    .getOrDefault("warehouse", address.properties().getOrDefault("warehouse", ""))
                    .matches("(?s)(file:)?/.*")) {
                properties.put("io-impl", LocalFileIO.class.getName());
            }
            properties.putAll(address.properties());
            catalogProperties = properties;
            Unloading.arrange();
            // On a cluster, the drivers in the job's jar have not been looked for.
            ServiceLoader.load(Driver.class, Lake.class.getClassLoader()).forEach(driver -> {});
            // Two connections would both set up a new JDBC catalog's tables.
            synchronized (Lake.class) {
                catalog = CatalogUtil.buildIcebergCatalog(
                        properties.getOrDefault("name", CATALOG_NAME), properties, null);
            }
        }
        return catalog;
    }

    private static TableIdentifier identifier(TableName name) {
        return TableIdentifier.of(name.database(), name.table());
    }

    Optional<Table> find(TableName name) {
        try {
            return address.exists()
                    ? Optional.of(inOwnFolder(catalog().loadTable(identifier(name))))
                    : Optional.empty();
        } catch (NoSuchTableException e) {
            return Optional.empty();
        } catch (NotFoundException e) {
            throw address.folder() == null || String.valueOf(e.getMessage()).contains(address.folder() + "/")
                    ? e
                    : moved(e.getMessage());
        }
    }

    /** Iceberg's locations are absolute, so a job on a copy of the folder would write into the original. */
    private Table inOwnFolder(Table table) {
        try {
            if (address.folder() != null
                    && !LocalFileIO.path(table.location())
                            .toRealPath()
                            .startsWith(Path.of(address.folder()).toRealPath())) {
                throw moved(table.location());
            }
            return table;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Refusal moved(@Nullable String evidence) {
        return new Refusal(
                        "The catalog in %s names files outside it, so the folder has been moved or copied: %s%nGive --target the path under which it was made, or a new folder."
                                .formatted(address.folder(), evidence))
                .aboutPipeline();
    }

    Table load(TableName name) {
        return find(name).orElseThrow(() -> justDropped(name));
    }

    static RetriableException justDropped(TableName name) {
        return new RetriableException("The Iceberg table " + name + " has just been dropped.", null);
    }

    /** Between two looks at the catalog. */
    static void pause(Duration time) {
        LockSupport.parkNanos(time.toNanos());
        if (Thread.currentThread().isInterrupted()) {
            throw new RetriableException("The job is stopping.", null);
        }
    }

    /** Gives the table that is there, if another job has just made it. */
    Table create(TableName name, PartitionSpec spec, Map<String, String> properties) {
        Namespace namespace = Namespace.of(name.database());
        if (catalog() instanceof SupportsNamespaces namespaces && !namespaces.namespaceExists(namespace)) {
            try {
                namespaces.createNamespace(namespace);
            } catch (AlreadyExistsException e) {
                return create(name, spec, properties);
            }
        }
        try {
            return catalog()
                    .buildTable(identifier(name), spec.schema())
                    .withPartitionSpec(spec)
                    .withLocation(location(name))
                    .withProperties(properties)
                    .withProperty(TableProperties.FORMAT_VERSION, "2")
                    .withProperty(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true")
                    .create();
        } catch (AlreadyExistsException e) {
            return load(name);
        }
    }

    /**
     * A REST catalog chooses for itself. A JDBC catalog would put a name into the path as it is, with any slashes and
     * dots.
     */
    private @Nullable String location(TableName name) {
        String warehouse = address.folder() != null
                ? LocalFileIO.SCHEME + address.folder()
                : address.properties().get("warehouse");
        return catalog() instanceof JdbcCatalog && warehouse != null
                ? String.join(
                        "/", warehouse.replaceFirst("/$", ""), folderName(name.database()), folderName(name.table()))
                : null;
    }

    /** As MySQL names its own files, and no longer than a file system allows. */
    static String folderName(String name) {
        String escaped = Pattern.compile("[^\\w$-]")
                .matcher(name)
                .replaceAll(other ->
                        other.group().chars().mapToObj("@%04x"::formatted).collect(Collectors.joining()));
        return escaped.length() <= 255
                ? escaped
                : escaped.substring(0, 200) + "@" + UUID.nameUUIDFromBytes(name.getBytes(UTF_8));
    }

    /**
     * Drops a table with its files, unless its name has come to stand for another table or version since it was loaded.
     * A REST catalog takes no such condition.
     */
    boolean dropUnchanged(TableName name, Table loaded) {
        if (!(catalog() instanceof JdbcCatalog)) {
            drop(name);
            return true;
        }

        TableMetadata metadata = ((HasTableOperations) loaded).operations().current();
        List<String> row = List.of(catalog().name(), name.database(), name.table(), metadata.metadataFileLocation());
        try (JdbcClientPool connections = new JdbcClientPool(1, catalogProperties.get("uri"), catalogProperties)) {
            if (connections.run(connection -> deleteRow(connection, row)) == 0) {
                return false;
            }
        } catch (SQLException e) {
            throw new UncheckedSQLException(e, "Cannot drop %s", name);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new UncheckedInterruptedException(e, "Cannot drop %s", name);
        }
        CatalogUtil.dropTableData(loaded.io(), metadata);
        return true;
    }

    private static int deleteRow(Connection connection, List<String> row) throws SQLException {
        try (PreparedStatement delete = connection.prepareStatement(
                "DELETE FROM iceberg_tables WHERE catalog_name = ? AND table_namespace = ? AND table_name = ? AND metadata_location = ?")) {
            for (int i = 0; i < row.size(); i++) {
                delete.setString(i + 1, row.get(i));
            }
            return delete.executeUpdate();
        }
    }

    void drop(TableName name) {
        catalog().dropTable(identifier(name), true);
    }

    void dropIfEmpty(String namespace) {
        try {
            if (catalog() instanceof SupportsNamespaces namespaces
                    && catalog().listTables(Namespace.of(namespace)).isEmpty()) {
                namespaces.dropNamespace(Namespace.of(namespace));
            }
        } catch (NamespaceNotEmptyException | NoSuchNamespaceException e) {
            // It holds something other than tables, or has gone with its last one.
        }
    }

    /** Tells an outage of the catalog or the storage from a refusal. */
    <T> T call(Supplier<T> work) {
        try {
            return work.get();
        } catch (NotAuthorizedException | ForbiddenException | BadRequestException e) {
            throw refused(e);
        } catch (AwsServiceException e) {
            throw e.statusCode() / 100 == 4 && !e.isThrottlingException() ? refused(e) : unavailable(e);
        } catch (UncheckedIOException
                | UncheckedSQLException
                | UncheckedInterruptedException
                | RESTException
                | SdkException
                | CommitStateUnknownException
                | CommitFailedException
                | NotFoundException e) {
            throw unavailable(e);
        }
    }

    void run(Runnable work) {
        call(() -> {
            work.run();
            return true;
        });
    }

    private Refusal refused(RuntimeException failure) {
        return new Refusal("A request to " + address + " was refused: " + said(failure)
                        + "\nCheck the credentials and the privileges that --iceberg-property gives.")
                .aboutPipeline();
    }

    private RetriableException unavailable(RuntimeException failure) {
        return new RetriableException("Cannot use " + address + ": " + said(failure), null);
    }

    /**
     * Iceberg's messages repeat a JDBC catalog's address, with any password in it. So the failure itself is not kept.
     */
    private String said(Throwable failure) {
        String text = failure.getMessage() + (failure.getCause() == null ? "" : ": " + said(failure.getCause()));
        return address.properties().containsKey("uri")
                ? text.replace(address.properties().get("uri"), "its address")
                : text;
    }

    @Override
    public void close() {
        if (catalog instanceof Closeable closeable) {
            try {
                closeable.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    Optional<TableMetadata> metadata(TableName name) {
        return find(name).map(table -> ((HasTableOperations) table).operations().current());
    }
}
