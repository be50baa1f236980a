package dev.literatim.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/**
 * The columns that a target has beside the source's. Their ids are above those of any source, and say what they hold,
 * so a definition shows how its table is shaped. The ids are stored.
 */
public final class ShapedColumns {
    public static final int FIRST_ID = 32_000;
    public static final String SHARD_NAME = "_shard";
    public static final int SHARD_LENGTH = 191;
    public static final Column DELETED_AT = moment(32_766, "_deleted_at", true);
    public static final Column VALID_FROM = moment(32_765, "_valid_from", false);
    public static final Column VALID_TO = moment(32_764, "_valid_to", true);

    public static final Column GAP_FROM = moment(32_763, "gap_from", false);
    public static final Column GAP_TO = moment(32_762, "gap_to", true);

    private static final int SHARD = Short.MAX_VALUE;
    private static final int CONSTANTS = FIRST_ID;
    private static final int TIMES = 32_200;
    private static final int POSITIONS = 32_400;
    private static final int POSITION_LENGTH = 255;
    private static final DateTimeFormatter CELL_FORM = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private ShapedColumns() {}

    public static Column shard(int length, Fill fill) {
        return column(SHARD, SHARD_NAME, text(DataType.VARCHAR, length), false, fill);
    }

    /** For a table whose rows are all of this shard. */
    public static Column shard(String name) {
        return shard(SHARD_LENGTH, new Fill.Constant(name.getBytes(UTF_8)));
    }

    public static Column constant(int number, String name, String value) {
        return column(
                CONSTANTS + number, name, text(DataType.LONGTEXT, 0), false, new Fill.Constant(value.getBytes(UTF_8)));
    }

    public static Column changeTime(int number, String name) {
        return moment(TIMES + number, name, true);
    }

    public static Column changePosition(int number, String name) {
        return column(POSITIONS + number, name, text(DataType.VARCHAR, POSITION_LENGTH), true, new Fill.Null());
    }

    /** One of the three above, by its id. A constant is without its text. */
    public static Column added(int id, String name) {
        return id < TIMES
                ? constant(id - CONSTANTS, name, "")
                : id < POSITIONS ? changeTime(id - TIMES, name) : changePosition(id - POSITIONS, name);
    }

    private static Column moment(int id, String name, boolean nullable) {
        return column(id, name, ColumnType.of(DataType.TIMESTAMP, 0, 6), nullable, new Fill.Null());
    }

    private static ColumnType text(DataType base, int length) {
        return new ColumnType(base, length, 0, false, false, Collation.named("utf8mb4_bin"), List.of());
    }

    private static Column column(int id, String name, ColumnType type, boolean nullable, Fill fill) {
        return new Column(id, name, type, nullable, fill, null, null, false, false);
    }

    /** Whether it is one of these. Vitess's shard comes with each row, as the source's own columns do. */
    public static boolean isAdded(Column column) {
        return column.id() >= CONSTANTS && !(column.fill() instanceof Fill.Computed);
    }

    public static boolean isShard(Column column) {
        return column.id() == SHARD;
    }

    public static boolean isChangeTime(Column column) {
        return column.id() >= TIMES && column.id() < POSITIONS;
    }

    /** The text that an added column has in every row, if it has one. */
    public static Optional<String> constantOf(Column column) {
        return isAdded(column) && column.fill() instanceof Fill.Constant constant
                ? Optional.of(new String(constant.cell(), UTF_8))
                : Optional.empty();
    }

    /** Present if the definition is that of one shard of a merged table. */
    public static Optional<String> shardOf(Table table) {
        return table.findColumn(SHARD).flatMap(ShapedColumns::constantOf);
    }

    public static boolean keepsDeleted(Table table) {
        return table.findColumn(DELETED_AT.id()).isPresent();
    }

    /** Whether it is the definition of a history. */
    public static boolean holdsVersions(Table table) {
        return table.findColumn(VALID_TO.id()).isPresent();
    }

    /** The key's columns, and in a history those that all the versions of a row share. */
    public static List<Column> sourceKey(Table table) {
        return table.keyColumns().stream()
                .filter(column -> column.id() != VALID_FROM.id())
                .toList();
    }

    /** The cell of a {@link #moment}. */
    public static byte[] cell(long epochMicros) {
        return CELL_FORM
                .format(Instant.EPOCH.plus(epochMicros, ChronoUnit.MICROS))
                .getBytes(UTF_8);
    }

    /**
     * The table with one more column after its own, which also becomes a part of the index that identifies its rows.
     *
     * @param place gives that index's parts from its own and the new one
     */
    public static Table inKey(Table table, Column column, BinaryOperator<Stream<Index.Part>> place) {
        Index key = table.rowKey().orElse(null);
        List<Index> indexes = table.indexes().stream()
                .map(index -> !index.equals(key)
                        ? index
                        : new Index(
                                index.name(),
                                index.kind(),
                                place.apply(index.parts().stream(), Stream.of(new Index.Part(column.id(), 0, false)))
                                        .toList(),
                                false,
                                false))
                .toList();
        return table.withColumns(Stream.concat(table.columns().stream(), Stream.of(column))
                        .toList())
                .withIndexes(indexes);
    }

    /** Whether a mapped table, or a union, has the rows of shards. */
    public static boolean isMerged(Table table) {
        return table.columns().stream().anyMatch(ShapedColumns::isShard);
    }
}
