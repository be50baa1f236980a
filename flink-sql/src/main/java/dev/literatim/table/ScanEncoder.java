package dev.literatim.table;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.Row;
import dev.literatim.encode.RowEncoder;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType.Family;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.text.Transcoder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;

/**
 * Spells one table's changes for one scan. Each is the scan's number and a bucket, in two bytes each, and a sized
 * {@link ScanChange}. All the changes of one row have one bucket, and so stay in order.
 */
final class ScanEncoder implements RowEncoder {
    /** Enough for a bucket's rows to fit into memory, and few enough for a packet to have several rows. */
    static final int BUCKETS = 1 << 10;

    private static final int LONGEST_IDENTITY = 32;
    private static final Cursor NOTHING = new Cursor(new byte[0]);

    private final int number;
    private final Scan scan;
    private final byte[] name;
    private final Columns fields;
    private final Columns identity;
    private final int[] keys;
    private final boolean versioned;
    private final boolean everyUpdate;

    /**
     * An integer's last two digits do not choose the bucket. So neighbouring rows travel together, as a join's state
     * likes them.
     */
    private final int unhashed;

    private final CRC32C checksum = new CRC32C();
    private final Bytes before = new Bytes();
    private final Bytes after = new Bytes();
    private final Bytes identified = new Bytes();
    private Cursor origin = NOTHING;

    ScanEncoder(int number, Scan scan, Table table, Function<String, Transcoder> transcoders) {
        this.number = number;
        this.scan = scan;
        name = ScanChange.nameOf(scan, table.name());
        List<Column> identifying = scan.identity(table);
        versioned = scan.isVersioned();
        everyUpdate = scan.hasOrigins() || scan.options().appends();
        unhashed = !identifying.isEmpty()
                        && identifying.get(identifying.size() - 1).type().family() == Family.INTEGER
                ? 2
                : 0;
        fields = new Columns(table, scan.columns(table), scan.fields(), transcoders);
        identity = new Columns(
                table,
                identifying,
                identifying.stream().map(ScanEncoder::identifying).toList(),
                transcoders);
        keys = table.positionsOf(Stream.concat(
                        identifying.stream(),
                        scan.key().stream().map(key -> table.findColumn(key).orElseThrow()))
                .toList());
    }

    /** A field that holds any value of the column, and whose bytes stay the same when the column is widened. */
    static Field identifying(Column column) {
        ColumnType type = column.type();
        DataType form =
                switch (type.family()) {
                    case FLOAT, DOUBLE -> DataTypes.DOUBLE();
                    case TEXT, BYTES, BIT, GEOMETRY, VECTOR -> DataTypes.BYTES();
                    default -> DataTypes.STRING();
                };
        return new Field(column.name(), form.getLogicalType());
    }

    @Override
    public void from(String position, long epochMillis, boolean cascaded) {
        // A copied row has been there since nobody knows when.
        origin = ScanChange.origin(scan, position, position.isEmpty() ? 0 : epochMillis);
    }

    @Override
    public void copied(Row row, Bytes out) {
        change(ScanChange.Kind.READ, row, fields.write(row, after), out);
    }

    @Override
    public void inserted(Row row, Bytes out) {
        change(ScanChange.Kind.INSERT, row, fields.write(row, after), out);
    }

    @Override
    public void deleted(Row row, Bytes out) {
        change(ScanChange.Kind.DELETE, row, fields.write(row, before), out);
    }

    @Override
    public void updated(Row old, Row row, Bytes out) {
        boolean moves = row.changed(keys);
        if (moves || everyUpdate || row.changed(fields.positions)) {
            change(
                    moves ? ScanChange.Kind.MOVED_OUT : ScanChange.Kind.UPDATE_BEFORE,
                    old,
                    fields.write(old, before),
                    out);
            change(moves ? ScanChange.Kind.MOVED_IN : ScanChange.Kind.UPDATE_AFTER, row, fields.write(row, after), out);
        }
    }

    private void change(ScanChange.Kind kind, Row row, Cursor spelled, Bytes out) {
        Cursor which = identity.write(row, identified);
        checksum.reset();
        checksum.update(which.array(), 0, Math.max(0, which.remaining() - unhashed));
        int mark = out.putFixed(number, 2)
                .putFixed(checksum.getValue() % BUCKETS, 2)
                .openSized();
        new ScanChange(kind, origin, versioned ? shortened(which) : NOTHING, spelled)
                .write(out)
                .closeSized(mark);
    }

    private static Cursor shortened(Cursor identity) {
        try {
            return identity.remaining() < LONGEST_IDENTITY
                    ? identity
                    : new Cursor(MessageDigest.getInstance("SHA-256").digest(identity.rest()));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Some of the table's columns, each in a field's form. */
    private final class Columns {
        private final Table table;
        private final List<Field> forms;
        private final int[] positions;
        private final CellEncoder[] encoders;

        Columns(Table table, List<Column> columns, List<Field> forms, Function<String, Transcoder> transcoders) {
            this.table = table;
            this.forms = forms;
            positions = table.positionsOf(columns);
            encoders = IntStream.range(0, positions.length)
                    .mapToObj(i -> new FieldEncoders(columns.get(i).type(), forms.get(i))
                            .encoder(
                                    scan.options().recodes(table.name(), columns.get(i)),
                                    scan.options().nullForZeroDates(),
                                    transcoders))
                    .toArray(CellEncoder[]::new);
        }

        Cursor write(Row row, Bytes out) {
            out.clear().put(name);
            for (int i = 0; i < positions.length; i++) {
                Row.Content content = row.content(positions[i]);
                if (content == Row.Content.VALUE) {
                    row.write(positions[i], encoders[i], out.put(FieldEncoders.VALUE));
                } else if (content != Row.Content.NULL) {
                    throw new IllegalStateException("A row of " + table.name() + " lacks "
                            + forms.get(i).name());
                } else if (forms.get(i).type().isNullable()) {
                    out.put(FieldEncoders.NULL);
                } else {
                    throw new Refusal(
                            "%s.%s holds NULL, and the query has it as NOT NULL.%nDeclare it without NOT NULL, as a catalog does when the query is planned again."
                                    .formatted(table.name(), forms.get(i).name()));
                }
            }
            return new Cursor(out.array(), 0, out.size());
        }
    }
}
