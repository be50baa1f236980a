package dev.literatim.decode;

import static dev.literatim.decode.Images.bigEndian;
import static dev.literatim.decode.Images.littleEndian;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.joining;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Floats;
import dev.literatim.change.Layout.LogColumn;
import dev.literatim.change.LogType;
import dev.literatim.ddl.Sample;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Table;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The edges of each type that has a typed form, and seeded values between them. The JDK says what each one means. */
final class TypedSamples {
    private static final int RANDOM = 60;
    private static final int[] DECIMAL_BYTES = {0, 1, 1, 2, 2, 3, 3, 4, 4, 4};

    private final Random random = new Random(18);
    private final List<Column> columns = new ArrayList<>();

    /** The meaning is a Long, a Double, or a decimal's unscaled BigInteger. */
    @SuppressWarnings("ArrayRecordComponent")
    record Value(byte[] logged, byte[] text, Number meaning) {
        Value(byte[] logged, String text, Number meaning) {
            this(logged, text.getBytes(US_ASCII), meaning);
        }
    }

    record Column(String declared, LogColumn logged, List<Value> values) {
        Table table() {
            return Sample.MYSQL.table("c " + declared);
        }

        @Override
        public String toString() {
            return declared + " as " + logged.type();
        }
    }

    static List<Column> all() {
        TypedSamples samples = new TypedSamples();
        samples.integers();
        samples.smallTypes();
        samples.floats();
        samples.decimals();
        samples.dates();
        for (int digits = 0; digits <= 6; digits++) {
            samples.times(digits);
            samples.dateTimes(digits);
            samples.timestamps(digits);
        }
        return samples.columns;
    }

    private void add(String declared, LogType type, int size, int scale, Stream<Value> values) {
        columns.add(new Column(declared, new LogColumn(type, size, scale), values.toList()));
    }

    private Stream<Long> between(long least, long most, long... edges) {
        return Stream.of(LongStream.of(least, most), LongStream.of(edges), random.longs(RANDOM, least, most))
                .flatMap(LongStream::boxed);
    }

    private Stream<Long> bits(int count) {
        return between(Long.MIN_VALUE, Long.MAX_VALUE, 0, -1).map(bits -> bits >>> (Long.SIZE - count));
    }

    private void integers() {
        List<String> names = List.of("TINYINT", "SMALLINT", "MEDIUMINT", "INT", "BIGINT");
        List<LogType> types = List.of(LogType.TINY, LogType.SHORT, LogType.INT24, LogType.LONG, LogType.LONGLONG);
        for (int i = 0; i < names.size(); i++) {
            int width = DataType.valueOf(names.get(i)).width();
            long most = -1L >>> (Long.SIZE - 8 * width + 1);
            add(
                    names.get(i),
                    types.get(i),
                    0,
                    0,
                    between(-most - 1, most, -1, 0, 1).map(n -> new Value(littleEndian(n, width), n.toString(), n)));
            for (String attribute : List.of(" UNSIGNED", " ZEROFILL")) {
                add(
                        names.get(i) + attribute,
                        types.get(i),
                        0,
                        0,
                        bits(8 * width).map(n -> unsigned(n, width)));
            }
        }
    }

    private static Value unsigned(long number, int width) {
        return new Value(littleEndian(number, width), Long.toUnsignedString(number), number);
    }

    private void smallTypes() {
        add("YEAR", LogType.YEAR, 0, 0, between(0, 255, 1).map(n -> {
            long year = n == 0 ? 0 : 1900 + n;
            return new Value(littleEndian(n, 1), Long.toString(year), year);
        }));
        for (int count : new int[] {1, 8, 9, 63, 64}) {
            int width = (count + 7) / 8;
            add(
                    "BIT(" + count + ")",
                    LogType.BIT,
                    count,
                    0,
                    bits(count).map(n -> new Value(bigEndian(n, width), bigEndian(n, width), n)));
            add("SET" + members(count), LogType.SET, width, 0, bits(count).map(n -> unsigned(n, width)));
        }
        add("ENUM" + members(255), LogType.ENUM, 1, 0, between(0, 255, 63, 64).map(n -> unsigned(n, 1)));
        add("ENUM" + members(300), LogType.ENUM, 2, 0, between(0, 300, 256).map(n -> unsigned(n, 2)));
    }

    private static String members(int count) {
        return IntStream.rangeClosed(1, count).mapToObj(i -> "'m" + i + "'").collect(joining(",", "(", ")"));
    }

    private void floats() {
        Stream<Float> floats = Stream.concat(
                Stream.of(
                        0f,
                        -0f,
                        0.1f,
                        16_777_216f,
                        Float.MIN_VALUE,
                        Float.MIN_NORMAL,
                        Float.MAX_VALUE,
                        -Float.MAX_VALUE),
                random.ints(10 * RANDOM).mapToObj(Float::intBitsToFloat).filter(Float::isFinite));
        add(
                "FLOAT",
                LogType.FLOAT,
                4,
                0,
                floats.map(
                        f -> new Value(littleEndian(Float.floatToRawIntBits(f), 4), Floats.text(f), f.doubleValue())));
        Stream<Double> doubles = Stream.concat(
                Stream.of(
                        0d,
                        -0d,
                        0.1,
                        1e15,
                        1e22,
                        Double.MIN_VALUE,
                        Double.MIN_NORMAL,
                        Double.MAX_VALUE,
                        -Double.MAX_VALUE),
                random.longs(10 * RANDOM).mapToObj(Double::longBitsToDouble).filter(Double::isFinite));
        add(
                "DOUBLE",
                LogType.DOUBLE,
                8,
                0,
                doubles.map(d -> new Value(littleEndian(Double.doubleToRawLongBits(d), 8), Floats.text(d), d)));
    }

    private void decimals() {
        int[][] sizes = {
            {1, 0}, {1, 1}, {9, 0}, {9, 9}, {12, 2}, {18, 0}, {18, 9}, {19, 1}, {20, 10}, {30, 30}, {38, 18}, {65, 0},
            {65, 30}
        };
        for (int[] size : sizes) {
            BigInteger limit = BigInteger.TEN.pow(size[0]);
            // Two's complement takes another byte around each of these powers.
            Stream<BigInteger> edges = IntStream.range(0, 28)
                    .mapToObj(bytes -> BigInteger.ONE.shiftLeft(8 * bytes + 7))
                    .flatMap(power -> Stream.of(power.subtract(BigInteger.ONE), power, power.add(BigInteger.ONE)));
            Stream<BigInteger> magnitudes = Stream.of(
                            Stream.of(BigInteger.ZERO, BigInteger.ONE, limit.subtract(BigInteger.ONE)),
                            edges.filter(edge -> edge.compareTo(limit) < 0),
                            random.ints(RANDOM, 1, 4 * size[0])
                                    .mapToObj(bits -> new BigInteger(bits, random).mod(limit)))
                    .flatMap(some -> some);
            add(
                    "DECIMAL(" + size[0] + "," + size[1] + ")",
                    LogType.DECIMAL,
                    size[0],
                    size[1],
                    magnitudes.flatMap(n -> Stream.of(n, n.negate())).map(n -> decimal(n, size[0], size[1])));
        }
    }

    private static Value decimal(BigInteger unscaled, int precision, int scale) {
        String digits = String.format(Locale.ROOT, "%0" + precision + "d", unscaled.abs());
        int point = precision - scale;
        Bytes groups = new Bytes();
        for (int from = 0, to; from < precision; from = to) {
            to = from == 0 && point % 9 > 0 ? point % 9 : Math.min(from + 9, precision);
            groups.put(bigEndian(Long.parseLong(digits.substring(from, to)), DECIMAL_BYTES[to - from]));
        }
        byte[] packed = groups.toArray();
        packed[0] = (byte) (packed[0] ^ 0x80);
        for (int i = 0; unscaled.signum() < 0 && i < packed.length; i++) {
            packed[i] = (byte) ~packed[i];
        }
        return new Value(packed, new BigDecimal(unscaled, scale).toPlainString(), unscaled);
    }

    /** Written as numbers such as 20240229. Some are in no calendar, as a lax server stores them. */
    private Stream<Day> days() {
        return Stream.concat(
                Stream.of(
                                0, 101, 229, 301, 19000229, 19691231, 19700101, 20000229, 20230229, 20240001, 20240100,
                                20240229, 20240431, 99991231)
                        .map(n -> new Day(n / 10_000, n / 100 % 100, n % 100)),
                IntStream.range(0, RANDOM)
                        .mapToObj(i -> new Day(random.nextInt(10_000), random.nextInt(13), random.nextInt(32))));
    }

    private record Day(int year, int month, int day) {
        String text() {
            return String.format(Locale.ROOT, "%04d-%02d-%02d", year, month, day);
        }

        long meaning(ToLongFunction<LocalDate> number) {
            try {
                return number.applyAsLong(LocalDate.of(year, month, day));
            } catch (DateTimeException e) {
                return Long.MIN_VALUE;
            }
        }
    }

    private record Clock(long micros, int digits) {
        Clock {
            micros -= micros % (long) Math.pow(10, 6 - digits);
        }

        long seconds() {
            return micros / 1_000_000;
        }

        String text() {
            String all = String.format(
                    Locale.ROOT,
                    "%02d:%02d:%02d.%06d",
                    seconds() / 3600,
                    seconds() / 60 % 60,
                    seconds() % 60,
                    micros % 1_000_000);
            return all.substring(0, all.length() - (digits == 0 ? 7 : 6 - digits));
        }

        long fields() {
            return ((seconds() / 3600) << 12) | ((seconds() / 60 % 60) << 6) | (seconds() % 60);
        }

        long decimal() {
            return Long.parseLong(text().replace(":", ""));
        }

        int fractionBytes() {
            return (digits + 1) / 2;
        }

        /** The whole seconds in some form, and the fraction below them. */
        long withFraction(long whole) {
            return (whole << (8 * fractionBytes())) | (micros % 1_000_000 / (long) Math.pow(100, 3 - fractionBytes()));
        }
    }

    private void dates() {
        add(
                "DATE",
                LogType.DATE,
                0,
                0,
                days().map(day -> new Value(
                        littleEndian((day.year() << 9) | (day.month() << 5) | day.day(), 3),
                        day.text(),
                        day.meaning(LocalDate::toEpochDay))));
    }

    private void times(int digits) {
        long most = (839 * 3600L - 1) * 1_000_000;
        List<Value> values = new ArrayList<>();
        List<Value> old = new ArrayList<>();
        between(-most, most, 0, -1, 1, -500_000, -1_000_000, 359_999_999_999L, -360_000_000_000L)
                .forEach(micros -> {
                    Clock clock = new Clock(Math.abs(micros), digits);
                    long sign = micros < 0 && clock.micros() > 0 ? -1 : 1;
                    String text = (sign < 0 ? "-" : "") + clock.text();
                    long stored =
                            (0x80_0000L << (8 * clock.fractionBytes())) + sign * clock.withFraction(clock.fields());
                    values.add(new Value(bigEndian(stored, 3 + clock.fractionBytes()), text, sign * clock.micros()));
                    if (digits == 0) {
                        old.add(new Value(littleEndian(sign * clock.decimal(), 3), text, sign * clock.micros()));
                    }
                });
        add("TIME(" + digits + ")", LogType.TIME, 0, digits, values.stream());
        if (digits == 0) {
            add("TIME", LogType.OLD_TIME, 0, 0, old.stream());
        }
    }

    private void dateTimes(int digits) {
        List<Value> values = new ArrayList<>();
        List<Value> old = new ArrayList<>();
        days().forEach(day -> {
            for (long micros : new long[] {0, 86_399_999_999L, random.nextLong(86_400_000_000L)}) {
                Clock clock = new Clock(micros, digits);
                String text = day.text() + " " + clock.text();
                long meaning = day.meaning(date -> date.toEpochDay() * 86_400_000_000L + clock.micros());
                long whole = (1L << 39)
                        | ((day.year() * 13L + day.month()) << 22)
                        | ((long) day.day() << 17)
                        | clock.fields();
                values.add(new Value(bigEndian(clock.withFraction(whole), 5 + clock.fractionBytes()), text, meaning));
                if (digits == 0) {
                    old.add(new Value(littleEndian(Long.parseLong(text.replaceAll("\\D", "")), 8), text, meaning));
                }
            }
        });
        add("DATETIME(" + digits + ")", LogType.DATETIME, 0, digits, values.stream());
        if (digits == 0) {
            add("DATETIME", LogType.OLD_DATETIME, 0, 0, old.stream());
        }
    }

    private void timestamps(int digits) {
        List<Value> values = new ArrayList<>();
        List<Value> old = new ArrayList<>();
        // MariaDB's end in 2106.
        between(0, (1L << 32) * 1_000_000 - 1, 1, 1_000_000, (1L << 31) * 1_000_000, 4_107_542_400_000_000L)
                .forEach(micros -> {
                    Clock since = new Clock(micros, digits);
                    String day = since.micros() == 0
                            ? "0000-00-00"
                            : LocalDate.ofEpochDay(since.seconds() / 86_400).toString();
                    String text = day + " " + new Clock(micros % 86_400_000_000L, digits).text();
                    long meaning = since.micros() == 0 ? Long.MIN_VALUE : since.micros();
                    values.add(new Value(
                            bigEndian(since.withFraction(since.seconds()), 4 + since.fractionBytes()), text, meaning));
                    old.add(new Value(littleEndian(since.seconds(), 4), text, meaning));
                });
        add("TIMESTAMP(" + digits + ") NULL", LogType.TIMESTAMP, 0, digits, values.stream());
        if (digits == 0) {
            add("TIMESTAMP NULL", LogType.OLD_TIMESTAMP, 0, 0, old.stream());
        }
    }
}
