package dev.literatim.decode;

import dev.literatim.bytes.Cursor;
import dev.literatim.bytes.Damaged;
import dev.literatim.change.Layout;
import dev.literatim.change.LogType;
import dev.literatim.change.LoggedRows;
import dev.literatim.encode.Row;
import dev.literatim.encode.Unfit;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Table;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Walks the rows of one version of a table. A system-versioned table shows only its current rows. */
public final class RowReader {
    /** Takes each change; an insert has no row before, and a delete none after. */
    @FunctionalInterface
    public interface Visitor {
        void change(@Nullable Row before, @Nullable Row after);
    }

    private static final ColumnType HIDDEN_PERIOD = ColumnType.of(DataType.TIMESTAMP, 0, 6);
    private static final ColumnType HIDDEN_HASH = ColumnType.of(DataType.BIGINT, 0, 0);

    private final Table table;
    private final int width;
    private final boolean text;
    private final Predicate<Column> hiddenFromMessages;
    private final int[] jsonColumns;
    private final int rowEnd;
    private final int[] widths;
    private final RowImage first;
    private final RowImage second;
    private final Presence.Recent presences = new Presence.Recent();
    private int counted;
    private final Visitor counting = (before, after) -> counted++;

    public RowReader(Layout layout) {
        this(layout, column -> false, false);
    }

    /** A refusal does not show the values of hidden columns. Logged JSON may be given with its types. */
    public RowReader(Layout layout, Predicate<Column> hiddenFromMessages, boolean jsonTypes) {
        this.hiddenFromMessages = hiddenFromMessages;
        table = layout.table();
        List<Column> columns = table.columns();
        List<Layout.LogColumn> logged = layout.logged();
        width = Math.max(logged.size(), columns.size());
        text = logged.isEmpty();
        BinaryJson plain = layout.server().mySqlAtLeast(80_000) ? BinaryJson.CURRENT : BinaryJson.BEFORE_8;
        BinaryJson json = jsonTypes ? plain.withTypes() : plain;
        LoggedCell[] cells = new LoggedCell[width];
        for (int i = 0; i < width; i++) {
            if (text) {
                boolean brokenLines = columns.get(i).type().family() == DataType.Family.JSON
                        && !layout.server().mySqlAtLeast(80_400);
                cells[i] = LoggedCell.fixed(0, brokenLines ? OpaqueJson::escapeLineBreaks : CellReader.VERBATIM);
            } else {
                ColumnType hidden = logged.get(i).type() == LogType.LONGLONG ? HIDDEN_HASH : HIDDEN_PERIOD;
                cells[i] = LoggedCell.forColumn(
                        logged.get(i), i < columns.size() ? columns.get(i).type() : hidden, json);
            }
        }
        widths = ImageCounter.widthsOf(cells);
        jsonColumns = IntStream.range(0, logged.size())
                .filter(i -> logged.get(i).type() == LogType.JSON)
                .toArray();
        Table.Versioning versioning = table.versioning();
        rowEnd = versioning == null
                ? -1
                : versioning.rowEnd() == null ? columns.size() + 1 : columns.indexOf(table.column(versioning.rowEnd()));
        first = new RowImage(layout, cells, null);
        second = new RowImage(layout, cells, first);
    }

    /** Reads rows as a text result set has them. */
    void readCopied(Cursor rows, Consumer<Row> visitor) {
        guarded("", () -> {
            while (rows.hasMore()) {
                first.readText(rows);
                visitor.accept(first);
            }
        });
    }

    public void readLogged(LoggedRows event, Visitor visitor) {
        readLogged(event, event.body().copy(), visitor);
    }

    /** The cursor is at the start of the body, and is at the end of each change while that is visited. */
    public void readLogged(LoggedRows event, Cursor in, Visitor visitor) {
        guarded(event.gtid(), () -> {
            if (text) {
                readText(event.kind(), in, visitor);
                return;
            }
            Presence presence = presences.read(event.kind(), in);
            if (presence.width() != width) {
                throw new Damaged("a row of " + presence.width() + " columns, where its table has " + width);
            }
            while (in.hasMore()) {
                int start = in.position();
                readChange(event.kind(), presence, in, visitor);
                if (in.position() == start) {
                    throw new Damaged("rows without any column");
                }
            }
            if (event.kind() == LoggedRows.Kind.INSERT && presence.first().isEmpty()) {
                // An insert of nothing but defaults takes no bytes.
                readChange(event.kind(), presence, in, visitor);
            }
        });
    }

    private void readText(LoggedRows.Kind kind, Cursor in, Visitor visitor) {
        while (in.hasMore()) {
            first.readText(in);
            if (kind.updates()) {
                second.readText(in);
                visitor.change(first, second);
            } else if (kind == LoggedRows.Kind.DELETE) {
                visitor.change(first, null);
            } else {
                visitor.change(null, first);
            }
        }
    }

    /** How many rows the event changes. It reads no value. */
    public int count(LoggedRows event) {
        int whole = text || rowEnd >= 0 ? -1 : countWhole(event);
        if (whole >= 0) {
            return whole;
        }
        counted = 0;
        readLogged(event, counting);
        return counted;
    }

    /** The quick way, for images that have every column. It gives -1 for any other event, also for a damaged one. */
    private int countWhole(LoggedRows event) {
        Cursor in = event.body().copy();
        Presence presence = presences.read(event.kind(), in);
        if (event.kind() == LoggedRows.Kind.PARTIAL_UPDATE || presence.width() != width || !presence.full(width)) {
            return -1;
        }
        int images = ImageCounter.count(in, widths);
        return !event.kind().updates() || images < 0 ? images : images % 2 == 0 ? images / 2 : -1;
    }

    private void readChange(LoggedRows.Kind kind, Presence presence, Cursor in, Visitor visitor) {
        first.readLogged(in, presence.first());
        switch (kind) {
            case INSERT, COPY -> {
                first.fill();
                visit(null, first, visitor);
            }
            case DELETE -> visit(first, null, visitor);
            case UPDATE -> {
                second.readLogged(in, presence.second());
                visit(first, second, visitor);
            }
            case PARTIAL_UPDATE -> {
                BitSet edited =
                        (in.packed() & 1) == 0 ? new BitSet() : BitSet.valueOf(in.bytes((jsonColumns.length + 7) / 8));
                second.readLogged(in, presence.second());
                for (int i = 0; i < jsonColumns.length; i++) {
                    if (edited.get(i)) {
                        second.markEdited(jsonColumns[i]);
                    }
                }
                visit(first, second, visitor);
            }
        }
    }

    private void visit(@Nullable RowImage before, @Nullable RowImage after, Visitor visitor) {
        Row old = before != null && (rowEnd < 0 || before.endsNever(rowEnd)) ? before : null;
        Row fresh = after != null && (rowEnd < 0 || after.endsNever(rowEnd)) ? after : null;
        if (old != null || fresh != null) {
            visitor.change(old, fresh);
        }
    }

    private static String where(String gtid) {
        return gtid.isEmpty() ? "in its copy" : "at " + gtid;
    }

    private void guarded(String gtid, Runnable reading) {
        first.forget();
        second.forget();
        try {
            reading.run();
        } catch (Unfit unfit) {
            throw RowRefusals.unfit(
                    table, hiddenFromMessages, second.failedColumn() >= 0 ? second : first, unfit, where(gtid));
        } catch (Damaged damage) {
            throw RowRefusals.damaged(
                    table, Math.max(first.failedColumn(), second.failedColumn()), damage, where(gtid));
        } finally {
            first.forget();
            second.forget();
        }
    }
}
