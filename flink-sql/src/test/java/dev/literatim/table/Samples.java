package dev.literatim.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.bytes.Bytes;
import dev.literatim.encode.Cell;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.Row;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Fill;
import dev.literatim.schema.Index;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.text.JsonEdit;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/** Tables, scans and rows, without a server. */
final class Samples {
    static final TableName NAME = new TableName("d", "t");
    static final Collation UTF8 = Collation.named("utf8mb4_bin");

    private Samples() {}

    /** As in {@code INT}, {@code DECIMAL 6 2} or {@code BIGINT unsigned}. */
    static ColumnType type(String text) {
        String[] words = (text.replace(" unsigned", "") + " 0 0").split(" ", -1);
        DataType base = DataType.valueOf(words[0]);
        return new ColumnType(
                base,
                Integer.parseInt(words[1]),
                Integer.parseInt(words[2]),
                text.endsWith("unsigned"),
                false,
                base.family() == DataType.Family.TEXT ? UTF8 : null,
                List.of());
    }

    /** Each column is its id, name and type. Those whose names begin with k are the key. */
    static Table table(String columns) {
        List<Column> all = Stream.of(columns.split(", "))
                .map(column -> column.split(" ", 3))
                .map(words -> new Column(
                        Integer.parseInt(words[0]),
                        words[1],
                        type(words[2]),
                        true,
                        new Fill.Null(),
                        null,
                        null,
                        false,
                        false))
                .toList();
        List<Index.Part> key = all.stream()
                .filter(column -> column.name().startsWith("k"))
                .map(column -> new Index.Part(column.id(), 0, false))
                .toList();
        return new Table(
                NAME,
                all,
                key.isEmpty() ? List.of() : List.of(new Index("PRIMARY", Index.Kind.PRIMARY, key, false, false)),
                List.of(),
                UTF8,
                "innodb",
                null);
    }

    static Field field(String name, String type) {
        return new Field(name, LogicalTypeParser.parse(type, Samples.class.getClassLoader()));
    }

    static Scan scan(List<Field> fields, List<String> key, List<Metadata> metadata) {
        return new Scan(
                TableSelection.of(NAME),
                fields,
                key,
                metadata,
                new RowOptions(false, RowOptions.OnTruncate.RETRACT, false, List.of(), true),
                Scan.Watermarks.NONE,
                false);
    }

    /** @param former the row before an update */
    record Cells(List<Integer> values, List<Integer> former) implements Row {
        @Override
        public Content content(int column) {
            return values.get(column) == null ? Content.NULL : Content.VALUE;
        }

        @Override
        public void write(int column, CellEncoder encoder, Bytes out) {
            out.put(encoder.encode(values.get(column).toString().getBytes(UTF_8)));
        }

        @Override
        public boolean changed(int column) {
            return !Objects.equals(values.get(column), former.get(column));
        }

        @Override
        public boolean complete() {
            return true;
        }

        @Override
        public boolean holdsJsonNull(int column) {
            return false;
        }

        @Override
        public Cell cell(int column) {
            throw new UnsupportedOperationException();
        }

        @Override
        public List<JsonEdit> edits(int column) {
            return List.of();
        }
    }
}
