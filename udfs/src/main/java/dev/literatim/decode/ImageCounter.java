package dev.literatim.decode;

import dev.literatim.bytes.Cursor;
import java.util.stream.Stream;

/** Counts row images that have all their columns. The one thread that reads the log does that for every row. */
final class ImageCounter {
    private ImageCounter() {}

    /** For each column the bytes of its value, or the complement of those of its length. */
    static int[] widthsOf(LoggedCell[] cells) {
        return Stream.of(cells)
                .mapToInt(cell -> cell.sized() ? ~cell.width() : cell.width())
                .toArray();
    }

    /** Gives -1 unless the images end where the bytes do. */
    static int count(Cursor images, int[] widths) {
        byte[] data = images.array();
        long at = images.position();
        long end = at + images.remaining();
        int count = 0;
        for (; at < end; count++) {
            int nulls = (int) at;
            at += (widths.length + 7) / 8;
            for (int i = 0; i < widths.length && at <= end; i++) {
                if ((data[nulls + (i >> 3)] & (1 << (i & 7))) == 0) {
                    int width = widths[i];
                    at += width >= 0
                            ? width
                            : ~width + (at + ~width <= end ? Cursor.littleEndian(data, (int) at, ~width) : 0);
                }
            }
        }
        return at == end ? count : -1;
    }
}
