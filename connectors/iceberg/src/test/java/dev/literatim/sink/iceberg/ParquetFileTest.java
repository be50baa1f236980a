package dev.literatim.sink.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.parquet.InternalReader;
import org.apache.iceberg.data.parquet.InternalWriter;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Iceberg's own writer and reader are the reference. A wrong bound would make a query pass over rows in silence. */
class ParquetFileTest {
    private static final Schema SCHEMA = new Schema(
            Types.NestedField.optional(1, "i", Types.IntegerType.get()),
            Types.NestedField.optional(2, "l", Types.LongType.get()),
            Types.NestedField.optional(3, "f", Types.FloatType.get()),
            Types.NestedField.optional(4, "d", Types.DoubleType.get()),
            Types.NestedField.optional(5, "short", Types.DecimalType.of(9, 2)),
            Types.NestedField.optional(6, "middle", Types.DecimalType.of(18, 0)),
            Types.NestedField.optional(7, "long", Types.DecimalType.of(38, 5)),
            Types.NestedField.optional(8, "day", Types.DateType.get()),
            Types.NestedField.optional(9, "at", Types.TimestampType.withZone()),
            Types.NestedField.optional(10, "a text", Types.StringType.get()),
            Types.NestedField.optional(11, "bytes", Types.BinaryType.get()));

    @TempDir
    Path folder;

    private static Object value(Type type, Random random) {
        return switch (type.typeId()) {
            case INTEGER, DATE -> Integer.valueOf(random.nextInt() >> random.nextInt(32));
            case LONG, TIMESTAMP -> Long.valueOf(random.nextLong() >> random.nextInt(64));
            case FLOAT -> Float.valueOf((float) random.nextGaussian());
            case DOUBLE -> Double.valueOf(random.nextGaussian());
            case DECIMAL -> {
                Types.DecimalType decimal = (Types.DecimalType) type;
                BigInteger digits =
                        new BigInteger(random.nextInt(130), random).mod(BigInteger.TEN.pow(decimal.precision()));
                yield new BigDecimal(random.nextBoolean() ? digits : digits.negate(), decimal.scale());
            }
            case STRING ->
                random.ints(random.nextInt(random.nextInt(50) == 0 ? 200 : 4), 0, 4)
                        .mapToObj(i -> List.of("a", "z", "é", "😀").get(i))
                        .collect(Collectors.joining());
            default -> {
                byte[] bytes = new byte[random.nextInt(30)];
                random.nextBytes(bytes);
                yield ByteBuffer.wrap(bytes);
            }
        };
    }

    @ParameterizedTest
    @CsvSource({"1, 0", "7, 100", "9, 50", "20000, 0", "45001, 10"})
    void holdsTheRowsAndBoundsThatIcebergsWriterWould(int count, int percentNull) throws IOException {
        Random random = new Random(Long.getLong("literatim.seed", 1) + count);
        OutputFile ours = new LocalFileIO().newOutputFile(folder.resolve("ours").toString());
        ParquetFile file = new ParquetFile(ours, SCHEMA);
        FileAppender<StructLike> reference = Parquet.write(
                        new LocalFileIO().newOutputFile(folder.resolve("theirs").toString()))
                .schema(SCHEMA)
                .createWriterFunc(InternalWriter::createWriter)
                .build();
        List<String> written = new ArrayList<>();
        try (reference) {
            for (int n = 0; n < count; n++) {
                GenericRecord row = GenericRecord.create(SCHEMA);
                for (int i = 0; i < row.size(); i++) {
                    row.set(
                            i,
                            random.nextInt(100) < percentNull
                                    ? null
                                    : value(SCHEMA.columns().get(i).type(), random));
                }
                written.add(spelled(row));
                file.write(new Cursor(
                        ColumnCodec.write(row, row.size(), new Bytes()).toArray()));
                reference.add(row);
            }
        }
        ParquetFile.Written result = file.finish(MetricsConfig.getDefault());

        List<String> read = new ArrayList<>();
        try (CloseableIterable<StructLike> rows = Parquet.read(ours.toInputFile())
                .project(SCHEMA)
                .createReaderFunc(stored -> InternalReader.create(SCHEMA, stored))
                .build()) {
            rows.forEach(row -> read.add(spelled(row)));
        }
        assertThat(read).isEqualTo(written);
        assertThat(result.bytes()).isEqualTo(ours.toInputFile().getLength());
        assertThat(result.metrics().recordCount()).isEqualTo(count);
        assertThat(result.metrics().nullValueCounts())
                .isEqualTo(reference.metrics().nullValueCounts());
        assertThat(result.metrics().lowerBounds()).isEqualTo(reference.metrics().lowerBounds());
        assertThat(result.metrics().upperBounds()).isEqualTo(reference.metrics().upperBounds());
    }

    @Test
    void aBoundThatCannotBeShortenedIsNotKeptAndNoFilterPassesOverItsRow() throws IOException {
        Schema schema = SCHEMA.select("bytes");
        byte[] highest = new byte[3 << 20];
        Arrays.fill(highest, (byte) 0xFF);
        OutputFile ours = new LocalFileIO().newOutputFile(folder.resolve("ours").toString());
        ParquetFile file = new ParquetFile(ours, schema);
        for (byte[] value : List.of(new byte[3 << 20], highest, new byte[1])) {
            Bytes cells = new Bytes();
            ColumnCodec.write(ByteBuffer.wrap(value), cells);
            file.write(new Cursor(cells.toArray()));
        }
        ParquetFile.Written result = file.finish(MetricsConfig.getDefault());

        assertThat(result.bytes()).isLessThan(10_000);
        assertThat(result.metrics().lowerBounds()).isNullOrEmpty();
        assertThat(result.metrics().upperBounds()).isNullOrEmpty();
        try (CloseableIterable<StructLike> rows = Parquet.read(ours.toInputFile())
                .project(schema)
                .filter(Expressions.equal("bytes", ByteBuffer.wrap(highest)))
                .createReaderFunc(stored -> InternalReader.create(schema, stored))
                .build()) {
            assertThat(rows).anyMatch(row -> row.get(0, ByteBuffer.class).equals(ByteBuffer.wrap(highest)));
        }
    }

    private static String spelled(StructLike row) {
        return HexFormat.of()
                .formatHex(ColumnCodec.write(row, SCHEMA.columns().size(), new Bytes())
                        .toArray());
    }
}
