package dev.literatim.encode;

import java.time.Month;
import java.time.Year;

/**
 * Turns the fields of a date or a time into the numbers of {@link Cell#asLong}, by the proleptic Gregorian calendar.
 */
public final class Dates {
    private static final long MICROS_PER_DAY = 86_400_000_000L;
    private static final int DAYS_BEFORE_1970 = 865_565;

    private Dates() {}

    static boolean inCalendar(int year, int month, int day) {
        return month > 0
                && month <= 12
                && day > 0
                && (day <= 28 || day <= Month.of(month).length(Year.isLeap(year)));
    }

    public static long epochDay(int year, int month, int day) {
        if (!inCalendar(year, month, day)) {
            return Cell.NOT_IN_CALENDAR;
        }
        // Counting from 1 March of the year -400 puts each leap day last, and keeps every number positive.
        int years = year + (month > 2 ? 400 : 399);
        int dayOfYear = (153 * (month > 2 ? month - 3 : month + 9) + 2) / 5 + day - 1;
        return 365L * years + years / 4 - years / 100 + years / 400 + dayOfYear - DAYS_BEFORE_1970;
    }

    public static long micros(long hours, long minutes, long seconds, long micros) {
        return (hours * 3600 + minutes * 60 + seconds) * 1_000_000 + micros;
    }

    public static long epochMicros(long epochDay, long microsOfDay) {
        return epochDay == Cell.NOT_IN_CALENDAR ? epochDay : epochDay * MICROS_PER_DAY + microsOfDay;
    }
}
