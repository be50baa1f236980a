package dev.literatim.decode;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.bytes.Decimal;
import dev.literatim.bytes.Floats;
import dev.literatim.change.Layout.LogColumn;
import dev.literatim.change.LogType;
import dev.literatim.encode.CellParser;
import dev.literatim.encode.ValueReader;
import dev.literatim.schema.ColumnType;

/** Reads typed values straight from a binlog row image. It belongs to one thread. */
final class LoggedValues implements ValueReader {
    private final LogColumn logged;
    private final ColumnType type;
    private final CellReader printer;
    private final CellParser parser;
    private final Decimal decimal = new Decimal();
    private final Bytes text = new Bytes(0);

    LoggedValues(LogColumn logged, ColumnType type, CellReader printer) {
        this.logged = logged;
        this.type = type;
        this.printer = printer;
        this.parser = new CellParser(type);
    }

    @Override
    public long asLong(byte[] image, int at, int length) {
        return switch (logged.type()) {
            case TINY, SHORT, INT24, LONG, LONGLONG ->
                type.unsigned() ? Cursor.littleEndian(image, at, length) : signed(image, at, length);
            case YEAR -> year(image, at);
            case ENUM, SET -> Cursor.littleEndian(image, at, length);
            case BIT -> Cursor.bigEndian(image, at, length);
            case DATE -> Temporals.epochDay(image, at, length);
            case TIME -> Temporals.timeMicros(image, at, length);
            case DATETIME -> Temporals.dateTimeMicros(image, at, length);
            case TIMESTAMP -> Temporals.timestampMicros(image, at, length);
            // The formats of OldTemporals are too rare for a second reader.
            default -> {
                printer.read(image, at, length, text.clear());
                yield parser.asLong(text.array(), 0, text.size());
            }
        };
    }

    @Override
    public double asDouble(byte[] image, int at, int length) {
        return logged.type() == LogType.FLOAT || logged.type() == LogType.DOUBLE
                ? Floats.requireFinite(floating(image, at, length))
                : parser.asDouble(image, at, length);
    }

    @Override
    public Decimal asDecimal(byte[] image, int at, int length) {
        return logged.type() == LogType.DECIMAL
                ? PackedDecimal.read(image, at, logged.size(), type.scale(), decimal)
                : parser.asDecimal(image, at, length);
    }

    static long signed(byte[] image, int at, int length) {
        int unused = Long.SIZE - Byte.SIZE * length;
        return (Cursor.littleEndian(image, at, length) << unused) >> unused;
    }

    static int year(byte[] image, int at) {
        return image[at] == 0 ? 0 : 1900 + (image[at] & 0xFF);
    }

    static double floating(byte[] image, int at, int length) {
        long bits = Cursor.littleEndian(image, at, length);
        return length == Float.BYTES ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
    }
}
