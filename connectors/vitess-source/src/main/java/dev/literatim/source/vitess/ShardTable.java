package dev.literatim.source.vitess;

import static java.nio.charset.StandardCharsets.UTF_8;

import binlogdata.Binlogdata;
import dev.literatim.bytes.Damaged;
import dev.literatim.ddl.Ddl;
import dev.literatim.ddl.DdlException;
import dev.literatim.schema.CharacterSets;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ServerVersion;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import io.vitess.proto.Query;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One table's rows as one shard sends them, after a FIELD event that fits the table's definition. */
final class ShardTable {
    private final Table table;
    private final String shard;
    private final List<UnaryOperator<byte[]>> copied;
    private final List<UnaryOperator<byte[]>> logged;

    ShardTable(Table table, Binlogdata.FieldEvent fields, CharacterSets charsets) {
        this.table = table;
        shard = fields.getShard();
        Function<VitessCells.Labels, List<UnaryOperator<byte[]>>> cells =
                labels -> ShardColumn.without(table.columns()).stream()
                        .map(column -> VitessCells.of(column.type(), labels, charsets))
                        .toList();
        copied = cells.apply(VitessCells.Labels.STORED);
        logged = cells.apply(fields.getEnumSetStringValues() ? VitessCells.Labels.UTF8 : VitessCells.Labels.NUMBERS);
    }

    /** How the event differs from the definition, if it does. */
    static Optional<String> difference(
            Table table, Binlogdata.FieldEvent event, ServerVersion server, CharacterSets charsets) {
        List<Column> columns = ShardColumn.without(table.columns());
        List<String> names =
                event.getFieldsList().stream().map(Query.Field::getName).toList();
        if (!names.equals(columns.stream().map(Column::name).toList())) {
            return Optional.of("the stream gives it the columns " + names);
        }
        return IntStream.range(0, names.size())
                .filter(i -> !fits(
                        columns.get(i).type(), event.getFields(i).getColumnType(), table.name(), server, charsets))
                .mapToObj(i -> "the stream gives " + names.get(i) + " the type "
                        + event.getFields(i).getColumnType())
                .findFirst();
    }

    /** All that a FIELD event says of a type. */
    static List<Object> shape(ColumnType type) {
        return List.of(type.base(), type.length(), type.scale(), type.unsigned(), type.members());
    }

    private static boolean fits(
            ColumnType known, String declared, TableName name, ServerVersion server, CharacterSets charsets) {
        try {
            String charset = known.collation() != null && known.members().isEmpty() ? known.charset() : "utf8mb4";
            return shape(Ddl.parseShown(
                                    ("CREATE TABLE t (c " + declared + ") DEFAULT CHARSET=" + charset).getBytes(UTF_8),
                                    name,
                                    server,
                                    charsets,
                                    false)
                            .columns()
                            .get(0)
                            .type())
                    .equals(shape(known));
        } catch (DdlException e) {
            return false;
        }
    }

    List<byte @Nullable []> copied(Query.Row row) {
        return cells(row, copied);
    }

    LoggedChange logged(Binlogdata.RowChange change) {
        requireWhole(change);
        return new LoggedChange(
                change.hasBefore() ? cells(change.getBefore(), logged) : null,
                change.hasAfter() ? cells(change.getAfter(), logged) : null);
    }

    /** In cell form, with the shard's name if the table has a column for it. */
    private List<byte @Nullable []> cells(Query.Row row, List<UnaryOperator<byte[]>> forms) {
        List<byte @Nullable []> cells = Gateway.cells(row);

        if (cells.size() != forms.size()) {
            throw unreadable("a row", "it has " + cells.size() + " values for " + forms.size() + " columns");
        }
        for (int i = 0; i < cells.size(); i++) {
            byte[] cell = cells.get(i);
            try {
                cells.set(i, cell == null ? null : forms.get(i).apply(cell));
            } catch (IllegalArgumentException | ArithmeticException | Damaged e) {
                throw unreadable("a value of " + table.columns().get(i).name(), String.valueOf(e.getMessage()));
            }
        }
        if (table.columns().size() > cells.size()) {
            cells.add(shard.getBytes(UTF_8));
        }
        return cells;
    }

    private void requireWhole(Binlogdata.RowChange change) {
        // Later versions of Vitess mark partial JSON in a field that these stubs do not know.
        if ((change.hasDataColumns()
                        && BitSet.valueOf(change.getDataColumns().getCols().toByteArray())
                                        .nextClearBit(0)
                                < logged.size())
                || !change.getUnknownFields().asMap().isEmpty()) {
            throw unreadable(
                    "a change",
                    "it lacks some values. The shards need binlog_row_image=FULL and an empty binlog_row_value_options");
        }
    }

    private Refusal unreadable(String what, String why) {
        return new Refusal("Shard %s has sent %s in %s that cannot be read: %s.%nRun: literatim recopy %s"
                        .formatted(shard, what, table.name(), why, table.name()))
                .about(table.name());
    }
}
