package dev.literatim.table;

import dev.literatim.config.UsageError;
import dev.literatim.flink.sequence.ReadOptions;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.connector.source.abilities.SupportsSourceWatermark;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.RowType;

/**
 * A table as the planner sees it. Its options are not judged until the planner asks for its changelog: a failure in a
 * factory would be shown with all the options, and so with any password in the URL.
 */
final class SourceTable
        implements ScanTableSource, SupportsProjectionPushDown, SupportsReadingMetadata, SupportsSourceWatermark {
    private final Supplier<SqlOptions> options;
    private final ResolvedSchema schema;
    private final boolean batch;
    private List<Field> fields;
    private List<Metadata> metadata = List.of();
    private DataType produced;
    private boolean watermarks;

    SourceTable(Supplier<SqlOptions> options, ResolvedSchema schema, boolean batch) {
        this.options = options;
        this.schema = schema;
        this.batch = batch;
        produced = schema.toPhysicalRowDataType();
        fields = fieldsOf(produced);
    }

    private static List<Field> fieldsOf(DataType row) {
        return ((RowType) row.getLogicalType())
                .getFields().stream()
                        .map(field -> new Field(field.getName(), field.getType()))
                        .toList();
    }

    @Override
    public ChangelogMode getChangelogMode() {
        return OptionWording.planning(() -> options.get().rows().appends()) || batch
                ? ChangelogMode.insertOnly()
                : ChangelogMode.all();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        ReadOptions read = OptionWording.planning(() -> options.get().read());
        Scan scan = OptionWording.planning(() -> scan(options.get()));
        TypeInformation<RowData> type = context.createTypeInformation(produced);
        return new DataStreamScanProvider() {
            @Override
            public DataStream<RowData> produceDataStream(ProviderContext ids, StreamExecutionEnvironment flink) {
                return ScanGraph.add(scan, read, type, ids, flink);
            }

            @Override
            public boolean isBounded() {
                return batch;
            }
        };
    }

    private Scan scan(SqlOptions given) {
        RowOptions rows = given.rows();
        TableSelection tables = given.tables();
        List<String> key =
                schema.getPrimaryKey().map(UniqueConstraint::getColumns).orElse(List.of());
        if (!key.isEmpty() && rows.appends()) {
            throw new UsageError(
                    "With 'changelog' = 'append' a key comes once for each change. Declare the table without PRIMARY KEY, or give the option to its catalog.");
        } else if (!key.isEmpty() && tables.only() == null) {
            throw new UsageError(
                    "'table' has a wildcard, and two tables may hold the same key. Declare the table without PRIMARY KEY.");
        } else if (batch && !rows.copied()) {
            throw new UsageError(
                    "A batch job reads a snapshot, and no binlog. Leave out 'from' and 'mode', or run in streaming mode.");
        } else if (watermarks
                && !schema.getWatermarkSpecs().stream()
                        .allMatch(watermark -> isChangeTime(watermark.getRowtimeAttribute()))) {
            throw new UsageError(
                    "SOURCE_WATERMARK() goes by the binlog's time. Declare its column as TIMESTAMP_LTZ(3) METADATA FROM 'time' VIRTUAL.");
        }
        boolean readsKey = fields.stream().map(Field::name).toList().containsAll(key);
        return new Scan(
                tables,
                fields,
                readsKey ? key : List.of(),
                metadata,
                rows,
                watermarks
                        ? Scan.Watermarks.SOURCE
                        : schema.getWatermarkSpecs().isEmpty() ? Scan.Watermarks.NONE : Scan.Watermarks.OF_COLUMN,
                batch);
    }

    private boolean isChangeTime(String name) {
        return schema.getColumn(name).orElseThrow() instanceof Column.MetadataColumn column
                && column.getMetadataKey().orElse(name).equals(Metadata.TIME.key())
                && column.getDataType().getLogicalType() instanceof LocalZonedTimestampType time
                && time.getPrecision() == 3;
    }

    @Override
    public boolean supportsNestedProjection() {
        return false;
    }

    @Override
    public void applyProjection(int[][] projected, DataType producedType) {
        fields = List.copyOf(fieldsOf(producedType).subList(0, projected.length));
        produced = producedType;
    }

    @Override
    public Map<String, DataType> listReadableMetadata() {
        return Metadata.types();
    }

    @Override
    public void applyReadableMetadata(List<String> keys, DataType producedType) {
        metadata = keys.stream().map(Metadata::named).toList();
        produced = producedType;
    }

    @Override
    public void applySourceWatermark() {
        watermarks = true;
    }

    @Override
    public DynamicTableSource copy() {
        SourceTable copy = new SourceTable(options, schema, batch);
        copy.fields = fields;
        copy.metadata = metadata;
        copy.produced = produced;
        copy.watermarks = watermarks;
        return copy;
    }

    @Override
    public String asSummaryString() {
        return SqlOptions.IDENTIFIER;
    }
}
