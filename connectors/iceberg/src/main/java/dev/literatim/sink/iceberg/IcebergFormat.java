package dev.literatim.sink.iceberg;

import dev.literatim.bytes.Bytes;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.Format;
import dev.literatim.encode.Row;
import dev.literatim.encode.RowEncoder;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.Fill;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.text.Transcoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Spells a copied row as its sized cells. A logged change is one or two entries: a byte that says whether it adds a
 * row, the {@link RowKey}, and the sized cells if it does. Like a stream of events, the target takes whole rows, each
 * once.
 */
record IcebergFormat(boolean datesAsText, Map<TableName, FileLayout> layouts) implements Format {
    static final int ADDS = 1;

    /**
     * The entry has the cells and no key. A shard without a key is identified by all the merged table's fields, which
     * only the writer knows.
     */
    static final int UNKEYED = 2;

    FileLayout layoutOf(TableName table) {
        return layouts.getOrDefault(table, FileLayout.PLAIN);
    }

    Type typeOf(Column column) {
        return ColumnCodec.typeOf(column.type(), datesAsText && !ShapedColumns.isAdded(column));
    }

    /** The columns that a {@link RowKey} is made of. */
    static List<Column> identity(Table table) {
        return table.rowKey().isPresent() ? table.keyColumns() : table.columns();
    }

    @Override
    public CellEncoder cellEncoder(TableName table, Column column, Function<String, Transcoder> transcoders) {
        return ColumnCodec.encoder(column.type(), typeOf(column), transcoders);
    }

    @Override
    public RowEncoder rowEncoder(Table table, Function<String, Transcoder> transcoders) {
        return new Encoder(
                cellEncoders(table, transcoders),
                table.positionsOf(table.columns()),
                table.positionsOf(identity(table)),
                table.rowKey().isEmpty() && ShapedColumns.shardOf(table).isPresent(),
                new Bytes());
    }

    @Override
    public boolean holdsTables() {
        return false;
    }

    @Override
    public boolean losesDroppedColumns() {
        return true;
    }

    @Override
    public boolean commitsRarely() {
        return true;
    }

    /** A table's files lie under its name. */
    @Override
    public boolean followsRenames() {
        return false;
    }

    @Override
    public String choicesFor(Table table) {
        StringBuilder choices = new StringBuilder();
        for (Column column : table.columns()) {
            String own = (typeOf(column).equals(ColumnCodec.typeOf(column.type(), false)) ? "" : "text;")
                    + layoutOf(table.name()).choicesFor(column.name());
            choices.append(own.isEmpty() ? "" : column.id() + ":" + own);
        }
        return choices.toString();
    }

    @Override
    public Map<String, TableName> tablesNamed() {
        return layouts.keySet().stream()
                .collect(Collectors.toMap(
                        table -> (layoutOf(table).partition().isEmpty() ? "--sort-order " : "--partition ") + table,
                        table -> table));
    }

    @Override
    public void requireFit(Table table) {
        Map<String, String> stored = new HashMap<>();
        for (Column column : table.columns()) {
            String other = stored.put(AvroSchemaUtil.makeCompatibleName(column.name()), column.name());
            if (other != null) {
                throw new Refusal(
                        "The columns %s and %s of %s would have one name in Parquet.%nGive one of them another with --rename."
                                .formatted(other, column.name(), table.name()));
            }
        }
        try {
            TableShape.fresh(table, this);
        } catch (IllegalArgumentException | ValidationException e) {
            throw new Refusal(
                    "--partition or --sort-order does not fit %s: %s.%nChange the rule for that table. If the source has renamed the column, run once without the rule."
                            .formatted(table.name(), e.getMessage()));
        }
    }

    /** Format 2 has no defaults: the old files show NULL in a new column. */
    @Override
    public @Nullable String obstacle(Table before, Table after) {
        if ((ShapedColumns.keepsDeleted(after) || ShapedColumns.shardOf(after).isPresent())
                && before.columns().stream()
                        .anyMatch(former -> after.findColumn(former.id()).isEmpty())) {
            return "its rows must lose a column that other rows keep";
        }
        for (Column column : after.columns()) {
            Column former = before.findColumn(column.id()).orElse(null);
            if (former == null && !(column.fill() instanceof Fill.Null)) {
                return "the new column " + column.name() + " has a value in the old rows";
            } else if (former != null && !keepsValues(former, column)) {
                return "Iceberg cannot promote the type of " + column.name();
            }
        }
        return null;
    }

    boolean keepsValues(Column former, Column column) {
        ColumnType from = former.type();
        ColumnType to = column.type();
        return TypeUtil.isPromotionAllowed(typeOf(former), typeOf(column).asPrimitiveType())
                && (typeOf(column).typeId() != Type.TypeID.STRING
                        || (from.scale() == to.scale()
                                && from.zerofill() == to.zerofill()
                                && (!to.zerofill() || from.length() == to.length())));
    }

    private record Encoder(CellEncoder[] encoders, int[] all, int[] identity, boolean unkeyed, Bytes scratch)
            implements RowEncoder {
        @Override
        public void from(String gtid, long epochMillis, boolean cascaded) {}

        @Override
        public void copied(Row row, Bytes out) {
            int mark = out.openSized();
            cells(row, all, out).closeSized(mark);
        }

        @Override
        public void copiedInLog(Row row, Bytes out) {
            inserted(row, out);
        }

        @Override
        public void inserted(Row row, Bytes out) {
            copied(row, unkeyed ? out.put(ADDS | UNKEYED) : key(row).write(out.put(ADDS)));
        }

        @Override
        public void updated(Row before, Row after, Bytes out) {
            deleted(before, out);
            inserted(after, out);
        }

        @Override
        public void deleted(Row row, Bytes out) {
            if (unkeyed) {
                copied(row, out.put(UNKEYED));
            } else {
                key(row).write(out.put(0));
            }
        }

        private RowKey key(Row row) {
            return RowKey.of(cells(row, identity, scratch.clear()));
        }

        private Bytes cells(Row row, int[] columns, Bytes out) {
            for (int column : columns) {
                switch (row.content(column)) {
                    case VALUE -> row.write(column, encoders[column], out.put(1));
                    case NULL -> out.put(0);
                    case ABSENT, EDITS -> throw new IllegalStateException("A row lacks its column " + column);
                }
            }
            return out;
        }
    }
}
