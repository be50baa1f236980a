package dev.literatim.flink.source;

import dev.literatim.bytes.Bytes;
import dev.literatim.capture.signal.BatchOutput;
import dev.literatim.capture.signal.RowMeter;
import dev.literatim.change.Batch;
import dev.literatim.change.BatchHeader;
import dev.literatim.decode.Decoders;
import dev.literatim.encode.Format;
import java.util.List;

/** Decodes a chunk reader's batches on its own thread, and sends them on in the format. */
final class DecodingOutput implements BatchOutput {
    private final Decoders decoders;
    private final BatchOutput next;
    private final Bytes decoded = new Bytes();

    DecodingOutput(Format format, BatchOutput next) {
        decoders = new Decoders(format);
        this.next = next;
    }

    @Override
    public void send(BatchHeader header, Bytes rows, List<BatchHeader.SchemaVersion> schemas) {
        decoders.forgetLayouts();
        for (BatchHeader.SchemaVersion schema : schemas) {
            decoders.learn(schema.codePages());
            decoders.learn(schema.layout());
        }
        try {
            decoders.decode(new Batch(header, rows.array(), rows.size()), decoded);
            decoded.own(rows.takePermit());
            rows.clear();
            next.send(header, decoded, List.of());
        } finally {
            decoded.clear();
        }
    }

    @Override
    public long newVersion() {
        return next.newVersion();
    }

    @Override
    public RowMeter meter() {
        return next.meter();
    }
}
