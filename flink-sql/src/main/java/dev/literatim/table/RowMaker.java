package dev.literatim.table;

import dev.literatim.bytes.Cursor;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Makes Flink's rows of a scan's changes. */
final class RowMaker {
    private final List<Function<Cursor, Object>> readers;
    private final List<Metadata> metadata;
    private final @Nullable TableName only;

    RowMaker(Scan scan) {
        readers = scan.fields().stream().map(FieldReaders::of).toList();
        metadata = scan.metadata();
        only = scan.tables().only();
    }

    RowData of(RowKind kind, ScanChange change) {
        GenericRowData row = new GenericRowData(kind, readers.size() + metadata.size());
        Cursor in = change.row().copy();
        TableName table = only != null ? only : new TableName(in.utf8(in.packed()), in.utf8(in.packed()));
        for (int i = 0; i < readers.size(); i++) {
            if (in.u8() == FieldEncoders.VALUE) {
                row.setField(i, readers.get(i).apply(in));
            }
        }
        for (int i = 0; i < metadata.size(); i++) {
            row.setField(
                    readers.size() + i,
                    switch (metadata.get(i)) {
                        case OPERATION -> StringData.fromString(change.kind().operation);
                        case TIME -> TimestampData.fromEpochMillis(change.epochMillis());
                        case POSITION -> position(change.origin().copy());
                        case DATABASE -> StringData.fromString(table.database());
                        case TABLE -> StringData.fromString(table.table());
                    });
        }
        return row;
    }

    private static @Nullable StringData position(Cursor origin) {
        origin.take(Long.BYTES);
        return origin.hasMore() ? StringData.fromBytes(origin.rest()) : null;
    }
}
