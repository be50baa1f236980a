package dev.literatim.table;

import java.util.List;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.CatalogPartition;
import org.apache.flink.table.catalog.CatalogPartitionSpec;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.FunctionNotExistException;
import org.apache.flink.table.catalog.exceptions.PartitionNotExistException;
import org.apache.flink.table.catalog.stats.CatalogColumnStatistics;
import org.apache.flink.table.catalog.stats.CatalogTableStatistics;
import org.apache.flink.table.expressions.Expression;

/** A catalog that has nothing but databases and tables, and that no statement can change. */
abstract class ReadOnlyCatalog implements Catalog {
    private static ValidationException readOnly() {
        return new ValidationException(
                "A catalog of the type 'literatim' shows its source as it is, and cannot be changed. Make a TEMPORARY object, or use another catalog.");
    }

    @Override
    public List<String> listViews(String database) {
        return List.of();
    }

    @Override
    public List<CatalogPartitionSpec> listPartitions(ObjectPath table) {
        return List.of();
    }

    @Override
    public List<CatalogPartitionSpec> listPartitions(ObjectPath table, CatalogPartitionSpec spec) {
        return List.of();
    }

    @Override
    public List<CatalogPartitionSpec> listPartitionsByFilter(ObjectPath table, List<Expression> filters) {
        return List.of();
    }

    @Override
    public CatalogPartition getPartition(ObjectPath table, CatalogPartitionSpec spec)
            throws PartitionNotExistException {
        throw new PartitionNotExistException(SqlOptions.IDENTIFIER, table, spec);
    }

    @Override
    public boolean partitionExists(ObjectPath table, CatalogPartitionSpec spec) {
        return false;
    }

    @Override
    public List<String> listFunctions(String database) {
        return List.of();
    }

    @Override
    public CatalogFunction getFunction(ObjectPath path) throws FunctionNotExistException {
        throw new FunctionNotExistException(SqlOptions.IDENTIFIER, path);
    }

    @Override
    public boolean functionExists(ObjectPath path) {
        return false;
    }

    @Override
    public CatalogTableStatistics getTableStatistics(ObjectPath table) {
        return CatalogTableStatistics.UNKNOWN;
    }

    @Override
    public CatalogColumnStatistics getTableColumnStatistics(ObjectPath table) {
        return CatalogColumnStatistics.UNKNOWN;
    }

    @Override
    public CatalogTableStatistics getPartitionStatistics(ObjectPath table, CatalogPartitionSpec spec) {
        return CatalogTableStatistics.UNKNOWN;
    }

    @Override
    public CatalogColumnStatistics getPartitionColumnStatistics(ObjectPath table, CatalogPartitionSpec spec) {
        return CatalogColumnStatistics.UNKNOWN;
    }

    @Override
    public void createDatabase(String name, CatalogDatabase database, boolean ifNotExists) {
        throw readOnly();
    }

    @Override
    public void dropDatabase(String name, boolean ifExists, boolean cascade) {
        throw readOnly();
    }

    @Override
    public void alterDatabase(String name, CatalogDatabase database, boolean ifExists) {
        throw readOnly();
    }

    @Override
    public void dropTable(ObjectPath table, boolean ifExists) {
        throw readOnly();
    }

    @Override
    public void renameTable(ObjectPath table, String name, boolean ifExists) {
        throw readOnly();
    }

    @Override
    public void createTable(ObjectPath table, CatalogBaseTable definition, boolean ifNotExists) {
        throw readOnly();
    }

    @Override
    public void alterTable(ObjectPath table, CatalogBaseTable definition, boolean ifExists) {
        throw readOnly();
    }

    @Override
    public void createPartition(
            ObjectPath table, CatalogPartitionSpec spec, CatalogPartition partition, boolean ifNotExists) {
        throw readOnly();
    }

    @Override
    public void dropPartition(ObjectPath table, CatalogPartitionSpec spec, boolean ifExists) {
        throw readOnly();
    }

    @Override
    public void alterPartition(
            ObjectPath table, CatalogPartitionSpec spec, CatalogPartition partition, boolean ifExists) {
        throw readOnly();
    }

    @Override
    public void createFunction(ObjectPath path, CatalogFunction function, boolean ifNotExists) {
        throw readOnly();
    }

    @Override
    public void alterFunction(ObjectPath path, CatalogFunction function, boolean ifExists) {
        throw readOnly();
    }

    @Override
    public void dropFunction(ObjectPath path, boolean ifExists) {
        throw readOnly();
    }

    @Override
    public void alterTableStatistics(ObjectPath table, CatalogTableStatistics statistics, boolean ifExists) {
        throw readOnly();
    }

    @Override
    public void alterTableColumnStatistics(ObjectPath table, CatalogColumnStatistics statistics, boolean ifExists) {
        throw readOnly();
    }

    @Override
    public void alterPartitionStatistics(
            ObjectPath table, CatalogPartitionSpec spec, CatalogTableStatistics statistics, boolean ifExists) {
        throw readOnly();
    }

    @Override
    public void alterPartitionColumnStatistics(
            ObjectPath table, CatalogPartitionSpec spec, CatalogColumnStatistics statistics, boolean ifExists) {
        throw readOnly();
    }
}
