package dev.literatim.iceberg;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.literatim.Rig;
import dev.literatim.testbed.Sql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** A rig's own folder of Iceberg tables, as another engine sees it. */
public final class LakeFolder implements AutoCloseable {
    public final Rig rig;
    final Path folder;
    private JdbcCatalog catalog;

    public LakeFolder(Rig rig) {
        this.rig = rig;
        folder = rig.folder.resolve("a lake");
        rig.targetUrl = "iceberg://" + folder;
    }

    JdbcCatalog catalog() {
        if (catalog == null) {
            catalog = new JdbcCatalog();
            catalog.initialize(
                    "literatim",
                    Map.of(
                            "uri",
                            "jdbc:sqlite:" + folder.resolve("catalog.db"),
                            "warehouse",
                            "file://" + folder,
                            "jdbc.busy_timeout",
                            "60000",
                            "io-impl",
                            "dev.literatim.sink.iceberg.LocalFileIO"));
        }
        return catalog;
    }

    public List<String> tables() {
        return !Files.exists(folder.resolve(rig.database))
                ? List.of()
                : catalog().listTables(Namespace.of(rig.database)).stream()
                        .map(TableIdentifier::name)
                        .toList();
    }

    Table table(String name) {
        return catalog().loadTable(TableIdentifier.of(rig.database, name));
    }

    List<String> onSource(String query) {
        return rig.source.rows(rig.named(query)).stream()
                .map(row -> String.join(",", row))
                .sorted()
                .toList();
    }

    List<FileScanTask> files(String name) {
        try (CloseableIterable<FileScanTask> tasks = table(name).newScan().planFiles()) {
            return StreamSupport.stream(tasks.spliterator(), false).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public boolean holdsAsSource(String name) {
        return tables().contains(name)
                && rows(name).stream()
                        .map(row -> row.valueStream()
                                .map(value -> value.asText(Sql.NULL))
                                .collect(Collectors.joining(",")))
                        .sorted()
                        .toList()
                        .equals(onSource("SELECT * FROM @DB@." + name));
    }

    /** Each value as it prints. */
    public List<ObjectNode> rows(String name) {
        List<ObjectNode> rows = new ArrayList<>();
        Table table = table(name);
        try (CloseableIterable<Record> records = IcebergGenerics.read(table).build()) {
            for (Record record : records) {
                ObjectNode row = JsonNodeFactory.instance.objectNode();
                table.schema()
                        .columns()
                        .forEach(field -> row.put(field.name(), Objects.toString(record.getField(field.name()), null)));
                rows.add(row);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return rows;
    }

    @Override
    public void close() {
        if (catalog != null) {
            catalog.close();
        }
        rig.close();
    }
}
