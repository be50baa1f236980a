package dev.literatim.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.encode.Cell;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.CellParser;
import dev.literatim.encode.CommitTime;
import dev.literatim.encode.Row;
import dev.literatim.encode.RowEncoder;
import dev.literatim.encode.TextCell;
import dev.literatim.schema.Column;
import dev.literatim.schema.Fill;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.text.JsonEdit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives each row the values of its table's {@link ShapedColumns}, and turns a soft delete into an update. */
final class ShapedRows implements RowEncoder {
    private final RowEncoder encoder;
    private final int own;
    private final List<Column> added;
    private final CellParser[] parsers;
    private final int[] key;
    private final boolean soft;
    private final boolean history;
    private final boolean replacesByKey;
    private final Shaped first = new Shaped();
    private final Shaped second = new Shaped();

    /** For each added column of a live row. */
    private final byte[] @Nullable [] cells;

    private byte[] time = {};
    private long millis = -1;
    private boolean announced;

    /** @param replacesByKey an insert takes the place of a row that has its key */
    ShapedRows(RowEncoder encoder, Table shaped, boolean history, boolean replacesByKey) {
        this.encoder = encoder;
        this.history = history;
        this.replacesByKey = replacesByKey;
        added = shaped.columns().stream().filter(ShapedColumns::isAdded).toList();
        own = shaped.columns().size() - added.size();
        parsers = added.stream().map(column -> new CellParser(column.type())).toArray(CellParser[]::new);
        key = shaped.positionsOf(shaped.keyColumns());
        soft = ShapedColumns.keepsDeleted(shaped);
        cells = added.stream()
                .map(column -> column.fill() instanceof Fill.Constant constant ? constant.cell() : null)
                .toArray(byte[][]::new);
    }

    @Override
    public void from(String gtid, long epochMillis, boolean cascaded) {
        encoder.from(gtid, epochMillis, cascaded);
        announced = !history;
        if (epochMillis != millis) {
            millis = epochMillis;
            time = ShapedColumns.cell(epochMillis * 1000);
        }
        for (int i = 0; i < cells.length; i++) {
            if (isStamp(i)) {
                cells[i] =
                        ShapedColumns.isChangeTime(added.get(i)) ? time : gtid.isEmpty() ? null : gtid.getBytes(UTF_8);
            }
        }
    }

    private boolean isStamp(int column) {
        return added.get(column).fill() instanceof Fill.Null && !marksDeletes(column);
    }

    private boolean marksDeletes(int column) {
        return soft && column == cells.length - 1;
    }

    private Bytes announcing(Bytes out) {
        if (!announced) {
            announced = true;
            CommitTime.write(millis, out);
        }
        return out;
    }

    @Override
    public void copied(Row row, Bytes out) {
        encoder.copied(first.of(row, false), out);
    }

    @Override
    public void copiedInLog(Row row, Bytes out) {
        encoder.copiedInLog(first.of(row, false), out);
    }

    @Override
    public void inserted(Row row, Bytes out) {
        if (soft && !replacesByKey) {
            encoder.deletedIfPresent(first.of(row, false), announcing(out));
        }
        encoder.inserted(first.of(row, false), announcing(out));
    }

    @Override
    public void updated(Row before, Row after, Bytes out) {
        if (soft && second.of(after, false).changed(key)) {
            deleted(before, out);
            inserted(after, out);
        } else {
            encoder.updated(first.of(before, false), second.of(after, false), announcing(out));
        }
    }

    @Override
    public void deleted(Row row, Bytes out) {
        if (soft) {
            encoder.updated(first.of(row, false), second.of(row, true), announcing(out));
        } else {
            encoder.deleted(first.of(row, false), announcing(out));
        }
    }

    @Override
    public void deletedIfPresent(Row row, Bytes out) {
        if (soft) {
            deleted(row, out);
        } else {
            encoder.deletedIfPresent(first.of(row, false), announcing(out));
        }
    }

    @Override
    public void parentChanged(int foreignKey, int[] columns, Row before, @Nullable Row after, Bytes out) {
        encoder.parentChanged(foreignKey, columns, before, after, out);
    }

    private final class Shaped implements Row {
        private @Nullable Row row;
        private boolean deleted;

        Row of(Row source, boolean asDeleted) {
            row = source;
            deleted = asDeleted;
            return this;
        }

        private byte @Nullable [] value(int column) {
            return deleted && marksDeletes(column - own) ? time : cells[column - own];
        }

        @Override
        public Content content(int column) {
            return column < own
                    ? requireNonNull(row).content(column)
                    : value(column) == null ? Content.NULL : Content.VALUE;
        }

        @Override
        public boolean complete() {
            return requireNonNull(row).complete();
        }

        @Override
        public boolean holdsJsonNull(int column) {
            return column < own && requireNonNull(row).holdsJsonNull(column);
        }

        @Override
        public Cell cell(int column) {
            return column < own
                    ? requireNonNull(row).cell(column)
                    : new TextCell(parsers[column - own], new Cursor(requireNonNull(value(column))));
        }

        @Override
        public void write(int column, CellEncoder spelling, Bytes out) {
            if (column < own) {
                requireNonNull(row).write(column, spelling, out);
            } else {
                cell(column).write(spelling, out);
            }
        }

        @Override
        public List<JsonEdit> edits(int column) {
            return requireNonNull(row).edits(column);
        }

        @Override
        public boolean changed(int column) {
            return column < own
                    ? !deleted && requireNonNull(row).changed(column)
                    : isStamp(column - own) || (deleted && marksDeletes(column - own));
        }
    }
}
