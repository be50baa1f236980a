package dev.literatim.source.vitess;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.literatim.bytes.Cursor;
import dev.literatim.schema.CharacterSets;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import io.vitess.proto.Query;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Stores the last key of a copy, and gives it back to Vitess in a form from which the copy skips no row. */
final class LastKeys {
    private LastKeys() {}

    static String stored(Query.QueryResult key) {
        return Base64.getEncoder().encodeToString(key.toByteArray());
    }

    /**
     * Replaces ENUM and SET labels by their numbers. A tablet sorts by the number, but would compare a label as text.
     */
    static Query.QueryResult toResume(String stored, Table table, CharacterSets charsets) {
        Query.QueryResult.Builder key = parse(stored).toBuilder();
        List<byte @Nullable []> cells = Gateway.cells(key.getRows(0));
        List<Column> columns = ShardColumn.without(table.keyColumns());
        Query.Row.Builder row = Query.Row.newBuilder();
        for (int i = 0; i < columns.size(); i++) {
            ColumnType type = columns.get(i).type();
            byte[] cell = requireNonNull(cells.get(i));
            if (!type.members().isEmpty()) {
                cell = VitessCells.of(type, VitessCells.Labels.STORED, charsets).apply(cell);
                key.setFields(
                        i,
                        Query.Field.newBuilder().setName(columns.get(i).name()).setType(Query.Type.UINT64));
            }
            row.addLengths(cell.length).setValues(row.getValues().concat(ByteString.copyFrom(cell)));
        }
        return key.setRows(0, row).build();
    }

    /** In cell form. */
    static List<Cursor> cells(String stored, List<Column> columns, CharacterSets charsets) {
        List<byte @Nullable []> cells = Gateway.cells(parse(stored).getRows(0));
        return IntStream.range(0, columns.size())
                .mapToObj(i -> new Cursor(VitessCells.of(columns.get(i).type(), VitessCells.Labels.STORED, charsets)
                        .apply(requireNonNull(cells.get(i)))))
                .toList();
    }

    private static Query.QueryResult parse(String stored) {
        try {
            return Query.QueryResult.parseFrom(Base64.getDecoder().decode(stored));
        } catch (InvalidProtocolBufferException e) {
            throw new Refusal(
                    "The pipeline's stored position cannot be read. Start again under another --name with --overwrite.",
                    e);
        }
    }
}
