package dev.literatim.capture.signal;

import dev.literatim.change.LoggedRows;
import dev.literatim.schema.TableName;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;

/** Counts the rows that are read, by table and operation. A reader's threads share one. */
public final class RowMeter {
    /** Each table makes up to four series in a metrics system, so any beyond these are counted together. */
    private static final int MOST_TABLES = 500;

    private static final TableName OTHERS = new TableName("*", "*");

    public enum Operation {
        COPY,
        INSERT,
        UPDATE,
        DELETE;

        public static Operation of(LoggedRows.Kind kind) {
            return switch (kind) {
                case COPY -> COPY;
                case INSERT -> INSERT;
                case UPDATE, PARTIAL_UPDATE -> UPDATE;
                case DELETE -> DELETE;
            };
        }
    }

    private final MetricGroup group;
    private final Map<TableName, Map<Operation, Counter>> counters = new HashMap<>();

    public RowMeter(MetricGroup group) {
        this.group = group;
    }

    /** Only one thread may use the counters of one operation. */
    public synchronized Counter counter(TableName table, Operation operation) {
        TableName counted = counters.size() < MOST_TABLES || counters.containsKey(table) ? table : OTHERS;
        Map<Operation, Counter> own = counters.computeIfAbsent(counted, unused -> new EnumMap<>(Operation.class));
        return own.computeIfAbsent(
                operation,
                unused -> group.addGroup("database", counted.database())
                        .addGroup("table", counted.table())
                        .addGroup("op", operation.name().toLowerCase(Locale.ROOT))
                        .counter("rows"));
    }
}
