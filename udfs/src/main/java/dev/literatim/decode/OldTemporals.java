package dev.literatim.decode;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;

/**
 * Times from before MySQL 5.6, and MariaDB 5.3's fractional ones, which share their type codes. The log does not give
 * their precision, so their width comes from the catalog.
 */
final class OldTemporals {
    private static final int[] TIME_WIDTHS = {3, 4, 4, 5, 5, 5, 6};
    private static final int[] DATETIME_WIDTHS = {8, 6, 6, 7, 7, 7, 8};
    private static final long SECONDS_IN_839_HOURS = 839 * 3600;

    private OldTemporals() {}

    static LoggedCell time(int digits) {
        long perSecond = (long) Math.pow(10, digits);
        return LoggedCell.fixed(TIME_WIDTHS[digits], (image, at, length, cell) -> {
            if (digits == 0) {
                int decimal = ((int) Cursor.littleEndian(image, at, 3) << 8) >> 8;
                putDecimalTime(decimal < 0, Math.abs(decimal), cell);
                return;
            }
            long units = Cursor.bigEndian(image, at, length) - SECONDS_IN_839_HOURS * perSecond;
            Temporals.putSeconds(units < 0, (int) (Math.abs(units) / perSecond), cell);
            cell.put('.').putPadded((int) (Math.abs(units) % perSecond), digits);
        });
    }

    static LoggedCell dateTime(int digits) {
        long perSecond = (long) Math.pow(10, digits);
        return LoggedCell.fixed(DATETIME_WIDTHS[digits], (image, at, length, cell) -> {
            if (digits == 0) {
                long decimal = Cursor.littleEndian(image, at, 8);
                int date = (int) (decimal / 1_000_000);
                Temporals.putDate(date / 10_000, date / 100 % 100, date % 100, cell);
                putDecimalTime(false, (int) (decimal % 1_000_000), cell.put(' '));
                return;
            }
            long units = Cursor.bigEndian(image, at, length);
            int days = (int) (units / perSecond / 86_400);
            Temporals.putDate(days / 32 / 13, days / 32 % 13, days % 32, cell);
            Temporals.putSeconds(false, (int) (units / perSecond % 86_400), cell.put(' '));
            cell.put('.').putPadded((int) (units % perSecond), digits);
        });
    }

    static LoggedCell timestamp(int digits) {
        return LoggedCell.fixed(4 + (digits + 1) / 2, (image, at, length, cell) -> {
            long seconds = digits == 0 ? Cursor.littleEndian(image, at, 4) : Cursor.bigEndian(image, at, 4);
            Temporals.putTimestamp(
                    seconds, Temporals.toMicros(Cursor.bigEndian(image, at + 4, length - 4), digits), digits, cell);
        });
    }

    private static void putDecimalTime(boolean negative, int hhmmss, Bytes cell) {
        Temporals.putTime(negative, hhmmss / 10_000, hhmmss / 100 % 100, hhmmss % 100, cell);
    }
}
