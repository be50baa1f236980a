package dev.literatim.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.Unfit;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Fill;
import dev.literatim.schema.TableName;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetDecoder;
import java.util.List;

/** Says that some latin1 columns hold UTF-8, as they do after an application has written that to them unconverted. */
public record Encoding(ColumnPattern columns) implements Serializable {
    /** No other collation is sure to keep apart all keys that the source does. */
    private static final Collation UTF8 = Collation.named("utf8mb4_bin");

    /** From {@code columns=utf8}. Throws {@link IllegalArgumentException} with a message for the user. */
    public static Encoding parse(String text, String database) {
        String[] halves = text.split("=", 2);
        if (halves.length < 2 || !halves[1].strip().matches("(?i)utf-?8|utf8mb4")) {
            throw new IllegalArgumentException("write it as DB.TABLE.COLUMN=utf8");
        }
        return new Encoding(ColumnPattern.parse(halves[0], database));
    }

    /** A pattern passes over the columns that are not latin1 text. */
    public boolean covers(TableName table, Column column) {
        return column.type().family() == DataType.Family.TEXT
                && column.type().charset().equals("latin1")
                && columns.matches(table, column.name());
    }

    /** A default that is not UTF-8 is left to its text. */
    static Column applied(Column column) {
        ColumnType type = column.type();
        Column changed = column.withType(
                new ColumnType(type.base(), type.length(), type.scale(), false, false, UTF8, List.of()));
        return column.fill() instanceof Fill.Constant constant
                        && !isUtf8(UTF_8.newDecoder(), constant.cell(), 0, constant.cell().length)
                ? changed.withDefault(new Fill.Computed(), column.defaultText())
                : changed;
    }

    /** It belongs to one thread. */
    public static CellEncoder checking(CellEncoder next) {
        CharsetDecoder strict = UTF_8.newDecoder();
        return (cell, offset, length, out) -> {
            if (!isUtf8(strict, cell, offset, length)) {
                throw new Unfit(
                        "bytes that are not UTF-8, though --encoding says that they are",
                        "If the column holds latin1, take it out of --encoding. If only some rows do, correct those on the source, and copy the table again with `literatim recopy`.");
            }
            next.write(cell, offset, length, out);
        };
    }

    private static boolean isUtf8(CharsetDecoder strict, byte[] bytes, int offset, int length) {
        try {
            strict.decode(ByteBuffer.wrap(bytes, offset, length));
            return true;
        } catch (CharacterCodingException e) {
            return false;
        }
    }

    @Override
    public String toString() {
        return columns + "=utf8";
    }
}
