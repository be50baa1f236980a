package dev.literatim.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.change.Layout;
import dev.literatim.change.LoggedRows;
import dev.literatim.schema.ServerVersion;
import dev.literatim.schema.Table;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Writes rows events as a server would, from each cell's bytes. */
public final class Images {
    private static final ServerVersion SERVER = ServerVersion.parse("8.4.0");

    private Images() {}

    public static Layout logged(Table table, Layout.LogColumn... columns) {
        return new Layout(1, table, List.of(columns), false, SERVER);
    }

    /** As a copy and Vitess give their rows. */
    static Layout text(Table table) {
        return logged(table);
    }

    /** Each image has its columns' bytes by position. It leaves out those that it lacks, and no bytes are NULL. */
    public static LoggedRows event(LoggedRows.Kind kind, int width, List<Map<Integer, byte[]>> images) {
        Bytes body = new Bytes().put(width);
        for (Map<Integer, byte[]> image : images) {
            body.put(image.keySet().stream().mapToInt(column -> 1 << column).sum());
        }
        for (Map<Integer, byte[]> image : images) {
            List<byte[]> cells = List.copyOf(new TreeMap<>(image).values());
            body.put(IntStream.range(0, cells.size())
                    .map(i -> cells.get(i).length == 0 ? 1 << i : 0)
                    .sum());
            cells.forEach(body::put);
        }
        return event(kind, body);
    }

    static LoggedRows textInsert(byte[] cell) {
        return event(LoggedRows.Kind.INSERT, new Bytes().put(cell.length).put(cell));
    }

    private static LoggedRows event(LoggedRows.Kind kind, Bytes body) {
        return new LoggedRows(0, kind, "0-1-7", 5000, new Cursor(body.toArray()));
    }

    public static byte[] littleEndian(long value, int width) {
        return new Bytes().putFixed(value, width).toArray();
    }

    static byte[] bigEndian(long value, int width) {
        return littleEndian(Long.reverseBytes(value) >>> (Long.SIZE - Byte.SIZE * width), width);
    }

    public static byte[] varchar(String text) {
        byte[] utf8 = text.getBytes(UTF_8);
        return new Bytes().put(utf8.length).put(utf8).toArray();
    }
}
