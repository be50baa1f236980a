package dev.literatim.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.bytes.Damaged;
import dev.literatim.encode.Row;
import dev.literatim.encode.Unfit;
import dev.literatim.schema.Column;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import java.util.HexFormat;
import java.util.function.Predicate;

/** Words the refusal of a row, so that the user can find it. */
final class RowRefusals {
    private static final int LONGEST_SHOWN = 80;

    private RowRefusals() {}

    static Refusal unfit(Table table, Predicate<Column> hidden, RowImage row, Unfit unfit, String where) {
        String column =
                table.name() + "." + table.columns().get(row.failedColumn()).name();
        String remedy = unfit.remedy().isEmpty()
                ? "The table was probably altered with sql_log_bin off. Run: literatim recopy " + table.name()
                : unfit.remedy().replace("DB.TABLE.COLUMN", column);
        return new Refusal("%s holds %s (%s%s).%n%s"
                        .formatted(column, unfit.getMessage(), key(table, hidden, row), where, remedy))
                .about(table.name());
    }

    static Refusal damaged(Table table, int column, Damaged damage, String where) {
        String place = table.name()
                + (column < 0 ? "" : "." + table.columns().get(column).name());
        return new Refusal(
                        "%s has %s (%s).%nThe log is damaged, or the table was altered with sql_log_bin off. Run: literatim recopy %s"
                                .formatted(place, damage.getMessage(), where, table.name()))
                .about(table.name());
    }

    private static String key(Table table, Predicate<Column> hidden, RowImage row) {
        StringBuilder key = new StringBuilder();
        for (int position : table.positionsOf(table.keyColumns())) {
            if (row.content(position) == Row.Content.VALUE) {
                Column column = table.columns().get(position);
                key.append(column.name())
                        .append(" = ")
                        .append(hidden.test(column) ? "(masked)" : shown(column, row.cellForm(position)))
                        .append(", ");
            }
        }
        return key.toString();
    }

    private static String shown(Column column, byte[] cell) {
        String text = new String(cell, UTF_8);
        boolean readable =
                column.type().family() != DataType.Family.BYTES && text.chars().noneMatch(c -> c < ' ' || c == 0xFFFD);
        String shown = readable ? text : "0x" + HexFormat.of().formatHex(cell);
        return shown.length() > LONGEST_SHOWN ? shown.substring(0, LONGEST_SHOWN) + "…" : shown;
    }
}
