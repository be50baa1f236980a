package dev.literatim.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.literatim.bytes.Cursor;
import dev.literatim.schema.DataType;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One row's values, by the names that its columns had at that moment. Names are compared without regard to case, as
 * MySQL does.
 */
public final class Values {
    /** The place in the table's key counts from 1, and is 0 for a column outside it. */
    record Field(String name, DataType type, boolean unsigned, int placeInKey) {}

    private record Cell(Field field, byte @Nullable [] bytes) {}

    private final String table;
    private final List<Cell> cells = new ArrayList<>();

    Values(String table, List<Field> fields, Cursor in) {
        this.table = table;
        for (Field field : fields) {
            int mark = in.u8();
            if (mark != ChangeFormat.ABSENT) {
                cells.add(new Cell(
                        field, mark == ChangeFormat.NULL ? null : in.sized().rest()));
            }
        }
    }

    /** In the table's order. Unless the source's {@code binlog_row_image} is FULL, the log leaves some out. */
    public List<String> names() {
        return cells.stream().map(cell -> cell.field().name()).toList();
    }

    /** The columns that identify the row; empty for a table without a key. */
    public List<String> keyNames() {
        return cells.stream()
                .map(Cell::field)
                .filter(field -> field.placeInKey() > 0)
                .sorted(Comparator.comparingInt(Field::placeInKey))
                .map(Field::name)
                .toList();
    }

    /** The source's type without its sizes, such as {@code varchar} or {@code bigint unsigned}. */
    public String type(String name) {
        Field field = cell(name).field();
        return field.type().sqlName() + (field.unsigned() ? " unsigned" : "");
    }

    /** The value, in the one Java class that its column's type has; null for NULL. */
    public @Nullable Object get(String name) {
        Cell cell = cell(name);
        try {
            return cell.bytes() == null ? null : JavaValues.of(cell.field(), cell.bytes());
        } catch (DateTimeException e) {
            throw new DateTimeException(
                    "%s.%s holds %s, which is not in the calendar.%nRead it with get(\"%2$s\", String.class)."
                            .formatted(table, name, get(name, String.class)),
                    e);
        }
    }

    /** As {@link #get(String)}. A date or a time can also be had as a {@code String}, the way that MySQL prints it. */
    public <T> @Nullable T get(String name, Class<T> type) {
        Cell cell = cell(name);
        Object value = type == String.class && cell.bytes() != null && JavaValues.temporal(cell.field())
                ? new String(cell.bytes(), UTF_8)
                : get(name);
        if (value != null && !type.isInstance(value)) {
            throw new ClassCastException("%s.%s is %s, which is read as %s and not as %s."
                    .formatted(table, name, type(name), value.getClass().getSimpleName(), type.getSimpleName()));
        }
        return type.cast(value);
    }

    private Cell cell(String name) {
        return cells.stream()
                .filter(cell -> cell.field().name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("This row of " + table + " has no column " + name
                        + ". It has " + String.join(", ", names()) + "."));
    }

    @Override
    public String toString() {
        return cells.stream()
                .map(cell -> {
                    String name = cell.field().name();
                    Object value = JavaValues.temporal(cell.field()) ? get(name, String.class) : get(name);
                    return name + "="
                            + (value instanceof byte[] bytes
                                    ? "0x" + HexFormat.of().formatHex(bytes)
                                    : value instanceof float[] vector ? Arrays.toString(vector) : value);
                })
                .collect(joining(", ", "{", "}"));
    }
}
