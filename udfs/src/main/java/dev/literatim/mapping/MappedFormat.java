package dev.literatim.mapping;

import dev.literatim.bytes.Bytes;
import dev.literatim.catalog.Exposure;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.Format;
import dev.literatim.encode.ForwardingFormat;
import dev.literatim.encode.Row;
import dev.literatim.encode.RowEncoder;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.Index;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.text.Transcoder;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes the source's tables and rows, and hands their mapped forms to a target's format. */
record MappedFormat(Mapping mapping, @Override Format format) implements ForwardingFormat {
    private static final Pattern HIDING_CHOICE = Pattern.compile(",(\\d{1,9})=(out|constant:|hash:)");

    @Override
    public CellEncoder cellEncoder(TableName table, Column column, Function<String, Transcoder> transcoders) {
        if (ShapedColumns.isAdded(column)) {
            return format.cellEncoder(mapping.naming().table(table), column, transcoders);
        }
        return hiding(
                table,
                column,
                transcoders,
                () -> format.cellEncoder(mapping.naming().table(table), mapping.column(table, column), transcoders));
    }

    @Override
    public CellEncoder[] cellEncoders(Table table, Function<String, Transcoder> transcoders) {
        Table mapped = mapping.table(table);
        CellEncoder[] spellings = format.cellEncoders(mapped, transcoders);
        return table.columns().stream()
                .map(column -> hiding(
                        table.name(),
                        column,
                        transcoders,
                        () -> spellings[mapped.columns().indexOf(mapped.column(column.id()))]))
                .toArray(CellEncoder[]::new);
    }

    private CellEncoder hiding(
            TableName table, Column column, Function<String, Transcoder> transcoders, Supplier<CellEncoder> spelling) {
        if (mapping.leavesOut(table, column.name())) {
            return (cell, offset, length, out) -> {};
        }
        return mapping.mask(table, column.name())
                .map(mask -> new Masking(mask, column.type(), transcoders).before(spelling.get()))
                .orElseGet(() -> mapping.recodes(table, column) ? Encoding.checking(spelling.get()) : spelling.get());
    }

    @Override
    public RowEncoder rowEncoder(Table table, Function<String, Transcoder> transcoders) {
        return rows(table, true, transcoders);
    }

    @Override
    public RowEncoder maskedRowEncoder(Table table, Function<String, Transcoder> transcoders) {
        return rows(table, false, transcoders);
    }

    @Override
    public CellEncoder mask(TableName table, Column column, Function<String, Transcoder> transcoders) {
        return mapping.mask(table, column.name())
                .map(mask -> new Masking(mask, column.type(), transcoders).before(CellEncoder.VERBATIM))
                .orElse(CellEncoder.VERBATIM);
    }

    private RowEncoder rows(Table table, boolean masking, Function<String, Transcoder> transcoders) {
        Table mapped = mapping.unshaped(table);
        int[] positions = table.positionsOf(mapped.columns().stream()
                .map(column -> table.column(column.id()))
                .toList());
        @Nullable Masking[] maskings = new Masking[positions.length];
        for (int i = 0; masking && i < positions.length; i++) {
            Column column = table.columns().get(positions[i]);
            maskings[i] = mapping.mask(table.name(), column.name())
                    .map(mask -> new Masking(mask, column.type(), transcoders))
                    .orElse(null);
        }
        BitSet recoded = new BitSet();
        IntStream.range(0, positions.length)
                .filter(i -> mapping.recodes(table.name(), table.columns().get(positions[i])))
                .forEach(recoded::set);
        Table shaped = mapping.table(table);
        RowEncoder spelling = format.rowEncoder(shaped, transcoders);
        boolean history = mapping.shaping().hasHistory(table.name());
        return new Rows(
                history || shaped.columns().size() > positions.length
                        ? new ShapedRows(spelling, shaped, history, format.holdsTables())
                        : spelling,
                new MappedRow(positions, maskings, recoded),
                new MappedRow(positions, maskings, recoded));
    }

    @Override
    public String choicesFor(Table table) {
        StringBuilder choices = new StringBuilder(format.choicesFor(table.withName(
                        mapping.naming().table(table.name()))
                .withColumns(Stream.concat(
                                mapping.columns(table.name(), table.columns()).stream(),
                                mapping.shaping().addedTo(table.name()).stream())
                        .toList())));
        for (Column column : table.columns()) {
            ColumnType type = column.type();
            if (mapping.leavesOut(table.name(), column.name())) {
                choices.append(",%d=out".formatted(column.id()));
            }
            if (mapping.recodes(table.name(), column)) {
                choices.append(",%d=utf8".formatted(column.id()));
            }
            // A wider type may spell the same value with more digits or padding, and so hash it differently.
            mapping.mask(table.name(), column.name())
                    .ifPresent(mask -> choices.append(",%d=%s of %s(%d,%d)"
                            .formatted(column.id(), mask, type.base(), type.length(), type.scale())));
        }
        return choices + mapping.shaping().choicesFor(table.name());
    }

    @Override
    public boolean needsWholeRows(TableName table) {
        return mapping.sharesTable(table)
                || mapping.shaping().hasHistory(table)
                || mapping.shaping().stampsRows(table)
                || format.needsWholeRows(mapping.naming().table(table));
    }

    @Override
    public boolean hides(TableName table, Column column) {
        return mapping.hides(table, column.name());
    }

    @Override
    public Predicate<Column> reads(Table table) {
        Predicate<Column> read = format.reads(mapping.table(table));
        return column -> read.test(mapping.column(table.name(), column));
    }

    @Override
    public @Nullable String obstacle(Table before, Table after) {
        Table from = mapping.table(before);
        Table to = mapping.table(after);
        if (mapping.naming().shard(after.name()) != null) {
            // A merged table's columns go by their names, and its key is that of every shard.
            if (from.columns().stream()
                    .anyMatch(former -> to.findColumn(former.id())
                            .filter(now -> !now.name().equals(former.name()))
                            .isPresent())) {
                return "a column of a shard has a new name";
            }
            if (!from.rowKey().map(Index::parts).equals(to.rowKey().map(Index::parts))) {
                return "a shard has a new key";
            }
        }
        boolean keepsOldRows =
                mapping.shaping().softDeletes(after.name()) || mapping.shaping().hasHistory(after.name());
        // A new copy would leave the old rows' values under the former name, where no later mask would look for them.
        return format.obstacle(keepsOldRows && format.followsRenames() ? namedAs(to, from) : from, to);
    }

    private static Table namedAs(Table later, Table table) {
        return table.withColumns(table.columns().stream()
                .map(column -> later.findColumn(column.id())
                        .map(now -> column.withName(now.name()))
                        .orElse(column))
                .toList());
    }

    @Override
    public void requireFit(Table table) {
        format.requireFit(mapping.table(table));
    }

    /** Reads back from {@link #choicesFor} how each hidden column was copied, by its id. */
    static Map<Integer, Exposure.Level> levelsIn(String choices) {
        Map<Integer, Exposure.Level> levels = new HashMap<>();
        HIDING_CHOICE
                .matcher(choices)
                .results()
                .forEach(choice -> levels.putIfAbsent(
                        Integer.valueOf(choice.group(1)),
                        choice.group(2).equals("hash:") ? Exposure.Level.HASH : Exposure.Level.NOTHING));
        return levels;
    }

    private record Rows(RowEncoder encoder, MappedRow first, MappedRow second) implements RowEncoder {
        @Override
        public void from(String gtid, long epochMillis, boolean cascaded) {
            encoder.from(gtid, epochMillis, cascaded);
        }

        @Override
        public void copied(Row row, Bytes out) {
            encoder.copied(first.of(row), out);
        }

        @Override
        public void copiedInLog(Row row, Bytes out) {
            encoder.copiedInLog(first.of(row), out);
        }

        @Override
        public void inserted(Row row, Bytes out) {
            encoder.inserted(first.of(row), out);
        }

        @Override
        public void updated(Row before, Row after, Bytes out) {
            encoder.updated(first.of(before), second.of(after), out);
        }

        @Override
        public void deleted(Row row, Bytes out) {
            encoder.deleted(first.of(row), out);
        }

        @Override
        public void deletedIfPresent(Row row, Bytes out) {
            encoder.deletedIfPresent(first.of(row), out);
        }

        @Override
        public void parentChanged(int foreignKey, int[] columns, Row before, @Nullable Row after, Bytes out) {
            encoder.parentChanged(
                    foreignKey,
                    first.placesOf(columns),
                    first.of(before),
                    after == null ? null : second.of(after),
                    out);
        }
    }
}
