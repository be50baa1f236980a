package dev.literatim.source.mysql.binlog;

import dev.literatim.bytes.Cursor;
import dev.literatim.change.Layout.LogColumn;
import dev.literatim.change.LogType;
import dev.literatim.query.SourceCharacterSets;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Index;
import dev.literatim.schema.Table;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compares all that a TABLE_MAP event says about a table with the catalog's definition of it. */
final class TableMapCheck {
    private static final int SIGNS = 1;
    private static final int DEFAULT_CHARSET = 2;
    private static final int CHARSETS = 3;
    private static final int NAMES = 4;
    private static final int SET_LABELS = 5;
    private static final int ENUM_LABELS = 6;

    private final Table table;
    private final TableMap.Columns logged;
    private final SourceCharacterSets charsets;

    TableMapCheck(Table table, TableMap.Columns logged, SourceCharacterSets charsets) {
        this.table = table;
        this.logged = logged;
        this.charsets = charsets;
    }

    /** The first difference, in words. */
    Optional<String> difference() {
        if (!hiddenColumnsFit()) {
            return Optional.of("the log has " + logged.list().size() + " columns, where "
                    + table.columns().size() + " are known");
        }
        return IntStream.range(0, table.columns().size())
                .filter(i -> !fits(table.columns().get(i).type(), logged.list().get(i)))
                .mapToObj(table.columns()::get)
                .findFirst()
                .map(column -> differs(column, "type"))
                .or(this::signs)
                .or(this::characterSets)
                .or(this::names)
                .or(() -> labels(DataType.ENUM, ENUM_LABELS))
                .or(() -> labels(DataType.SET, SET_LABELS));
    }

    private static String differs(Column column, String what) {
        return "the column " + column.name() + " has another " + what + " in the log";
    }

    // MariaDB logs the period of a system-versioned table, and a hash for each long unique key, after the rest.
    private boolean hiddenColumnsFit() {
        int period = table.versioning() != null && table.versioning().rowEnd() == null ? 2 : 0;
        List<LogColumn> expected = new ArrayList<>(Collections.nCopies(period, new LogColumn(LogType.TIMESTAMP, 0, 6)));
        table.indexes().stream()
                .filter(Index::hashed)
                .forEach(index -> expected.add(new LogColumn(LogType.LONGLONG, 0, 0)));
        return logged.list().size() >= table.columns().size()
                && logged.list()
                        .subList(table.columns().size(), logged.list().size())
                        .equals(expected);
    }

    private boolean fits(ColumnType type, LogColumn column) {
        DataType base = type.base();
        return switch (column.type()) {
            case TINY -> base == DataType.TINYINT;
            case SHORT -> base == DataType.SMALLINT;
            case INT24 -> base == DataType.MEDIUMINT;
            case LONG -> base == DataType.INT;
            case LONGLONG -> base == DataType.BIGINT;
            case FLOAT -> base == DataType.FLOAT;
            case DOUBLE -> base == DataType.DOUBLE;
            case YEAR -> base == DataType.YEAR;
            case DATE -> base == DataType.DATE;
            case OLD_TIME -> base == DataType.TIME;
            case OLD_DATETIME -> base == DataType.DATETIME;
            case OLD_TIMESTAMP -> base == DataType.TIMESTAMP;
            case TIME -> base == DataType.TIME && column.scale() == type.scale();
            case DATETIME -> base == DataType.DATETIME && column.scale() == type.scale();
            case TIMESTAMP -> base == DataType.TIMESTAMP && column.scale() == type.scale();
            case DECIMAL ->
                base == DataType.DECIMAL && column.size() == type.length() && column.scale() == type.scale();
            case BIT -> base == DataType.BIT && column.size() == type.length();
            case ENUM ->
                base == DataType.ENUM && column.size() == (type.members().size() < 256 ? 1 : 2);
            case SET ->
                base == DataType.SET
                        && column.size()
                                == (type.members().size() > 32
                                        ? 8
                                        : (type.members().size() + 7) / 8);
            case STRING ->
                (base == DataType.CHAR || base == DataType.BINARY)
                        ? column.size() == bytes(type)
                        : (Set.of(DataType.UUID, DataType.INET4, DataType.INET6).contains(base)
                                && column.size() == base.width());
            case VARCHAR ->
                (varying(base) && column.size() == bytes(type))
                        || (base == DataType.VECTOR && column.size() == 4 * type.length());
            case VARCHAR_COMPRESSED -> varying(base) && column.size() == bytes(type) + 1;
            case BLOB, BLOB_COMPRESSED -> type.holdsString() && base.largeObject() && column.size() == base.width();
            case JSON -> base == DataType.JSON && column.size() == base.width();
            case VECTOR -> base == DataType.VECTOR && column.size() == base.width();
            case GEOMETRY -> type.family() == DataType.Family.GEOMETRY && column.size() == base.width();
        };
    }

    private static boolean varying(DataType base) {
        return base == DataType.VARCHAR || base == DataType.VARBINARY;
    }

    private int bytes(ColumnType type) {
        return type.length() * charsets.maxBytes(type.charset());
    }

    private List<Column> columns(Predicate<ColumnType> wanted) {
        return table.columns().stream()
                .filter(column -> wanted.test(column.type()))
                .toList();
    }

    private Optional<String> signs() {
        byte[] signs = logged.metadata().get(SIGNS);
        // Versions differ on whether YEAR has a bit here, so either layout is accepted.
        return signs == null
                ? Optional.empty()
                : signs(signs, Set.of()).flatMap(without -> signs(signs, Set.of(DataType.Family.YEAR)));
    }

    private Optional<String> signs(byte[] signs, Set<DataType.Family> alsoCounted) {
        Set<DataType.Family> numbers =
                Set.of(DataType.Family.INTEGER, DataType.Family.DECIMAL, DataType.Family.FLOAT, DataType.Family.DOUBLE);
        List<Column> counted = columns(type -> numbers.contains(type.family()) || alsoCounted.contains(type.family()));
        for (int i = 0; i < counted.size(); i++) {
            ColumnType type = counted.get(i).type();
            if (i / 8 >= signs.length
                    || (type.family() == DataType.Family.INTEGER
                            && type.unsigned() != ((signs[i / 8] & (0x80 >> (i % 8))) != 0))) {
                return Optional.of(differs(counted.get(i), "sign"));
            }
        }
        return Optional.empty();
    }

    private Optional<String> characterSets() {
        // Servers differ on whether these count as strings, so only the columns before the first of them are checked.
        Set<DataType.Family> unclear =
                Set.of(DataType.Family.GEOMETRY, DataType.Family.VECTOR, DataType.Family.UUID, DataType.Family.INET);
        List<Column> strings = table.columns().stream()
                .takeWhile(column -> !unclear.contains(column.type().family()))
                .filter(column -> column.type().holdsString())
                .toList();
        Map<Long, Long> collations = new HashMap<>();
        long usual = 0;
        if (logged.metadata().containsKey(DEFAULT_CHARSET)) {
            Cursor in = new Cursor(logged.metadata().get(DEFAULT_CHARSET));
            usual = in.packed();
            while (in.hasMore()) {
                collations.put(in.packed(), in.packed());
            }
        }
        for (Cursor in = new Cursor(logged.metadata().getOrDefault(CHARSETS, new byte[0])); in.hasMore(); ) {
            collations.put((long) collations.size(), in.packed());
        }
        for (int i = 0; i < strings.size(); i++) {
            Optional<Collation> collation =
                    charsets.collation(collations.getOrDefault((long) i, usual).intValue());
            if (collation.isPresent()
                    && !collation.get().charset().equals(strings.get(i).type().charset())) {
                return Optional.of(differs(strings.get(i), "character set"));
            }
        }
        return Optional.empty();
    }

    private Optional<String> names() {
        Cursor in = new Cursor(logged.metadata().getOrDefault(NAMES, new byte[0]));
        for (Column column : table.columns()) {
            if (in.hasMore() && !in.utf8(in.packed()).equalsIgnoreCase(column.name())) {
                return Optional.of(differs(column, "name"));
            }
        }
        return Optional.empty();
    }

    private Optional<String> labels(DataType base, int field) {
        Cursor in = new Cursor(logged.metadata().getOrDefault(field, new byte[0]));
        for (Column column : in.hasMore() ? columns(type -> type.base() == base) : List.<Column>of()) {
            List<@Nullable String> labels = new ArrayList<>();
            for (long count = in.packed(); count > 0; count--) {
                labels.add(charsets.decode(column.type().charset(), in.bytes(in.packed())));
            }
            if (!labels.equals(column.type().members())) {
                return Optional.of(differs(column, "list of members"));
            }
        }
        return Optional.empty();
    }
}
