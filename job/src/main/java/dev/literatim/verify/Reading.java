package dev.literatim.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.mapping.Mask;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.Table;
import dev.literatim.sink.postgres.PostgresDialect;
import dev.literatim.sink.sql.SqlTarget;
import dev.literatim.source.server.SourceSql;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How one column is asked for on each side, and brought to one form. */
record Reading(Side source, Side target, Look look) {
    record Side(String expression, Spelling spelling) {
        static Side plain(String expression) {
            return new Side(expression, Spelling.SAME);
        }
    }

    /** How the common form is shown to a person. */
    enum Look {
        NUMBER,
        DOUBLE,
        TEXT,
        BYTES;

        String show(byte @Nullable [] value) {
            if (value == null) {
                return "NULL";
            }
            if (this == DOUBLE && value.length == Double.BYTES) {
                return Double.toString(ByteBuffer.wrap(value).getDouble());
            }
            String text = new String(value, UTF_8);
            if (this == BYTES
                    || text.substring(0, Math.max(0, text.length() - 1)).contains("\uFFFD")) {
                return "0x" + HexFormat.of().formatHex(value);
            }
            return this == NUMBER
                    ? text
                    : "'"
                            + Pattern.compile("\\p{Cc}")
                                    .matcher(text)
                                    .replaceAll(control -> "\\\\x%02x"
                                            .formatted((int) control.group().charAt(0)))
                            + "'";
        }
    }

    static Reading alike(String source, String target, Spelling spelling, Look look) {
        return new Reading(new Side(source, spelling), new Side(target, spelling), look);
    }

    /** One reading for each column of the target's table. They belong to one comparison. */
    static List<Reading> of(SqlTarget target, Table table, Table mapped) {
        return mapped.columns().stream()
                .map(copy -> {
                    Column column = table.column(copy.id());
                    Optional<Mask> mask = target.mapping().mask(table.name(), column.name());
                    String name = SourceSql.name(column.name());
                    Reading reading = target.dialect() instanceof PostgresDialect postgres
                            ? new PostgresReadings(postgres).of(name, mapped, copy)
                            : MySqlReadings.of(name, target.dialect().quote(copy), copy.type());
                    return mask.map(one ->
                                    new Reading(masked(name, column.type(), one), reading.target(), reading.look()))
                            .orElse(reading);
                })
                .toList();
    }

    private static Side masked(String name, ColumnType type, Mask mask) {
        String value =
                switch (type.family()) {
                    case TEXT, ENUM, SET -> MySqlReadings.utf8(name, type);
                    case INTEGER, DECIMAL, YEAR -> name + " + 0";
                    default -> name;
                };
        return new Side(
                mask instanceof Mask.Hash ? value : "IF(" + name + " IS NULL, NULL, 1)", mask.replacer()::encode);
    }
}
