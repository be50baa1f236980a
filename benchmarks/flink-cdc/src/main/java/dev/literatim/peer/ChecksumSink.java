package dev.literatim.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.zip.CRC32;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/**
 * Sums a CRC-32 for each row that has been given and not retracted, over all its writers in this process. It prints
 * {@code checksum SUM at EPOCH_MILLIS} when the first writer opens, and then whenever the sum has changed.
 */
final class ChecksumSink implements Sink<Row> {
    private static final long serialVersionUID = 1;
    private static final long LOOK_MILLIS = 20;
    private static final LongAdder SUM = new LongAdder();
    private static final AtomicBoolean OPENED = new AtomicBoolean();

    @Override
    public SinkWriter<Row> createWriter(WriterInitContext context) {
        if (!OPENED.getAndSet(true)) {
            new Timer(true).schedule(new Report(), 0, LOOK_MILLIS);
        }
        return new SinkWriter<>() {
            @Override
            public void write(Row row, Context context) {
                StringBuilder text = new StringBuilder().append(row.getField(0));
                for (int i = 1; i < row.getArity(); i++) {
                    text.append(',').append(row.getField(i));
                }
                CRC32 crc = new CRC32();
                crc.update(text.toString().getBytes(UTF_8));
                boolean adds = row.getKind() == RowKind.INSERT || row.getKind() == RowKind.UPDATE_AFTER;
                SUM.add(adds ? crc.getValue() : -crc.getValue());
            }

            @Override
            public void flush(boolean endOfInput) {}

            @Override
            public void close() {}
        };
    }

    private static final class Report extends TimerTask {
        private long printed = Long.MIN_VALUE;

        @Override
        public void run() {
            long sum = SUM.sum();
            if (sum != printed) {
                printed = sum;
                System.out.println("checksum " + sum + " at " + System.currentTimeMillis());
            }
        }
    }
}
