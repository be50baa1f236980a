package dev.literatim.sink.sql;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.engine.SpoolStore;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** The spools, as rows of a control table. */
final class SqlSpool implements SpoolStore {
    /** Small enough for any server's default packet limit, even if every byte is escaped. */
    private static final int PART = 1 << 20;

    private static final int PARTS_AT_ONCE = 8;

    private final Control control;
    private final long epoch;
    private final Map<Long, Long> lastParts = new HashMap<>();

    SqlSpool(Control control, long epoch) {
        this.epoch = epoch;
        this.control = control;
    }

    @Override
    public void begin(long copy) {}

    @Override
    public void append(long copy, Bytes segments) {
        control.fenced(epoch, () -> {
            long part = lastParts.computeIfAbsent(copy, this::lastPart);
            for (int at = 0; at < segments.size(); at += PART) {
                int end = Math.min(segments.size(), at + PART);
                control.session()
                        .update(
                                "INSERT INTO " + control.table(ControlTable.SPOOL) + " VALUES (?, ?, ?, ?, ?)",
                                control.pipeline(),
                                copy,
                                ++part,
                                end < segments.size() ? 1 : 0,
                                Arrays.copyOfRange(segments.array(), at, end));
            }
            lastParts.put(copy, part);
        });
    }

    private long lastPart(long copy) {
        return Long.parseLong(control.session()
                .strings(
                        "SELECT COALESCE(MAX(part), 0) FROM " + control.own(ControlTable.SPOOL) + " AND copy_id = ?",
                        control.pipeline(),
                        copy)
                .get(0));
    }

    @Override
    public void read(long copy, Consumer<Cursor> runs) {
        record Part(boolean continued, byte[] bytes) {}
        Bytes run = new Bytes();
        for (long read = 0, last = lastPart(copy); read < last; read += PARTS_AT_ONCE) {
            String page = "SELECT continued, changes FROM " + control.own(ControlTable.SPOOL)
                    + " AND copy_id = ? AND part > ? AND part <= ? ORDER BY part";
            for (Part part : control.session()
                    .query(
                            page,
                            row -> new Part(row.getLong(1) != 0, row.getBytes(2)),
                            control.pipeline(),
                            copy,
                            read,
                            read + PARTS_AT_ONCE)) {
                run.put(part.bytes());
                if (!part.continued()) {
                    runs.accept(new Cursor(run.toArray()));
                    run.clear();
                }
            }
        }
    }

    @Override
    public void discard(long copy) {
        lastParts.remove(copy);
        control.forgetCopy(copy);
    }
}
