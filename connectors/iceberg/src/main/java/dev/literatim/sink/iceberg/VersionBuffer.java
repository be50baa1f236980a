package dev.literatim.sink.iceberg;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.history.NetVersions;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;

/** What some changes come to in a history. The versions that were open before them are ended by the commit. */
final class VersionBuffer implements RowBuffer {
    private record Cells(byte[] own, UnaryOperator<Cursor> widening) {}

    private final NetVersions<RowKey, Cells> versions = new NetVersions<>();
    private final boolean upserts;
    private long bytes;

    /** @param upserts a row that is added may have an open version */
    VersionBuffer(boolean upserts) {
        this.upserts = upserts;
    }

    /** The changes to a table that keeps its deleted rows, as they would be if it did not. */
    static Cursor withoutDeleted(Cursor changes, List<Type> types) {
        Bytes plain = new Bytes();
        while (changes.hasMore()) {
            boolean adds = changes.u8() == 1;
            RowKey key = RowKey.read(changes);
            if (!adds) {
                key.write(plain.put(0));
                continue;
            }
            Cursor cells = changes.sized();
            int start = cells.position();
            types.subList(0, types.size() - 1).forEach(type -> ColumnCodec.skip(ColumnCodec.isSized(type), cells));
            int length = cells.position() - start;
            if (cells.u8() == 0) {
                int mark = key.write(plain.put(1)).openSized();
                plain.put(cells.array(), start, length).closeSized(mark);
            }
        }
        return new Cursor(plain.array(), 0, plain.size());
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public void take(Cursor changes, UnaryOperator<Cursor> widening, long time) {
        boolean adds = changes.u8() == 1;
        RowKey key = RowKey.read(changes);
        if (!adds || upserts) {
            versions.end(key, time);
        }
        bytes += ENTRY_BYTES;
        if (adds) {
            byte[] own = changes.sized().rest();
            versions.begin(key, new Cells(own, widening), time);
            bytes += own.length;
        }
    }

    @Override
    public byte[] write(DataFileWriter files) {
        Bytes row = new Bytes();
        Stream.concat(versions.closed().stream(), versions.open().stream()).forEach(version -> {
            ColumnCodec.write(version.from(), row.clear().put(version.row().own()));
            ColumnCodec.write(version.to(), row);
            files.write(version.row().widening().apply(new Cursor(row.array(), 0, row.size())));
        });
        return files.finishAsVersions(versions.endings());
    }
}
