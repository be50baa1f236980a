package dev.literatim.table;

import dev.literatim.config.Password;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.jspecify.annotations.Nullable;

/** Makes the tables that have {@code 'connector' = 'literatim'}. */
public final class ConnectorFactory implements DynamicTableSourceFactory, DynamicTableSinkFactory {
    @Override
    public String factoryIdentifier() {
        return SqlOptions.IDENTIFIER;
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return declared(List.of(SqlOptions.SOURCE, SqlOptions.TABLE));
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return declared(SqlOptions.COMMON.subList(1, SqlOptions.COMMON.size()));
    }

    static Set<ConfigOption<?>> declared(List<String> names) {
        return names.stream()
                .map(name -> ConfigOptions.key(name).stringType().noDefaultValue())
                .collect(Collectors.toSet());
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        return table(context, null);
    }

    /** @param known the password, if no option gives one */
    static DynamicTableSource table(Context context, @Nullable Password known) {
        Map<String, String> given = context.getCatalogTable().getOptions();
        return new SourceTable(
                () -> new SqlOptions(given, List.of(FactoryUtil.CONNECTOR.key(), SqlOptions.TABLE), known),
                context.getCatalogTable().getResolvedSchema(),
                context.getConfiguration().get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH);
    }

    /** Without this, Flink would refuse an INSERT itself, and show all the table's options. */
    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        return new NoSink(context.getObjectIdentifier().asSummaryString());
    }

    private record NoSink(@Override String asSummaryString) implements DynamicTableSink {
        @Override
        public ChangelogMode getChangelogMode(ChangelogMode requested) {
            throw readOnly();
        }

        @Override
        public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
            throw readOnly();
        }

        @Override
        public DynamicTableSink copy() {
            return this;
        }

        private ValidationException readOnly() {
            return new ValidationException(
                    asSummaryString + " can only be read. Write to MySQL through Flink's JDBC connector.");
        }
    }
}
