package dev.literatim.encode;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.bytes.Bytes;
import dev.literatim.schema.Column;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Table;
import dev.literatim.text.JsonText;
import java.util.List;

/**
 * Writes one table's rows as JSON objects. Everything but the values is spelled ahead of time, and absent columns are
 * left out.
 */
public final class JsonObjects {
    private static final byte[] NULL = "null".getBytes(UTF_8);

    private final CellEncoder[] encoders;

    /** Each column's name, between a comma and a colon. */
    private final byte[][] names;

    /** Where each member of the last whole row began, and then where that ended. */
    private final int[] members;

    public JsonObjects(List<String> columns, CellEncoder[] encoders) {
        this.encoders = encoders;
        members = new int[encoders.length + 1];
        names = new byte[encoders.length][];
        for (int i = 0; i < names.length; i++) {
            Bytes name = new Bytes().put(',');
            JsonText.putString(columns.get(i), name);
            names[i] = name.put(':').toArray();
        }
    }

    public JsonObjects(Table table, CellEncoder[] encoders) {
        this(table.columns().stream().map(Column::name).toList(), encoders);
    }

    /** The positions of the columns in which {@code null} could stand for NULL or for a JSON document. */
    public static int[] withTwoNulls(Table table) {
        return table.positionsOf(
                table.columns().stream().filter(JsonObjects::hasTwoNulls).toList());
    }

    public static boolean hasTwoNulls(Column column) {
        return column.nullable() && column.type().base() == DataType.JSON;
    }

    public Bytes whole(Row row, Bytes out) {
        int start = out.size();
        for (int column = 0; column < encoders.length; column++) {
            members[column] = out.size();
            member(row, column, out);
        }
        members[encoders.length] = out.size();
        return close(start, out);
    }

    /**
     * For the row after an update, when the row before it has just been written whole to the same buffer. Most columns
     * can be copied from there.
     */
    public Bytes again(Row after, Bytes out) {
        int start = out.size();
        int sameFrom = 0;
        for (int column = 0; column <= encoders.length; column++) {
            if (column == encoders.length || after.changed(column)) {
                int at = out.size();
                int length = members[column] - members[sameFrom];
                if (length > 0) {
                    out.put(out.array(), members[sameFrom], length).array()[at] = ',';
                }
                if (column < encoders.length) {
                    member(after, column, out);
                }
                sameFrom = column + 1;
            }
        }
        return close(start, out);
    }

    /** The earlier values of the columns that an update has changed. */
    public Bytes replaced(Row before, Row after, Bytes out) {
        int start = out.size();
        for (int column = 0; column < encoders.length; column++) {
            if (after.changed(column)) {
                member(before, column, out);
            }
        }
        return close(start, out);
    }

    public Bytes some(Row row, int[] columns, Bytes out) {
        int start = out.size();
        for (int column : columns) {
            member(row, column, out);
        }
        return close(start, out);
    }

    /** With a comma in front. */
    public void member(Row row, int column, Bytes out) {
        Row.Content content = row.content(column);
        if (content == Row.Content.VALUE) {
            row.write(column, encoders[column], out.put(names[column]));
        } else if (content == Row.Content.NULL) {
            out.put(names[column]).put(NULL);
        } else if (content == Row.Content.EDITS) {
            throw new IllegalStateException("There is no document to edit");
        }
    }

    private static Bytes close(int start, Bytes out) {
        if (out.size() == start) {
            out.put('{');
        }
        out.array()[start] = '{';
        return out.put('}');
    }
}
