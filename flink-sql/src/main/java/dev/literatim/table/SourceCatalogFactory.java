package dev.literatim.table;

import java.util.List;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.factories.CatalogFactory;

/** Makes the catalogs that have {@code 'type' = 'literatim'}. */
public final class SourceCatalogFactory implements CatalogFactory {
    @Override
    public String factoryIdentifier() {
        return SqlOptions.IDENTIFIER;
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return ConnectorFactory.declared(List.of(SqlOptions.SOURCE));
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return new ConnectorFactory().optionalOptions();
    }

    @Override
    public Catalog createCatalog(Context context) {
        return new SourceCatalog(context.getOptions());
    }
}
