package dev.literatim.source.mysql.binlog;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.bytes.Damaged;
import dev.literatim.schema.ServerVersion;
import dev.literatim.source.mysql.server.RowLimit;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Consumer;
import java.util.zip.CRC32;

/** Verifies each event's checksum, and unpacks compressed transactions one event at a time. */
final class EventReader {
    private static final int CHECKSUM = 4;
    private static final int VERSION_LENGTH = 50;
    private static final int COMPRESSION_FIELD = 2;
    private static final int ZSTD = 0;
    private static final int UNCOMPRESSED = 255;
    private static final int READ_AT_ONCE = 1 << 20;

    private final CRC32 crc = new CRC32();
    private final Bytes unpacked = new Bytes();
    private boolean checksummed;
    private ServerVersion writer;
    private String file = "";
    private long fileStart;
    private long fileEnd;

    EventReader(ServerVersion server) {
        writer = server;
    }

    /** The server that wrote the current file, which may be older than the one that sends it. */
    ServerVersion writer() {
        return writer;
    }

    /** The file that the current event is in. */
    String file() {
        return file;
    }

    /** Where the current event, or the compressed transaction that holds it, starts in its file. */
    long start() {
        return fileStart;
    }

    /** 0 until an event has been read from its own place in the file. */
    long end() {
        return fileEnd;
    }

    void accept(Cursor bytes, Consumer<Event> consumer) {
        int start = bytes.position();
        int end = start + bytes.remaining();
        Event event = Event.read(bytes);
        if (event.type() == EventType.FORMAT_DESCRIPTION) {
            describe(event.body());
            fileEnd = Cursor.littleEndian(bytes.array(), start + Event.END_AT, 4);
            consumer.accept(event);
        } else if (event.type() == EventType.ROTATE) {
            // The first event precedes the FORMAT_DESCRIPTION, so only the event itself shows whether it has a
            // checksum.
            Cursor body = (sumHolds(bytes.array(), start, end) ? event.withoutLast(CHECKSUM) : event).body();
            body.take(Long.BYTES);
            file = body.utf8(body.remaining());
            fileEnd = 0;
        } else if (event.type() != EventType.HEARTBEAT) {
            if (checksummed) {
                event = event.withoutLast(CHECKSUM);
                if (!sumHolds(bytes.array(), start, end)) {
                    throw new Damaged("an event that fails its checksum");
                }
            }
            long stated = Cursor.littleEndian(bytes.array(), start + Event.END_AT, 4);
            // An event states its end in 32 bits, and one transaction can take a file beyond them.
            fileEnd = (int) (fileEnd + end - start) == (int) stated ? fileEnd + end - start : stated;
            fileStart = fileEnd - (end - start);
            if (event.type() == EventType.PAYLOAD) {
                unpack(event.body(), consumer);
            } else {
                consumer.accept(event);
            }
        }
    }

    private boolean sumHolds(byte[] event, int start, int end) {
        crc.reset();
        crc.update(event, start, end - CHECKSUM - start);
        return crc.getValue() == Cursor.littleEndian(event, end - CHECKSUM, CHECKSUM);
    }

    private void describe(Cursor body) {
        body.take(2);
        writer = ServerVersion.parse(body.utf8(VERSION_LENGTH).replace("\0", ""));
        body.take(body.remaining() - CHECKSUM - 1);
        checksummed = body.u8() == 1;
    }

    private void unpack(Cursor body, Consumer<Event> consumer) {
        long compression = UNCOMPRESSED;
        for (long field = body.packed(); field != 0; field = body.packed()) {
            Cursor value = body.slice(body.packed());
            compression = field == COMPRESSION_FIELD ? value.packed() : compression;
        }
        if (compression != ZSTD && compression != UNCOMPRESSED) {
            throw new Damaged("a transaction in the unknown compression " + compression);
        }
        InputStream packed = new ByteArrayInputStream(body.array(), body.position(), body.remaining());
        try (InputStream in =
                compression == ZSTD ? new BufferedInputStream(new ZstdInputStreamNoFinalizer(packed)) : packed) {
            while (read(in, Event.HEADER, unpacked.clear()) > 0) {
                long length = Cursor.littleEndian(unpacked.reserve(Event.HEADER), Event.LENGTH_AT, 4);
                read(in, length - Event.HEADER, unpacked);
                consumer.accept(Event.read(new Cursor(unpacked.array(), 0, unpacked.size())));
            }
        } catch (IOException e) {
            throw new Damaged("a compressed transaction that cannot be unpacked (" + e.getMessage() + ")");
        } finally {
            unpacked.clear();
        }
    }

    // Room is made as bytes really arrive, so that a damaged length allocates nothing.
    private static long read(InputStream in, long wanted, Bytes out) throws IOException {
        long total = 0;
        while (total < wanted) {
            int step = (int) Math.min(wanted - total, READ_AT_ONCE);
            RowLimit.requireEvent(total + step);
            int got = in.readNBytes(out.reserve(step), out.size(), step);
            out.setSize(out.size() + got);
            total += got;
            if (got < step) {
                break;
            }
        }
        return total;
    }
}
