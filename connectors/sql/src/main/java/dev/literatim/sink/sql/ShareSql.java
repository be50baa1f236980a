package dev.literatim.sink.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.Fields;
import dev.literatim.mapping.Share;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Column;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.text.Transcoder;
import dev.literatim.union.UnionTable;
import java.util.List;

/**
 * SQL for the rows that one source table has in a merged table, a table with deleted rows, or a history.
 *
 * @param table its name in the target, which chooses the types
 */
record ShareSql(SqlSession session, TableName table, String shard) {
    static ShareSql of(Control control, TableName source) {
        Share share = control.mapped().mapping().naming().share(source);
        return new ShareSql(control.session(), share.table(), share.shard());
    }

    String quote(Column column) {
        return session.dialect().quote(column);
    }

    String quote(TableName name) {
        return session.dialect().quote(name);
    }

    /** The condition for all of them. */
    String all() {
        return shard.equals(UnionTable.WHOLE) ? "TRUE" : assigningShard(shard);
    }

    String assigningShard(String name) {
        Column column = ShapedColumns.shard(name);
        return quote(column) + " = " + literal(column, name.getBytes(UTF_8));
    }

    /** For those in which a column such as {@code _deleted_at} is not set yet. */
    String open(Column end) {
        return all() + " AND " + quote(end) + " IS NULL";
    }

    /** For those that the source has. */
    String live(Table mapped) {
        return ShapedColumns.keepsDeleted(mapped) ? open(ShapedColumns.DELETED_AT) : all();
    }

    String time(Column column, long epochMicros) {
        return literal(column, ShapedColumns.cell(epochMicros));
    }

    /** Sets such a column in the rows that lack it. More conditions may follow. */
    String ending(TableName place, Column end, long epochMicros) {
        return "UPDATE " + quote(place) + " SET " + quote(end) + " = " + time(end, epochMicros) + " WHERE " + open(end);
    }

    /** Takes a cell in UTF-8. */
    String literal(Column column, byte[] cell) {
        return assignable(column, encoder(column).encode(cell));
    }

    CellEncoder encoder(Column column) {
        return session.dialect()
                .format()
                .cellEncoder(
                        table, column, charset -> Transcoder.forUnicode(charset).orElseThrow());
    }

    private String assignable(Column column, byte[] field) {
        Table alone = new Table(table, List.of(column), List.of(), List.of(), Collation.BINARY, "", null);
        return session.dialect()
                .rows(session)
                .literal(
                        new PhysicalTable(table, alone),
                        column,
                        Fields.readLine(new Cursor(field)).get(0));
    }

    /** The assignments that give the rows the values of the columns that an ALTER has added. It has been mapped. */
    List<String> fills(SchemaOperation.Alter alter) {
        return alter.after().columns().stream()
                .filter(column -> alter.fills().containsKey(column.id()))
                .map(column -> quote(column) + " = "
                        + assignable(column, requireNonNull(alter.fills().get(column.id()))))
                .toList();
    }
}
